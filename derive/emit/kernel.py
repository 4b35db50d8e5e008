"""All the kernels of one model, as the text of a module."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from derive.bayes import Model
from derive.bayes.derivation import ModelError, Obstacle, Unproved
from derive.bayes.meanfield import Approximation
from derive.bayes.obstacles import unexplained
from derive.emit import closure
from derive.emit.ascent import Climber
from derive.emit.conjugate import Conjugate
from derive.emit.families import family_source
from derive.emit.formulas import stated
from derive.emit.function import class_name, family_class
from derive.emit.gibbs import Gibbs
from derive.emit.layout import names_in
from derive.emit.module import module
from derive.emit.promises import Promise
from derive.emit.queries import Queries, answer
from derive.emit.scope import Bindings
from derive.emit.stable import Stabiliser
from derive.terms import At, Var, subterms


@dataclass(frozen=True)
class Kernels:
    """The module's `text`, the `names` of its kernels, and that of its class if it has one.
    The `promises` say what its functions must come to, and `updates` how the sampler draws each
    variable."""

    text: str
    names: Sequence[str]
    prior: str | None
    promises: Sequence[Promise]
    updates: Mapping[Var, str]


def kernels_of(model: Model, name: str = "", relatives: Sequence[Model] = ()) -> Kernels:
    """`name` is for the class. A relative with the same likelihood and an improper prior gives the
    class its `noninformative`."""
    queries = queries_of(model)
    sources, gibbs, obstacles = _gibbs(queries)

    prior, joint = None, answer(model.posterior)
    is_lagged = any(statement.is_chain for statement in model.statements)
    if (
        joint
        and model.observed
        and not is_lagged
        and (step := closure.update(model, joint.factors))
    ):
        prior = name or class_name(model.name)
        limit = next(filter(None, (closure.limit(model, other) for other in relatives)), None)
        sources = {prior: Conjugate(queries, step).source(prior, limit), **sources}
    elif joint:
        sources |= _closed_forms(queries)

    about = [
        f"{model.title or model.name}.",
        [line for statement in model.statements for line in stated(statement)],
        *(
            f"{v} takes {'a slice step' if gibbs.updates[v] else 'a step of your own'}: {obstacle}."
            for v, obstacle in obstacles.items()
            if gibbs.updates[v] in ("slice", "")
        ),
        *(
            f"The stable form of {term} was not proved, so it is computed as written."
            for term in queries.stable.unproved
        ),
    ]
    text = module_of(queries, about, [*gibbs.sources.values(), *sources.values()])
    return Kernels(text, list(sources), prior, queries.promises, gibbs.updates)


def sampler_of(model: Model, apart: Sequence[Var] = ()) -> Kernels:
    """The conditionals and the sampler alone, as they stand in the whole module. The variables
    `apart` are left with no step."""
    queries = queries_of(model)
    with unexplained():
        sources, gibbs, _ = _gibbs(queries, apart)
    text = module_of(queries, ["The sampler."], [*gibbs.sources.values(), *sources.values()])
    return Kernels(text, list(sources), None, queries.promises, gibbs.updates)


def ascent_of(model: Model, ascent: Approximation) -> tuple[Kernels, Bindings]:
    """The module of the one function `variational` or `em`, and the names in its state."""
    queries = queries_of(model, [x.variables[0] for x in ascent.maxima])
    name = "em" if ascent.maxima else "variational"
    about = [f"{model.title or model.name}.", [x for s in model.statements for x in stated(s)]]
    climber = Climber(queries, ascent, name)
    text = module_of(queries, about, [climber.source()])
    return Kernels(text, [name], None, queries.promises, {}), climber.scope


def queries_of(model: Model, parameters: Sequence[Var] = ()) -> Queries:
    if not model.latent and not parameters:
        raise ModelError("the model has no unknown; state a prior with `draw`")
    scope = Bindings.of(model.joint, model.facts)
    members = [t.base for t in subterms(model.joint) if isinstance(t, At) and len(t.axes) == 1]
    along = [v for v in model.known if v in members and not v.plates and v not in scope.labels]
    own = (*closure.hyperparameters(model), *parameters)
    scope.shared = tuple(v for v in along if v not in own)
    return Queries(model, scope, Stabiliser(scope.prover))


def module_of(
    queries: Queries, about: Sequence[str | Iterable[str]], sources: Iterable[list[str]]
) -> str:
    """The module of these functions, with the classes that they need."""
    definitions, statements = [*queries.classes, *sources], queries.model.statements
    used = names_in(line for lines in definitions for line in lines)
    laws = dict.fromkeys(s.distribution.family for s in statements if s.distribution)
    own = [
        family_source(law, family_class(law), queries.promises)
        for law in laws
        if family_class(law) in used
    ]
    return module(about, [*own, *definitions])


def _name(scope: Bindings, variable: Var, kind: str) -> str:
    return f"{scope.name(variable).rstrip('_')}_{kind}"


def _gibbs(
    queries: Queries, apart: Sequence[Var] = ()
) -> tuple[dict[str, list[str]], Gibbs, dict[Var, ModelError]]:
    """The full conditionals by name, with the sampler, and what stands in the way of the others."""
    model, scope = queries.model, queries.scope
    sources, conditionals, obstacles = {}, {}, dict[Var, ModelError]()
    for variable in model.latent:
        try:
            result = model.conditional(variable)
        except (Obstacle, Unproved) as obstacle:
            obstacles[variable] = obstacle
            continue
        name = conditionals[variable] = _name(scope, variable, "conditional")
        sources[name] = queries.function(name, result)
    gibbs = Gibbs(queries, conditionals, model.moves(apart))
    sources["gibbs_sampler"] = gibbs.sampler()
    if all(gibbs.updates.values()):
        sources["gibbs_sweep"] = gibbs.sweep()
    return sources, gibbs, obstacles


def _closed_forms(queries: Queries) -> dict[str, list[str]]:
    """Functions for a posterior that is not of the prior's form."""
    model, results = queries.model, {}
    for variable in model.latent if len(model.latent) > 1 else ():
        if (marginal := answer(partial(model.marginal, variable))) and marginal.factors:
            results[_name(queries.scope, variable, "marginal")] = marginal
    found = results | {
        "predictive": answer(model.predictive),
        "log_evidence": answer(model.evidence),
    }
    return {name: queries.function(name, result) for name, result in found.items() if result}
