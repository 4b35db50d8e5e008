"""Conditionals, joint posteriors and the evidence, by Bayes' rule.

p(θ | y) ∝ p(θ) p(y | θ), and once that is recognised, p(y) = p(θ) p(y | θ) / p(θ | y).
"""

from collections.abc import Sequence

from derive.algebra import Proof
from derive.bayes.derivation import Derivation, Result
from derive.bayes.derivative import by_derivatives
from derive.bayes.factorisation import Factorisation, Sheet
from derive.bayes.family import Statement
from derive.bayes.kernel import as_density, as_log_density, log_kernel, written_out
from derive.bayes.proving import Prover, Writer
from derive.terms import Probability, Term, log, multiply


def agreed(
    derivations: Sequence[Derivation], prover: Prover
) -> tuple[tuple[Derivation, ...], Proof | None]:
    """The derivations, and the proof that each arrives at the value of the first."""
    proofs = [prover.prove(other.value, derivations[0].value) for other in derivations[1:]]
    return tuple(derivations), proofs[-1] if proofs else None


def posterior(head: Probability, whole: Term, found: Factorisation) -> Result:
    """`whole` is the model's joint density, of which `found` has the factors that matter."""
    points, stages, prover = head.subjects, found.stages, found.prover
    proof = prover.prove(whole, found.value, points)

    def start() -> Writer:
        bayes = "Bayes' rule" if head.given else "the model"
        return Writer(head, prover, points).rule("∝", multiply(*found.densities), bayes)

    def work() -> tuple[tuple[Derivation, ...], Proof | None]:
        sheet = Sheet(start(), points)
        sheet.start(found)
        sheet.recognise(stages)
        chains = (sheet.writer.chain,)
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
    if len(points) > 1:
        return Result(
            "joint", ("The joint posterior",), head, found.value, factors, conditions, proof, work
        )
    title = (
        "The distribution of ",
        *points,
        *((" given ", *listed(head.given)) if head.given else ()),
    )
    return Result("conditional", title, head, found.value, factors, conditions, proof, work)


def listed(terms: Sequence[Term]) -> list[str | Term]:
    """a, b and c."""
    joints = [*[", "] * (len(terms) - 2), " and ", ""][-len(terms) :]
    return [part for pair in zip(terms, joints, strict=True) for part in pair if part != ""]


def evidence(
    head: Probability, found: Factorisation, constants: Sequence[Statement], after: Result
) -> Result:
    """`constants` are the statements that hold none of the variables that `found` factors out."""
    extra = [statement.joint for statement in constants]
    ratio = multiply(*found.densities, *extra) / found.value
    kernel = [*found.remainder, *(m for term in extra for m in log_kernel(written_out(term)))]
    value, prover = as_log_density(kernel), found.prover
    proof = prover.prove(log(ratio), value)

    def work() -> tuple[tuple[Derivation, ...], None]:
        writer = Writer(log(head), prover)
        writer.rule("=", log(ratio), "Bayes' rule, solved for the evidence")
        writer.step("=", log(as_density(kernel)), "the kernels cancel, and the constants remain")
        writer.step("=", value, "take the logarithm")
        return (Derivation(("By division",), "division", (writer.chain,), value),), None

    # The ratio may be taken at any point of the support.
    unknowns = [stage.factor.variables[0] for stage in found.stages]
    conditions = prover.conditions(found.conditions, proof)
    conditions = tuple(fact for fact in conditions if not fact.left.depends_on(*unknowns))
    return Result(
        "evidence", ("The log evidence",), log(head), value, (), conditions, proof, work, (after,)
    )
