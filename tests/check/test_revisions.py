"""Values, letters and conventions that the text goes on to change."""

import pytest

from tests.check.pages import last, verdicts

VAR = r"\operatorname{Var}(x) = 1"


@pytest.mark.parametrize(
    ("start", "remark", "claim"),
    [
        ("Let $n = 4$. ", "Then set $n := n + 1$.", "2 n = 8"),
        ("Let $v = 8$. ", "Now halve the prior variance.", "v^2 = 64"),
        ("Let $v = 8$. ", "The second study doubles it.", r"\frac{1}{v} = \frac{1}{8}"),
        ("Let $s = 2$. Let $s = 5$. ", "In the first example,", r"\frac{1}{s^2} = \frac{1}{25}"),
        ("The loss is $L(d) = d^2$. ", "From now on $L$ is the absolute error.", "L(3) = 9"),
        (r"Assume $\beta > 0$. ", "We now turn to a negative slope.", r"|\beta| = \beta"),
        ("Let $S = a + b$. ", "From now on $S$ stands for half that, and $a > 0$.", "S - a = b"),
        (r"Let $x \sim N(0, 1)$. ", r"Below, $\operatorname{Var}$ refers to updated beliefs.", VAR),
        ("Let $n = 3$. ", "Square brackets denote the integer part.", "[n / 2] = 1.5"),
        ("", "Here $e$ is the residual.", r"\log e = 1"),
        ("", r"Let $\Gamma(k)$ denote the autocovariance.", r"\Gamma(4) = 6"),
        (
            r"Let $\beta \in \mathbb{R}^p$. ",
            r"Here $\|\cdot\|$ is the sum of the absolute values.",
            r"\|\beta\|^2 = \beta^\top \beta",
        ),
    ],
)
def test_a_remark_that_changes_a_symbol_ends_the_proof(start, remark, claim):
    assert last(start or "Then", claim) == "proved"
    assert last(start + remark, claim) in ("unchecked", "definition")


@pytest.mark.parametrize("sign", [":=", r"\leftarrow"])
def test_an_update_is_no_claim(sign):
    assert last("Let $n = 4$. Then", f"n {sign} n + 1") not in ("proved", "refuted")


def test_a_value_with_a_multiplier_in_words_is_not_that_number():
    assert last("Let $N = 3$.", "N^2 = 9") == "proved"
    assert last("Let $N = 3$ million.", "N^2 = 9") != "proved"


@pytest.mark.parametrize(("first", "verdict"), [("shape", "proved"), ("rate", "unchecked")])
def test_parameters_in_another_order_are_not_read_in_the_usual_one(first, verdict):
    second = ({"shape", "rate"} - {first}).pop()
    prose = rf"We list the {first} first and the {second} second. Let $x \sim \mathrm{{Ga}}(2, 6)$."
    assert last(prose, r"E[x] = \frac{1}{3}") == verdict


def test_orthonormal_columns_do_not_make_a_matrix_square():
    prose = r"The matrix $Q$ %s. We have $Q^\top Q = I$, and"
    assert last(prose % "is orthogonal", r"Q Q^\top = I") == "proved"
    assert last(prose % "has orthonormal columns", r"Q Q^\top = I") == "unchecked"


def test_a_stated_separator_of_thousands_raises_no_alarm():
    claim = r"4 \times (2.500 - 500) = 8.000"
    assert last("Then", claim) == "refuted"
    assert last("A dot separates thousands.", claim) == "unchecked"


@pytest.mark.parametrize(("slope", "verdict"), [("v^2", "proved"), ("v^3", "refuted")])
def test_the_jacobian_of_a_defined_variable_is_checked(slope, verdict):
    claim = rf"\left| \frac{{d\tau}}{{dv}} \right| = \frac{{1}}{{{slope}}}"
    assert last(r"Let $v > 0$ and $\tau = 1/v$. Then", claim) == verdict


@pytest.mark.parametrize("words", ["A balanced design would have", "It is not true that"])
def test_an_equation_that_is_not_meant_defines_nothing(words):
    claim = r"\frac{m a + n b}{m + n} = \frac{a + b}{2}"
    assert last("Let $m = n$.", claim) == "proved"
    assert last(f"{words} $m = n$.", claim) != "proved"


def test_a_letter_before_a_lone_name_in_brackets_is_no_factor():
    prose = "Let $g$ be the map which sends a real number to a probability."
    assert last(prose, "g(a + b) = g(a) + g(b)") == "unchecked"


def test_a_symbol_whose_values_are_given_in_words_is_not_free():
    claim = r"(z \beta)^2 = z \beta^2"
    assert last("Let $z$ be real.", claim) == "refuted"
    assert last("Let $z$ be coded as one for yes and zero for no.", claim) != "refuted"


def test_naming_the_members_of_a_vector_is_no_update():
    prose = r"Let $s = x^\top x$. Write $x = (x_1, \dots, x_d)$. Then"
    assert last(prose, r"2 s = 2 x^\top x") == "proved"


def test_a_passing_mention_of_gamma_does_not_take_it_from_the_section():
    lead = r"The term with $\Gamma$s is a constant. " + "Recall $a$. " * 8
    assert last(lead, r"\Gamma(4) = 6") == "proved"


@pytest.mark.parametrize(
    ("words", "verdict"),
    [
        ("the standard normal cdf", "proved"),
        ("the cdf of an exponential; no normal law appears", "unchecked"),
    ],
)
def test_phi_is_the_normal_cdf_only_if_the_text_says_so(words, verdict):
    assert last(rf"Let $\Phi$ be {words}.", r"\Phi(-x) = 1 - \Phi(x)") == verdict


def test_a_condition_that_leads_its_sentence_qualifies_the_independence():
    prose = r"Given $\phi$, the new point $z$ is independent of the data $D$."
    form = r"p(z \mid D) = \int p(z \mid \phi) \, p(\phi%s) \, d\phi"
    assert last(prose, form % r" \mid D") == "proved"
    assert last(prose, form % "") not in ("proved", "tested")


@pytest.mark.parametrize(
    ("words", "right", "wrong"),
    [
        ("Every gamma law is written with shape and scale.", "a b", "a / b"),
        ("Here $a$ is the shape and $b$ is the reciprocal of the scale.", "a / b", "a b"),
    ],
)
def test_a_form_is_taken_from_the_words(words, right, wrong):
    prose = rf"{words} Let $x \sim \mathrm{{Gamma}}(a, b)$."
    assert last(prose, f"E[x] = {right}") == "proved"
    assert last(prose, f"E[x] = {wrong}") not in ("proved", "tested")


def test_a_law_with_one_form_may_be_given_another():
    law = r"Let $z \sim \mathrm{Bernoulli}(\eta)$"
    assert last(f"{law}.", r"E[z] = \eta") == "proved"
    assert last(rf"{law} with natural parameter $\eta$.", r"E[z] = \eta") == "unchecked"


@pytest.mark.parametrize(
    ("prose", "claim"),
    [
        ("The square matrix $R$ is not orthogonal.", "(R f)^T (R f) = f^T f"),
        ("For arbitrary $m$ and $k$,", r"\frac{m u + k v}{m + k} = \frac{u + v}{2}"),
    ],
)
def test_a_symbol_that_is_called_general_stands_for_nothing_else(prose, claim):
    assert last(prose, claim) == "refuted"


@pytest.mark.parametrize(
    ("declared", "prose", "claim"),
    [
        (
            "u: vector(d)",
            "The direction $u$ lies on the sphere of radius one.",
            "(I - u u^T) u = 0",
        ),
        ("H: matrix(d, d)", "A reflection $H$ undoes itself, so", "(I + H)^2 = 2 (I + H)"),
        ("h: positive", "After a divergence the sampler overwrites its step:", "h = h / 2"),
    ],
)
def test_a_declared_symbol_may_be_described_further(declared, prose, claim):
    assert verdicts(declared, claim) == ["refuted"]
    assert verdicts(declared, f">{prose}", claim) == ["unchecked"]


@pytest.mark.parametrize(("domain", "verdict"), [("count", "refuted"), ("natural", "proved")])
def test_a_count_that_ends_a_sum_may_be_zero(domain, verdict):
    assert verdicts(f"m: {domain}", r"\sum_{j=0}^m (-1)^j \binom{m}{j} = 0") == [verdict]


def test_a_letter_that_was_called_by_its_usual_name_keeps_that_meaning():
    prose = r"Let $\Phi$ be the standard normal cdf. Note that $\Phi$ can be written in two ways."
    assert last(prose, r"\Phi(-x) = 1 - \Phi(x)") == "proved"
