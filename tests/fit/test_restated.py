"""Each way of writing a model gives the model of its plain `~` lines."""

# A case reads best on one line.
# ruff: noqa: E501
import numpy as np
import pytest
from scipy import special, stats

from derive.emit import emit
from derive.terms import unfold

LINE = r"$$y_i \sim N(\alpha + \beta x_i, 1)$$"
SAME = {
    "index map": (r"$$y_i \sim N(a_{j[i]}, 1), \quad a_j \sim N(0, 4), \quad j = 1, \dots, J$$", r"$$y_i \sim N(a_{j_i}, 1), \quad a_j \sim N(0, 4), \quad j = 1, \dots, J$$"),
    "nested": (r"$$y_{ij} \sim N(b_{j(i)}, 1), \quad b_{j(i)} \sim N(0, 4)$$", r"$$y_{ij} \sim N(b_{ij}, 1), \quad b_{ij} \sim N(0, 4)$$"),
    "labels last": (r"$$y_{g1} \sim Poisson(a), \quad y_{g2} \sim Poisson(2 a), \quad a \sim Ga(1, 1), \quad g = 1, \dots, G$$", r"$$y_{1g} \sim Poisson(a), \quad y_{2g} \sim Poisson(2 a), \quad a \sim Ga(1, 1), \quad g = 1, \dots, G$$"),
    "two epsilons": (r"$$y_i = \mu + \varepsilon_i, \quad \epsilon_i \sim N(0, 4), \quad \mu \sim N(0, 1)$$", r"$$y_i \sim N(\mu, 4), \quad \mu \sim N(0, 1)$$"),
    "noise": (r"$$y_{ij} = a_i - e_{ij} + \mu, \quad a_i \sim N(0, 1), \quad e_{ij} \sim t_4(0, s^2)$$", r"$$y_{ij} \sim t_4(a_i + \mu, s^2), \quad a_i \sim N(0, 1)$$"),
    "scaled noise": (r"$$y_i = \mu + s e_i, \quad e_i \sim N(0, 1), \quad \mu \sim N(0, 9)$$", r"$$y_i \sim N(\mu, s^2), \quad \mu \sim N(0, 9)$$"),
    "product": (r"$$p(\mathbf{t} \mid m) = \prod_{n=1}^N N(t_n \mid m, 4), \quad m \sim N(0, 1)$$", r"$$t_n \sim N(m, 4), \quad n = 1, \dots, N, \quad m \sim N(0, 1)$$"),
    "one-hot exponents": (r"$$p(Z \mid \pi) = \prod_{n=1}^N \prod_{k=1}^K \pi_k^{z_{nk}}$$ $$p(X \mid Z) = \prod_{n=1}^N \prod_{k=1}^K N(x_n \mid \mu_k, 1)^{z_{nk}}$$", r"$$z_n \sim Cat(\pi), \quad x_n \mid z_n = k \sim N(\mu_k, 1), \quad n = 1, \dots, N, \quad k = 1, \dots, K$$"),
    "one-hot event": (r"$$\mathbf{z}_n \sim Mult(1, \pi), \quad x_n \mid z_{nk} = 1 \sim N(\mu_k, 1), \quad n = 1, \dots, N, \quad k = 1, \dots, K$$", r"$$z_n \sim Cat(\pi), \quad x_n \mid z_n = k \sim N(\mu_k, 1), \quad n = 1, \dots, N, \quad k = 1, \dots, K$$"),
    "transitions": (r"$$z_1 \sim Cat(w), \quad P(z_t = k \mid z_{t-1} = j) = A_{jk}, \quad t = 2, \dots, T$$ $$y_t \sim N(\mu_{z_t}, 1), \quad A_j \sim Dir(\alpha)$$", r"$$z_1 \sim Cat(w), \quad z_t \sim Cat(A_{z_{t-1}}), \quad t = 2, \dots, T$$ $$y_t \sim N(\mu_{z_t}, 1), \quad A_j \sim Dir(\alpha), \quad j = 1, \dots, K, \quad k = 1, \dots, K$$"),
    "log": (r"$$y_i \sim Poisson(\theta), \quad \log \theta \sim N(0, 4)$$", r"$$y_i \sim Poisson(\theta), \quad \theta \sim LogNormal(0, 4)$$"),
    "flat in the log": (r"$$y_i \sim N(0, \tau^2), \quad p(\log \tau) \propto 1$$", r"$$y_i \sim N(0, \tau^2), \quad p(\tau) \propto \frac{1}{\tau}$$"),
    "log odds": (r"$$y_i \sim Bern(p_i), \quad \log \frac{p_i}{1 - p_i} = b x_i, \quad b \sim N(0, 1)$$", r"$$y_i \sim Bern(p_i), \quad \mathrm{logit}(p_i) = b x_i, \quad b \sim N(0, 1)$$"),
    "indicator": (LINE + r"$$\beta \sim N(1, 4) I(\beta > 0)$$", LINE + r"$$\beta \sim TruncNormal(1, 4)$$"),
    "bound": (LINE + r"$$\beta \sim N(1, 4), \quad \beta > 0$$", LINE + r"$$\beta \sim TruncNormal(1, 4)$$"),
    "dots": (r"$$y_i \sim N(\beta_0 + \beta_1 x_{i1} + \dots + \beta_p x_{ip}, 1)$$ $$\beta_j \sim N(0, 4), \quad j = 0, \dots, p$$", r"$$y_i \sim N(\beta_0 + \sum_{j=1}^p \beta_j x_{ij}, 1)$$ $$\beta_0 \sim N(0, 4), \quad \beta_j \sim N(0, 4), \quad j = 1, \dots, p$$"),
    "two members": (r"$$y_i \sim N(\mu_1 - \mu_2, 1), \quad \mu_k \sim N(m_k, 4), \quad k = 1, 2$$", r"$$y_i \sim N(\mu_1 - \mu_2, 1), \quad \mu_1 \sim N(m_1, 4), \quad \mu_2 \sim N(m_2, 4)$$"),
    "two ranges": (r"$$A_{kl} \sim Poisson(B_{kl}), \quad B_{kl} \sim Ga(1, 1), \quad k, l = 1, \dots, M$$", r"$$A_{kl} \sim Poisson(B_{kl}), \quad B_{kl} \sim Ga(1, 1), \quad k = 1, \dots, M, \quad l = 1, \dots, M$$"),
    "entries": (r"$$\mathbf{x} \sim N(\mathbf{W} z, I_D), \quad z \sim N(0, I_M), \quad W_{dm} \sim N(0, 1)$$", r"$$\mathbf{x} \sim N(W z, I_D), \quad z \sim N(0, I_M), \quad W_{dm} \sim N(0, 1), \quad d = 1, \dots, D, \quad m = 1, \dots, M$$"),
    "table": (LINE + "\n\n| Symbol | Prior |\n|---|---|\n| $\\alpha$ | $N(0, 9)$ |\n| $\\beta$ | $N(1, 4)$ |\n", LINE + r"$$\alpha \sim N(0, 9), \quad \beta \sim N(1, 4)$$"),
    "several in words": (LINE + r"Here $\alpha$ and $\beta$ have independent $N(0, 9)$ priors.", LINE + r"$$\alpha \sim N(0, 9), \quad \beta \sim N(0, 9)$$"),
    "named arguments": (r"$$y \sim Poisson(r), \quad r \sim Gamma(\text{scale} = 4, \text{shape} = 3)$$", r"$$y \sim Poisson(r), \quad r \sim Gamma(3, 1/4)$$"),
    "a mean that is said": (r"Let $y \sim Poisson(r)$ and $r \sim Gamma(3, 4)$, with mean $12$.", r"$$y \sim Poisson(r), \quad r \sim Gamma(3, 1/4)$$"),
    "a chance": (r"$$P(y_i = 0) = \Phi(b x_i), \quad b \sim N(0, 1)$$", r"$$y_i \sim Bern(1 - \Phi(b x_i)), \quad b \sim N(0, 1)$$"),
    "a link of a chance": (r"$$\mathrm{logit} P(y_i = 1) = b x_i, \quad b \sim N(0, 1)$$", r"$$y_i \sim Bern(\mathrm{logistic}(b x_i)), \quad b \sim N(0, 1)$$"),
    "a sigmoid": (r"$$P(y_i = 1) = \sigma(b), \quad b \sim N(0, 1)$$", r"$$y_i \sim Bern(\mathrm{logistic}(b)), \quad b \sim N(0, 1)$$"),
    "cloglog": (r"$$y_i \sim Bern(p_i), \quad \log(-\log(1 - p_i)) = b x_i, \quad b \sim N(0, 1)$$", r"$$y_i \sim Bern(p_i), \quad p_i = -(\exp(-\exp(b x_i)) - 1), \quad b \sim N(0, 1)$$"),
    "an offset": (r"$$y_i \sim Poisson(m_i), \quad \log(m_i / E_i) = b, \quad b \sim N(0, 1)$$", r"$$y_i \sim Poisson(\exp(b) E_i), \quad b \sim N(0, 1)$$"),
    "a logged response": (r"$$\log w_i = b + u_i, \quad u_i \sim N(0, s^2), \quad b \sim N(0, 1)$$", r"$$w_i \sim LogNormal(b, s^2), \quad b \sim N(0, 1)$$"),
    "scaled Student noise": (r"$$y_i = b + s e_i, \quad e_i \sim t_4, \quad b \sim N(0, 1)$$", r"$$y_i \sim t_4(b, s^2), \quad b \sim N(0, 1)$$"),
    "a step ahead": (r"$$x_{t+1} = x_t + e_t, \quad e_t \sim N(0, 2), \quad y_t \sim N(x_t, 1), \quad x_1 \sim N(0, 3)$$", r"$$x_t \sim N(x_{t-1}, 2), \quad y_t \sim N(x_t, 1), \quad x_1 \sim N(0, 3), \quad t = 1, \dots, T$$"),
    "indices with no range": (r"$$y_{pi} \sim N(\theta_p - b_i, 1), \quad \theta_p \sim N(0, 1)$$", r"$$y_{pi} \sim N(\theta_p - b_i, 1), \quad \theta_p \sim N(0, 1), \quad p = 1, \dots, P$$"),
    "a short range": (r"$$y_t \sim N(m, 1), \quad t = 1..8, \quad m \sim N(0, 1)$$", r"$$y_t \sim N(m, 1), \quad t = 1, \dots, 8, \quad m \sim N(0, 1)$$"),
    "numbers with roles": (r"Let $y \sim Poisson(r)$ and $r \sim Gamma(3, 4)$, with shape 3 and scale 4.", r"$$y \sim Poisson(r), \quad r \sim Gamma(3, .25)$$"),
    "a prior on": (r"Let $y \sim Bin(n, p)$, and put a $Beta(2, 3)$ prior on $p$.", r"$$y \sim Bin(n, p), \quad p \sim Beta(2, 3)$$"),
    "a new observation": (r"$$y_i \sim N(m, 1), \quad m \sim N(0, 1), \quad \tilde y \sim N(m, 1)$$", r"$$y_i \sim N(m, 1), \quad m \sim N(0, 1)$$"),
    "an aligned condition": (r"\begin{align} z_i &\sim Cat(\pi) \\ y_i \mid z_i = k &\sim N(\mu_k, 1) \end{align}", r"$$z_i \sim Cat(\pi), \quad y_i \mid z_i = k \sim N(\mu_k, 1)$$"),
    "a variance after an sd": (r"Let $m \sim N(0, s)$, with standard deviation $s$, and $y_i \sim N(m, \sigma^2)$.", r"$$m \sim N(0, s^2), \quad y_i \sim N(m, \sigma^2)$$"),
    "an estimator's law": (r"$$y_i \sim N(m, 1), \quad m \sim N(0, 1)$$ Then $\hat m \sim N(m, 1/n)$.", r"$$y_i \sim N(m, 1), \quad m \sim N(0, 1)$$"),
    "the next observation": (r"$$y_i \sim N(m, 1), \quad m \sim N(0, 1)$$ Then $y_{n+1} \mid m \sim N(m, 1)$.", r"$$y_i \sim N(m, 1), \quad m \sim N(0, 1)$$"),
    "a test's chances": (r"$$z_i \sim Bern(w), \quad w \sim Beta(1, 1), \quad P(y_i = 1 \mid z_i = 1) = s, \quad P(y_i = 1 \mid z_i = 0) = f$$", r"$$z_i \sim Bern(w), \quad w \sim Beta(1, 1), \quad y_i \sim Bern(z_i s + (1 - z_i) f)$$"),
    "a mean as an equation": (r"Let $y_i \sim \text{NB}(r, p)$, so that $E[y_i] = r p / (1 - p)$, and $p \sim Beta(1, 2)$.", r"$$y_i \sim \text{NB}(r, 1 - p), \quad p \sim Beta(1, 2)$$"),
    "the second argument": (r"$$y_i \sim N(m, 2), \quad m \sim N(0, 3), \quad i = 1, \dots, n$$ The second argument of $N$ is the standard deviation.", r"$$y_i \sim N(m, 2^2), \quad m \sim N(0, 3^2), \quad i = 1, \dots, n$$"),
    "a start that comes last": (r"$$y_t \sim N(x_t, 1), \quad x_t \sim N(x_{t-1}, 2), \quad t = 1, \dots, T, \quad x_0 \sim N(0, 3)$$", r"$$x_0 \sim N(0, 3), \quad y_t \sim N(x_t, 1), \quad x_t \sim N(x_{t-1}, 2), \quad t = 1, \dots, T$$"),
}  # fmt: skip


@pytest.mark.parametrize("name", SAME)
def test_it_is_the_plain_model(name, read):
    one, two = (
        {(s.observed, str(unfold(s.joint))) for s in read(text).statements} for text in SAME[name]
    )
    assert one == two


@pytest.mark.parametrize(
    "law",
    [
        r"y_t \sim \begin{cases} Poisson(\lambda_1) & t \le m \\ Poisson(\lambda_2) & t > m \end{cases} \quad t = 1, \dots, T",
        r"y_t \sim Poisson(\lambda_1), \quad t = 1, \dots, m$$ $$y_t \sim Poisson(\lambda_2), \quad t = m + 1, \dots, T",
    ],
)
@pytest.mark.parametrize(
    "prior", [r"$m \sim U\{1, \dots, T\}$", r"$m$ is uniform on $\{1, \dots, T\}$"]
)
def test_a_change_point(law, prior, read):
    model = read(rf"$${law}$$ Here $\lambda_1, \lambda_2 \sim Gamma(2, 1)$, and {prior}.")
    y = np.array([6, 5, 7, 1, 0, 2])
    m, before = np.arange(1, 7), y.cumsum()
    parts = (2 + before, 1 + m), (2 + y.sum() - before, 7 - m)
    weights = special.softmax(sum(special.gammaln(a) - a * np.log(b) for a, b in parts))
    fit = model.fit({"y": y})
    assert fit["lambda1"].mean == pytest.approx(weights @ (parts[0][0] / parts[0][1]), abs=0.1)


def test_a_listed_vector_with_a_matrix_of_numbers(read):
    model = read(
        r"$$y_i \sim N(\beta_0 + \beta_1 x_i, 1)$$ $$(\beta_0, \beta_1)^T \sim "
        r"N\left(0, \begin{pmatrix} 4 & 1 \\ 1 & 3 \end{pmatrix}\right)$$"
    )
    x, y = np.vander([0, 1, 2], 2, increasing=True), np.array([1, 2, 4])
    mean = np.linalg.solve(x.T @ x + np.linalg.inv([[4, 1], [1, 3]]), x.T @ y)
    assert model.fit({"x": x[:, 1], "y": y})["beta"].mean == pytest.approx(mean)


def test_listed_counts_and_chances(read):
    model = read(
        r"$$(y_1, y_2, y_3) \sim Multinomial(n; p_1, p_2, p_3), \quad (p_1, p_2, p_3) \sim Dir(1, 2, 3)$$"
    )
    assert model.fit({"y": [3, 0, 1], "n": 4})["p"].mean == pytest.approx([0.4, 0.2, 0.4])


def test_a_matrix_of_unknown_entries(read):
    model = read(
        r"$$y_i \sim N\left(0, \begin{pmatrix} 1 & r \\ r & 1 \end{pmatrix}\right), \quad r \sim U(-1, 1)$$"
    )
    y, grid = np.array([[1, 2], [-1, -0.5], [0, 0.5], [1, 1]]), np.linspace(-0.999, 0.999, 999)
    logs = [stats.multivariate_normal(cov=[[1, r], [r, 1]]).logpdf(y).sum() for r in grid]
    assert model.fit({"y": y})["r"].mean == pytest.approx(special.softmax(logs) @ grid, abs=0.03)


def test_a_binary_label_picks_between_two_symbols(read):
    model = read(
        r"$$z \sim N(0, 1), \quad c_i \sim Bern(1/2), \quad y_i \sim N(z + \mu_{c_i}, 1)$$"
        r"$$\mu_k \sim N(k, 1), \quad k = 0, 1$$"
    )
    mean = model.statement(model.observed[0]).distribution["mean"]
    assert str(mean) == "z + cᵢμ₁ + (1 − cᵢ)μ₀"


def test_arms_estimates_and_logits_keep_their_names(read):
    model = read(
        r"$$\hat\theta_i \sim N(a, s_i^2), \quad r_i^C \sim Bin(n_i^C, p), \quad i = 1, \dots, k$$"
        r"$$r_i^T \sim Bin(n_i^T, p), \quad \mathrm{logit}(p) \sim N(a, 1), \quad a \sim N(0, 1)$$"
    )
    assert (len(model.observed), {*map(str, model.latent)}) == (3, {"a", "logit p"})


def test_a_far_tail_of_a_probit_does_not_stop_its_kernels(read, tmp_path):
    model = read(
        r"$$y_{ij} \sim Bernoulli(\Phi(a_j \theta_i - b_j)), \quad \theta_i \sim N(0, 1)$$"
        r"$$a_j \sim N(1, 1) I(a_j > 0), \quad b_j \sim N(0, 4)$$"
    )
    emit(model, tmp_path)
    assert any("def gibbs_sweep" in x.read_text() for x in tmp_path.glob("*.py"))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (r"$$y_i \sim N(f_i, 1), \quad i = 1, \dots, n, \quad f \sim N(0, K), \quad K_{ij} = e^{-|x_i - x_j| / l}, \quad l \sim Ga(2, 1)$$", "the formula for K"),
        (LINE + r"$$\beta \sim N(\alpha, 4) I(\beta > 0), \quad \alpha \sim N(0, 1)$$", "law at line 1"),
        (r"$$z_i \sim N(m, 1), \quad y_i = \lfloor z_i \rfloor, \quad m \sim N(0, 1)$$", "what line 1 makes of z"),
        (r"$$y_i \sim N(m, \tau), \quad \tau \sim Ga(1, 1)$$", "τ at line 1 may be a precision"),
        (r"Let $y_i \sim N(m, \sigma^2)$ and $m \sim N(0, 1)$. We give the spread a Cauchy prior.", "Cauchy prior is given to no variable"),
        (r"$$y_i \sim N(\beta_1 x_i + \beta_2 x_i^2 + \dots + \beta_p x_i^p, 1), \quad \beta_j \sim N(0, 1), \quad j = 1, \dots, p$$", "states no model"),
        (LINE + r"$$\alpha, \beta \sim N(0, 4), \quad \alpha, \beta > 0$$", "has the condition"),
        (r"$$y_i \sim N(m + a_{g_i}, 1), \quad a_j \sim N(0, 4)$$ We set $a_1 = 0$.", "the condition `a_1 = 0`"),
        (r"$$z_i \sim Cat(w), \quad x_i \sim N(m_{z_i}, 1), \quad P(y_i = 1 \mid z_i = 2) = 0.3$$", "the chance at line 1"),
        (LINE + r"$$\beta \sim N(0, 4)$$ The intercept $\alpha$ is normal too.", "gives α a prior in words"),
        (r"$$y_t \sim \begin{cases} Poisson(a) & t < m \\ Poisson(2) & t > m \end{cases}, \quad a \sim Ga(1, 1)$$", "law at line 1"),
    ],
)  # fmt: skip
def test_what_cannot_be_restated_is_an_error(text, reason, read):
    with pytest.raises(ValueError, match=reason):
        read(text)


def test_a_likelihood_that_is_written_out_is_of_the_data(read):
    model = read(r"$$p(y_i \mid \theta) = \theta e^{-\theta y_i}, \quad \theta \sim Gamma(2, 1)$$")
    assert model.fit({"y": [1, 0.5, 1.5]})["theta"].mean == pytest.approx(5 / 4)
    assert model.report().results


def test_a_variable_that_is_drawn_through_a_function_is_reported(read):
    model = read(r"$$y_i \sim N(\phi, 1), \quad (\phi + 1)/2 \sim Beta(3, 2)$$")
    y, grid = np.array([0.5, -0.2, 1.4]), np.linspace(-0.999, 0.999, 999)
    logs = stats.beta(3, 2).logpdf((grid + 1) / 2) + stats.norm.logpdf(y[:, None], grid).sum(0)
    assert model.fit({"y": y})["phi"].mean == pytest.approx(special.softmax(logs) @ grid, abs=0.03)


def test_two_letters_on_one_symbol_are_labels_and_the_end_of_a_list_is_a_size(read):
    model = read(
        r"$$y_t \sim Bin(m, p), \quad y_c \sim Bin(m, p), \quad p \sim Beta(1, 1)$$"
        r"$$x_1, \dots, x_n \sim Bern(p)$$"
    )
    fit = model.fit({"y_t": 1, "y_c": 2, "m": 4, "x": [1, 0]})
    assert fit["p"].mean == pytest.approx(5 / 12)


@pytest.mark.parametrize("copy", [r"\hat x_i \mid x_i", r"\tilde x_i"])
def test_a_noisy_copy_is_data(copy, read):
    model = read(rf"$$x_i \sim N(0, 1), \quad y_i \sim N(x_i, 1), \quad {copy} \sim N(x_i, 1)$$")
    name = "x_hat" if "hat" in copy else "x_tilde"
    assert model.fit({"y": [1, 2], name: [5, 1]})["x"].mean == pytest.approx([2, 1])


def test_data_that_another_law_holds_are_used_or_refused(read):
    laws = r"$$x_i \sim N(m, 1), \quad y_i \sim N(x_i, 1), \quad m \sim N(0, 1)$$"
    data = {"x": [3, 6], "y": [0, 0]}
    with pytest.raises(ValueError, match="x is given, and is an unknown"):
        read(laws).fit(data)
    for words in ("$x$ is observed.", "We observe $x_i$ and $y_i$."):
        assert read(f"{laws}\n\n{words}").fit(data)["m"].mean == pytest.approx(3)
    assert len(read(f"{laws}\n\nOnly if $x_i$ is observed, it is easy.").latent) == 2


def test_three_slopes_whose_marginal_has_no_name_are_sampled(read):
    model = read(
        r"$$y_i \sim N(\beta_0 + \beta_x x_i + \beta_z z_i, 1)$$"
        r"$$\beta_0 \sim N(0, 4), \quad \beta_x \sim N(0, 1), \quad \beta_z \sim N(1, 1)$$"
    )
    x, z, y = np.random.default_rng(0).normal(size=(3, 12))
    X = np.column_stack([np.ones(12), x, z])
    mean = np.linalg.solve(X.T @ X + np.diag([1 / 4, 1, 1]), X.T @ y + [0, 0, 1])
    fit = model.fit({"x": x, "z": z, "y": y})
    assert [fit[k].mean for k in ("beta0", "beta_x", "beta_z")] == pytest.approx(mean, abs=0.03)


def test_rows_that_are_padded_to_one_length_are_refused(read):
    model = read(r"$$y_{ij} \sim N(m_j, 1), \quad i = 1, \dots, n_j, \quad m_j \sim N(0, 1)$$")
    y = [[1, 2], [2, 2], [0, 4]]
    assert model.fit({"y": y, "n": [3, 3]})["m"].mean == pytest.approx([3 / 4, 2])
    with pytest.raises(ValueError, match="n differs between groups"):
        model.fit({"y": y, "n": [2, 3]})
