"""The Gibbs sampler of a model, as source."""

from collections.abc import Iterable, Sequence

from derive.bayes.family import Statement, bounds
from derive.bayes.kernel import (
    Stray,
    log_kernel,
    of_member,
    partition,
    sorted_by_label,
    written_out,
)
from derive.bayes.monomials import Monomial, total
from derive.emit.code import dimensions
from derive.emit.function import Function, distribution
from derive.emit.layout import indented, literal, names_in
from derive.emit.promises import Promise
from derive.emit.queries import Queries
from derive.terms import Index, Term, Var

_RNG = "rng: np.random.Generator"
_SLICED = ("real", "positive", "probability", "binary", "count", "natural")


class Gibbs:
    """The sampler of a model. A step is the body of the variable's conditional, or else a slice
    step. What no unknown enters is taken out of the steps, and computed once."""

    def __init__(self, queries: Queries, conditionals: dict[Var, str]) -> None:
        self.queries, self.model, self.scope = queries, queries.model, queries.scope
        self.conditionals = conditionals
        # How each variable is drawn: "conjugate", "slice", or "" where there is no way.
        self.updates = {
            v: "slice" * (self.model.statement(v).support in _SLICED) for v in self.model.latent
        } | dict.fromkeys(conditionals, "conjugate")
        self.state = [self.scope.name(v) for v in self.model.latent]
        own = (v for name in conditionals.values() for v in queries.signatures[name])
        self.kernel = self._kernel(*self.model.latent)
        needed = [*self.model.latent, *own, *(m.term for m in self.kernel)]
        needed += [statement.joint for statement in self._priors]
        self.arguments = queries.ordered(needed, self.scope)
        self.function = Function(self.scope.inner())
        self._once: dict[str, str] = {}
        self._nested: list[str] = []

    @property
    def _priors(self) -> list[Statement]:
        return [s for s in self.model.statements if s.distribution and not s.observed]

    def _kernel(self, *variables: Var) -> list[Monomial]:
        density = self.queries.determined(written_out(self.model.joint))
        return partition(log_kernel(density), *variables)[0]

    def _shape(self, sizes: Iterable[Term]) -> str:
        codes = list(map(self.function.lambdified, sizes))
        return f"({', '.join(['*batch', *codes])})" if codes else "batch"

    def _nest(self, name: str, lines: Sequence[str], result: str = "Array") -> str:
        """Add a function of the state, and give its name."""
        while name in {*self.scope.names.values(), *names_in(lines[:-1])}:
            name += "_"
        varying, body = set(self.state), []
        for line in lines[:-1]:
            target, _, value = line.partition(" = ")
            target, value = (target, value) if target.isidentifier() else (line, line)
            if names_in([value]) & {*varying, "rng"} or self._once.setdefault(target, line) != line:
                varying.add(target)
                body.append(line)
        typed = ", ".join(f"{variable}: Array" for variable in self.state)
        self._nested += ["", f"def {name}({typed}) -> {result}:", *indented([*body, lines[-1]])]
        return name

    def _density(self, name: str, value: Term, call: str, plates: Sequence[Index] = ()) -> str:
        """Add the function of a log density, which `call` gives of the sampler."""
        function = Function(self.scope.inner())
        function.printer.rough = True
        stable = self.queries.stable.log_density(value)
        with function.printer.ranging(*plates):
            function.add("return ", "{0}", stable, *plates)
        sampler = self.scope.call("gibbs_sampler", self.arguments).replace("(", "(None, ", 1)
        facts = [*self.model.facts, *(bound.fact for bound in bounds(self.model.joint))]
        facts += (f for v in self.conditionals for f in self.model.conditional(v).conditions)
        self.queries.promises.append(
            Promise(call.format(sampler), value, self.scope, self.arguments, facts)
        )
        return self._nest(name, function.needed())

    def _step(self, variable: Var) -> str:
        name, statement = self.scope.name(variable), self.model.statement(variable)
        if variable in self.conditionals:
            lines, plates = self.queries.bodies[self.conditionals[variable]]
            draw = f"{lines[-1]}._draw({self._shape(index.last for index in plates)}, rng)"
            return self._nest(f"draw_{name}", [*lines[:-1], draw])
        if not self.updates[variable]:
            message = literal(f"{name} has no step; put your own in the sampler's `steps`")
            return self._nest(f"draw_{name}", [f"return require(False, {message})"], "Any")
        kernel, plates = self._kernel(variable), statement.plates
        point = next(p for p in statement.points if p.depends_on(variable))
        try:
            kernel = of_member(sorted_by_label(kernel, variable, plates), point)
        except Stray:
            plates = ()
        call = f'{{}}.steps["{name}"].log_density({", ".join(self.state)})'
        density = self._density(f"log_density_{name}", total(kernel), call, plates)
        fields = ["rng", density, str(self.state.index(name)), self._shape(dimensions(variable))]
        label = self.scope.labels.get(variable)
        fields.append(f'"{variable.domain if variable.domain in _SLICED else statement.support}"')
        fields += [f"axes={axes}"] if (axes := len(dimensions(variable)) - len(plates)) else []
        fields += [] if label is None else [f"count={self.function.lambdified(label)}"]
        return f"Slice({', '.join(fields)})"

    def _prior(self) -> str:
        function = Function(self.scope.inner())
        for statement in self._priors:
            assert statement.distribution is not None
            call, plates = distribution(statement.distribution), statement.plates
            template = f"{call.template}._draw({self._shape(i.last for i in plates)}, rng)"
            with function.printer.ranging(*plates):
                start = f"{self.scope.name(statement.variables[0])} = "
                function.add(start, template, *call.operands, *plates)
        last = f"return ({', '.join(self.state)}{',' * (len(self.state) == 1)})"
        return self._nest("prior", [*function.lines, last], "tuple[Array, ...]")

    def sampler(self) -> list[str]:
        function, latent = self.function, self.model.latent
        function.takes(self.arguments, state=latent)
        function.require(self.queries.facts([v for v in self.arguments if v not in latent]))
        function.lines.append("batch = sizes.get(BATCH, ())")
        variables = ", ".join(
            f'"{name}": ({name}, {function.axes(v)}, {self._step(v)})'
            for name, v in zip(self.state, latent, strict=True)
        )
        joint = self._density("log_joint", total(self.kernel), "{}.log_joint()")
        last = f"return Sampler(sizes, {{{variables}}}, {joint}, {self._prior()})"
        function.lines += [line for line in self._once.values() if line not in function.lines]
        function.lines += ["\n".join(self._nested), "", last]
        about = (
            "The Gibbs sampler at this state, with its arguments checked once for all its sweeps.",
            "Leading axes are independent chains.",
        )
        return function.source("gibbs_sampler", "Sampler", *about, first=[_RNG])

    def sweep(self) -> list[str]:
        function = Function(self.scope.inner())
        function.arguments += self.arguments
        call = self.scope.call("gibbs_sampler", self.arguments).replace("(", "(rng, ", 1)
        function.lines += [f"sampler = {call}", "sampler.sweep()", "return sampler.values()"]
        about = (
            "One sweep of the Gibbs sampler: each unknown in turn, from its full conditional.",
            "It gives the new state by name, to be passed back as keywords. The arguments are "
            "those of `gibbs_sampler`, which is faster for many sweeps.",
        )
        return function.source(
            "gibbs_sweep", "dict[str, Array]", *about, first=[_RNG], listed=False
        )
