"""The MAP objective: minus the log posterior, scaled so that the data's squares weigh ½."""

from collections.abc import Sequence

from derive.bayes import replay
from derive.bayes.derivation import Derivation, Result
from derive.bayes.factorisation import Factorisation, Sheet
from derive.bayes.kernel import log_kernel, partition, written_out
from derive.bayes.naming import decorated
from derive.bayes.network import Network
from derive.bayes.proving import Writer
from derive.monomials import MINUS_ONE, Monomial, closed
from derive.refute import Claim
from derive.terms import Defined, Probability, Term, Var, add, exp, multiply


def objective(network: Network, variables: Sequence[Var]) -> Result:
    statements = [s for s in network.statements if s.joint.depends_on(*variables)]
    densities, namer, prover = [s.joint for s in statements], network.namer(), network.prover
    found = Factorisation(densities, list(map(written_out, densities)), (), (), prover)
    parts = [
        (statement, -m)
        for statement, formula in zip(statements, found.formulas, strict=True)
        for m in partition(log_kernel(formula), *variables)[0]
    ]

    def weight(m: Monomial) -> Monomial:
        return Monomial(scalars=m.split(*variables, *m.indices)[0].scalars)

    data = [weight(m) for statement, m in parts if statement.observed]
    unit = data[0] if len(set(data)) == 1 else Monomial()
    terms: list[Term] = []
    for statement, m in sorted(parts, key=lambda part: not part[0].observed):
        m *= unit**MINUS_ONE
        if len(weight(m).scalars) > 1 and not statement.observed:
            name = decorated(r"\lambda", below=statement.variables[0].name)
            m = closed(namer.define([name], weight(m).term)) * m * weight(m) ** MINUS_ONE
        terms.append(m.term)
    value = add(*terms)
    energy = Defined(
        next(name for name in ("E", "J", "Q", r"\Phi") if name not in namer.taken), value
    )
    kernel = exp((-unit * closed(energy)).term)
    proof = prover.prove(multiply(*densities), kernel, variables)

    def work() -> tuple[tuple[Derivation, ...], None]:
        head = Probability(variables, [v for v in network.random if v not in variables])
        writer = Writer(head, prover, variables).rule("∝", multiply(*densities), "Bayes' rule")
        Sheet(writer, variables).start(found)
        writer.step(
            "∝", kernel, "write it as one exponential, which is largest where ", energy, " is least"
        )
        return (Derivation(("By taking logarithms",), "collect", (writer.chain,), value),), None

    title = ("The objective that the MAP estimate minimises",)
    result = Result(
        "objective", title, energy, value, (), prover.conditions((), proof), proof, work
    )
    claim = Claim(network.joint, "propto", kernel, prover.facts, tuple(variables))
    return replay.agreeing(result, claim)
