"""The steps of a sampler, as source: a function of the state for each move."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from derive.bayes.collapsing import Collapsed
from derive.bayes.derivation import Result
from derive.bayes.family import Statement, bounds
from derive.bayes.kernel import (
    Unmatched,
    laid_open,
    log_kernel,
    of_member,
    partition,
    sorted_by_label,
    written_out,
)
from derive.bayes.moves import SLICED, Move
from derive.bayes.precision import Precision, at_origin
from derive.emit.code import dimensions
from derive.emit.collapsed import Scan
from derive.emit.function import Function, distribution
from derive.emit.joints import joint_source
from derive.emit.layout import literal, tupled
from derive.emit.nest import Nest
from derive.emit.promises import Promise
from derive.emit.queries import Queries
from derive.emit.routines import Routine
from derive.monomials import Monomial, total
from derive.terms import Index, Number, Term, Var


class StepWriter:
    """A step is made of the bodies of functions of the module.

    `sources` has the functions that only the steps need, such as an auxiliary variable's law.
    """

    def __init__(
        self, queries: Queries, conditionals: dict[Var, str], moves: Sequence[Move]
    ) -> None:
        self.queries, self.model, self.scope = queries, queries.model, queries.scope
        self.conditionals, self.moves = conditionals, moves
        self.updates = {v: move.update for move in moves for v in move.variables}
        self.sources: dict[str, list[str]] = {}
        self.state = [self.scope.name(v) for v in self.model.latent]
        own = (v for name in conditionals.values() for v in queries.signatures[name])
        self.kernel = self._kernel(*self.model.latent)
        needed = [*self.model.latent, *own, *(m.term for m in self.kernel)]
        needed += [statement.joint for statement in self._priors]
        originals = (each.original for move in moves for each in move.augmentations)
        needed += [s.joint for s in originals if s in self.model.statements]
        needed += self.model.quantities
        self.arguments = queries.ordered(needed, self.scope)
        self.function = Function(self.scope.inner())
        self._nest = Nest(self.scope, self.state)

    @property
    def _priors(self) -> list[Statement]:
        return [s for s in self.model.statements if s.distribution and not s.observed]

    def _kernel(self, *variables: Var) -> list[Monomial]:
        density = self.queries.determined(laid_open(written_out(self.model.joint), *variables))
        return partition(log_kernel(density), *variables)[0]

    def _shape(self, sizes: Iterable[Term]) -> str:
        codes = list(map(self.function.lambdified, sizes))
        return f"({', '.join(['*batch', *codes])})" if codes else "batch"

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

    def _drawn(self, queries: Queries, name: str, variable: Var) -> list[str]:
        """The body of a function that gives a variable's law, with a draw from it at the end."""
        lines, plates = queries.bodies[name]
        law, shape = lines[-1].removeprefix("return "), self._shape(index.last for index in plates)
        return [*lines[:-1], f"{queries.scope.name(variable)} = {law}._draw({shape}, rng)"]

    def _derived(self, queries: Queries, result: Result, kind: str) -> list[str]:
        """Draw each factor of a result, through a function of its own."""
        lines = []
        for factor in result.factors:
            (x,) = factor.variables
            name = f"{queries.scope.name(x).rstrip('_')}_{kind}"
            self.sources[name] = queries.function(name, result.of(factor))
            lines += self._drawn(queries, name, x)
        return lines

    def _sampled(self, function: Function, statement: Statement, axes: int | None = None) -> None:
        """Add the line that draws a statement's members, along so many of its plates."""
        assert statement.distribution is not None
        call, plates = distribution(statement.distribution), statement.plates[:axes]
        template = f"{call.template}._draw({self._shape(i.last for i in plates)}, rng)"
        with function.printer.ranging(*plates):
            start = f"{function.scope.name(statement.variables[0])} = "
            function.add(start, template, *call.operands, *plates)

    def _auxiliaries(self, move: Move, queries: Queries) -> list[str]:
        lines = []
        for each, result in move.auxiliaries():
            if result:
                lines += self._derived(queries, result, "auxiliary")
                continue
            function = Function(queries.scope.inner())
            split = replace(each.auxiliary, distribution=each.conditional)
            self._sampled(function, split, len(each.original.plates))
            lines += function.lines
        return lines

    def _step(self, move: Move) -> str:
        names = [self.scope.name(v) for v in move.variables]
        title, variable = self._title(move.variables), move.variables[0]
        if move.jumps:
            return self._jump(move)
        if move.kind in ("slice", "in turn") and move.law is None:
            return self._by_density(variable, move.kind)
        if not move.kind:
            message = literal(f"{names[0]} has no step; put your own in the sampler's `steps`")
            return self._nest(f"draw_{title}", [f"return require(False, {message})"], "Any")
        queries = self.queries.of(move.network) if move.augmentations else self.queries
        lines, law = self._auxiliaries(move, queries), move.law
        if move.kind == "conjugate" and not move.augmentations:
            lines = self._drawn(queries, self.conditionals[variable], variable)
        elif isinstance(law, Result):
            lines += self._derived(queries, law, "augmented" if move.augmentations else "in_block")
        elif isinstance(law, Collapsed):
            lines += self._collapsed(law)
        else:
            assert law is not None
            drawn = names[move.kind == "in turn" :]
            name = f"{self._title(move.variables[-len(drawn) :])}_joint"
            self.sources[name] = joint_source(queries, name, law)
            *body, last = queries.bodies[name][0]
            first = "[0]" if isinstance(law, Precision) and len(drawn) == 1 else ""
            if isinstance(law, Precision) and move.kind == "in turn":
                turn = self._in_turn(variable, self._integrated([variable], law, [*body, last]))
                lines.append(f"{names[0]} = {turn}({', '.join(self.state)})")
            lines += [
                *body,
                f"{', '.join(drawn)} = {last.removeprefix('return ')}.draw(rng){first}",
            ]
        whole = ", ".join(names)
        if lines[-1].startswith(f"{whole} = "):
            lines[-1] = lines[-1].replace(f"{whole} = ", "return ", 1)
        else:
            lines.append(f"return {whole}")
        return self._nest(f"draw_{title}", lines, "tuple[Array, ...]" if names[1:] else "Array")

    def _collapsed(self, found: Collapsed) -> list[str]:
        """Draw the labels, and then the collapsed variables from the parameters that were kept."""
        function = Function(self.scope.inner())
        scan, scope, arguments = Scan(found, function.scope), function.scope, []
        name = f"{scope.name(scan.z)}_scan"
        self.sources[name] = scan.source(name)
        for v in scan.arguments:
            shape = tupled(map(function.lambdified, dimensions(v)))
            if v is scan.noise:
                value = f"rng.random({self._shape(dimensions(v))})"
            elif start := scan.start(v):
                with function.printer.ranging(*start[1]):
                    value = function.lambdified(Routine("{0}", start[0], *start[1]))
            else:
                value = scope.read(v).plain.text
            is_whole = v is scan.z or v in scope.labels or v in scope.sizes
            arguments.append(f"({value}, {shape}, {'int' if is_whole else 'float'})")
        laws = [s for kept in scan.kept for s in kept.posteriors()]
        read = [
            v for v in scan.changed if v is scan.z or any(s.density.depends_on(v) for s in laws)
        ]
        changed = ", ".join(scope.name(v) if v in read else "_" for v in scan.changed)
        if scan.print.is_scalar:
            arguments.append("scalar=True")
        function.lines.append(f"{changed}, *_ = {name}(batch, {', '.join(arguments)})")
        for statement in laws:
            self._sampled(function, statement)
        return function.lines

    def _integrated(self, variables: Sequence[Var], law: Precision, joint: Sequence[str]) -> str:
        """Add the log density of the variables with a normal block integrated out."""
        function = Function(self.scope.inner())
        function.printer.rough = True
        rest = at_origin(total(self._kernel(*variables)), law.variables)
        name = function.scope.name(Var(r"\mathrm{rest}"))
        function.add(f"{name} = ", "{0}", self.queries.stable.log_density(rest))
        lines = [*function.lines, *joint[:-1], f"{joint[-1]}.log_integral() + {name}"]
        return self._nest(f"log_marginal_{self._title(variables)}", lines)

    def _title(self, variables: Sequence[Var]) -> str:
        return "_".join(self.scope.name(v).rstrip("_") for v in variables)

    def _domain(self, variable: Var) -> str:
        is_own = variable.domain in SLICED and variable.domain != "real"
        return variable.domain if is_own else self.model.statement(variable).support

    def _jump(self, move: Move) -> str:
        assert isinstance(move.law, Precision)
        then = self._step(replace(move, jumps=()))
        joint = self.queries.bodies[f"{self._title(move.variables)}_joint"][0]
        density = self._integrated(move.jumps, move.law, joint)
        places = (f'{self.model.latent.index(v)}: "{self._domain(v)}"' for v in move.jumps)
        return f"Jump(rng, {density}, {{{', '.join(places)}}}, batch, {then})"

    def _in_turn(self, variable: Var, density: str) -> str:
        place, axes = self.state.index(self.scope.name(variable)), dimensions(variable)
        count = self.function.lambdified(self.scope.labels.get(variable, Number(2)))
        return f"InTurn(rng, {density}, {place}, {self._shape(axes)}, {len(axes)}, {count})"

    def _by_density(self, variable: Var, kind: str) -> str:
        name, statement = self.scope.name(variable), self.model.statement(variable)
        kernel, plates = self._kernel(variable), statement.plates
        point = next(p for p in statement.points if p.depends_on(variable))
        try:
            if statement.is_chain or kind == "in turn":
                raise Unmatched(point)
            kernel = of_member(sorted_by_label(kernel, variable, plates), point)
        except Unmatched:
            plates = ()
        call = f'{{}}.steps["{name}"].log_density({", ".join(self.state)})'
        density = self._density(f"log_density_{name}", total(kernel), call, plates)
        if kind == "in turn":
            return self._in_turn(variable, density)
        fields = ["rng", density, str(self.state.index(name)), self._shape(dimensions(variable))]
        label, axes = self.scope.labels.get(variable), len(dimensions(variable)) - len(plates)
        fields.append(f'"{self._domain(variable)}"')
        if axes:
            fields.append(f"axes={axes}")
        fields += [] if label is None else [f"count={self.function.lambdified(label)}"]
        return f"Slice({', '.join(fields)})"
