"""The results of a model by short names, such as `mu|Sigma,y` or `evidence`."""

from collections.abc import Iterator, Sequence

from derive.bayes.derivation import Derivation, ModelError, Obstacle, Result
from derive.bayes.family import variable_of
from derive.bayes.model import Model, ModelReport
from derive.terms import Probability, Term
from derive.terms.printing import identifier


def key(result: Result | Obstacle) -> str:
    if isinstance(result, Result) and result.kind not in ("conditional", "joint", "marginal"):
        return result.kind
    if not isinstance(result.head, Probability):
        return str(result.head)
    sides = (result.head.subjects, result.head.given)
    return "|".join(",".join(map(_name, side)) for side in sides if side)


def derivations(result: Result, method: str | None) -> list[Derivation]:
    """The derivation by that method if there is one, and else the usual ones."""
    ways = [way for way in result.derivations if way.method == method] or list(result.derivations)
    return [way for way in ways if (method, way.method) != ("square", "derivative")] or ways


def joint_of(result: Result, among: Sequence[Result | Obstacle]) -> Result | None:
    """The joint posterior whose derivation finds this conditional on the way."""
    joints = (x for x in among if isinstance(x, Result) and x.kind == "joint")
    is_part = result.kind == "conditional" and result.factors
    return next((x for x in joints if is_part and x.factors[-1].density is result.value), None)


def worked(
    results: Sequence[Result | Obstacle], method: str | None
) -> Iterator[tuple[Result | Obstacle, list[Derivation]]]:
    """Each result with the derivations to print. A conditional follows its joint posterior, and
    does not do again what was done there."""
    parts = {x: joint for x in results if isinstance(x, Result) and (joint := joint_of(x, results))}
    for result in (x for x in results if x not in parts):
        ways = derivations(result, method) if isinstance(result, Result) else []
        yield result, ways
        for part in (x for x in parts if parts[x] is result):
            yield part, [x for x in derivations(part, method) if x.method != ways[0].method]


def reports(report: ModelReport) -> Iterator[ModelReport]:
    yield report
    for companion in report.companions:
        yield from reports(companion)


def select(model: Model, wanted: str | None) -> ModelReport:
    """The model's whole report, or a report of the one result with that name."""
    if wanted is None:
        return model.report()
    try:
        if wanted in ("variational", "em"):
            return model.report_of(getattr(model, wanted)())
        return ModelReport(model, (_result(model, wanted.replace(" ", "")),))
    except Obstacle as obstacle:
        return ModelReport(model, (obstacle,))


def _result(model: Model, wanted: str) -> Result | Obstacle:
    variables = {_name(variable): variable for variable in (*model.latent, *model.observed)}
    targets, _, given = (side.split(",") if side else [] for side in wanted.partition("|"))
    if len({*targets, *given}) < len(targets) + len(given):
        raise ModelError(f"{wanted!r} names a variable twice")
    if targets and variables.keys() >= set(targets):
        asked = [variables[name] for name in targets]
        if given == ["rest"] or (given and {*targets, *given} == variables.keys()):
            return model.conditional(*asked)
        if variables.keys() >= set(given):
            return model.posterior(*asked, given=[variables[name] for name in given])
    if wanted in ("evidence", "predictive", "objective"):
        return getattr(model, wanted)()
    shown = {key(result): result for result in model.report().results}
    if wanted not in shown:
        usual = f"shows {', '.join(map(repr, shown))}, and " if shown else ""
        raise ModelError(
            f"{model.name} has no result named {wanted!r}. It {usual}takes any 'a,b|c,d' or "
            f"'a|rest' in {', '.join(variables)}, or 'variational' or 'em'"
        )
    return shown[wanted]


def _name(point: Term) -> str:
    return identifier(variable_of(point).name).rstrip("_")
