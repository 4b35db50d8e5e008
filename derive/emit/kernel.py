"""All the kernels of one model, as the text of a module."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from derive.bayes import Model
from derive.bayes.derivation import ModelError, NotConjugate, Result, Unproved
from derive.bayes.families import FAMILIES
from derive.emit import closure
from derive.emit.conjugate import Conjugate
from derive.emit.families import family_source
from derive.emit.function import class_name, family_class, stated
from derive.emit.layout import names_in
from derive.emit.module import module
from derive.emit.queries import Queries, answer
from derive.emit.sampling import sweep
from derive.emit.scope import Scope
from derive.emit.stable import Stabiliser
from derive.terms import At, Term, subterms


@dataclass(frozen=True)
class Kernels:
    """The module's `text`, its class if the prior is conjugate, its functions, and the stable
    forms that were proposed but not proved, and so not used."""

    text: str
    prior: str | None
    functions: Sequence[str]
    unproved: Sequence[Term]


def kernels_of(model: Model, name: str = "", relatives: Sequence[Model] = ()) -> Kernels:
    """`name` is for the class. A relative with the same likelihood and an improper prior gives the
    class its `noninformative`. Raises `NotConjugate` if no variable has a conditional."""
    if not model.latent:
        raise ModelError("the model has no unknown; state a prior with `draw`")
    scope = Scope.of(model.joint, model.facts)
    members = [t.base for t in subterms(model.joint) if isinstance(t, At) and len(t.axes) == 1]
    along = [v for v in model.known if v in members and not v.plates and v not in scope.labels]
    scope.shared = tuple(v for v in along if v not in closure.hyperparameters(model))
    queries = Queries(model, scope, Stabiliser(scope.prover))
    definitions, conditionals, obstacles = [], {}, []
    for variable in model.latent:
        try:
            result = model.conditional(variable)
        except (NotConjugate, Unproved) as obstacle:
            obstacles.append(obstacle)
            continue
        function = f"{scope.name(variable).rstrip('_')}_conditional"
        definitions.append(queries.function(function, result))
        arguments = ", ".join(map(scope.name, queries.signatures[function]))
        conditionals[f"{function}({arguments})"] = result.factors[0]
    if not conditionals:
        raise obstacles[0]
    if not obstacles:
        needed = [*model.latent, *(v for own in queries.signatures.values() for v in own)]
        definitions.append(sweep(scope, queries.ordered(needed, scope), conditionals))

    prior, joint = None, answer(model.posterior)
    step = closure.update(model, joint.factors) if joint and model.observed else None
    learning = [s.joint for s in model.statements if s.observed]
    if step and not any(factor.depends_on(*step) for factor in learning):
        limits = (closure.limit(model, relative) for relative in relatives)
        prior = name or class_name(model.name)
        definitions.insert(
            0, Conjugate(queries, step).source(prior, next(filter(None, limits), None))
        )
    elif joint:
        questions: dict[str, Callable[[], Result]] = {
            f"{scope.name(v).rstrip('_')}_marginal": partial(model.marginal, v)
            for v in model.latent
            if len(model.latent) > 1
        }
        questions |= {"predictive": model.predictive, "log_evidence": model.evidence}
        for function, question in questions.items():
            found = answer(question)
            if found and (found.factors or found.kind != "marginal"):
                definitions.append(queries.function(function, found))

    used = names_in(line for lines in (*definitions, *queries.classes) for line in lines)
    laws = dict.fromkeys(s.distribution.family for s in model.statements if s.distribution)
    own = [f for f in laws if f not in FAMILIES and family_class(f) in used]
    classes = [*(family_source(family, family_class(family)) for family in own), *queries.classes]
    about = [
        f"{model.title or model.name}.",
        [line for statement in model.statements for line in stated(statement)],
        *(f"There is no sweep: {obstacle}." for obstacle in obstacles),
    ]
    functions = [
        lines[0].removeprefix("def ").partition("(")[0] for lines in definitions[bool(prior) :]
    ]
    return Kernels(
        module(about, [*classes, *definitions]), prior, functions, queries.stable.unproved
    )
