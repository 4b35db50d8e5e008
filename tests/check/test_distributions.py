"""What a named law determines: its mass function, distribution function and moments."""

import pytest

from tests.check.pages import last

POISSON = r"Let $Y \sim \mathrm{Poisson}(\lambda)$."
BINOMIAL = r"Let $X \sim \mathrm{Bin}(n, p)$."
BERNOULLI = r"Let $X \sim \mathrm{Bernoulli}(p)$."
GEOMETRIC = r"Let $X \sim \mathrm{Geom}(p)$."
TOSSES = r"Let $N \sim \mathrm{Geometric}(p)$ be the number of tosses needed to get a head."
TRIALS = r"Let $N \sim \mathrm{NegBinomial}(r, p)$ be the number of trials until $r$ successes."
WAIT = r"The wait $X \sim \mathrm{Exp}(\lambda)$ has the "
NORMAL = r"$X \sim N(\mu, \sigma^2)$ has the moment generating function"


@pytest.mark.parametrize(
    ("prose", "form", "right", "wrong"),
    [
        (POISSON, r"P(Y = k) = \frac{\lambda^k e^{@}}{k!}", r"-\lambda", r"\lambda"),
        (BINOMIAL, r"P(X = k) = \binom{n}{k} p^k (1-p)^{@}, \quad k = 0, 1, \dots, n", "n-k", "n"),
        (BERNOULLI, "P(X = k) = p^{@} (1-p)^{1-k}", "k", "1-k"),
        (GEOMETRIC, r"P(X = k) = (1-p)^{k-1} @, \quad k = 1, 2, \dots", "p", "p^2"),
        (WAIT + "moment generating function", r"M_X(t) = \frac{\lambda}{\lambda @ t}", "-", "+"),
        (NORMAL, r"M(t) = \exp(\mu t + @ \sigma^2 t^2)", r"\frac{1}{2}", ""),
        (WAIT + "cdf", r"F(x) = 1 - e^{@ \lambda x}, \quad x > 0", "-", ""),
    ],
)
def test_a_function_that_the_law_determines_is_a_claim(prose, form, right, wrong):
    assert [last(prose, form.replace("@", x)) for x in (right, wrong)] == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("prose", "right", "wrong"),
    [
        (TOSSES, r"E[N + 1] = \frac{1}{p} + 1", r"E[N + 1] = \frac{1}{p}"),
        (TOSSES, r"E[s^N] = \frac{p s}{1 - (1-p) s}", r"E[s^N] = \frac{p}{1 - (1-p) s}"),
        (TRIALS, r"E[N] = \frac{r}{p}", r"E[N] = \frac{r (1-p)}{p}"),
        (POISSON.replace("Y", "N"), "E[N + 1] = \\lambda + 1", "E[N + 1] = \\lambda"),
    ],
)
def test_a_mean_is_summed_from_the_least_value_of_the_count(prose, right, wrong):
    assert [last(prose, x) for x in (right, wrong)] == ["proved", "refuted"]


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        (BERNOULLI, "P(X = k) = k p + (1 - k)(1 - p)"),
        (TOSSES, "P(N = 0) = 0"),
        (
            r"Let $y \mid \theta \sim U(0, \theta)$, and take $\theta$ small.",
            r"p(y \mid \theta) = 0",
        ),
        (WAIT + "complementary cdf", r"F(x) = e^{-\lambda x}, \quad x > 0"),
        (WAIT + "log moment generating function", r"M(t) = -\log(1 - t / \lambda)"),
    ],
)
def test_a_true_formula_of_another_form_or_function_raises_no_alarm(prose, formula):
    assert last(prose, formula) in ("definition", "unchecked", "tested", "proved")


def test_a_whole_parameter_may_be_rounded_but_not_be_off_by_more():
    prose = r"Let $\mu \sim N(100, 225)$ and $x \mid \mu \sim N(\mu, 30)$. We observe $x = 120$."
    found = [last(prose, rf"\mu \mid x \sim N({mean}, 26.5)") for mean in (118, 116)]
    assert found == ["unchecked", "refuted"]  # the mean is 117.6


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        (POISSON + r" Let $M$ be the mgf of $Y - \lambda$.", r"M(t) = \exp(\lambda (e^t - 1))"),
        (BINOMIAL + " The sample proportion has the mgf", "M(t) = (1 - p + p e^t)^n"),
        (BINOMIAL + " Put $Z = 2 X$. Its mgf is", "M(t) = (1 - p + p e^t)^n"),
        (BERNOULLI, r"P(X = k) = p^k (1-p)^{1-k}, \quad k = 0, 1, 2, \dots"),
        (GEOMETRIC, r"P(X = k) = p (1-p)^{k-1}, \quad k = 0, 1, 2, \dots"),
        (GEOMETRIC, r"P(X = k) = p (1-p)^k, \quad k = 1, 2, \dots"),
    ],
)
def test_a_formula_that_is_right_for_another_variable_or_range_is_not_proved(prose, formula):
    assert last(prose, formula) in ("definition", "unchecked", "refuted")


def test_a_negative_binomial_of_mu_is_given_by_its_mean():
    prose, form = r"Let $Y \sim \mathrm{NB}(\mu, \phi)$.", r"P(Y = 0) = (\frac{@}{\phi + \mu})^\phi"
    assert [last(prose, form.replace("@", x)) for x in (r"\phi", r"\mu")] == ["proved", "refuted"]
