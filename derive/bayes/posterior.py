"""Conditionals, joint posteriors and the evidence, by Bayes' rule.

p(θ | y) ∝ p(θ) p(y | θ), and once that is recognised, p(y) = p(θ) p(y | θ) / p(θ | y).
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from derive.algebra import Proof
from derive.bayes.derivation import Chain, Derivation, Kind, Result
from derive.bayes.derivative import by_derivatives
from derive.bayes.factorisation import Factorisation, Sheet
from derive.bayes.family import Statement, bounds
from derive.bayes.kernel import as_fraction, as_log_density, log_kernel, written_out
from derive.bayes.proving import Prover, Writer
from derive.bayes.tasks import Task
from derive.monomials import tidy
from derive.terms import Probability, Term, log, multiply


def agreed(
    derivations: Sequence[Derivation], prover: Prover
) -> tuple[tuple[Derivation, ...], Proof | None]:
    """The derivations, and the proof that each arrives at the value of the first."""
    proofs = [prover.prove(other.value, derivations[0].value) for other in derivations[1:]]
    return tuple(derivations), proofs[-1] if proofs else None


def posterior(head: Probability, whole: Term, found: Factorisation, normalised: bool) -> Result:
    """`whole` is the model's joint density, of which `found` has the factors that matter. It is
    `normalised` if its priors are proper and nothing is given."""
    points, stages, prover = head.subjects, found.stages, found.prover
    proof = prover.prove(whole, found.value, points)

    def start() -> Writer:
        bayes = "Bayes' rule" if head.given else "the model"
        return Writer(head, prover, points).rule(
            "=" if normalised else "∝", multiply(*found.densities), bayes
        )

    def work() -> tuple[tuple[Derivation, ...], Proof | None]:
        sheet = Sheet(start(), points)
        sheet.start(found)
        sheet.recognise(stages)
        if len(stages) == 1 and not stages[0].plates and stages[0].found.by_gain:
            restated = stages[0].found.by_gain.at(stages[0].factor.point)
            sheet.writer.step("=", restated, "by Woodbury's identity, in terms of the gain")
        chains: tuple[Chain, ...] = sheet.chains
        if normalised and len(stages) > 1:
            lead = "Both sides integrate to 1, so they are equal:"
            chains += (Writer(whole, prover, (), lead).step("=", found.value).chain,)
        if not any(stage.is_gaussian for stage in stages):
            return agreed(
                [Derivation(("By collecting terms",), "collect", chains, found.value)], prover
            )
        derivations = [Derivation(("By completing the square",), "square", chains, found.value)]
        if len(stages) == 1 and not stages[0].plates:
            derivations.append(by_derivatives(start(), stages[0], prover))
        return agreed(derivations, prover)

    factors = tuple(stage.factor for stage in reversed(stages))
    conditions = prover.conditions(found.conditions, proof)
    kind: Kind = "joint" if len(points) > 1 else "conditional"
    given = (" given ", *listed(head.given)) if head.given else ()
    title = (
        f"The {'joint ' if kind == 'joint' else ''}distribution of ",
        *listed(points),
        *given,
    )
    return Result(kind, title, head, found.value, factors, conditions, proof, work)


def listed(terms: Sequence[Term]) -> list[str | Term]:
    """a, b and c."""
    separators = [*[", "] * (len(terms) - 2), " and ", ""][-len(terms) :]
    return [part for pair in zip(terms, separators, strict=True) for part in pair if part != ""]


def evidence(
    head: Probability, found: Factorisation, constants: Sequence[Statement], after: Result
) -> Result:
    """`constants` are the statements that hold none of the variables that `found` factors out."""
    extra = [statement.joint for statement in constants]
    ratio = multiply(*found.densities, *extra) / found.value
    kernel = [*found.remainder, *(m for term in extra for m in log_kernel(written_out(term)))]
    # The ratio is taken within the support, where every indicator of a bound is 1.
    edges = bounds(multiply(ratio, found.value))
    inside = found.prover.open(bound.fact for bound in edges)
    kernel = [m for m in kernel if not any(tidy(log(bound)) in m.factors for bound in edges)]
    unknowns = tuple(stage.factor.variables[0] for stage in found.stages)
    value, prover = as_log_density(kernel), replace(found.prover.assuming(inside), unfolds=True)
    writer = Writer(log(head), prover).rule("=", log(ratio), "Bayes' rule, solved for the evidence")
    writer.step(
        "=",
        log(as_fraction(kernel)),
        "the kernels cancel, and the constants remain",
        Task("write out", without=unknowns),
    )
    writer.step("=", value, "take the logarithm", Task("take the logarithm", without=unknowns))
    derivation = Derivation(("By division",), "division", (writer.chain,), value)
    conditions = prover.conditions((*found.conditions, *inside), writer.proof)
    conditions = tuple(fact for fact in conditions if not fact.difference.depends_on(*unknowns))
    title, work = ("The log evidence",), partial(agreed, [derivation], prover)
    return Result("evidence", title, log(head), value, (), conditions, writer.proof, work, (after,))
