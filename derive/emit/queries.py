"""Results as functions: full conditionals, marginals, the predictive, the evidence and a sweep."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from derive.bayes import Model
from derive.bayes.derivation import ModelError, Result, words
from derive.bayes.family import Statement, variable_of
from derive.bayes.proving import Prover
from derive.emit.families import distribution_class, logpdf
from derive.emit.function import (
    Function,
    class_name,
    constructed,
    distribution,
    family_class,
    formula,
    stated,
    where,
)
from derive.emit.layout import literal
from derive.emit.routines import Routine
from derive.emit.scope import Scope
from derive.emit.stable import Stabiliser
from derive.terms import Defined, Domain, Fact, Term, Var, definitions, substitute


def answer(question: Callable[[], Result]) -> Result | None:
    """The result, where it has a closed form."""
    try:
        return question()
    except ModelError:
        return None


@dataclass
class Queries:
    """Writes functions of one model. `classes` gathers those of densities that have no name."""

    model: Model
    scope: Scope
    stable: Stabiliser
    classes: list[list[str]] = field(default_factory=list)
    signatures: dict[str, list[Var]] = field(default_factory=dict)

    def determined(self, term: Term) -> Term:
        """The term with what the data determine put in, such as a multinomial's trials."""
        values = {
            fact.right: Defined(fact.right.name, fact.left)
            for fact in self.model.facts
            if fact.relation == "=" and isinstance(fact.right, Var)
            if fact.right not in self.scope.sizes
            and set(fact.left.free) <= {*self.model.joint.free}
            if fact.left.depends_on(*self.model.observed) and fact.right in self.model.known
        }
        return substitute(term, values)

    def facts(self, variables: Sequence[Var], fields: Sequence[Var] = ()) -> list[Fact]:
        """What the model takes for granted of the variables, once the fields are given."""
        given = {free for variable in (*variables, *fields) for free in variable.free}
        return [
            fact
            for fact in self.model.facts
            if fact.difference.depends_on(*(set(given) - {f for v in fields for f in v.free}))
            if not fact.difference.depends_on(*self.scope.labels)
            if all(v in given or v not in self.model.joint.free for v in fact.difference.free)
        ]

    def ordered(self, terms: Iterable[Term], scope: Scope) -> list[Var]:
        """The arguments that the terms need: data, unknowns, known quantities, and last the sizes
        that no shape shows."""
        free = dict.fromkeys(v for term in terms for v in term.free if type(v) is Var)
        laws = [s.distribution for s in reversed(self.model.statements) if s.distribution]
        known = [v for law in laws for argument in law.arguments for v in argument.free]
        order = [*self.model.observed, *self.model.latent, *known, *free]
        arrays = [v for v in dict.fromkeys(order) if v in free and v not in scope.sizes]
        shown = {size for v in arrays + list(scope.fields) for size in v.args}
        hidden = [size for size in scope.sizes if size in free and size not in shown]
        return [v for v in arrays + hidden if v not in scope.fields]

    def function(self, name: str, result: Result, fields: Sequence[Var] = ()) -> list[str]:
        """The result as a function of all that it depends on, or as a method, given `fields`."""
        points = [variable_of(factor.point) for factor in result.factors]
        scope = self._scope(result, fields)
        function = Function(scope, exact=result.kind == "evidence")
        stable = replace(self.stable, prover=scope.prover)
        conditions = list(result.conditions)
        about: list[str | list[str]] = [f"{words(result.title)}."]
        if result.kind == "evidence":
            kind, value = "Array", Routine("{0}", stable.log_density(self.determined(result.value)))
            about.append([*formula(result.head, "=", result.value), *where(result.value)])
        elif points:
            (factor,), law = result.factors, result.distribution
            call = distribution(law, lambda term: stable(self.determined(term)))
            # The plates as further operands give every parameter an axis for each.
            kind, value = (
                family_class(law.family),
                Routine(call.template, *call.operands, *factor.plates),
            )
            conditions += law.conditions
            about.append([*stated(factor), *where(*law.arguments)])
        else:
            kind, value = self._unnamed(result, stable)
            about.append([*formula(result.head, "=", result.value), *where(result.value)])
        open_ = [
            Fact(stable(fact.left), fact.relation, stable(fact.right))
            for fact in self.scope.prover.open(conditions)
            if not fact.difference.depends_on(*points, *self._subjects(result))
        ]
        needs = [value, *(fact.difference for fact in open_)]
        arguments = self.signatures[name] = self.ordered(needs, scope)
        if arguments:
            function.takes(arguments, "dict(self._sizes)" if fields else "{}")
        function.require(self.facts(arguments, fields))
        complaint = "the result needs"
        if self.model.observed and not all(s.distribution for s in self.model.statements):
            complaint = "too little data for an improper prior: the posterior needs"
            rows = {size for v in arguments if v in self.model.observed for size in v.args}
            open_[:0] = [
                size > 0
                for size in scope.sizes
                if size in rows
                and value.depends_on(size)
                and not any(v.depends_on(size) for v in self.model.latent)
            ]
        function.require(open_, complaint)
        with function.printer.ranging(*(result.factors[0].plates if points else ())):
            function.add("return ", value.template, *value.operands)
        if fields:
            function.lines.insert(0, "self._need_proper()")
        return function.source(name, kind, *about, first=["self"] * bool(fields))

    def _subjects(self, result: Result) -> list[Var]:
        return [] if result.kind == "evidence" else [variable_of(s) for s in result.head.subjects]

    def _scope(self, result: Result, fields: Sequence[Var]) -> Scope:
        """The known quantities of a new observation take the names of the old, where those are free."""
        scope = Scope.of(self.model.joint * result.value, self.model.facts, fields)
        scope = replace(scope.inner(result.conditions), shared=self.scope.shared)
        for symbol, name in list(scope.names.items()):
            old = next((v for v in scope.names if scope.names[v] + "_tilde" == name), None)
            if (
                fields
                and old is not None
                and old not in fields
                and not result.value.depends_on(old)
            ):
                scope.names[symbol], scope.names[old] = scope.names[old], name
        return scope

    def _unnamed(self, result: Result, stable: Stabiliser) -> tuple[str, Routine]:
        """A class for a predictive that is of no family. Its parameters are the formula's symbols."""
        (x,), new = self._subjects(result), self.model.replicate()
        symbols = [s for s in definitions(result.value) if not s.depends_on(x)]
        hidden = {symbol: _parameter(symbol, stable.prover) for symbol in symbols}
        density = substitute(result.value, hidden)
        steps = [*result.after[0].factors, new]
        laws = [[substitute(a, hidden) for a in s.distribution.arguments] for s in steps]
        free = dict.fromkeys(v for term in (density, *sum(laws, [])) for v in term.free)
        sizes = Scope.of(density, ()).sizes
        fields = [v for v in free if v not in (x, *sizes, *self.model.latent)]
        scope = Scope.of(density, (), fields)
        scope.names[x] = "x" if "x" not in scope.names.values() else scope.names[x]
        steps = [
            replace(s, distribution=s.distribution.family(*law))
            for s, law in zip(steps, laws, strict=True)
        ]
        methods = [logpdf(scope, x, density, ()), ancestral(scope, steps, [x])]
        name = f"{class_name(self.model.name)}Predictive"
        about = [f"{words(result.title)}.", formula(result.head, "=", density)]
        names = [scope.name(v) for v in fields]
        self.classes.append(
            distribution_class(name, "Distribution", scope, names, about, (), methods)
        )
        shown = {variable: symbol for symbol, variable in hidden.items()}
        values = [stable(shown.get(v, v)) for v in fields]
        return name, constructed(name, values, [v.domain for v in fields])

    def sweep(self, conditionals: dict[str, Statement]) -> list[str]:
        """Draw each unknown in turn from the function of that name."""
        scope, latent = self.scope, self.model.latent
        function = Function(scope.inner())
        needed = [v for name in conditionals for v in self.signatures[name]]
        function.takes(self.ordered([*latent, *needed], scope))
        function.lines.append("batch = sizes.get(BATCH, ())")
        for name, factor in conditionals.items():
            plates = [function.lambdified(index.last) for index in factor.plates]
            shape = f"({', '.join(['*batch', *plates])})" if plates else "batch"
            call = f"{name}({', '.join(map(scope.name, self.signatures[name]))})"
            function.lines.append(f"{scope.name(factor.variables[0])} = {call}._draw({shape}, rng)")
        state = [
            f"{literal(scope.name(v))}: {f'plain({scope.name(v)})' if v.domain == 'spd' else scope.name(v)}"
            for v in latent
        ]
        function.lines.append(f"return {{{', '.join(state)}}}")
        about = (
            "One sweep of the Gibbs sampler: each unknown in turn, from its full conditional.",
            "It gives the new state by name, to be passed back as keywords. Leading axes are "
            "independent chains.",
        )
        return function.source(
            "gibbs_sweep", "dict[str, Array]", *about, first=["rng: np.random.Generator"]
        )


def _parameter(symbol: Defined, prover: Prover) -> Var:
    positive = symbol.shape[0] is symbol.shape[1] and prover.knows(symbol > 0)
    domain: Domain = "real" if not positive else "positive" if symbol.is_scalar else "spd"
    return Var(symbol.name, domain, *symbol.shape)


def ancestral(scope: Scope, steps: Sequence[Statement], wanted: Sequence[Var]) -> list[str]:
    """The method that draws variables one after another, and gives the wanted ones."""
    function = Function(scope.inner())
    for step in steps:
        assert step.distribution is not None
        start = f"{function.scope.name(step.variables[0])} = "
        function.add(start, "{0}._draw(batch, rng)", distribution(step.distribution))
    names = [function.scope.name(variable) for variable in wanted]
    pairs = ", ".join(f'"{name}": {name}' for name in names)
    if wanted == [steps[-1].point]:
        function.lines[-1] = function.lines[-1].replace(f"{names[0]} = ", "return ", 1)
    else:
        function.lines.append(f"return {{{pairs}}}")
    return function.source(
        "_draw", "Any", first=["self", "batch: Shape", "rng: np.random.Generator"]
    )
