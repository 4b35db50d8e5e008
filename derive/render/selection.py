"""The results of a model by short names, such as `mu|Sigma,y` or `evidence`."""

from collections.abc import Iterator

from derive.bayes.derivation import Derivation, ModelError, NotConjugate, Report, Result
from derive.bayes.family import variable_of
from derive.bayes.model import Model
from derive.terms import Probability
from derive.terms.printing import identifier

# Methods that lead to the same result. Asking for one of a pair leaves out only the other.
RIVALS = {
    "square": "derivative", "derivative": "square",
    "integration": "division", "division": "integration",
}  # fmt: skip


def key(result: Result | NotConjugate) -> str:
    if isinstance(result, Result) and result.kind not in ("conditional", "joint", "marginal"):
        return result.kind
    if not isinstance(result.head, Probability):
        return str(result.head)
    sides = (result.head.subjects, result.head.given)
    return "|".join(
        ",".join(identifier(variable_of(p).name) for p in side) for side in sides if side
    )


def derivations(result: Result, method: str | None) -> list[Derivation]:
    return [d for d in result.derivations if d.method != RIVALS.get(method or "")]


def reports(report: Report) -> Iterator[Report]:
    yield report
    for companion in report.companions:
        yield from reports(companion)


def select(model: Model, wanted: str | None) -> Report:
    """The model's whole report, or one result of it, or any posterior written as `a,b|c,d`.

    A companion's result has the companion's name and a slash in front.
    """
    whole = model.report()
    if wanted is None:
        return whole
    known = {
        ("" if report is whole else f"{report.model.name}/") + key(result): (report.model, result)
        for report in reports(whole)
        for result in report.results
    }
    wanted = wanted.replace(" ", "")
    if wanted in known:
        return Report(known[wanted][0], known[wanted][1:])
    variables = {identifier(v.name): v for v in (*model.latent, *model.observed)}
    targets, _, given = (side.split(",") if side else [] for side in wanted.partition("|"))
    if not targets or not variables.keys() >= {*targets, *given}:
        raise ModelError(
            f"{model.name} has no result named {wanted!r}. It has {', '.join(map(repr, known))}, "
            f"and any other 'a,b|c,d' in {', '.join(variables)}"
        )
    asked = [variables[name] for name in targets]
    try:
        return Report(model, (model.posterior(*asked, given=[variables[name] for name in given]),))
    except NotConjugate as obstacle:
        return Report(model, (obstacle,))
