"""Habits of mathematical writing on pages with no declarations: each as it should be read."""

import pytest

from tests.check.pages import findings, last, verdicts

P, R, U = "proved", "refuted", "unchecked"
TWO_GAMMAS = r"P: X \sim \mathrm{Gam}(a, b)", r"Q: X \sim \mathrm{Gam}(a, c)"
SAMPLE = r"y_i \sim N(\mu, \sigma^2), \quad i = 1, \dots, n"
WAITS = r"y_i \sim \mathrm{Exp}(\theta)", r"\theta \sim Ga(a, b)"
KERNEL = r"\theta^{a-1} e^{-b\theta} \prod_i \theta e^{-\theta y_i}"
NORMAL_GAMMA = r">Let $x$ be an $n \times 1$ vector.", r"x, y \sim \mathrm{NG}(\mu, \Lambda, a, b)"

# The formulas of a page, and the verdicts that it ends on.
PAGES = {
    "a mean under the first of two labelled laws": (
        [*TWO_GAMMAS, r"\langle x \rangle_{p(x)} = a / b"],
        [P],
    ),
    "a divergence of labelled laws": (
        [*TWO_GAMMAS, r"\mathrm{KL}[P || Q] = a \ln \frac{b}{c} - (b - c) \frac{a}{b}"],
        [P],
    ),
    "a wrong divergence": (
        [*TWO_GAMMAS, r"\mathrm{KL}[P || Q] = a \ln \frac{b}{c} + (b - c) \frac{a}{b}"],
        [R],
    ),
    "a divergence quoted for other laws": ([*TWO_GAMMAS, r"\mathrm{KL}[P || Q] = b^2"], [U]),
    "a divergence of named laws": (
        [r"D_{KL}(N(\mu, s^2) \| N(0, 1)) = (\mu^2 + s^2 - \log s^2 - 1) / 2"],
        [P],
    ),
    "a density is 0 off its support": (
        [r"\int_{-\infty}^{\infty} x \, \mathrm{Gam}(x; a, b) \, dx = a / b"],
        [P],
    ),
    "a mean within a mean": ([r"Var(X) = E[(X - E[X])^2] = E[X^2] - E[X]^2"], [P, P]),
    "one mean says nothing of another": ([r"E(X) = n p", r"v = E(X^2) = n p"], [U]),
    "the variance of a sample mean": ([SAMPLE, r"\mathrm{Var}(\bar{y}) = \sigma^2 / n"], [P]),
    "a wrong variance of a sample mean": (
        [SAMPLE, r"\mathrm{Var}(\bar{y}) = \sigma^2 / n^2"],
        [R],
    ),
    "a tuple of parameters, and a capital for the sample": (
        [
            SAMPLE,
            r"\theta = (\mu, \sigma^2)",
            r"\log p(Y | \theta) = \sum_{i=1}^n \log N(y_i; \mu, \sigma^2)",
        ],
        [P],
    ),
    "a range of members": ([*WAITS, rf"p(\theta | y_{{1:n}}) \propto {KERNEL}"], [P]),
    "a prior beside a posterior whose data are misnamed": (
        [*WAITS, rf"p(\theta | z) \propto p(\theta) \prod_i p(y_i | \theta) \propto {KERNEL}"],
        [P],
    ),
    "a conditional of a joint law": (
        [*NORMAL_GAMMA, r"x | y \sim N(\mu, (y \Lambda)^{-1})"],
        [P],
    ),
    "the multivariate digamma function": (
        [r"\frac{d}{da} \log \Gamma_p(a) = \psi_p(a)"],
        [P],
    ),
    "a product keeps its reach": (
        [
            r"L(t) = \prod_{i=1}^n t^{x_i} e^{-t} = t^{\sum_i x_i} e^{-n t}",
            r"2 L(t) = 2 t^{\sum_i x_i} e^{-n t}",
        ],
        [P, P],
    ),
    "a constant that is dropped without a word": ([r"\ell(t) = (t - a)^2 = t^2 - 2 a t"], [R]),
    "a constant that the text drops": (
        [">Dropping constants,", r"\ell(t) = (t - a)^2 = t^2 - 2 a t"],
        [U],
    ),
    "a slip where the text drops constants": (
        [">Dropping constants,", r"\ell(t) = (t - a)^2 = t^2 + 2 a t + a^2"],
        [R],
    ),
    "a constraint in words": (
        [">Since the weights sum to one,", r"\sum_{i=1}^n w_i (x_i - c) = \sum_i w_i x_i - c"],
        [U],
    ),
    "the same with no such words": ([r"\sum_{i=1}^n w_i (x_i - c) = \sum_i w_i x_i - c"], [R]),
    "a hypothesis on one member, used on all": (
        [">As $x^2 = x$,", r"\sum_{i=1}^n (x_i^2 + x_i) = 2 \sum_{i=1}^n x_i"],
        [U],
    ),
    "the factors of a decomposition": (
        [r"X = U D V^T", r"(X^T X + c I)^{-1} X^T = V (D^2 + c I)^{-1} D U^T"],
        [U],
    ),
    "an index that becomes a size": (
        [r"m = \sum_{n=1}^N x_n", r"\sum_{n=1}^N (x_n + c) = m + n c"],
        [U],
    ),
    "a bare average keeps to the law of its chain": (
        [*TWO_GAMMAS, r"\langle 2 x \rangle_{p(x)} = 2 \langle x \rangle = 2 a / b"],
        [P, P],
    ),
    "a bare average in a chain that names two laws": (
        [
            r"t \sim \mathrm{Gam}(a, b), \quad y \sim \mathrm{Poisson}(t)",
            r"\langle t \rangle = \langle t \rangle_{t | y} = \langle t \rangle_{p(t | y)}",
        ],
        [U, P],
    ),
    "a divergence of the model's densities": (
        [
            r"t \sim N(0, 1), \quad y \sim N(t, 1)",
            r"\mathrm{KL}[p(t | y) || p(t)] = y^2 / 8 + (\log 2 - 1 / 2) / 2",
        ],
        [P],
    ),
    "a matrix whose square is derived": (
        [
            r"H = X (X^T X)^{-1} X^T",
            r"H^2 = X (X^T X)^{-1} X^T X (X^T X)^{-1} X^T = X (X^T X)^{-1} X^T",
            r"H^2 - H - H = -H",
        ],
        [P],
    ),
    "an approximation": ([">For small $x$ we have", r"\log(1 + x) = x - x^2 / 2"], [U]),
    "an approximation in Chinese": ([">由泰勒展开，", r"\log(1 + x) = x"], [U]),
    "a slip after a sentence on approximations": (
        [">Taylor can wait. We have", r"\log(x^2 + 1) = 2 \log(x + 1)"],
        [R],
    ),
    "a slip in a parameter of a law given the rest": (
        [
            ">Let $y_i$ be the response of unit $i = 1, \\dots, n$.",
            r"y_i \sim N(\mu, v), \quad \mu \sim N(0, 1), \quad v \sim IG(a, b)",
            r"\mu \mid \text{rest} \sim N(m, s_n)",
            ">with",
            r"s_n = 1 / (1 + n / v), \quad m = s_n \sum_{i=1}^n y_i",
        ],
        [P, P, R],
    ),
    "a variance that is missing under q": (
        [
            r">We take $q(w, v) = q(w) q(v)$ with $q(w) = N(m, s)$ and $q(v) = IG(a, b)$. We need",
            r"\mathbb{E}_q[(y - w)^2] = (y - m)^2",
        ],
        [R],
    ),
    "a mean under a named factor": (
        [r"q(w) = N(w \mid m, s)", r"\mathbb{E}_{q(w)}[(y - w)^2] = (y - m)^2 + s"],
        [P],
    ),
    "an equation to solve": ([">The curves meet where", r"x^2 + 1 = 3 x - 1"], [U]),
    "a posterior in numbers": ([*WAITS, r"\theta | y \sim Ga(8, 4)"], [U]),
    "a gradient in the function's own variable": (
        [r"f(x) = x^T x / 2 - b^T x", r"\nabla f(x) = x - b"],
        [P],
    ),
    "a slip beside a symbol that cancels": ([r"(s + m^2) - (s / n + m^2) = (n + 1) s / n"], [R]),
    "a symbol that only a derivative cancels": ([r"\frac{d}{dx} (x^2 + g) = 2 x + 1"], [U]),
    "a symbol that only a side remark brings into the model": (
        [
            r"y_i \sim N(\mu, v), \quad \mu \sim N(0, 1)",
            r"P(H | y) = F(l_n)",
            r"\mu | y \sim N(m_n, 1 / l_n)",
            r"l_n = 1 + n s",
        ],
        [U, "definition"],
    ),
}


@pytest.mark.parametrize("name", PAGES)
def test_verdicts(name):
    formulas, expected = PAGES[name]
    assert verdicts("", *formulas)[-len(expected) :] == expected


def test_an_event_leaves_its_index_free():
    declared = (
        "n, K: natural\nw: simplex(K)\ny_i: real for i = 1..n\nz_i: natural for i = 1..n\n"
        "m_k: real for k = 1..K\nr_{ik}: positive for i = 1..n, k = 1..K"
    )
    formulas = [
        r"z_i \sim \mathrm{Categorical}(w)",
        ">Let $r_{ik}$ be the chance that $z_i = k$.",
        r"\sum_{i=1}^n r_{ik} (y_i - m_k) = \sum_{i=1}^n r_{ik} y_i - m_k \sum_{i=1}^n r_{ik}",
    ]
    assert verdicts(declared, *formulas)[-1] == P


@pytest.mark.parametrize(
    ("declared", "sign", "expected"),
    [
        ("", "-", {"unchecked"}),
        (r"z_i: real for i = 1..n ; j: index(n) ; given i \ne j", "-", {"proved", "tested"}),
        (r"z_i: real for i = 1..n ; j: index(n) ; given i \ne j", "", {"refuted"}),
    ],
)
def test_two_indices_may_be_meant_to_differ(declared, sign, expected):
    softmax = r"p_i = \frac{e^{z_i}}{\sum_k e^{z_k}}"
    slope = rf"\frac{{\partial p_i}}{{\partial z_j}} = {sign} p_i p_j"
    assert findings(declared, softmax, slope)[-1].verdict in expected


@pytest.mark.parametrize(
    ("prose", "form", "right", "slip"),
    [
        ("For $b > 0$,", r"\int_0^\infty \frac{x \, dx}{e^{b x}} = b^{-%s}", "2", "3"),
        ("", r"\int_0^\infty x^3 e^{-x} \frac{dx}{x} = %s", r"\Gamma(3)", r"\Gamma(4)"),
        (
            "",
            r"Cov(X, Y) = E[Cov(X, Y \mid Z)] %s Cov(E[X \mid Z], E[Y \mid Z])",
            "+",
            "-",
        ),
        (
            "",
            r"Var(Y \mid Z) = E[Var(Y \mid X, Z) \mid Z] %s Var(E[Y \mid X, Z] \mid Z)",
            "+",
            "-",
        ),
        (
            r"Let $\mathbf{r} = \mathbf{y} - \mathbf{m}$. Then",
            r"\mathbf{r}^T \mathbf{r} = y^T y %s 2 \mathbf{m}^T y + \mathbf{m}^T \mathbf{m}",
            "-",
            "+",
        ),
        (
            r"Let $x \sim N(m, S)$. Split $$x = \begin{pmatrix} x_a \\ x_b \end{pmatrix}, \quad"
            r" m = \begin{pmatrix} m_a \\ m_b \end{pmatrix}, \quad"
            r" S = \begin{pmatrix} S_{aa} & S_{ab} \\ S_{ba} & S_{bb} \end{pmatrix}$$ Then",
            r"E[x_a \mid x_b] = m_a %s S_{ab} S_{bb}^{-1} (x_b - m_b)",
            "+",
            "-",
        ),
        (
            "",
            r"KL(N(\mu_1, \Sigma_1) \| N(\mu_2, \Sigma_2)) = \frac12 [\log \frac{\det \Sigma_2}"
            r"{\det \Sigma_1} %s d + tr(\Sigma_2^{-1} \Sigma_1) + (\mu_1 - \mu_2)^T \Sigma_2^{-1}"
            r" (\mu_1 - \mu_2)]",
            "-",
            "+",
        ),
        ("", r"\E{(X - a)^2} = \Var{X} %s (\E{X} - a)^2", "+", "-"),
        (r"Let $\SSE = a^2 + b^2$. Then", r"\SSE - a^2 = b^%s", "2", "3"),
        ("", r"\partial_x (x^3) = %s x^2 \quad \leftarrow \text{power rule}", "3", "2"),
        ("The variance is", r"V(a X) = a^%s V(X)", "2", "3"),
        (
            r"Let $q = N(m, s^2)$ and $p = N(0, 1)$. Then",
            r"E_q[(z - a)^2] = s^2 %s (m - a)^2",
            "+",
            "-",
        ),
        (
            r"Let $\mu \sim N(0, 1)$ and $y \mid \mu \sim N(\mu, 1)$. Then",
            r"-2 \log p(\mu \mid y) = 2 \mu^2 %s 2 y \mu + \text{const}",
            "-",
            "+",
        ),
        (
            r"Let $$x = \begin{pmatrix} x_a \\ x_b \end{pmatrix}, \quad \Sigma = \begin{pmatrix}"
            r" \Sigma_{aa} & \Sigma_{ab} \\ \Sigma_{ba} & \Sigma_{bb} \end{pmatrix}$$ and"
            r" $x \sim N(\mu, \Sigma)$. So $x_b \sim N(\mu_b, \Sigma_{bb})$, and",
            r"E[x_a \mid x_b] = \mu_a %s \Sigma_{ab} \Sigma_{bb}^{-1} (x_b - \mu_b)",
            "+",
            "-",
        ),
        (
            "Let $S = \\sum_{i=1}^n (y_i - \\bar y)^2$.\n\n# Next\n\nThen",
            r"S + 1 = 1 + \sum_{i=1}^n y_i^2 %s \frac{1}{n} (\sum_{i=1}^n y_i)^2",
            "-",
            "+",
        ),
    ],
)
def test_loose_notation_is_judged(prose, form, right, slip):
    assert (last(prose, form % right), last(prose, form % slip)) == ("proved", "refuted")


def test_a_condition_that_an_inner_mean_lacks_is_not_summed_away():
    assert last("", r"E[E[Y \mid X] \mid Z] = E[Y \mid Z]") == "unchecked"


def test_a_plain_letter_that_is_a_number_too_is_not_the_bold_one():
    prose = r"Let $\mathbf{K}$ be a matrix and $s = \sum_{k=1}^K k$. Then"
    assert last(prose, r"\mathbf{x}^T K \mathbf{K} = \mathbf{x}^T \mathbf{K}^2") != "proved"


def test_a_variance_function_is_no_variance():
    assert last("The variance function obeys", "V(a m) = a V(m)") == "unchecked"


def test_a_marginal_leaves_the_other_block_random():
    prose = (
        r"Let $x = \begin{pmatrix} x_1 \\ x_2 \end{pmatrix}$ and $x \sim N(\mu, \Sigma)$. "
        r"Hence $x_1 \sim N(a, v)$, and"
    )
    assert last(prose, r"Var(x_1 + x_2) = v") == "unchecked"


def test_blocks_end_where_another_passage_draws_the_whole():
    prose = (
        r"Let $x = \begin{pmatrix} x_a \\ x_b \end{pmatrix}$ and $x \sim N(\mu, \Sigma)$."
        "\n\n# Another model\n\n"
        r"Let $x \sim N(m, P)$ and $y \mid x \sim N(H x, R)$, where $H$ is $k \times d$. Then"
    )
    assert last(prose, "Cov(y) = H P H^T + R") == "proved"


def test_no_constant_is_dropped_from_a_multiple_of_a_symbol():
    prose = "Let $b = (x - a)/2$. Ignoring the other unknowns,"
    form = r"2a &= x - b \\ &= x %s (x - a)/2"
    found = [last(prose, rf"\begin{{aligned}} {form % x} \end{{aligned}}") for x in "-+"]
    assert found == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("prose", "form", "right", "wrong"),
    [
        (
            r"Let $\phi \sim Beta(2, 6)$ and $y \mid \phi \sim Binomial(15, \phi)$. Then",
            r"\phi \mid y = 4 \sim Beta(6, %s)",
            "17",
            "21",
        ),
        (
            r"Let $c_1, \dots, c_T \sim Poisson(\nu)$ be independent, with mean $\bar{c}$. Then",
            r"E[\bar{c}^2] = \nu^2 + \nu / %s",
            "T",
            "T^2",
        ),
        (
            r"Let $s_k = e^{a_k} / \sum_{l=1}^K e^{a_l}$. Then",
            r"\frac{\partial \log s_k}{\partial a_j} = \delta_{jk} %s s_j",
            "-",
            "+",
        ),
        (
            r"Let $g \sim N(0, Q^{-1})$ have precision matrix $Q$.",
            r"Cov(H g) = H %s H^T",
            "Q^{-1}",
            "Q",
        ),
        (
            r"Let $A$ be a matrix. All gradients below are in the $d$-vector $s$.",
            r"\nabla (s^T A^T A s) = %s A^T A s",
            "2",
            "3",
        ),
        (
            r"Let $T \sim Exp(\theta)$, where $\theta$ is the average lifetime.",
            r"P(T > \theta) = e^{-%s}",
            "1",
            r"\theta^2",
        ),
        (r"Let $K \sim Poisson(r)$. Then", r"P(K = 2) = r^2 e^{-r} / %s", "2", "4"),
        (r"Let $K \sim Poisson(r)$. Then", r"P(K = 0) = %s e^{-r}", "", "1 -"),
        (r"Let $X \sim Binomial(5, p)$. Then", r"P(X = 2) = 10 p^2 (1 - p)^%s", "3", "2"),
        (r"Let $\ln Y \sim N(a, s^2)$. Then", r"\text{Mode}(Y) = \exp(a %s s^2)", "-", "+"),
        (r"Let $\ln Y \sim N(a, s^2)$. Then", r"E[Y] = \exp(a + s^2 / %s)", "2", "4"),
        (
            r"Each of the counts $y_i$ is drawn from a Poisson law whose mean is $r$. Then",
            r"E[y_i^2] = r %s r^2",
            "+",
            "-",
        ),
        (r"For the $d \times d$ Gram matrix $K$,", r"\det(3 K) = 3%s \det K", "^d", ""),
        ("Each herd has its own factor.", r"\prod_{j=1}^m c h_j = c%s \prod_{j=1}^m h_j", "^m", ""),
        (
            r"The symmetric $C \in \mathbb{R}^{k \times k}$ has the eigendecomposition "
            r"$$C = Q D Q^T = \sum_{j=1}^k d_j q_j q_j^T$$ Hence",
            r"\mathrm{tr}(C^2) = %s",
            r"\sum_{j=1}^k d_j^2",
            r"\left(\sum_{j=1}^k d_j\right)^2",
        ),
        (
            r"The prior is the beta density $p(\theta \mid a, b)$. Then",
            r"\theta p(\theta \mid a, b) = \frac{a}{a + b} p(\theta \mid a %s 1, b)",
            "+",
            "-",
        ),
        (
            r"$\theta \sim Gamma(a, b)$ and $y \mid \theta \sim Pois(w \theta)$. With $w$ known,",
            r"\theta \mid y \sim Gamma(a + y, b + %s)",
            "w",
            "1",
        ),
        ("The variance is", r"\frac{1}{1/c + r/w} = \frac{c w}{%s}", "w + r c", "c + r w"),
    ],
)
def test_a_line_is_proved_and_its_slip_is_refuted(prose, form, right, wrong):
    assert [last(prose, form % x) for x in (right, wrong)] == ["proved", "refuted"]


def test_an_alignment_mark_within_brackets_cuts_no_statement():
    row = r"\begin{aligned} P(X &= 1 \mid p) &= p \end{aligned}"
    assert verdicts("", r"X \mid p \sim Bernoulli(p)", row) == ["definition", "proved"]


def test_a_hyperbolic_function_of_a_vector_is_taken_entry_by_entry():
    formula = r"z^T \tanh(z) = \sum_{j=1}^k z_j \tanh(z_j)"
    assert verdicts("z: vector(k)", formula) == ["tested"]


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        (
            r"$M \sim Poisson(2)$ and $N \sim Poisson(3)$ are far from independent.",
            "Var(M - N) = 5",
        ),
        (r"$N \sim Geometric(g)$ has mass $(1 - g) g^k$, and", "E[N] = g / (1 - g)"),
        (r"Let $K \sim Poisson(r)$. The data show that", "P(K = 1) = P(K = 2)"),
        (r"$U \sim N(0, 4)$ and $V \sim N(0, 4)$ have a covariance of three.", "Var(U - V) = 2"),
        ("Because $Z$ has unit variance,", "E[Z^2] = 1 + E[Z]^2"),
        (r"$T \sim Exp(b)$, and we call $b$ the life expectancy.", "E[T] = 1/b"),
        (
            r"The Poisson is indexed by its natural parameter, the log rate. Let $y \sim Pois(h)$.",
            "P(y = 0) = e^{-e^h}",
        ),
        (r"The parameter of $z \sim Bernoulli(h)$ is the log odds.", "E[z] = 1/(1 + e^{-h})"),
        (r"Let $R \sim LogNormal(m, s)$ have mean $m$ and sd $s$.", "E[R^2] = m^2 + s^2"),
        (r"The wait is $T \sim Exponential(h)$.", "P(T > 5) = e^{-5/h}"),
        (r"Let $T \sim Exp(\theta)$, where $\theta$ is the typical lifetime.", r"E[T] = 1/\theta"),
    ],
)
def test_words_that_may_change_a_law_leave_its_moments_unchecked(prose, formula):
    assert last(prose, formula) == "unchecked"


def test_a_few_leading_eigenvectors_make_no_whole_decomposition():
    prose = r"The leading eigenvectors give $C \in \mathbb{R}^{k \times k}$ as "
    prose += r"$$C = \sum_{j=1}^m d_j q_j q_j^T$$"
    assert last(prose, r"\sum_{j=1}^m q_j q_j^T = I") != "proved"


def test_a_list_of_facts_about_a_defined_matrix_solves_no_equation():
    prose = r">Let $C = U \Lambda U^T$ be the eigendecomposition, with $U$ orthogonal."
    facts = r"\det C = \prod_{i=1}^n \lambda_i", r"C^2 = U \Lambda^2 U^T"
    assert verdicts("", prose, *facts) == ["definition", "unchecked", "proved"]


def test_a_factorisation_leaves_a_formula_standing():
    chain = r"K (J - K) = s K"
    assert verdicts("", "J = K + s I", ">Factor", "J = L L^T", ">Then", chain)[-1] == "proved"


def test_a_derivation_may_rest_on_a_one_hot_label():
    rows = r"L &= \sum_{k=1}^K y_k (a_k - c) \\", r"&= \sum_{k=1}^K y_k a_k %s c"
    form = "\n".join([r"\begin{aligned}", *rows, r"\end{aligned}"])
    assert [last("For a one-hot $y$,", form % x) for x in "-+"] == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        (r"The log variance $v$ is free.", r"\sqrt{v^2} = v"),
        (r"Logs are to base 2. Let $\log Y \sim N(0, s^2)$.", "E[Y] = e^{s^2/2}"),
        ("The sandwich covariance matrix is", "H^{-1} J H^{-1} = J H^{-2}"),
        ("Square matrices $P$ and $Q$ satisfy $P Q = Q P$, so", "P Q P = P^2 Q"),
    ],
)
def test_no_proof_rests_on_a_type_or_a_premise_that_the_text_does_not_give(prose, formula):
    assert last(prose, formula) != "proved"


def test_any_word_that_gives_a_value_keeps_a_near_miss_from_an_alarm():
    assert last("A dropout mask $m$ is one or else zero, hence", "(m h)^2 = m h^2") == "unchecked"
