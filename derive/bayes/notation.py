"""The laws that a document may name: the families, and those that are made of families."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from derive.bayes import families as f
from derive.bayes.family import Family, Form, Law
from derive.terms import Term, inverse


@dataclass(frozen=True, eq=False)
class WrittenLaw:
    """`forms` are the ways to write it, the default first. A law with a `spread` is of two
    variables: a normal one, and its variance or precision, which has that law."""

    name: str
    spellings: str
    family: Family
    forms: tuple[Form, ...]
    spread: WrittenLaw | None = None
    variance: Callable[[Term, Term], Term] | None = None  # of the weight and the spread

    @property
    def arity(self) -> int:
        return len(self.forms[0].roles) + (self.spread.arity if self.spread else 0)

    def title(self, form: Form) -> str:
        """The form in words, as a declaration names it."""
        name = "".join(part.capitalize() for part in self.name.replace("-", " ").split())
        counted = f" of {form.counts}" if form.counts else ""
        return f"{name}({', '.join(role[0] for role in form.roles)}){counted}"

    def member(self, form: Form, *arguments: Term) -> Law:
        return form.make(*arguments) if form.make else self.family(*arguments)


def _of(family: Family) -> WrittenLaw:
    forms = family.forms or (Form(", ".join(family.parameters)),)
    return WrittenLaw(family.name, family.spellings, family, forms)


def _pair(name: str, spellings: str, spread: Family, is_precision: bool = False) -> WrittenLaw:
    def variance(weight: Term, value: Term) -> Term:
        return inverse(weight * value) if is_precision else value * f.inverted(weight)

    forms = Form("mean, weight"), Form("mean, inverse weight")
    return WrittenLaw(
        f"normal-{name}", spellings, f.ScalarNormal, forms, LAWS[spread.name], variance
    )


LAWS = {family.name: _of(family) for family in f.FAMILIES if family.spellings}
LAWS |= {
    law.name: law
    for law in (
        WrittenLaw("chi-squared", "chi2 chisq", f.Gamma,
            (Form("df", lambda k: f.Gamma(k / 2, f.HALF)),)),
        WrittenLaw("Cauchy", "cauchy", f.ScalarT,
            (Form("location, scale", lambda m, s: f.StudentT(1, m, s**2)),)),
        _pair("gamma", "ng normalgamma", f.Gamma, is_precision=True),
        _pair("inverse-gamma", "nig normalinversegamma normalinvgamma ninvgamma", f.InverseGamma),
        _pair("inverse-chi-squared", "ninvchi2 nichi2 normalinvchi2 nix",
              f.ScaledInverseChiSquared),
        _pair("Wishart", "nw normalwishart", f.Wishart, is_precision=True),
        _pair("inverse-Wishart", "niw ninvwishart normalinversewishart normalinvwishart",
              f.InverseWishart),
    )
}  # fmt: skip
SPELLED = {word: law for law in LAWS.values() for word in law.spellings.split()}


def comparable(law: Law) -> Law:
    """The distribution in the widest family that holds it, in which laws are compared."""
    return law.family.widened(*law.arguments) if law.family.widened else law
