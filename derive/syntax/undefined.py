"""What a macro that the file never defines is taken for, by the way that people name them."""

import re

from derive.syntax.vocabulary import LETTERS

_LETTER = "|".join([*(name[1:] for name in sorted(LETTERS)), "[a-zA-Z]"])
_BOLD = r"\mathbf { \1 }"
_GUESSES = (
    ("non|nn|notag|numberthis|noindent|smallskip|medskip|bigskip", ""),
    ("EE?|Ex|Exp|Ep|bbE|Ebb|[eE]xpect(?:ation|ed)?", r"\mathbb { E }"),
    ("PP|bbP|Pbb|P|[pP]rob", r"\mathrm { P }"),
    ("RR|bbR|Rbb|[rR]eals?", r"\mathbb { R }"),
    ("[nN]orm(?:al|dist|Dist)|[gG]auss(?:ian)?|dnorm|distNorm(?:al)?|Nor?|MVN", r"\mathcal { N }"),
    ("[iI]nd(?:ic(?:ator)?)?|II|bbI|Ibb|bbone", r"\mathbb { I }"),
    ("KLD|kl|[dD]KL|Dkl|KLdiv", r"\mathrm { K L }"),
    ("VV|bbV|[vV]ar", r"\mathrm { V a r }"),
    ("[cC]ov", r"\mathrm { C o v }"),
    ("[iI]nv[cC]hi(?:[sS]q)?", r"\mathrm { I n v c h i 2 }"),
    ("cste?|Const", r"\mathrm { c o n s t }"),
    ("half", r"\frac { 1 } { 2 }"),
    ("eps", r"\epsilon"),
    ("(?:b|v|mb|bf|bm)eps", r"\mathbf { \epsilon }"),
    ("cond|giv|gvn|condon|conditional", r"\mid"),
    ("eqdef|deq|isdef|define[sd]?|triangleeq", r"\triangleq"),
    ("iid(?:sim)?|simiid|distas|simind", r"\sim"),
    ("d|ud|rd|dif", r"\mathrm { d }"),
    ("bb|mb|bs|mbf|vect?|vb|mat|mtx|matr", r"\mathbf"),
    ("wt", r"\tilde"),
    ("wh", r"\hat"),
    ("(?:b|v|mb|bf|bm)?(?:zeros?)", r"\mathbf { 0 }"),
    ("(?:b|v|mb|bf|bm)?(?:ones?)", r"\mathbf { 1 }"),
    ("(?:cal|mc|c)([A-Z])", r"\mathcal { \1 }"),
    ("([A-Z])cal", r"\mathcal { \1 }"),
    (f"(?:b|v|m|mb|bf|bm|bs|vec|bold|mat)?({_LETTER})", _BOLD),
    (f"({_LETTER})(?:b|v|bf|bm|vec|mat|bold)", _BOLD),
    (f"(?:b|v|mb|bf)({_LETTER})(hat|bar|tilde)", r"\\2 { \mathbf { \1 } }"),
    (f"({_LETTER})(hat|bar|tilde)", r"\\2 { \1 }"),
)
_LAWS = (
    "Ga(?:m|mmadist)?|Dir(?:ichlet)?|Po(?:is(?:son)?)?|Ber(?:n(?:oulli)?)?|Bin(?:omial)?|Be(?:ta)?"
    "|Cat(?:egorical)?|Mult(?:i(?:nomial)?)?|(?:Inv)?Wishart|Unif(?:orm)?|InvGam(?:ma)?|IG|IW"
    "|NegBin|Geom|Exponential|Laplace|LogNormal"
)
_UPRIGHT = re.compile(
    f"{_LAWS}|tr|Tr|trace|diag|const|argm(?:ax|in)|logit|ELBO|[ERT]SS|SS[ERT]|R?MSE|[ABD]IC"
)


# With a group after it, such a macro differentiates in that group, or transposes it.
DERIVATIVE = re.compile(r"\\(?:dif|pdiff?|ppd|ddx|pdx)")
TRANSPOSE = re.compile(r"\\(?:trans|transp|tp)")
# With groups after it, one that means such an operator is applied to them.
APPLIED = {r"\mathbb{E}", r"\mathbb{I}", r"\mathrm{P}", r"\mathrm{Var}", r"\mathrm{Cov}"}
OPERATOR = re.compile("(?i)dif|der|pd|grad|partial|sum|prod|int|exp|avg|mean|^.e")


def guessed(macro: str) -> list[str] | None:
    r"""The tokens that stand in for it, or None if its name gives no clue.

    >>> ["".join(guessed(macro)) for macro in (r"\bx", r"\vmu", r"\calN", r"\yhat")]
    ['\\mathbf{x}', '\\mathbf{\\mu}', '\\mathcal{N}', '\\hat{y}']
    """
    if _UPRIGHT.fullmatch(name := macro[1:]):
        return [r"\mathrm", "{", *name, "}"]
    for pattern, meaning in _GUESSES:
        if match := re.fullmatch(pattern, name):
            parts = [x if len(x) == 1 else f"\\{x}" for x in match.groups()]
            places = dict(zip((r"\1", r"\\2"), parts, strict=False))
            return [places.get(token, token) for token in meaning.split()]
    return None
