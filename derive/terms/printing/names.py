"""A symbol's LaTeX name, taken apart and spelled in Unicode or as a Python identifier."""

import keyword
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

_LOWER = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega"
)
_GREEK = dict(zip(_LOWER.split(), "αβγδεζηθικλμνξπρστυφχψω", strict=True))
_GREEK |= {name.title(): sign.upper() for name, sign in _GREEK.items() if sign in "γδθλξπσυφψω"}
_SIGNS = _GREEK | {
    "varepsilon": "ε", "vartheta": "ϑ", "varphi": "φ", "varrho": "ϱ", "ell": "ℓ", "infty": "∞",
    "top": "T", "intercal": "T", "ast": "*", "star": "*", "prime": "′", "cdot": "·", "dagger": "†",
    "times": "×", "mid": "|", "neg": "¬", "square": "□", ",": " ", " ": " ", "_": "_",
    "bullet": "•", "log": "log ", "lvert": "|", "rvert": "|", "bigl": "", "bigr": "",
}  # fmt: skip
_ACCENTS = {
    "bar": "\u0304", "overline": "\u0304", "hat": "\u0302", "widehat": "\u0302", "dot": "\u0307",
    "tilde": "\u0303", "widetilde": "\u0303", "check": "\u030c", "vec": "\u20d7",
}  # fmt: skip
_FONT = re.compile(r"\\(math[a-z]+|text[a-z]*|boldsymbol|bm|operatorname|mbox)$")
_SCRIPTS = {
    "_": ("0123456789+−=(),aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎,ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ"),
    "^": ("0123456789+−()*′dijkmnptKMNT", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾*′ᵈⁱʲᵏᵐⁿᵖᵗᴷᴹᴺᵀ"),
}
SLOT = "•"
_SPOKEN = ((SLOT, ""), ("^{-1}", " inv"), ("[1/", "[inv "), (r"\lvert", " det "), (r"\rvert", ""))
_TOKEN = re.compile(r"\\[A-Za-z]+|\\.|.", re.DOTALL)


def _units(source: str) -> Iterator[str]:
    """The tokens, with a group in braces as one."""
    depth, unit = 0, ""
    for token in _TOKEN.findall(source):
        depth += (token == "{") - (token == "}")
        unit += token
        if depth <= 0:
            yield unit
            depth, unit = 0, ""


def _argument(units: Iterator[str]) -> str:
    unit = next((unit for unit in units if unit != " "), "")
    if unit[1:] in _ACCENTS or _FONT.match(unit):
        return f"{unit}{{{_argument(units)}}}"
    return unit[1:-1] if unit.startswith("{") else unit


@dataclass(frozen=True)
class PrintedName:
    r"""A name as base, scripts and primes. A name like `\nu_n \sigma_n^2` is all base."""

    base: str
    sub: str = ""
    sup: str = ""
    primes: int = 0

    @property
    def is_product(self) -> bool:
        return not is_moment(self.base) and any(unit in ("_", "^") for unit in _units(self.base))


def filled(name: str, indices: Sequence[str]) -> tuple[str, int]:
    """A moment's name with indices in its slots, and how many went in."""
    run = re.search(rf"{re.escape(SLOT)}(?:,{re.escape(SLOT)})*", name)
    count = run[0].count(SLOT) if run else 0
    if not run or count > len(indices):
        return name.replace(SLOT, r"\bullet "), 0
    own = ("" if all(len(x) == 1 for x in indices[:count]) else ",").join(indices[:count])
    name = name.replace(f"_{run[0]}", f"_{{{own}}}" if own[1:] else f"_{own}")
    return name.replace(run[0], own), count


def is_moment(name: str) -> bool:
    r"""Whether it is such as `\mathbb{E}[\mu_•]`. Indices go in at its `SLOT`s."""
    return bool(re.fullmatch(r"\\math\w+\{\w+\}(_.+)?\[.*\]", name))


def parse(name: str) -> PrintedName:
    r"""Take a name apart. A bare word is a Greek letter if it names one, and else upright.

    >>> parse(r"\sigma_{n}^2")
    PrintedName(base='\\sigma', sub='n', sup='2', primes=0)
    """
    if is_moment(name):
        return PrintedName(name)
    base, primes = "", 0
    scripts: dict[str, str] = {}
    units = _units(commands(name))
    for unit in units:
        if unit in ("_", "^") and unit not in scripts:
            scripts[unit] = _argument(units)
        elif unit == "'":
            primes += 1
        elif not scripts:
            base += unit
        elif unit != " ":
            return PrintedName(name)
    if re.fullmatch("[A-Za-z]{2,}", base):
        base = f"\\{base}" if base in _GREEK else f"\\mathrm{{{base}}}"
    return PrintedName(base.strip(), scripts.get("_", ""), scripts.get("^", ""), primes)


def script(sign: str, content: str) -> str:
    """A subscript (`_`) or superscript (`^`) in small letters, where Unicode has them all."""
    large, small = _SCRIPTS[sign]
    if all(letter in large for letter in content):
        return content.translate(str.maketrans(large, small))
    return sign + (content if len(content) == 1 else f"({content})")


@lru_cache(maxsize=4096)
def unicode(source: str, upright: bool = False) -> str:
    r"""A name in Unicode.

    >>> unicode(r"\bar{y}"), unicode(r"\sigma_0^2"), unicode(r"\Lambda_U")
    ('ȳ', 'σ₀²', 'Λ_U')
    """
    spelled = ""
    units = _units(source)
    for unit in units:
        if unit in _SCRIPTS:
            spelled += script(unit, unicode(_argument(units)))
        elif unit[1:] in _ACCENTS:
            spelled += unicode(_argument(units)) + _ACCENTS[unit[1:]]
        elif _FONT.match(unit):
            spelled += unicode(_argument(units), upright=True)
        elif unit.startswith("{"):
            spelled += unicode(unit[1:-1], upright)
        elif unit.startswith("\\"):
            spelled += _SIGNS.get(unit[1:], unit[1:])
        else:
            spelled += unit if upright else {"-": "−", "'": "′", " ": ""}.get(unit, unit)
    return unicodedata.normalize("NFC", spelled)


def commands(source: str) -> str:
    r"""The text with each Greek letter as its command, since pdflatex has no other.

    >>> commands("μ_0")
    '\\mu_0'
    """
    spelled = {sign: name for name, sign in _GREEK.items()}
    return re.sub(
        f"([{''.join(spelled)}])(?=([A-Za-z]?))",
        lambda match: f"\\{spelled[match[1]]}{' ' * len(match[2])}",
        source,
    )


def _words(source: str) -> list[str]:
    words = [""]
    units = _units(source)
    for unit in units:
        if unit[1:] in _ACCENTS:
            accent = unit[1:].removeprefix("wide").replace("overline", "bar")
            words += [*_words(_argument(units)), accent, ""]
        elif unit.startswith("{"):
            words += [*_words(unit[1:-1]), ""]
        elif unit.isascii() and unit.isalnum():
            words[-1] += unit
        elif not _FONT.match(unit):
            spoken = {"*": "star", "-": "minus", "+": "plus"}
            words += [spoken.get(unit, re.sub("[^A-Za-z]", "", unit)), ""]
    return [word for word in words if word]


def identifier(name: str) -> str:
    r"""A Python identifier for a LaTeX name. Two names may share one, as bold and plain x do.

    >>> [identifier(name) for name in (r"\mu_0", r"\bar{y}", r"\sigma^2", r"\sigma_n^2")]
    ['mu0', 'y_bar', 'sigma2', 'sigma2_n']
    >>> [identifier(name) for name in (r"\lambda", r"\Lambda_n^{-1}", r"\mu_U^*")]
    ['lambda_', 'Lambda_n_inv', 'mu_U_star']
    """
    for old, new in _SPOKEN if is_moment(name) else ():
        name = name.replace(old, new)
    parts = parse(name)
    sub, sup = _words(parts.sub), ["inv"] if parts.sup == "-1" else _words(parts.sup)
    scripts = sup + sub if parts.sup.isdigit() else sub + sup
    spelled = ""
    for word in _words(parts.base) + scripts + ["prime"] * parts.primes:
        spelled += word if not spelled or (word.isdigit() and spelled[-1].isalpha()) else f"_{word}"
    if not spelled[:1].isalpha():
        spelled = f"x{spelled}"
    return f"{spelled}_" if keyword.iskeyword(spelled) else spelled
