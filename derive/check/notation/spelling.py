"""How the field spells its constants and functions."""

import re
from functools import cache

from derive.bayes.notation import SPELLED, WrittenLaw

IDENTITIES = ("I", r"\mathbf{I}", r"\mathrm{I}", r"\mathbb{I}", r"\mathrm{Id}")
ONES = (r"\mathbf{1}", r"\mathbb{1}")
INDICATORS = (*IDENTITIES, *ONES, "1")
CONSTANTS = ("const", "constant", "constants", "cst", "常数")
MODEL_LABELS = ("m", "M", r"\mathcal{M}", r"\mathcal{H}")
DATA = ("D", r"\mathcal{D}", r"\mathrm{data}", r"\mathrm{Data}")
OBSERVED = ("y", "x", "Y", "D", r"\mathcal{D}", r"\mathbf{y}", r"\mathbf{x}")
REST = ("rest", "therest", "others", "all", "else", "everythingelse", "cdot", "dots", "bullet")
NOISES = (r"\epsilon", r"\varepsilon")
HABITUALLY_RANDOM = ("X", "Y", "Z", *NOISES)
ENTROPIES = ("H", r"\mathrm{H}", r"\mathbb{H}", r"\mathcal{H}", "I")
INFORMATION = ("I", r"\mathcal{I}", r"\mathrm{I}", "J")
MOMENTS = {"e": "mean", "var": "variance", "v": "variance", "cov": "covariance"}
SPREADS = ("sd", "std", "stdev")
LINKS = {r"\Phi": "Phi", r"\sigma": "logistic"}
SPECIAL = (r"\Gamma", r"\psi", r"\Psi", "B", r"\mathrm{B}", r"\mathcal{B}")


@cache
def word(latex: str) -> str:
    r"""A name with no font, case or hyphen.

    >>> word(r"\mathrm{Inv-Gamma}"), word(r"\mathcal{W}^{-1}")
    ('invgamma', 'w-1')
    """
    bare = re.sub(r"\\(math[a-z]+|text[a-z]*|operatorname)|[\\{}^\s.]", "", latex)
    return re.sub(r"-(?!\d)", "", bare).lower()


def is_from_r(latex: str) -> bool:
    """Whether it may be a name such as dnorm."""
    return (
        bool(re.fullmatch(r"d[a-z]\w{2,}", word(latex)))
        and word(latex) not in SPELLED
        and latex != r"\delta"
    )


@cache
def law_named(latex: str) -> WrittenLaw | None:
    if latex in (r"\mu", r"\beta", r"\gamma", "n", "g", "u", "w"):
        return None
    return SPELLED.get(word(latex)) or (SPELLED.get(word(latex)[1:]) if is_from_r(latex) else None)


def is_divergence(latex: str) -> bool:
    return "kl" in word(latex)


def moment_named(latex: str) -> str | None:
    return None if latex in ("e", "v", "V") else MOMENTS.get(word(latex))


def is_summary(latex: str) -> bool:
    """Whether it names a moment, or another number that a law determines."""
    return bool(moment_named(latex)) or (len(latex) > 2 and word(latex) in (*SPREADS, "mode"))


def is_reserved(base: str, applied: bool = False) -> bool:
    """Whether a name means something with no word from the author."""
    if applied:
        upright = base.startswith(r"\math")
        moment = upright and moment_named(base) is not None
        return base == r"\Gamma" or moment or (upright and law_named(base) is not None)
    return base in (*IDENTITIES, *ONES, r"\mathbf{0}", r"\infty", r"\square")
