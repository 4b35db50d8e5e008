"""The method that draws from a joint distribution, one variable after another."""

from collections.abc import Sequence

from derive.bayes.family import Statement
from derive.emit.function import Function, distribution
from derive.emit.scope import Bindings
from derive.terms import Var

RNG = "rng: np.random.Generator"


def ancestral(scope: Bindings, steps: Sequence[Statement], wanted: Sequence[Var]) -> list[str]:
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
    return function.source("_draw", "Any", first=["self", "batch: Shape", RNG])
