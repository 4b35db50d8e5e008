"""Results as functions: full conditionals, marginals, the predictive and the evidence."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

from derive.bayes import Model
from derive.bayes.derivation import ModelError, Result, words
from derive.bayes.family import bounds, product_over, variable_of
from derive.bayes.network import Network, stated_facts
from derive.emit.closure import observations
from derive.emit.code import axis_of
from derive.emit.families import sizes_of
from derive.emit.formulas import formula, stated, where
from derive.emit.function import Function, class_name, distribution, family_class
from derive.emit.promises import Promise
from derive.emit.routines import Routine
from derive.emit.scope import Bindings
from derive.emit.stable import Stabiliser
from derive.emit.unnamed import unnamed_predictive
from derive.terms import Defined, Fact, Index, Probability, Term, Var, substitute


def answer(question: Callable[[], Result]) -> Result | None:
    """The result, where it has a closed form."""
    try:
        return question()
    except ModelError:
        return None


@dataclass
class Queries:
    """Writes functions of one model. `classes` gathers those of densities that have no name,
    and `promises` what each function must come to."""

    model: Model
    scope: Bindings
    stable: Stabiliser
    classes: list[list[str]] = field(default_factory=list)
    signatures: dict[str, list[Var]] = field(default_factory=dict)
    promises: list[Promise] = field(default_factory=list)
    # The statements of each function after its arguments are checked, and the result's plates.
    bodies: dict[str, tuple[list[str], Sequence[Index]]] = field(default_factory=dict)
    stated: Model | None = None  # the user's, of which `model` is an augmentation

    def __post_init__(self) -> None:
        plates = {v: len(s.plates) for s in self.model.statements for v in s.variables}
        self.scope.observed = {v: plates.get(v, 0) for v in self.model.observed}

    def of(self, network: Network) -> Queries:
        """Those of an augmented model, which write into the same module."""
        model = Model.of(network)
        found = Bindings.of(model.joint, model.facts, names=self.scope.names)
        scope = replace(found, shared=self.scope.shared)
        return replace(
            self,
            stated=self.model,
            model=model,
            scope=scope,
            stable=replace(self.stable, prover=scope.prover),
        )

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
        """What the model takes for granted of the variables, beyond what it does of the fields.
        Labels have a check of their own."""
        before, after = ({f for v in vs for f in v.free} for vs in (fields, (*fields, *variables)))
        checked = []
        model = self.stated or self.model
        for fact in (*model.facts, *(bound.fact for bound in bounds(model.joint))):
            free = {v for v in fact.difference.free if not isinstance(v, Index)}
            if free <= after and not free <= before and not free & set(self.scope.labels):
                checked.append(fact)
        return checked

    def ordered(self, terms: Iterable[Term], scope: Bindings) -> list[Var]:
        """The arguments that the terms need: data, unknowns, known quantities, and last the sizes
        that no shape shows."""
        free = dict.fromkeys(v for term in terms for v in term.free if type(v) is Var)
        laws = [s.distribution for s in reversed(self.model.statements) if s.distribution]
        known = [v for law in laws for argument in law.arguments for v in argument.free]
        order = [*self.model.observed, *self.model.latent, *known, *free]
        arrays = [v for v in dict.fromkeys(order) if v in free and v not in scope.sizes]
        hidden = [s for s in scope.sizes if s in free and not axis_of(s, [*arrays, *scope.fields])]
        return [v for v in arrays + hidden if v not in scope.fields]

    def promise(self, call: str, result: Result, scope: Bindings, arguments: Sequence[Var]) -> None:
        """That the call gives the log evidence, or a distribution with the result's density."""
        facts, value = [*self.model.facts, *result.conditions], self.determined(result.value)
        facts += (bound.fact for bound in bounds((self.stated or self.model).joint))
        if result.kind != "evidence":
            assert isinstance(result.head, Probability)
            x = variable_of(result.head.subjects[0])
            call, arguments = f"{call}.logpdf({scope.name(x)})", [*arguments, x]
            edges = [bound.fact for bound in bounds(self.model.joint) if bound.depends_on(x)]
            facts = [fact for fact in facts if fact not in edges]
            for factor in result.factors:
                value = product_over(value, [i for i in factor.plates if value.depends_on(i)])
                if factor.plates:
                    call += ".sum()"
                facts += stated_facts(factor) if not factor.is_finite else ()
            facts += stated_facts(self.model.replicate()) if result.kind == "predictive" else ()
        self.promises.append(
            Promise(
                call,
                value,
                scope,
                arguments,
                facts,
                result.kind != "evidence",
                any(x.is_finite for x in result.factors),
            )
        )

    def function(
        self, name: str, result: Result, fields: Sequence[Var] = (), owner: str = ""
    ) -> list[str]:
        """The result as a function of all that it depends on, or as a method of the class `owner`,
        which has those `fields`."""
        scope = self._scope(result, fields)
        function = Function(scope, exact=result.kind == "evidence")
        stable = replace(self.stable, prover=scope.prover)
        about = [*formula(result.head, "=", result.value), *where(result.value)]
        conditions, plates = list(result.conditions), tuple[Index, ...]()
        sizes = None  # of the distribution, if the result is one
        if result.kind == "evidence":
            kind, value = "Array", Routine("{0}", stable.log_density(self.determined(result.value)))
        elif result.factors:
            (factor,), law = result.factors, result.distribution
            call, plates = distribution(law, lambda t: stable(self.determined(t))), factor.plates
            # The plates as further operands give every parameter an axis for each.
            kind, value = family_class(law.family), Routine(call.template, *call.operands, *plates)
            conditions += law.conditions
            sizes = sizes_of(law)
            about = [*stated(factor), *where(*law.arguments)]
        else:
            kind = f"{class_name(self.model.name)}Predictive"
            source, value, sizes = unnamed_predictive(kind, result, self.model, stable)
            self.classes.append(source)
        needed = [
            fact
            for fact in self.scope.prover.open(conditions)
            if set(fact.difference.free) <= {*self.model.joint.free, *value.free}
            if not fact.difference.depends_on(*(variable_of(f.point) for f in result.factors))
        ]
        terms = [value, *(fact.difference for fact in needed)]
        arguments = self.signatures[name] = self.ordered(terms, scope)
        if fields:
            function.lines.append("self._need_proper()")
        if arguments:
            function.takes(arguments, "dict(self._sizes)" if fields else "{}")
        start = len(function.lines)
        function.require(self.facts(arguments, fields))
        count, complaint = observations(self.model), "the result needs"
        if count and not all(s.distribution for s in self.model.statements):
            needed[:0] = [count > 0] if value.depends_on(count) else []
            data = " and ".join(map(scope.name, self.model.observed))
            complaint = f"too little data for an improper prior: {data} must give"
        function.require(needed, complaint, stable)
        with function.printer.ranging(*plates):
            function.add("return ", value.template, *value.operands)
        self.bodies[name] = function.needed(start), plates
        if sizes is not None and (arguments or fields):
            function.lines[-1] += function.labelled(sizes, (index.last for index in plates))
        before = f"{scope.call(owner, fields)}." if owner else ""
        self.promise(before + scope.call(name, arguments), result, scope, [*fields, *arguments])
        title = f"{words(result.title)}."
        return function.source(name, kind, title, about, first=(["self"] if fields else []))

    def _scope(self, result: Result, fields: Sequence[Var]) -> Bindings:
        scope = Bindings.of(
            self.model.joint * result.value, self.model.facts, fields, self.scope.names
        )
        # A method sees no old observation, so what is known of the new one needs no tilde.
        old = {name: v for v, name in scope.names.items() if fields and v not in fields}
        for name, symbol in old.items():
            if (new := old.get(f"{name}_tilde")) and not result.value.depends_on(symbol):
                scope.names[new], scope.names[symbol] = name, f"{name}_tilde"
        inner = scope.inner(result.conditions)
        return replace(inner, shared=self.scope.shared, observed=self.scope.observed)
