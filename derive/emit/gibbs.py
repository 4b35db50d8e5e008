"""The Gibbs sampler of a model, as source."""

from dataclasses import replace

from derive.bayes.family import Statement
from derive.emit.code import dimensions
from derive.emit.function import Function, distribution
from derive.emit.layout import indented, tupled
from derive.emit.sampling import RNG
from derive.emit.scope import Bindings
from derive.emit.steps import StepWriter
from derive.monomials import total
from derive.terms import Defined, Var, substitute


class Gibbs(StepWriter):
    """The functions `gibbs_sampler` and `gibbs_sweep`."""

    def _prior(self) -> str:
        function = Function(self.scope.inner())
        for statement in self._priors:
            if statement.is_chain:
                function.lines += self._one_by_one(statement, function.scope)
            else:
                self._sampled(function, statement)
        last = f"return {tupled(self.state)}"
        return self._nest("prior", [*function.lines, last], "tuple[Array, ...]")

    def _one_by_one(self, chain: Statement, scope: Bindings) -> list[str]:
        """Draw a chain from its prior."""
        (x,), (index,) = chain.variables, chain.plates
        t, name = Var(index.name, "natural"), scope.name(x)
        scope = replace(scope.inner(), labels=scope.labels | {t: index.last})
        kind = ", int" if x in scope.labels else ""
        lines = [f"{name} = np.zeros({self._shape(dimensions(x))}{kind})"]
        for statement in (*chain.starts, chain):
            assert statement.distribution is not None
            function = Function(scope.inner())
            call = distribution(statement.distribution.substituted({index: t}))
            place = function.printer.label(substitute(statement.point.args[1], {index: t}))
            target = f"{name}[..., {place}{', :' * (len(dimensions(x)) - 1)}] = "
            function.add(target, f"inside({call.template}._draw(batch, rng))", *call.operands)
            if statement is chain:
                ends = map(function.lambdified, (index.first - 1, index.last))
                loop = f"for {function.scope.name(t)} in range({', '.join(ends)}):"
                function.lines = ["\n".join([loop, *indented(function.lines)])]
            lines += function.lines
        return lines

    def _quantity(self, quantity: Defined) -> str:
        function, name = Function(self.scope.inner()), self.scope.name(quantity)
        function.add("return ", "{0}", quantity.value)
        return f'"{name}": {self._nest(f"value_of_{name}", function.needed())}'

    def sampler(self) -> list[str]:
        function, latent = self.function, self.model.latent
        function.takes(self.arguments, state=latent)
        function.require(self.queries.facts([v for v in self.arguments if v not in latent]))
        function.lines.append("batch = sizes.get(BATCH, ())")
        variables = ", ".join(
            f'"{name}": ({name}, {function.axes(v)})'
            for name, v in zip(self.state, latent, strict=True)
        )
        keys = (", ".join(map(self.scope.name, (*x.jumps, *x.variables))) for x in self.moves)
        steps = ", ".join(map('"{}": {}'.format, keys, map(self._step, self.moves)))
        quantities = ", ".join(map(self._quantity, self.model.quantities))
        joint = self._density("log_joint", total(self.kernel), "{}.log_joint()")
        last = f"return Sampler(sizes, {{{variables}}}, {{{steps}}}, {joint}, {self._prior()}"
        last += f", {{{quantities}}})" if quantities else ")"
        function.lines += [*self._nest.lines(function.lines), last]
        about = (
            "The Gibbs sampler at this state, with its arguments checked once for all its sweeps.",
            "Leading axes are independent chains.",
        )
        return function.source("gibbs_sampler", "Sampler", *about, first=[RNG])

    def sweep(self) -> list[str]:
        function = Function(self.scope.inner())
        function.arguments += self.arguments
        call = self.scope.call("gibbs_sampler", self.arguments).replace("(", "(rng, ", 1)
        function.lines += [f"sampler = {call}", "sampler.sweep()", "return sampler.values()"]
        about = (
            "One sweep of the Gibbs sampler: each unknown or block in turn, given the others.",
            "It gives the new state by name, to be passed back as keywords. The arguments are "
            "those of `gibbs_sampler`, which is faster for many sweeps.",
        )
        return function.source("gibbs_sweep", "dict[str, Array]", *about, first=[RNG], listed=False)
