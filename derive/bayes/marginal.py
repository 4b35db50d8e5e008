"""Marginals and predictives, from a joint density p(x, h) that is normalised already.

By integration, p(x) = ∫ p(x, h) dh. By division, p(x) = p(x, h) / p(h | x), where the normalising
constant of p(h | x) must be kept, for it depends on x.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.algebra import Proof
from derive.bayes.derivation import Derivation, Kind, Prose, Result
from derive.bayes.derivative import by_derivatives
from derive.bayes.elimination import Stage
from derive.bayes.factorisation import Factorisation, Sheet, factorise
from derive.bayes.family import Statement, variable_of
from derive.bayes.kernel import Stray, as_density, as_fraction, log_kernel, written_out
from derive.bayes.monomials import tidy
from derive.bayes.naming import Namer
from derive.bayes.posterior import agreed, listed
from derive.bayes.proving import Prover, Writer
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    Fact,
    Integral,
    Probability,
    Term,
    Var,
    exp,
    fresh,
    log,
    multiply,
)


@dataclass(frozen=True)
class Marginal:
    """`hidden` factors the nuisance variables out, and `found` then the subjects of `head` too,
    unless their density has no name."""

    head: Probability
    hidden: Factorisation
    found: Factorisation
    namer: Namer

    @property
    def nuisance(self) -> list[Term]:
        return [stage.factor.point for stage in self.hidden.stages]

    @property
    def stages(self) -> Sequence[Stage]:
        return self.found.stages[len(self.hidden.stages) :]

    @property
    def value(self) -> Term:
        named = multiply(*(stage.density for stage in reversed(self.stages)))
        return named if self.stages else as_fraction(self.hidden.remainder)

    def _finish(self, writer: Writer, reason: Prose) -> None:
        sheet = Sheet(writer, self.head.subjects)
        sheet.line(self.hidden.remainder, reason)
        sheet.recognise(self.stages)
        writer.step("∝", self.value, "put back the constants")

    def by_integration(self) -> Derivation:
        points, left = self.head.subjects, [variable_of(point) for point in self.nuisance]
        writer = Writer(self.head, self.found.prover, points)
        sheet = Sheet(writer, [*points, *left])
        sheet.around = lambda body: integral(body, left)
        writer.rule(
            "=", sheet.around(multiply(*self.hidden.densities)), "integrate over ", *listed(left)
        )
        sheet.start(self.hidden)
        for stage in self.hidden.stages:
            for kernel, reason in stage.lines[-1:] if stage.is_gaussian else stage.lines:
                sheet.line(kernel, reason)
            h = left.pop(0)
            outside = sheet.shown(stage.others)
            for changed, reason in self._substitution(stage):
                writer.step("∝", sheet.around(outside * changed), *reason)
            name = stage.distribution.family.name
            reason = ("integrate over ", h, f", by the constant of the {name} density")
            writer.step("∝", sheet.around(outside * as_density(stage.constant)), *reason)
            sheet.dropped = None
            if left:
                sheet.line(stage.remainder, ("gather the powers",))
        self._finish(writer, ("gather the powers, and drop constants",))
        return Derivation(("By integration",), "integration", (writer.chain,), self.value)

    def _substitution(self, stage: Stage) -> list[tuple[Term, Prose]]:
        """∫ hᵖ exp(−A/h) dh = Aᵖ⁺¹ ∫ z⁻ᵖ⁻² e⁻ᶻ dz with z = A/h, and likewise with z = A h."""
        h, natural = stage.factor.point, stage.natural
        if not h.is_scalar or set(natural) not in ({log(h), 1 / h}, {log(h), h}):
            return []
        p, inverted = natural[log(h)], h not in natural
        names = ("A", "B", "C")
        scale = replace(self.namer, taken=set(self.namer.taken), given={}).define(
            names, tidy(-natural[1 / h if inverted else h])
        )
        z = fresh(Var("z", "positive"), *self.hidden.densities)
        if inverted:
            new, integrand, power = scale / h, (scale / z) ** p * exp(-z) * (scale / z**2), p + 1
        else:
            new, integrand, power = scale * h, (z / scale) ** p * exp(-z) * (1 / scale), -p - 1
        rest = integral(z ** tidy(-power - 1) * exp(-z), [z])
        return [
            (integral(integrand, [z]), ("substitute ", Fact(z, "=", new))),
            (scale ** tidy(power) * rest, ("take ", scale, " out of the integral")),
        ]

    def by_division(self) -> Derivation:
        points, nuisance, prover = self.head.subjects, self.nuisance, self.found.prover
        joint = multiply(*self.hidden.densities)
        given = Probability(nuisance, (*points, *self.head.given))
        first = Writer(given, prover, nuisance, "The denominator comes first.")
        sheet = Sheet(first.rule("∝", joint, "hold ", *listed(points), " fixed"), nuisance)
        sheet.start(self.hidden)
        sheet.recognise(self.hidden.stages)

        writer = Writer(self.head, prover, points)
        both = Probability((*points, *nuisance), self.head.given)
        writer.rule("=", both / given, "the product rule")
        writer.rule("=", joint / self.hidden.value, "put in both densities")
        shown = Sheet(writer, [*points, *nuisance]).shown
        below = log_kernel(written_out(self.hidden.value))
        reason = ("write them out, and keep every factor that depends on ", *listed(points))
        writer.step("∝", shown(self.hidden.kernel) / shown(below), *reason)
        self._finish(writer, ("cancel, and ", *listed(nuisance), " is gone"))
        return Derivation(("By division",), "division", (first.chain, writer.chain), self.value)

    def by_derivatives(self) -> Derivation:
        points, prover = self.head.subjects, self.found.prover
        writer = Writer(self.head, prover, points)
        ratio = multiply(*self.hidden.densities) / self.hidden.value
        return by_derivatives(writer.rule("=", ratio, "the product rule"), self.stages[0], prover)


def integral(body: Term, variables: Sequence[Var]) -> Term:
    limits = {"positive": (ZERO, INFINITY), "probability": (ZERO, ONE)}
    for variable in variables:
        body = Integral(
            body, variable, limits.get(variable.domain, ()) if variable.is_scalar else ()
        )
    return body


def marginal(
    kind: Kind,
    head: Probability,
    densities: Sequence[Term],
    hidden: Sequence[Statement],
    targets: Sequence[Statement],
    after: Result,
    namer: Namer,
    prover: Prover,
) -> Result:
    """Integrate the hidden variables out of a product of densities that rests on `after`."""
    variables = [statement.variables[0] for statement in (*hidden, *targets)]
    symbols = [d for d in after.definitions if not d.depends_on(*variables)]
    prover = prover.assuming(after.conditions)
    prover = prover.assuming(
        fact for factor in after.factors if factor.distribution and not factor.is_finite
        for fact in factor.distribution.conditions
    ).hiding(symbols)  # fmt: skip
    later = variables[len(hidden) :]
    found = inner = factorise(
        head, densities, hidden, replace(namer, suffix="", scales=False), prover, later
    )
    try:
        for place, target in enumerate(targets):
            found = found.extended(target, later[place + 1 :], namer)
    except Stray:
        found = inner
    way, prover = Marginal(head, inner, found, namer), found.prover
    points = [
        *head.subjects,
        *(v if s.plates else s.factor.point for v, s in zip(variables, inner.stages, strict=False)),
    ]
    proof = prover.prove(
        multiply(*densities), inner.value * way.value, points if way.stages else ()
    )

    def work() -> tuple[tuple[Derivation, ...], Proof | None]:
        integrable = not any(s.factor.plates or s.factor.support in DISCRETE for s in inner.stages)
        derivations = [way.by_integration()] if integrable else []
        if kind == "marginal" or not integrable:
            derivations.append(way.by_division())
        if len(way.stages) == 1 and way.stages[0].is_gaussian and not way.stages[0].plates:
            derivations.append(way.by_derivatives())
        return agreed(derivations, prover)

    title = (f"The {kind} distribution of ", *listed(head.subjects))
    factors = tuple(stage.factor for stage in reversed(way.stages))
    conditions = prover.conditions((*after.conditions, *found.conditions), proof)
    return Result(kind, title, head, way.value, factors, conditions, proof, work, (after,))


DISCRETE = ("binary", "count", "natural")
