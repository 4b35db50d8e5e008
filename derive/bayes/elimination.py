"""Factor one variable's distribution out of a kernel: k(x, rest) = p(x | rest) · k′(rest).

Every result comes from this one move. The factor is a conditional, what remains is the kernel of
the marginal, and what remains when no variable is left is the evidence.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from derive.bayes.families import (
    MatrixNormal,
    MultivariateNormal,
    ScalarNormal,
    entry_index,
)
from derive.bayes.family import Law, Statement, product_over
from derive.bayes.gaussian import gaussian, student
from derive.bayes.kernel import (
    Kernel,
    Line,
    Tangled,
    Unmatched,
    log_kernel,
    of_member,
    opened,
    over_plates,
    partition,
    sorted_by_label,
    written_out,
)
from derive.bayes.naming import Namer
from derive.bayes.proving import Prover
from derive.bayes.recognition import Improper, Recognition, collected, enumerated, normaliser
from derive.monomials import (
    logarithms,
    merge,
)
from derive.terms import (
    Index,
    Indicator,
    Term,
    subterms,
)


@dataclass(frozen=True)
class Stage:
    """One variable factored out. `own` are its terms at the start, and `others` the rest."""

    factor: Statement
    plates: tuple[Index, ...]
    own: Kernel
    others: Kernel
    lines: Sequence[Line]
    found: Recognition

    @property
    def distribution(self) -> Law:
        return self.found.distribution

    @property
    def constant(self) -> Kernel:
        """What the variable's own terms integrate to."""
        return over_plates(self.found.constant, self.plates)

    @property
    def is_gaussian(self) -> bool:
        return self.distribution.family in (ScalarNormal, MultivariateNormal, MatrixNormal)

    @property
    def density(self) -> Term:
        return product_over(self.factor.density, self.plates)

    @property
    def remainder(self) -> Kernel:
        return merge([*self.others, *self.constant])


def eliminate(
    kernel: Kernel, prior: Statement, later: Sequence[Term], namer: Namer, prover: Prover
) -> Stage:
    """Raises `Unmatched` where no family fits. `later` are still to be factored out."""
    x, variable = prior.point, prior.variables[0]
    own, others = partition(kernel if prior.is_finite else opened(kernel, x), x)
    # A loose index says that the kernel is that of one member already.
    plates = () if any(m.holds(*prior.plates) for m in own) else prior.plates
    by_label = sorted_by_label(own, variable, plates)
    own = of_member(by_label, x) if plates else by_label
    if prior.support == "simplex":
        own = sorted_by_label(
            own, x, [entry_index(x.shape[0], x, *(t for m in own for t in m.factors))]
        )
    lines: list[Line] = []
    if any(isinstance(t, Indicator) and t.label == "=" for m in own for t in m.factors):
        lines.append(([*others, *over_plates(own, plates)], ("sort the terms by label",)))
    if not own:
        raise Improper(x)
    try:
        found = _recognised(own, prior, later, namer, prover)
    except Unmatched as unmatched:
        # A family with no statistics to read is still the answer where nothing bears on x.
        stated = partition(opened(log_kernel(written_out(prior.density)), x), x)[0]
        if prior.distribution is None or set(own) != set(stated):
            unmatched.kernel = own
            raise
        found = Recognition(prior.distribution, normaliser(prior.distribution, x))
    # A least-squares residual in each member would couple all the later variables.
    for m in over_plates(found.constant, plates) if plates and prior.support == "real" else ():
        if m.holds(*later) and found.distribution.arguments[0] in subterms(m.term):
            raise Tangled(m.term)
    lines += [([*others, *over_plates(part, plates)], why) for part, why in found.lines]
    return Stage(Statement((x,), found.distribution), plates, own, others, lines, found)


def _recognised(
    own: Kernel, prior: Statement, later: Sequence[Term], namer: Namer, prover: Prover
) -> Recognition:
    if prior.is_finite:
        return enumerated(own, prior, namer)
    if prior.support != "real" or (prior.distribution and prior.distribution.family.statistics):
        return collected(own, prior, namer, prover)
    if any(base.depends_on(*prior.variables) for base, _, _ in logarithms(own)[0]):
        return student(own, prior.point, prover)
    return gaussian(own, prior, later, namer, prover)
