"""The functions `variational` and `em` of a model, as source."""

from collections.abc import Iterable, Sequence
from functools import reduce

from derive.bayes.averaging import Moment, member
from derive.bayes.derivation import Result, words
from derive.bayes.family import bounds, plates_of, variable_of
from derive.bayes.maximising import MStep
from derive.bayes.meanfield import Approximation, Belief
from derive.bayes.precision import Precision
from derive.emit.code import dimensions
from derive.emit.function import Function, distribution
from derive.emit.joints import joint_call, with_fixed_named
from derive.emit.layout import literal, tupled
from derive.emit.logarithms import expanded
from derive.emit.nest import Nest
from derive.emit.promises import Promise
from derive.emit.queries import Queries
from derive.emit.routines import Routine
from derive.terms import Fact, Index, Sum, Term, Trace, Var, add, log, transform

_ABOUT = {
    "variational": (
        "Mean-field variational inference, from a q that is a single point at these values.",
        "Each sweep updates the factors in turn. The state has their moments:",
    ),
    "em": (
        "EM from these values of the parameters, with its first E-step taken.",
        "Each sweep is an M-step and an E-step. The state has the parameters, and these moments:",
    ),
}


def _shape(function: Function, sizes: Iterable[Term]) -> str:
    return tupled(map(function.lambdified, sizes))


def _positive(count: Term) -> Fact:
    return (count if count.is_scalar else count[Index("c", count.shape[0])]) > 0


def _of_chances(moment: Moment, p: Term) -> Term:
    """The entropy of labels, in which a chance of 0 adds 0."""
    chances = (p, 1 - p) if moment.symbol.domain == "probability" else (p,)
    each = add(*(Routine("special.entr({0})", x, value=-x * log(x)) for x in chances))
    return reduce(Sum, reversed(moment.plates), each)


def _in_logarithms(term: Term) -> Term:
    """log y! and its like by the logarithm of Γ, which does not overflow."""

    def rule(part: Term) -> Term:
        is_large = part.label == "log" and part.args[0].label in ("factorial", "binomial", "beta")
        return expanded(part) if is_large else part

    return transform(term, rule)


class Climber:
    """Writes the function `name`, which gives a `numeric.ascent.Ascent`."""

    def __init__(self, queries: Queries, ascent: Approximation, name: str) -> None:
        self.queries, self.ascent, self.name = queries, ascent, name
        self.scope = queries.scope.inner()
        self.moments = [x for belief in ascent.beliefs for x in belief.moments.values()]
        self.points = [each.variables[0] for each in ascent.maxima]
        self.entropies = [belief.symbol for belief in ascent.beliefs]
        self.state = [*self.points, *(x.symbol for x in self.moments), *self.entropies]
        self.nest = Nest(self.scope, list(map(self.scope.name, self.state)), by_name=True)
        model = queries.model
        hidden = [v for v in model.latent if v not in self.points and name == "em"]
        free = (v for v in model.joint.free if v not in hidden)
        self.arguments = queries.ordered(free, self.scope)
        self._fixed: dict[Term, Term] = {}

    def _code(self, function: Function, value: Term, plates: Sequence[Index] = ()) -> str:
        value = with_fixed_named(self.queries.stable(value), self.state, self._fixed)
        with function.printer.ranging(*plates):
            return function.lambdified(Routine("{0}", value, *plates))

    def _function(self) -> Function:
        function = Function(self.scope.inner())
        function.printer.rough = True
        return function

    def _promise(self, call: str, value: Term, *more: Var, facts: Sequence[Fact] = ()) -> None:
        """`call` has places for the ascent, and for the state that it is given."""
        dependent = [v for v in self.state if value.depends_on(v)]
        given = (f"{name}={name}" for name in map(self.scope.name, dependent))
        call = call.format(self.scope.call(self.name, self.arguments), ", ".join(given))
        arguments = [*dict.fromkeys((*self.arguments, *dependent, *more))]
        facts = [
            *facts,
            *self.queries.model.facts,
            *(x.fact for x in bounds(self.queries.model.joint)),
        ]
        for x in (x for x in arguments if x in self.scope.labels):
            places = (Index(f"i_{k}", size) for k, size in enumerate(dimensions(x)))
            facts.append(self.scope.labels[x] >= member(x, [*places]))
        self.queries.promises.append(Promise(call, value, self.scope, arguments, facts))

    def _holds(self, key: str, point: Term, value: Term, *counts: Term) -> None:
        """Promise a value by its inner product with the one that it replaces."""
        inner, name = value.T * point, self.scope.name(variable_of(point))
        inner = inner if inner.is_scalar else Trace(inner)
        for index in plates_of(point):
            inner = Sum(inner, index)
        self._promise(
            f'({{}}.after("{key}", {{}})["{name}"] * {name}).sum()',
            inner,
            facts=[*map(_positive, counts)],
        )

    def _maximum(self, key: str, step: MStep) -> list[str]:
        function = self._function()
        code = self._code(function, step.value, plates_of(step.point))
        for count in step.counts if step.variables[0] in self.queries.model.latent else ():
            message = literal(f"{key} has no mode inside its domain: its prior has no bound there")
            function.lines.append(f"require({self._code(function, count)} > -1e-9, {message})")
        self._holds(key, step.point, step.value, *step.counts)
        return [*function.lines, f'return {{"{key}": {code}}}']

    def _named(self, key: str, belief: Belief, law: Result) -> list[str]:
        function, name, laws, before = self._function(), self.scope.name, [], list[str]()
        for factor in law.factors:
            assert factor.distribution is not None
            call = distribution(
                factor.distribution,
                lambda x: with_fixed_named(self.queries.stable(x), self.state, self._fixed),
            )
            with function.printer.ranging(*factor.plates):
                code = function.lambdified(Routine(call.template, *call.operands, *factor.plates))
            given = f"lambda {', '.join(before)}: " if before else ""
            shape = _shape(function, (index.last for index in factor.plates))
            laws.append(f'"{name(factor.variables[0])}": ({given}{code}, {shape})')
            before.append(name(factor.variables[0]))
        parts, values = [], {x.point: value for x, value in belief.values.items()}
        for point, value in (values | {belief.symbol: belief.entropy}).items():
            assert value is not None
            self._holds(key, point, value)
            if point is belief.symbol and law.factors[0].is_finite:
                value = _of_chances(*next(iter(belief.values.items())))
            elif point is belief.symbol:
                value = _in_logarithms(value)
            parts.append(
                f'"{name(variable_of(point))}": {self._code(function, value, plates_of(point))}'
            )
        return [*function.lines, f'return {{{", ".join(parts)}, "q(.)": {{{", ".join(laws)}}}}}']

    def _scanned(self, key: str, belief: Belief) -> list[str]:
        function, name, law = self._function(), self.scope.name, belief.law
        assert not isinstance(law, Result)
        q = function.scope.name(Var("q"))
        code, kernel = joint_call(function, law, self.state, self._fixed)
        function.lines.append(f"{q} = {code}")
        parts = []
        for about, moment in belief.moments.items():
            if not isinstance(law, Precision):
                method = f"{about}()"
            elif isinstance(about, tuple):
                places = (*map(law.variables.index, about[:2]), about[2])
                method = f"covariance({', '.join(map(str, places))})"
            else:
                method = f"mean({law.variables.index(variable_of(moment.of))})"
            parts.append(f'"{name(moment.symbol)}": {q}.{method}')
        parts += [f'"{name(belief.symbol)}": {q}.entropy()', f'"q(.)": {{"{key}": ({q}, ())}}']
        order = law.variables if isinstance(law, Precision) else belief.variables
        call = (
            f'{{}}.after("{key}", {{}})["q(.)"]["{key}"][0].{self.scope.call("log_kernel", order)}'
        )
        self._promise(call, kernel, *order)
        return [*function.lines, f"return {{{', '.join(parts)}}}"]

    def _step(self, step: Belief | MStep) -> str:
        key = ", ".join(map(self.scope.name, step.variables))
        if isinstance(step, MStep):
            lines = self._maximum(key, step)
        elif isinstance(step.law, Result):
            lines = self._named(key, step, step.law)
        else:
            lines = self._scanned(key, step)
        title = "_".join(self.scope.name(v).rstrip("_") for v in step.variables)
        return f'"{key}": {self.nest(f"update_{title}", lines, "dict[str, Any]")}'

    def _entry(self, function: Function, x: Var, start: str, domain: str = "") -> str:
        shape = _shape(function, dimensions(x))
        return f'"{self.scope.name(x)}": ({start}, {shape}, "{domain or x.domain}")'

    def source(self) -> list[str]:
        function, ascent, is_em = Function(self.scope.inner()), self.ascent, self.name == "em"
        function.takes(self.arguments, state=[*self.points, *self.queries.model.latent])
        known = [v for v in self.arguments if v not in self.queries.model.latent]
        function.require(self.queries.facts(known))
        function.lines += [
            "batch = sizes.get(BATCH, ())",
            'require(not batch, "an ascent takes no batch")',
        ]
        state = [self._entry(function, x, self.scope.name(x)) for x in self.points]
        for x in self.moments:
            start = "0" if is_em or x.between else self._code(function, x.start, x.plates)
            state.append(self._entry(function, x.symbol, start))
        state += (self._entry(function, x, "-np.inf", "entropy") for x in self.entropies)
        steps = ", ".join([*map(self._step, ascent.maxima), *map(self._step, ascent.beliefs)])
        bound = self._function()
        last = f"return {self._code(bound, _in_logarithms(ascent.objective))}"
        objective = self.nest("objective", [*bound.lines, last])
        self._promise("{}.objective({})", ascent.objective)
        keys = (literal(", ".join(map(self.scope.name, x.variables))) for x in ascent.beliefs)
        first = f", [{', '.join(keys)}]" if is_em else ""
        function.lines += self.nest.lines(function.lines)
        function.lines.append(
            f"return Ascent({{{', '.join(state)}}}, {{{steps}}}, {objective}{first})"
        )
        legend = [f"{self.scope.name(x.symbol)}: {words(x.prose)}" for x in self.moments]
        return function.source(self.name, "Ascent", *_ABOUT[self.name], legend)
