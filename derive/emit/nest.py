"""Functions of a changing state, nested in one that checks the data once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from derive.emit.layout import indented, names_in
from derive.emit.scope import Bindings


@dataclass
class Nest:
    """What the `state` does not enter is taken out of the functions, and computed once.

    A function takes the whole state in order or, `by_name`, the part that it reads.
    """

    scope: Bindings
    state: Sequence[str]
    by_name: bool = False
    _once: dict[str, str] = field(default_factory=dict)
    _names: set[str] = field(default_factory=set)
    _nested: list[str] = field(default_factory=list)

    def __call__(self, name: str, lines: Sequence[str], result: str = "Array") -> str:
        """Add a function, and give its name."""
        while name in {*self.scope.names.values(), *names_in(lines[:-1]), *self._names}:
            name += "_"
        self._names.add(name)
        targets = Counter(target for line in lines[:-1] for target in names_in([line], stored=True))
        varying, body = {*self.state, "rng", *(x for x in targets if targets[x] > 1)}, []
        for line in lines[:-1]:
            own = names_in([line], stored=True)
            if (names_in([line]) | own) & varying or self._once.setdefault(
                min(own or [line]), line
            ) != line:
                varying |= own
                body += line.split("\n")
        read, made = set[str](), set[str]()
        for line in (*body, lines[-1]) if self.by_name else ():
            read |= names_in([line.partition(" = ")[2] or line]) - made
            made |= names_in([line], stored=True)
        typed = [f"{x}: Array" for x in self.state if x in read or not self.by_name]
        if self.by_name:
            typed.append("**_: Any")
        header = f"def {name}({', '.join(typed)}) -> {result}:"
        self._nested += ["", header, *indented([*body, lines[-1]])]
        return name

    def lines(self, before: Sequence[str]) -> list[str]:
        """What follows the lines `before`."""
        return [*(x for x in self._once.values() if x not in before), "\n".join(self._nested), ""]
