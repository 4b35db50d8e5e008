"""How the field spells its constants, functions and families."""

import re

IDENTITIES = ("I", r"\mathbf{I}", r"\mathrm{I}", r"\mathbb{I}", r"\mathrm{Id}")
ONES = (r"\mathbf{1}", r"\mathbb{1}")
INDICATORS = (*IDENTITIES, *ONES, "1")
CONSTANTS = ("const", "constant", "constants", "cst", "常数")
MOMENTS = {"e": "mean", "var": "variance", "v": "variance", "cov": "covariance"}
SPECIAL = (r"\Gamma", r"\psi", r"\Psi", "B", r"\mathrm{B}", r"\mathcal{B}")

_SPELLINGS = {
    "normal": "n normal gaussian gauss norm mvn mvnormal multinormal",
    "matrix normal": "mn matrixnormal matnormal",
    "t": "t st student studentt mvt",
    "log-normal": "lognormal ln logn lognorm",
    "gamma": "gamma gam ga g",
    "inverse gamma": "invgamma inversegamma ig invgam igamma invga",
    "chi-squared": "chi2 chisq",
    "scaled inverse chi-squared": "invchi2 scaleinvchi2 scaledinvchi2 inversechi2 chi-2 invchisq",
    "exponential": "exponential exp expo expon",
    "Weibull": "weibull",
    "Laplace": "laplace lap",
    "Pareto": "pareto pa par",
    "Lomax": "lomax",
    "uniform": "uniform unif u",
    "beta": "beta bet be",
    "Dirichlet": "dirichlet dir",
    "Wishart": "wishart w wi wish",
    "inverse Wishart": "invwishart inversewishart iw invwish w-1 iwishart",
    "Bernoulli": "bernoulli bern ber",
    "categorical": "categorical cat discrete",
    "Poisson": "poisson poiss pois poi po",
    "geometric": "geometric geom geo",
    "negative binomial": "negbinomial negativebinomial negbin nb negbinom nbin",
    "binomial": "binomial bin binom",
    "beta-binomial": "betabinomial betabin bb betbin",
    "multinomial": "multinomial mult multi multin mu",
    "Dirichlet-multinomial": "dirmult dirichletmultinomial dm",
    "normal-gamma": "ng normalgamma",
    "normal-inverse-gamma": "nig normalinversegamma normalinvgamma ninvgamma",
    "normal-inverse-chi-squared": "ninvchi2 nichi2 normalinvchi2 nix",
    "normal-Wishart": "nw normalwishart",
    "normal-inverse-Wishart": "niw ninvwishart normalinversewishart normalinvwishart",
}
_FAMILIES = {word: family for family, words in _SPELLINGS.items() for word in words.split()}


def word(latex: str) -> str:
    r"""A name with no font, case or hyphen.

    >>> word(r"\mathrm{Inv-Gamma}"), word(r"\mathcal{W}^{-1}")
    ('invgamma', 'w-1')
    """
    bare = re.sub(r"\\(math[a-z]+|text[a-z]*|operatorname)|[\\{}^\s.]", "", latex)
    return re.sub(r"-(?!\d)", "", bare).lower()


def family_named(latex: str) -> str | None:
    if latex in (r"\mu", r"\beta", r"\gamma", "n", "g", "u", "w"):
        return None
    return _FAMILIES.get(word(latex))


def moment_named(latex: str) -> str | None:
    return None if latex in ("e", "v", "V") else MOMENTS.get(word(latex))


def is_reserved(base: str, applied: bool = False) -> bool:
    """Whether a name means something with no word from the author."""
    if applied:
        upright = base.startswith(r"\math")
        moment = upright and moment_named(base) is not None
        return base == r"\Gamma" or moment or (upright and family_named(base) is not None)
    return base in (*IDENTITIES, *ONES, r"\mathbf{0}", r"\infty", r"\square")
