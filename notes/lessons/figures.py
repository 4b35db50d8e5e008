"""Draw the lessons' figures into `figures/`, from the lessons' own worked examples."""

import contextlib
import doctest
import functools
import io
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy import stats

HERE = Path(__file__).parent
PRIOR, LIKELIHOOD, POSTERIOR, FAINT = "#0072b2", "#d55e00", "#111111", "#8c959f"
CURVES = (
    {"label": "prior", "color": PRIOR, "linestyle": "--"},
    {"label": "likelihood", "color": LIKELIHOOD, "linestyle": "-."},
    {"label": "posterior", "color": POSTERIOR},
)
STYLE = {
    "font.size": 12,
    "axes.titlesize": 12,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "svg.hashsalt": "derive",
    "svg.fonttype": "none",
}


@functools.cache
def example(lesson: int) -> SimpleNamespace:
    """The variables that a lesson's Python examples leave behind."""
    (path,) = HERE.glob(f"{lesson}-*.md")
    variables: dict[str, object] = {}
    with contextlib.redirect_stdout(io.StringIO()):
        for step in doctest.DocTestParser().get_examples(path.read_text(encoding="utf-8")):
            exec(step.source, variables)
    return SimpleNamespace(**variables)


def two_gaussians(lesson: SimpleNamespace, left: Axes, right: Axes) -> None:
    x = np.linspace(4, 18, 200)
    bells = stats.norm(10, 2), stats.norm(14, 1), stats.norm(lesson.mean, lesson.precision**-0.5)
    for bell, curve in zip(bells, CURVES, strict=True):
        left.plot(x, bell.pdf(x), **curve)
        right.plot(x, bell.logpdf(x), **curve)
    left.set(title="Density", xlabel="weight (kg)", ylim=(0, None))
    right.set(title="Log density", xlabel="weight (kg)", ylim=(-7, 0))
    left.legend(loc="upper left")


def newcomb(lesson: SimpleNamespace, left: Axes, right: Axes) -> None:
    left.hist(lesson.times, bins=np.arange(-45.5, 45, 3), color=FAINT)
    left.set(title="The 66 times", xlabel="ns above 24,800")
    mu, sigma = np.meshgrid(np.linspace(21, 31.5, 60), np.linspace(8, 14.5, 60))
    height = lesson.posterior.logpdf(mu, sigma**2) + np.log(2 * sigma)
    right.contour(mu, sigma, np.exp(height - height.max()), [0.01, 0.1, 0.5, 0.9], colors=POSTERIOR)
    right.set(title="Joint posterior", xlabel="mean μ", ylabel="standard deviation σ")


def midges(lesson: SimpleNamespace, left: Axes, right: Axes) -> None:
    prior, wings = lesson.prior, lesson.wings
    x = np.linspace(1.6, 2.2, 200)
    beliefs = prior, type(prior).noninformative().update(wings), lesson.posterior
    for belief, curve in zip(beliefs, CURVES, strict=True):
        left.plot(x, np.exp(belief.marginal("mu").logpdf(x)), **curve)
    left.set(title="Density of μ", xlabel="mean wing length (mm)", ylim=(0, None))
    left.legend(loc="upper right", borderaxespad=0, handlelength=1.5)
    sizes = np.arange(41)
    for kappa, colour in ((1, POSTERIOR), (10, FAINT)):
        firm = type(prior)(mu=prior.mu, kappa=kappa, nu=prior.nu, sigma2=prior.sigma2)
        means = [firm.update(np.full(n, np.mean(wings))).mu for n in sizes]
        right.plot(sizes, means, color=colour, label=f"κ₀ = {kappa}")
    right.axhline(prior.mu, **CURVES[0] | {"label": "prior's guess"})
    right.axhline(np.mean(wings), **CURVES[1] | {"label": "sample mean"})
    right.set(title="Posterior mean", xlabel="sample size n")
    right.legend(loc=(0.35, 0.42))


def poll(lesson: SimpleNamespace, axes: Axes) -> None:
    axes.hist(100 * lesson.lead, bins=np.linspace(-2, 22, 61), density=True, color=FAINT)
    axes.axvline(0, color=POSTERIOR)
    axes.set(title="Posterior of Bush's lead", xlabel="percentage points", yticks=[])


def vectors(lesson: SimpleNamespace, axes: Axes) -> None:
    turn = np.linspace(0, 2 * np.pi, 100)
    bells = (
        (lesson.prior_mean, lesson.prior_covariance),
        (lesson.marks.mean(axis=0), lesson.Sigma / len(lesson.marks)),
        (lesson.mean, np.linalg.inv(lesson.precision)),
    )
    for (centre, covariance), curve in zip(bells, CURVES, strict=True):
        ring = np.linalg.cholesky(covariance) @ [np.cos(turn), np.sin(turn)]
        axes.plot(*(centre[:, None] + ring), **curve)
        axes.plot(*centre, "o", color=curve["color"])
    axes.plot(*np.transpose([bells[0][0], bells[1][0]]), ":", color=FAINT)
    axes.set(xlabel="mean mark in algebra", ylabel="mean mark in analysis", aspect="equal")
    axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)


def inverse_wishart(lesson: SimpleNamespace, left: Axes, right: Axes) -> None:
    left.hist(lesson.correlation, bins=np.linspace(-1, 1, 21), color=FAINT)
    left.set(title="A correlation", yticks=[])
    right.hist(lesson.variance, bins=np.linspace(0, 1.5, 51), color=FAINT)
    right.set(title="A variance", yticks=[])


def ratings(lesson: SimpleNamespace, axes: Axes) -> None:
    people, films = np.indices(lesson.truth.shape).reshape(2, -1)
    low, high = lesson.model.predict_interval(people, films, 0.9)
    widths = (high - low).reshape(lesson.truth.shape).mean(axis=1)
    axes.plot(lesson.seen.sum(axis=1), widths, ".", color=POSTERIOR, label="a person")
    axes.axhline(np.ptp(stats.norm(0, 0.5).interval(0.9)), **CURVES[1] | {"label": "noise alone"})
    axes.set(xlabel="films rated", ylabel="mean width of interval", ylim=(0, None))
    axes.legend()


def mean_field(lesson: SimpleNamespace, left: Axes, right: Axes) -> None:
    kappa = lesson.kappa0 + lesson.n
    exact = lesson.exact["tau"]
    shape, rate = (exact.mean / exact.sd) ** 2, exact.mean / exact.sd**2
    q_mu, q_lambda = stats.norm(lesson.m, lesson.v**0.5), stats.gamma(lesson.a, scale=1 / lesson.b)
    x = lesson.m + np.linspace(-0.2, 0.2, 101)
    mu, precision = np.meshgrid(x, np.linspace(1, 200, 100))
    given = stats.norm(lesson.m, (kappa * precision) ** -0.5)
    joints = (
        given.pdf(mu) * stats.gamma(shape, scale=1 / rate).pdf(precision),
        q_mu.pdf(mu) * q_lambda.pdf(precision),
    )
    marginals = stats.t(2 * shape, lesson.m, (rate / shape / kappa) ** 0.5), q_mu
    curves = CURVES[2] | {"label": "exact"}, CURVES[0] | {"label": "mean field"}
    for joint, marginal, curve in zip(joints, marginals, curves, strict=True):
        look = {"colors": curve["color"], "linestyles": curve.get("linestyle", "-")}
        left.contour(mu, precision, joint / joint.max(), [0.01, 0.1, 0.5], **look)
        right.plot(x, marginal.logpdf(x), **curve)
    left.set(title="Joint posterior", xlabel="mean μ (mm)", ylabel="precision λ", ylim=(0, 210))
    right.set(title="Log density of μ", xlabel="mean μ (mm)", ylim=(-8, 3))
    right.legend(loc="lower center")


def geyser(lesson: SimpleNamespace, left: Axes, right: Axes) -> None:
    w, sigma, waits = lesson.w, lesson.sigma, lesson.waits
    x = np.linspace(38, 102, 200)
    left.hist(waits, bins=np.arange(39.5, 100, 3), density=True, color=FAINT, alpha=0.5)
    left.plot(x, w * stats.norm.pdf(x[:, None], lesson.mu, sigma), color=POSTERIOR)
    left.set(title="The 272 waits", xlabel="minutes", yticks=[])
    means = np.array([[first, lesson.mu[1]] for first in np.linspace(46, 74, 57)])
    heights = [lesson.e_step(w, mu, sigma)[1] for mu in means]
    right.plot(means[:, 0], heights, color=POSTERIOR, label="log likelihood")
    now = np.array([72, lesson.mu[1]])
    for label in ("bounds", None):
        r, height = lesson.e_step(w, now, sigma)
        Q = [np.sum(r * stats.norm.logpdf(waits, mu, sigma)) for mu in (now, *means)]
        right.plot(means[:, 0], height + np.array(Q[1:]) - Q[0], **CURVES[0] | {"label": label})
        right.plot(now[0], height, "o", color=PRIOR)
        now[0] = lesson.m_step(r)[1][0]
        top = height + np.sum(r * stats.norm.logpdf(waits, now, sigma)) - Q[0]
        right.plot([now[0]] * 2, [top, lesson.e_step(w, now, sigma)[1]], color=PRIOR)
    right.plot(now[0], lesson.e_step(w, now, sigma)[1], "o", color=PRIOR)
    right.set(title="Two sweeps of EM", xlabel="first mean μ₁", ylim=(-1450, -980))
    right.legend(loc="upper right", borderaxespad=0, handlelength=1.2, handletextpad=0.5)


def collapsing(lesson: SimpleNamespace, left: Axes, right: Axes) -> None:
    tally = np.bincount(lesson.y)
    counts, lags = np.arange(len(tally)), np.arange(1, 61)
    left.bar(counts, tally, color=FAINT, alpha=0.5)
    expected = lesson.n * stats.poisson(lesson.y.mean()).pmf(counts)
    left.plot(counts, expected, "o", color=PRIOR, label="one Poisson")
    left.set(title="The 100 years", xlabel="discoveries", ylabel="years", xticks=counts[::2])
    left.legend(handletextpad=0)
    for (name, draws), curve in zip(lesson.years.items(), CURVES[1:], strict=True):
        memories = [1, *(lesson.memory(draws, lag) for lag in lags)]
        right.plot(memories, **curve | {"label": name})
    right.set(title="Correlation of two draws", xlabel="sweeps apart", ylim=(0, 1))
    right.legend()


def shuttle(lesson: SimpleNamespace, left: Axes, right: Axes) -> None:
    degrees = np.linspace(50, 85, 71)
    chances = stats.norm.cdf(lesson.betas[::20] @ [np.ones(71), (degrees - 70) / 10])
    band = np.quantile(chances, [0.05, 0.95], axis=(0, 1))
    left.fill_between(degrees, *band, color=FAINT, alpha=0.3, linewidth=0)
    left.plot(degrees, chances.mean(axis=(0, 1)), color=POSTERIOR)
    for flights, level, pile in ((lesson.damaged, 1, -0.05), (lesson.sound, 0, 0.05)):
        heights = [level + pile * flights[:i].count(x) for i, x in enumerate(flights)]
        left.plot(flights, heights, "o", color=LIKELIHOOD, markersize=4)
    left.set(title="Chance of damage", xlabel="temperature (°F)")
    x, step = np.linspace(-4, 0.5, 200), lesson.Sigma[-1, -1] ** 0.5
    right.hist(lesson.slopes.ravel(), x[::4], density=True, color=FAINT, label="posterior")
    given = stats.norm(lesson.slopes.mean(), step)
    right.plot(x, given.pdf(x), **CURVES[0] | {"label": "given scores"})
    right.set(title="Density of the slope", xlabel="slope, per 10 °F", yticks=[])
    right.legend(loc="upper left", borderaxespad=0, handlelength=1.2, handletextpad=0.5)


# Each figure with its lesson and its number of panels.
FIGURES: tuple[tuple[Callable[..., None], int, int], ...] = (
    (two_gaussians, 1, 2),
    (newcomb, 2, 2),
    (midges, 3, 2),
    (poll, 4, 1),
    (vectors, 5, 1),
    (inverse_wishart, 6, 2),
    (ratings, 7, 1),
    (mean_field, 9, 2),
    (geyser, 9, 2),
    (collapsing, 10, 2),
    (shuttle, 10, 2),
)


def draw(folder: Path) -> None:
    with mpl.rc_context(STYLE):
        for paint, lesson, panels in FIGURES:
            figure = Figure(figsize=(3 + 2.4 * panels, 3.2), layout="constrained")
            paint(example(lesson), *figure.subplots(1, panels, squeeze=False)[0])
            name = paint.__name__.replace("_", "-")
            figure.savefig(folder / f"{name}.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    draw(HERE / "figures")
