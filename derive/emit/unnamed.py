"""A class for a predictive density that is of no named family."""

from dataclasses import replace

from derive.bayes import Model
from derive.bayes.derivation import Result, words
from derive.bayes.proving import Prover
from derive.emit.code import dimensions
from derive.emit.families import distribution_class, logpdf
from derive.emit.formulas import formula
from derive.emit.function import Function, constructed
from derive.emit.routines import Routine
from derive.emit.sampling import ancestral
from derive.emit.scope import Bindings
from derive.emit.stable import Stabiliser
from derive.terms import Defined, Domain, Term, Var, definitions, substitute


def unnamed_predictive(
    name: str, result: Result, model: Model, stable: Stabiliser
) -> tuple[list[str], Routine, dict[str, Term]]:
    """The class, the call that makes the result, and the class's sizes by name. Its parameters are
    the symbols of the formula, and it samples the unknowns first and then the new observation."""
    new = model.replicate()
    (x,) = new.variables
    steps = [*result.after[0].factors, new]
    laws = [step.distribution for step in steps if step.distribution]
    terms = [result.value, *(argument for law in laws for argument in law.arguments)]
    symbols = [s for s in definitions(*terms) if not s.depends_on(x, *model.latent)]
    hidden: dict[Term, Term] = {symbol: _parameter(symbol, stable.prover) for symbol in symbols}
    density, *_ = terms = [substitute(term, hidden) for term in terms]
    laws = [law.family(*(substitute(a, hidden) for a in law.arguments)) for law in laws]
    steps = [replace(step, distribution=law) for step, law in zip(steps, laws, strict=True)]

    scope = Bindings.of(density, (fact.substituted(hidden) for fact in stable.prover.facts))
    free = dict.fromkeys(variable for term in terms for variable in term.free)
    scope.fields = tuple(v for v in free if v not in (x, *scope.sizes, *model.latent))
    names = [scope.name(field) for field in scope.fields]
    scope.names[x] = scope.name(x) if "x" in scope.names.values() else "x"
    methods = [logpdf(scope, x, density, ()), ancestral(scope, steps, [x])]
    about = [f"{words(result.title)}.", formula(result.head, "=", density)]
    source = distribution_class(name, "Distribution", scope, names, about, (), methods)

    shown = {variable: symbol for symbol, variable in hidden.items()}
    values = [stable(shown.get(field, field)) for field in scope.fields]
    axes = [zip(Function(scope).axis_names(v), dimensions(v), strict=True) for v in scope.fields]
    sizes = {own: size for pairs in axes for own, size in pairs}
    return source, constructed(name, values, [field.domain for field in scope.fields]), sizes


def _parameter(symbol: Defined, prover: Prover) -> Var:
    positive = symbol.shape[0] is symbol.shape[1] and prover.knows(symbol > 0)
    domain: Domain = "real" if not positive else "positive" if symbol.is_scalar else "spd"
    return Var(symbol.name, domain, *symbol.shape)
