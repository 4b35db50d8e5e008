"""Affine functions of independent normals: Ax + b ~ N(Aμ + b, AΣAᵀ)."""

from collections.abc import Mapping, Sequence

from derive import algebra
from derive.bayes.derivation import ModelError
from derive.bayes.families import MultivariateNormal, ScalarNormal
from derive.bayes.family import Law
from derive.monomials import tidy
from derive.terms import (
    At,
    Derivative,
    Diag,
    Fact,
    Index,
    Plus,
    Stack,
    Term,
    Var,
    add,
    identity,
    substitute,
    unfold,
)


def located(point: Term, law: Law, variables: Sequence[Var]) -> tuple[Term, Law]:
    """A law of a residual as one of its variable: y − m ~ N(0, Σ) says that y ~ N(m, Σ)."""
    if isinstance(point, Var) or (isinstance(point, At) and isinstance(point.base, Var)):
        return point, law
    base, indices = (point.base, point.indices) if isinstance(point, At) else (point, ())
    residual = unfold(base)
    parts = residual.args if isinstance(residual, Plus) else ()
    own = [x for x in parts if getattr(x, "base", x) in variables]
    if len(own) != 1 or "mean" not in law.parameters or law.family.support != "real":
        raise ModelError(f"a law of {point} is out of reach")
    shift = tidy(own[0] - residual)
    variable, shift = (At(own[0], *indices), At(shift, *indices)) if indices else (own[0], shift)
    return variable, law.family(law["mean"] + shift, *law.arguments[1:])


def moments(
    value: Term, laws: Mapping[Var, tuple[Term, Law]], facts: Sequence[Fact]
) -> tuple[Term, Term, list[Fact]]:
    """The mean and covariance of the value, and what they need. Raises `ModelError`."""
    means, spreads, conditions = {}, [], list[Fact]()
    for x, (point, law) in laws.items():
        means[x], covariance = _whole(x, *located(point, law, [x]))
        try:
            slope, needs = algebra.simplify(Derivative(value, x), facts)
        except algebra.OutOfReach as error:
            raise ModelError(f"the law of this function of {x} is out of reach") from error
        if slope.depends_on(*laws):
            raise ModelError("the law of a function that is not affine is out of reach")
        conditions += needs
        slope = slope.T if value.is_scalar else slope
        spreads.append(slope * covariance * slope.T)
    return substitute(unfold(value), means), add(*spreads), conditions


def _whole(x: Var, point: Term, law: Law) -> tuple[Term, Term]:
    """The mean and covariance of a normal variable, or of a vector of independent ones."""
    if law.family in (ScalarNormal, MultivariateNormal):
        mean, variance = law.arguments
        if point is x:
            return mean, variance
        indices = point.indices if isinstance(point, At) and point.is_scalar else ()
        is_free = not (mean.depends_on(x) or variance.depends_on(x))
        if len(indices) == 1 and isinstance(i := indices[0], Index) and is_free:
            is_same = not variance.depends_on(i)
            spread = variance * identity(i.last) if is_same else Diag(Stack(variance, i))
            return Stack(mean, i), spread
    raise ModelError(f"the law of a function of {x} is out of reach")
