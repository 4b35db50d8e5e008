r"""Names for the parameters of a posterior, after those of the prior: κ₀ gives κₙ.

A member's parameters take its indices, and those of a Gibbs conditional take a hat.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from derive.bayes.family import Statement, plates_of, variable_of
from derive.monomials import length
from derive.terms import At, Defined, Number, Power, Term, Var
from derive.terms.printing.names import is_moment, parse

_NAME = re.compile(r"(?P<stem>.+?)(?:_(?P<below>\{.*\}|\\?\w+))?(?P<above>\^\{?2\}?)?")


def _parts(name: str) -> dict[str, str]:
    match = _NAME.fullmatch(name)
    return match.groupdict("") if match else {"stem": name, "below": "", "above": ""}


def decorated(name: str, accent: str = "", below: str | None = None) -> str:
    r"""A name with an accent on its stem, and `below` in place of the subscript 0 or after another.

    >>> decorated(r"\sigma_0^2", below="n"), decorated(r"\mu_U", "hat", "ij")
    ('\\sigma_n^2', '\\hat{\\mu}_{U,ij}')
    """
    parts = _parts("m" if is_moment(name) else name)
    stem = rf"\{accent}{{{parse(parts['stem']).base}}}" if accent else parts["stem"]
    old = parts["below"].removeprefix("{").removesuffix("}")
    new = ",".join(filter(None, ("" if old == "0" and below is not None else old, below)))
    return stem + (f"_{{{new}}}" if len(new) > 1 else f"_{new}" if new else "") + parts["above"]


def is_symbol(term: Term) -> bool:
    return isinstance(term, Var | Defined | Number) or (
        isinstance(term, At) and is_symbol(term.base)
    )


@dataclass
class Namer:
    """Gives out each name once within a result.

    `suffix` is "n", or "" for hats, or None to leave parameters unnamed. With `unbiased`, a scalar
    sum of squares is written with the sample variance. A `sparing` one names only the long
    parameters of Gaussians.
    """

    taken: set[str]
    random: tuple[Var, ...] = ()
    suffix: str | None = None
    unbiased: bool = False
    sparing: bool = False
    given: dict[Term, Term] = field(default_factory=dict)

    def define(self, names: Iterable[str], value: Term) -> Term:
        """The value under the first free name, or as it is."""
        name = next((name for name in names if name not in self.taken), None)
        if name is not None and value not in self.given and not is_symbol(value):
            self.taken.add(name)
            self.given[value] = Defined(name, value)
        return self.given.get(value, value)

    def follow(self, other: "Namer") -> None:
        """Keep to the names that another has given out."""
        self.taken |= other.taken
        self.given |= other.given

    def parameter(self, of: Statement, key: str, like: Term | None, stem: str, value: Term) -> Term:
        """Name the parameter `key`, which is `like` in the prior. Failing that, `stem` serves."""
        if self.suffix is None or (self.sparing and (of.support != "real" or length(value) < 6)):
            return value
        indices = "".join(index.name for index in plates_of(of.point) if value.depends_on(index))
        names = [name for hinted, name in of.names if hinted == key]
        prior = self.symbol(like)
        if prior and (indices or self.suffix) and _parts(prior)["below"] in ("", "0"):
            names.append(decorated(prior, below=indices or self.suffix))
        if prior or stem == variable_of(of.point).name:
            own = ",".join(filter(None, (parse(variable_of(of.point).name).base, indices)))
            forms = (("hat", indices), *([("hat", own)] if prior else []), ("check", indices))
            names += [decorated(prior or stem, *form) for form in forms]
        elif stem:
            own = variable_of(of.point).name
            own = parse(own).base if own.isalpha() else own
            below = [indices or self.suffix, own + (f",{indices}" if indices else "")]
            names += [decorated(stem, below=text) for text in below if text and "^" not in text]
        return self.define(names, value)

    def symbol(self, term: Term | None) -> str | None:
        """The name of a known quantity or of its square."""
        if isinstance(term, Power) and term.args[1] is Number(2):
            name = self.symbol(term.args[0])
            return name and name + "^2"
        base = term.base if isinstance(term, At) else term
        return base.name if isinstance(base, Var) and base not in self.random else None
