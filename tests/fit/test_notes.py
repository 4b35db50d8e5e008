"""Models as people state them in a note, with no declarations."""

import numpy as np
import pytest
from scipy import stats

from derive.check import check_text
from derive.terms import unfold

PRIORS = r"""
$$\pi \sim \mathrm{Dirichlet}(\alpha), \quad z_i \sim \mathrm{Categorical}(\pi), \quad i = 1, \dots, n$$
$$\mu_k \sim N(0, 100), \quad \sigma^2_k \sim \mathrm{InvGamma}(2, 2), \quad k = 1, \dots, K$$
"""  # noqa: E501


def shapes(variables):
    return {str(v): f"{v.domain} {v.shape[0]}" for v in variables}


@pytest.mark.parametrize(
    "law",
    [
        r"$$y_i \mid z_i \sim N(\mu_{z_i}, \sigma^2_{z_i})$$",
        r"$$y_i \sim N(\mu_{z_i}, \sigma_{z_i}^2)$$",
        r"$$y_i \mid z_i = k \sim N(\mu_k, \sigma^2_k)$$",
        r"$$y_i | z_{i} = k, \mu, \sigma \sim N(\mu_k, \sigma^2_k)$$",
    ],
)
@pytest.mark.parametrize("first", [True, False])
def test_a_mixture(law, first, read):
    model = read(law + PRIORS if first else PRIORS + law)
    wanted = {"π": "simplex K", "z": "natural n", "μ": "real K", "σ²": "positive K"}
    assert shapes(model.latent) == wanted
    assert shapes(model.observed) == {"y": "real n"}
    assert {*map(str, model.known)} == {"K", "n", "α"}


@pytest.mark.parametrize(
    ("prior", "means"),
    [
        (r"\sigma_j^2 \sim \mathrm{InvGamma}(2, 1)", [3.5 / 2, 5.5 / 1.5]),
        (r"1/\sigma_j^2 \sim \mathrm{Gamma}(2, 1)", [3 / 3.5, 2.5 / 5.5]),
    ],
)
def test_each_group_has_a_variance_of_its_own(prior, means, read):
    model = read(
        rf"$${prior}, \quad j = 1, \dots, J$$ $$y_i \sim N(0, \sigma_{{g_i}}^2), \quad i = 1, \dots, n$$"  # noqa: E501
    )
    (variable,) = model.fit({"y": [1, 2, 3], "g": ["a", "a", "b"]}).variables.values()
    assert variable.mean == pytest.approx(means)


@pytest.mark.parametrize(("scale", "verdict"), [("y_i^2 / 2", "proved"), ("y_i^2", "refuted")])
def test_a_claim_about_one_variance_of_several(scale, verdict):
    text = rf"""
$$\sigma_i^2 \sim \mathrm{{InvGamma}}(a, b), \quad i = 1, \dots, n$$
$$y_i \mid \sigma_i^2 \sim N(0, \sigma_i^2), \quad i = 1, \dots, n$$
$$\sigma_i^2 \mid y \sim \mathrm{{InvGamma}}(a + 1/2, b + {scale})$$
"""
    assert check_text(text, declare="a, b: positive").findings[-1].verdict == verdict


def test_a_law_that_is_not_understood_is_not_left_out(read):
    with pytest.raises(ValueError, match="law at line 4"):
        read(PRIORS + r"$$y_i \mid z_i = 1 \sim N(\mu_1, 1)$$")


@pytest.mark.parametrize(
    ("text", "laws"),
    [
        (r"y_i \sim Bin(m_i, \pi_i), \quad \mathrm{logit}(\pi_i) = b x_i", ["logistic(bxᵢ)"]),
        (r"y_i \sim \mathrm{Bernoulli}(p_i), \quad \Phi^{-1}(p_i) = b x_i", ["Φ(bxᵢ)"]),
        (r"y_i \sim \mathrm{Bernoulli}(\sigma(b x_i))", ["logistic(bxᵢ)"]),
        (r"y_i \sim \mathrm{Bernoulli}(\mathrm{logit}^{-1}(b x_i))", ["logistic(bxᵢ)"]),
        (r"y_i \sim \mathrm{Poisson}(\lambda_i), \quad \log \lambda_i = b x_i", ["exp(bxᵢ)"]),
        (r"z_i \sim N(b x_i, 1), \quad y_i = \mathbb{1}(z_i > 0)", ["Φ(bxᵢ)"]),
        (r"z_i \sim N(b x_i, 1), \quad y_i = \max(0, z_i)", ["bxᵢ", "1", "0"]),
    ],
)  # fmt: skip
def test_a_link_or_a_latent_score(text, laws, read):
    model = read(rf"$${text}, \quad i = 1, \dots, n$$ $$b \sim N(0, 1)$$")
    (y,) = model.observed
    found = [str(unfold(value)) for value in model.statement(y).distribution.arguments]
    assert (y.name, found[-len(laws) :], len(model.latent)) == ("y", laws, 1)


@pytest.mark.parametrize(
    "chain",
    [
        r"x_1 \sim N(0, 5), \quad x_t \mid x_{t-1} \sim N(x_{t-1}, 2), \quad t = 2, \dots, T",
        r"x_0 \sim N(0, 3), \quad x_t \mid x_{t-1} \sim N(x_{t-1}, 2), \quad t = 1, \dots, T",
        r"x_0 \sim N(0, 3), \quad x_t = x_{t-1} + \eta_t, \quad \eta_t \sim N(0, 2)",
    ],
)
def test_a_chain_from_either_start(chain, read):
    model = read(rf"$$y_t \sim N(x_t, 1), \quad t = 1, \dots, T$$ $${chain}$$")
    y, prior = np.array([1.0, 4, 2]), 3 + 2 * np.minimum.outer([1, 2, 3], [1, 2, 3])
    mean = prior @ np.linalg.solve(prior + np.eye(3), y)
    assert model.fit({"y": y})["x"].mean == pytest.approx(mean, abs=0.07)


def test_a_point_mass_is_a_choice_times_a_slab(read):
    model = read(r"""
$$y_j \sim N(\beta_j, 1), \quad j = 1, \dots, p$$
$$\beta_j \sim 0.3 N(0, 4) + 0.7 \delta_0, \quad j = 1, \dots, p$$
""")
    y = np.array([0.5, 3])
    slab, spike = 0.3 * stats.norm.pdf(y, 0, 5**0.5), 0.7 * stats.norm.pdf(y)
    assert model.fit({"y": y})["beta"].mean == pytest.approx(
        slab / (slab + spike) * 0.8 * y, abs=0.08
    )


@pytest.mark.parametrize("chances", [r"\pi", r"\pi_1, \dots, \pi_K"])
def test_a_mixture_whose_components_only_a_label_picks(chances, read):
    model = read(rf"$z_i \sim Cat({chances})$ and $y_i \mid z_i = k \sim N(\mu_k, \sigma_k^2)$")
    assert shapes(model.estimable) == {"π": "simplex K", "μ": "real K", "σ": "positive K"}


def test_chances_that_are_listed_keep_their_prior(read):
    model = read(r"$$z_i \sim Cat(\pi_1, \dots, \pi_M), \quad (\pi_1, \dots, \pi_M) \sim Dir(a)$$")
    assert shapes(model.latent) == {"π": "simplex M"}


def test_a_bold_parameter_is_the_whole_of_the_entries_that_are_drawn(read):
    model = read(
        r"$$\mathbf{w} \sim N(0, \mathrm{diag}(\boldsymbol{\alpha})^{-1})$$"
        r"$$\alpha_d \sim \mathrm{Gamma}(1, 2), \quad d = 1, \dots, D$$"
    )
    assert shapes(model.latent) == {"α": "positive D"}


def test_a_label_that_picks_laws_on_two_supports_is_an_error(read):
    with pytest.raises(ValueError, match="the law at line 1 is not understood"):
        read(
            r"Let $w \sim \mathrm{Beta}(2, 1)$ and $z_i \sim \mathrm{Bernoulli}(w)$. "
            r"If $z_i = 1$, $y_i \sim Exp(\lambda)$, and if $z_i = 0$, $y_i \sim N(0, 1)$."
        )


def test_a_law_that_no_other_holds_is_an_error(read):
    with pytest.raises(ValueError, match="no other law holds τ, whose own is at line 2"):
        read("$$y_i \\sim N(\\mu, s^2), \\quad \\mu \\sim N(0, 1)$$\n$$\\tau \\sim Ga(1, 1)$$")


def test_a_prime_before_the_coefficients_is_a_transpose(read):
    model = read(r"$$y_i \sim N(x_i' \beta, 1), \quad \beta \sim N(0, I)$$")
    x, y = np.array([[1.0, 0], [1, 2], [0, 1]]), np.array([1.0, 2, 3])
    mean = np.linalg.solve(x.T @ x + np.eye(2), x.T @ y)
    assert model.fit({"x": x, "y": y})["beta"].mean == pytest.approx(mean)


def test_em_for_a_mixture_of_regressions_ends_at_weighted_least_squares(read):
    model = read(
        r"For $x_i \in \mathbb{R}^p$, $z_i \sim Cat(\pi_1, \dots, \pi_K)$ and "
        r"$y_i \mid z_i = k \sim N(x_i^T \beta_k, \sigma_k^2)$."
    )
    rng = np.random.default_rng(0)
    x = rng.normal(size=(80, 2))
    y = (x * np.repeat([[2, 1], [-1, 3]], 40, 0)).sum(1) + rng.normal(size=80) / 2
    fit = model.fit({"x": x, "y": y, "K": 2}, method="em")
    joint = fit["pi"].mean * stats.norm(x @ fit["beta"].mean.T, fit["sigma"].mean).pdf(y[:, None])
    assert fit.objective == pytest.approx(np.log(joint.sum(1)).sum())
    for weights, beta in zip((joint.T / joint.sum(1)), fit["beta"].mean, strict=True):
        assert beta == pytest.approx(np.linalg.solve(x.T * weights @ x, x.T * weights @ y))


@pytest.mark.parametrize("law", [r"Poisson((1 - z_i) \lambda)", "Bernoulli(z_i p)"])
def test_a_value_that_makes_a_point_mass_is_not_ruled_out(law, read):
    with pytest.raises(ValueError, match=r"where zᵢ = [01], .* is a point mass"):
        read(rf"$$z_i \sim Bernoulli(w), \quad y_i \mid z_i \sim {law}$$").fit({"y": [0, 1]})


def test_a_count_that_is_drawn_may_be_zero(read):
    model = read(r"$$N_i \sim Poisson(2), \quad y_i \mid N_i \sim Bin(N_i, 1/2)$$")
    assert shapes(model.latent) == {"N": "count n"}


def test_a_listing_gives_the_range_of_its_index(read):
    model = read(r"For $x_1, \dots, x_N$, $$x_n \sim N(\mu, 1), \quad \mu \sim N(0, 1)$$")
    assert shapes(model.observed) == {"x": "real N"}


SAMPLE = r"Let $y_i \sim N(\mu, \sigma^2)$ for $i = 1, \dots, n$, and $\mu \sim N(0, 4)$"


@pytest.mark.parametrize(
    ("rest", "reason"),
    [
        (", truncated to be positive.", 'says "truncated"'),
        (". The values above 5 are right-censored.", 'says "censored"'),
        (r". For the sake of the sign we impose $\mu > 0$.", "has the condition"),
        (r". Last, $\sigma$ and its kin are $Ga(1, 1)$.", "is given to no variable"),
        (r", $\mu > 0$.", "has the condition"),
        (r", with $|\mu| < 1$.", "has the condition"),
        (r". The variance $\sigma^2$ gets an inverse gamma prior.", "gives σ² a prior in words"),
        (r". Also $p(\log \sigma, \mu_2) \propto \sigma$.", "no other law holds μ₂"),
        (r". Also $y_i \sim N(\mu + 1, \sigma^2)$ if $x_i = 1$.", "y has two laws"),
        (r". Later $y_i \sim N(-\mu, \sigma^2)$ for $i = m, \dots, n$.", "y has two laws"),
        (", for all $i$, with standard deviation 4.", '"standard deviation 4" is not read'),
    ],
)
def test_what_a_note_says_of_its_model_is_not_dropped(rest, reason, read):
    with pytest.raises(ValueError, match=reason):
        read(SAMPLE + rest)


@pytest.mark.parametrize(
    "rest",
    [
        r", where $\sigma > 0$ is known.",
        r". We want the probability that $\mu > 0$.",
        ". The covariance of the sample is diagonal.",
        ". No full conditional turns out a truncated normal.",
        r". Each observation is then $N(0, 4 + \sigma^2)$.",
        ". None of them is censored.",
        r". Little changes if $N(0, 9)$ is used instead.",
        r". There is no prior on $\sigma$.",
        r". Here $N(m, v)$ has variance $v$.",
        ", that is, with standard deviation 2.",
        r", and $\sigma^2 \sim IG(1, 1)$, $\sigma^2 > 0$.",
    ],
)
def test_a_remark_that_changes_nothing_is_no_error(rest, read):
    assert "μ" in shapes(read(SAMPLE + rest).latent)


def test_dnorm_beside_dgamma_takes_the_convention_that_is_declared(read):
    text = r"$$y_i \sim dnorm(\mu, 4), \quad \mu \sim dgamma(1, 1)$$"
    with pytest.raises(ValueError, match="may take a precision"):
        read(text)
    model = read(f"<!-- derive\nconvention Normal(mean, precision)\n-->\n\n{text}")
    assert model.statements[-1].distribution["variance"].doit() * 4 == 1


def test_numbers_with_an_exponent_and_trials_that_come_second(read):
    model = read(r"$$r_i \sim Bin(p, n_i), \quad p \sim Beta(1e-1, 1e1)$$")
    assert model.fit({"r": [1, 2], "n": [4, 6]})["p"].mean == pytest.approx(3.1 / 20.1)


def test_the_index_of_a_group_s_size_is_still_an_index(read):
    model = read(
        r"$$y_{ij} \sim N(\theta_j, 1), \quad i = 1, \dots, n_j, \ j = 1, \dots, J$$"
        r"$$\theta_j \sim N(0, 1)$$"
    )
    assert shapes(model.latent) == {"θ": "real J"}


def test_the_number_of_documents_is_not_that_of_the_words(read):
    model = read(
        r"$$\phi \sim Dir(\beta), \quad w_{dn} \sim Cat(\phi), \quad d = 1, \dots, D, "
        r"\quad n = 1, \dots, N$$"
    )
    (phi,) = model.latent
    assert phi.shape[0] not in model.observed[0].shape


def test_a_heading_does_not_run_on_into_the_text(read):
    model = read("# Known variance\n" r"Let $X_i \sim N(\mu, 1)$ and $\mu \sim N(0, 1)$.")
    assert shapes(model.observed) == {"X": "real n"}


def test_a_chain_whose_only_other_unknown_takes_a_slice_step(read):
    model = read(
        r"$$x_1 \sim N(0, 9), \quad x_t \sim N(x_{t-1}, \tau^2), \quad y_t \sim N(x_t, 1)$$"
        r"$$\tau \sim \mathrm{HalfNormal}(1)$$"
    )
    y, grid, steps = np.array([0.0, 2, 1, 4]), np.linspace(0.005, 6, 600), np.arange(4)
    spreads = (9 + tau**2 * np.minimum.outer(steps, steps) + np.eye(4) for tau in grid)
    weights = stats.norm.pdf(grid) * [stats.multivariate_normal(cov=x).pdf(y) for x in spreads]
    mean = weights @ grid / weights.sum()
    assert model.fit({"y": y})["tau"].mean == pytest.approx(mean, abs=0.05)
