"""Marginals and predictives, from a joint density p(x, h) that is normalised already.

By integration, p(x) = ∫ p(x, h) dh. By division, p(x) = p(x, h) / p(h | x), where the normalising
constant of p(h | x) must be kept, for it depends on x.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from derive.algebra import Proof
from derive.bayes import replay
from derive.bayes.derivation import Chain, Derivation, Kind, Reason, Result
from derive.bayes.derivative import by_derivatives
from derive.bayes.elimination import Stage
from derive.bayes.factorisation import Factorisation, Sheet, factorise
from derive.bayes.family import DISCRETE, Statement, variable_of
from derive.bayes.kernel import Unmatched, as_density, as_fraction, log_kernel, written_out
from derive.bayes.naming import Namer
from derive.bayes.posterior import agreed, listed
from derive.bayes.proving import Prover, Writer
from derive.bayes.tasks import Task
from derive.monomials import tidy
from derive.refute import Claim
from derive.terms import (
    INFINITY,
    ONE,
    ZERO,
    Defined,
    Fact,
    Integral,
    Probability,
    Term,
    Var,
    definitions,
    exp,
    fresh,
    gamma,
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

    def _finish(self, writer: Writer, reason: Reason) -> tuple[Chain, ...]:
        sheet = Sheet(writer, self.head.subjects)
        sheet.line(self.hidden.remainder, reason)
        sheet.recognise(self.stages)
        writer.step("∝", self.value, "put back the constants")
        return sheet.chains

    def by_integration(self, from_densities: bool) -> Derivation:
        points, left = self.head.subjects, [variable_of(point) for point in self.nuisance]
        writer = Writer(self.head, self.found.prover, points)
        sheet = Sheet(writer, [*points, *left])
        sheet.around = lambda body: integral(body, left)
        start = sheet.around(multiply(*self.hidden.densities))
        if from_densities:
            writer.rule("=", start, "average the likelihood over ", *listed(left))
            sheet.start(self.hidden)
        else:
            writer.meaning(start)
            sheet.line(self.hidden.kernel, ("integrate the joint kernel over ", *listed(left)))
        for stage in self.hidden.stages:
            sheet.work(stage, -2 if stage.is_gaussian else 0)
            h, outside = left.pop(0), sheet.shown(stage.others)
            if h.is_scalar and set(stage.found.natural) in ({log(h), 1 / h}, {log(h), h}):
                reason = self._substitute(stage, sheet, outside)
            else:
                name = stage.distribution.family.name
                reason = ("the integral over ", h, f" is the constant of the {name} density")
                reason += (Task("rewrite", points, (h,)),)
                writer.step("∝", sheet.around(outside * as_fraction(stage.constant)), *reason)
                gathering = Task("gather", (*points, *left), (h,))
                reason = ("gather the powers, and drop constants", gathering)
            sheet.dropped = None
            if left:
                sheet.line(stage.remainder, reason)
        chains = (*self._finish(writer, reason), *sheet.asides)
        return Derivation(("By integration",), "integration", chains, self.value)

    def _substitute(self, stage: Stage, sheet: Sheet, outside: Term) -> Reason:
        """∫ hᵖ exp(−A/h) dh = Aᵖ⁺¹ ∫ z⁻ᵖ⁻² e⁻ᶻ dz with z = A/h, and likewise with z = A h.

        Gives the reason of the step that follows.
        """
        h, natural = stage.factor.point, stage.found.natural
        writer = sheet.writer
        p, inverted = natural[log(h)], h not in natural
        namer = Namer(self.namer.taken | {d.name for d in definitions(*self.hidden.densities)})
        scale = namer.define("ABCD", tidy(-natural[1 / h if inverted else h]))
        z = fresh(Var("z", "positive"), *self.hidden.densities)
        new, old, stretch = (
            (scale / h, scale / z, scale / z**2) if inverted else (scale * h, z / scale, 1 / scale)
        )
        shape = tidy(-p - 1 if inverted else p + 1)
        # A is positive for the same reason that the stage's factor is a distribution.
        writer.prover = writer.prover.assuming([scale > 0])
        points, named = self.head.subjects, ([scale] if isinstance(scale, Defined) else [])
        reason: Reason = ("substitute ", Fact(z, "=", new), ", which brings the factor ", stretch)
        reason += (Task("rewrite", points, (h,)),)
        writer.step("∝", sheet.around(outside * integral(old**p * exp(-z) * stretch, [z])), *reason)
        power, rest = scale ** tidy(-shape), integral(z ** tidy(shape - 1) * exp(-z), [z])
        task = Task("take out of the integrals", tuple(named or points), (h,))
        reason = ("take ", scale, " out of the integral", task)
        writer.step("=", sheet.around(outside * power * rest), *reason)
        reason = ("that is the gamma integral", Task("rewrite", points, (h, z)))
        writer.step("=", sheet.around(outside * power * gamma(shape)), *reason)
        return ("put back ", scale, ", and drop constants", Task("rewrite", points, (h, z, *named)))

    def by_division(self) -> Derivation:
        points, nuisance, prover = self.head.subjects, self.nuisance, self.found.prover
        joint, kernel = multiply(*self.hidden.densities), self.hidden.kernel
        given = Probability(nuisance, (*points, *self.head.given))
        first = Writer(given, prover, nuisance, "The denominator comes first.").meaning(joint)
        sheet = Sheet(first, nuisance)
        sheet.line(kernel, ("take the joint kernel, with ", *listed(points), " fixed"))
        sheet.recognise(self.hidden.stages)

        writer = Writer(self.head, prover, points)
        both = Probability((*points, *nuisance), self.head.given)
        writer.rule("=", both / given, "the product rule").meaning(joint / self.hidden.value)
        shown = Sheet(writer, [*points, *nuisance]).shown
        below = shown(log_kernel(written_out(self.hidden.value)))
        reason = ("write both out, and keep every factor that depends on ", *listed(points))
        writer.step("∝", shown(kernel) / below, *reason, Task("write out"))
        task = Task("rewrite", points, tuple(nuisance))
        chains = self._finish(writer, ("cancel the terms in ", *listed(nuisance), task))
        return Derivation(("By division",), "division", (*sheet.chains, *chains), self.value)

    def by_derivatives(self) -> Derivation:
        points, prover = self.head.subjects, self.found.prover
        writer = Writer(self.head, prover, points)
        # The other derivations have proved that this is the kernel.
        writer.meaning(as_density(self.hidden.remainder))
        return by_derivatives(writer, self.stages[0], prover)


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
    prover = _resting_on(after, prover)
    later = variables[len(hidden) :]
    found = inner = factorise(
        head, densities, hidden, replace(namer, suffix="", sparing=True), prover, later
    )
    try:
        for place, target in enumerate(targets):
            found = found.extended(target, later[place + 1 :], namer)
    except Unmatched:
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
        derivations = [way.by_integration(kind == "predictive")] if integrable else []
        if kind == "marginal" or not integrable:
            derivations.append(way.by_division())
        if len(way.stages) == 1 and way.stages[0].is_gaussian and not way.stages[0].plates:
            derivations.append(way.by_derivatives())
        return agreed(derivations, prover)

    title = (f"The {kind} distribution of ", *listed(head.subjects))
    factors = tuple(stage.factor for stage in reversed(way.stages))
    conditions = prover.conditions((*after.conditions, *found.conditions), proof)
    result = Result(kind, title, head, way.value, factors, conditions, proof, work, (after,))
    product_rule = Claim(multiply(*densities), "=", inner.value * way.value, prover.facts)
    return replay.agreeing(result, product_rule)


def averaged(head: Probability, new: Statement, after: Result, prover: Prover) -> Result:
    """The predictive of a label: its density is linear in p, so the average has the mean of p."""
    mean, p = after.distribution.mean, after.factors[0].variables[0]
    assert new.distribution is not None and mean is not None
    law, prover = new.distribution.family(mean), _resting_on(after, prover)
    value, start = law.at(new.point), integral(after.value * new.density, [p])
    writer = Writer(head, prover).rule("=", start, "average the likelihood over ", p)
    writer.step(
        "=",
        value,
        "the likelihood is linear in ",
        p,
        ", so take the mean",
        Task("name the law", new.points),
    )
    proof = writer.proof
    derivation = Derivation(("By integration",), "integration", (writer.chain,), value)
    title = ("The predictive distribution of ", new.point)
    factors, conditions = (Statement(new.points, law),), prover.conditions(after.conditions, proof)
    result = Result(
        "predictive",
        title,
        head,
        value,
        factors,
        conditions,
        proof,
        lambda: ((derivation,), None),
        (after,),
    )
    return replay.agreeing(result, Claim(start, "=", value, prover.facts))


def _resting_on(after: Result, prover: Prover) -> Prover:
    """Take it that an earlier result's parameters are sound."""
    laws = [f.distribution for f in after.factors if f.distribution and not f.is_finite]
    return prover.assuming([*after.conditions, *(c for law in laws for c in law.conditions)])
