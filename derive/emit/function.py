"""The source of one function: its arguments checked, and its formulas through `lambdify`."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import sympy

from derive.bayes.families import FAMILIES
from derive.bayes.family import Family, Law
from derive.emit.code import Kind, axis_of, dimensions
from derive.emit.layout import docstring, indented, literal, names_in, tupled
from derive.emit.printer import Printer
from derive.emit.routines import Exactly, Routine
from derive.emit.scope import Bindings, is_free, words_of
from derive.terms import ZERO, Det, Fact, Term, Var

_IN_WORDS = {
    "real": "real", "natural": "whole, from 1", "count": "whole, from 0", "binary": "0 or 1",
    "probability": "between 0 and 1", "simplex": "positive, with sum 1", "spd": "positive definite",
}  # fmt: skip
_FORMS = {"spd": "definite", "real": "location", "probability": "location"}


class Function:
    """The body grows by statements. `source` puts before them whatever they turned out to read."""

    def __init__(self, scope: Bindings, exact: bool = False) -> None:
        self.scope = scope
        self.printer = Printer(scope, exact)
        self.arguments: list[Var] = []
        self.lines: list[str] = []
        # The dicts that sizes are read from, each with the variables whose axes it holds.
        self.tables: dict[str, Sequence[Var]] = {
            "self._sizes": scope.fields,
            "sizes": self.arguments,
        }
        self._checked = 0  # the number of lines after which the sizes are known

    def lambdified(self, term: Term) -> str:
        """The code of a term. The defined symbols in it become statements of the body."""
        printer, known = self.printer, len(self.printer.definitions)

        def hoist(result: Term) -> tuple[list[tuple[Term, Term]], Term]:
            printer.code(result)
            return [(symbol, symbol.value) for symbol in printer.definitions[known:]], result

        function = sympy.lambdify(
            (), term, [{}], printer=printer, use_imps=False, cse=hoist, docstring_limit=0
        )
        _, *statements, last = (line.strip() for line in inspect.getsource(function).splitlines())
        self.lines += statements
        return last.removeprefix("return ")

    def add(self, start: str, template: str, *operands: Term) -> None:
        """A statement: its start, such as "return ", and then a `Routine`."""
        code = self.lambdified(Routine(template, *operands))
        self.lines.append(start + code)

    def holds(self, fact: Fact) -> str:
        """The code that says where a fact holds."""
        left, right = fact.left, fact.right
        singular = fact.relation == "!=" and isinstance(left, Det) and right is ZERO
        if singular and self.printer.code(left.args[0]).kind is Kind.DEFINITE:
            return self.holds(left.args[0] > 0)
        if fact.relation == ">" and not left.is_scalar and left.shape[0] is left.shape[1]:
            return self.lambdified(Routine("is_definite({0:definite})", fact.difference))
        whole = all(v.domain in ("count", "natural") for v in fact.difference.free)
        relation = "==" if fact.relation == "=" else fact.relation
        template = "np.isclose({0}, {1})" if relation == "==" and not whole else ""
        return self.lambdified(Routine(template or f"{{0}} {relation} {{1}}", left, right))

    def require(
        self,
        facts: Iterable[Fact],
        complaint: str = "the model needs",
        stable: Callable[[Term], Term] = lambda term: term,
    ) -> None:
        for fact in facts:
            holds = self.holds(Fact(stable(fact.left), fact.relation, stable(fact.right)))
            self.lines.append(f"require({holds}, {literal(f'{complaint} {self.words(fact)}')})")

    def words(self, fact: Fact) -> str:
        """A fact, with the symbols as Python names them if it is about no more than symbols."""
        left, right = fact.left, fact.right
        if fact.relation == ">" and not left.is_scalar and right is ZERO:
            return f"a positive definite {left}"
        simple = Printer(self.scope.inner())
        codes = [simple.code(side).plain.text for side in (left, right)]
        if simple.definitions or any(sign in code for code in codes for sign in "(["):
            return f"{left} {fact.relation} {right}"
        return f" {fact.relation} ".join(codes)

    def takes(
        self,
        variables: Sequence[Var],
        sizes: str = "{}",
        points: bool = False,
        state: Sequence[Var] = (),
    ) -> None:
        """Arguments, checked against their domains and each other's sizes. A point off its
        support is no error, for its density is zero."""
        self.arguments.extend(variables)
        self.lines.append(f"sizes{': dict[str, Any]' if sizes == '{}' else ''} = {sizes}")
        met = {size for field in self.scope.fields for size in dimensions(field)}
        plates = dict.fromkeys(variables if points else (), 0) | self.scope.observed
        vectors = [v for v in variables if v in plates and len(dimensions(v)) > plates[v]]
        counts = [v for v in vectors if v.domain == "count"]
        # The first to have labels gives their order. A sampler's state must not, nor counts, which
        # may lack some. A number that is shared still comes after whatever shows its size.
        late = [*state, *counts, *(self.scope.shared if state or counts else ())]
        place = dict.fromkeys(self.scope.sizes, -1) | {v: k for k, v in enumerate(late, 1)}
        for variable in sorted(variables, key=lambda v: place.get(v, 0)):
            name, domain = self.scope.name(variable), str(variable.domain)
            if variable in self.scope.sizes:
                whole = f'int(checked("{name}", {name}, "natural", (), {{}}))'
                self.lines.append(f'{name} = sizes["{name}"] = {whole}')
                continue
            domain = "count" if variable in self.scope.labels else domain
            domain = "point" if points and domain != "spd" else domain
            axes = dimensions(variable)
            # A known quantity that is the same for all members may be given as one number.
            shared = variable in self.scope.shared and axes[0] in met
            observations = plates.get(variable) == len(axes) == 1
            flags = {"shared": shared, "observations": observations, "counts": variable in counts}
            chosen = [f"{flag}=True" for flag, holds in flags.items() if holds]
            rest = ", ".join([self.axes(variable), "sizes", *chosen])
            self.lines.append(f'{name} = checked("{name}", {name}, "{domain}", {rest})')
            met.update(axes)
        self._checked = len(self.lines)
        for label in variables:
            size = self.scope.labels.get(label)
            if size is not None and (size in met or {*size.free} <= {*met, *variables}):
                name = self.scope.name(label)
                self.lines.append(f'by_position("{name}", {self.quoted(size)}, sizes)')
                if not points:
                    top = self.lambdified(size)
                    message = literal(f"{name} must hold labels from 0 to {top} - 1")
                    self.lines.append(f"require({name} < {top}, {message})")

    def quoted(self, size: Term | tuple[Any, ...]) -> str:
        """The code of a size's name, or of a tuple of them."""
        if isinstance(size, tuple):
            return tupled(map(self.quoted, size))
        name = Printer(self.scope.inner()).code(size).text
        return name if name.isdigit() else f'"{name}"'

    def axes(self, variable: Var) -> str:
        """The sizes of a variable's own axes, as a tuple of their names."""
        return self.quoted(dimensions(variable))

    def labelled(self, names: Mapping[str, Term], plates: Iterable[Term] = ()) -> str:
        """The call that hands labels on to a distribution. `names` are for its sizes."""
        labels = "sizes.get(LABELS)" if self.arguments else "self._labels"
        keys = [name if name.isdigit() else f'"{name}"' for name in names]
        sizes = ", ".join(map("{}: {}".format, keys, map(self.quoted, names.values())))
        parts = [labels, f"{{{sizes}}}", *map(self.quoted, plates)]
        return f"._labelled({', '.join(parts if names or parts[2:] else parts[:1])})"

    def axis_names(self, variable: Var) -> list[str]:
        printer = Printer(self.scope.inner())
        return [printer.code(size).text for size in dimensions(variable)]

    def shapes(self, variables: Iterable[Var], names: Sequence[str] = ()) -> list[str]:
        """Lines of a docstring: each variable's name, symbol, shape and domain."""
        lines = []
        for k, variable in enumerate(variables):
            name = names[k] if names else self.scope.name(variable)
            shape = f"({', '.join(['...', *self.axis_names(variable)])}), "
            domain = _IN_WORDS.get(variable.domain, variable.domain)
            domain = "labels from 0" if variable in self.scope.labels else domain
            symbol = "" if str(variable) == name else f"{variable}, "
            kind = "a size" if variable in self.scope.sizes else shape + domain
            lines.append(f"{name}: {symbol}{kind}")
        return lines

    def _size(self, size: Var) -> str | None:
        """The statement that reads a size off an axis."""
        for table, variables in self.tables.items():
            if size not in self.arguments and (found := axis_of(size, variables)):
                axis, more = (Printer(self.scope.inner()).code(part) for part in found)
                less = "" if found[1] is ZERO else f" - {more}"
                return f'{self.scope.name(size)} = {table}["{axis}"]{less}'
        return None

    def needed(self, start: int = 0) -> list[str]:
        """The statements from this one on, less those that nothing reads."""
        return _needed(self.lines[start:])[0]

    def source(
        self,
        name: str,
        result: str,
        *about: str | Iterable[str],
        first: Sequence[str] = (),
        listed: bool = True,
    ) -> list[str]:
        """The whole function. `first` are the arguments that come before the checked ones, which
        are `listed` in its docstring."""
        scope = self.scope
        typed = [
            f"{scope.name(v)}: {'int' if v in scope.sizes else 'ArrayLike'}" for v in self.arguments
        ]
        header = f"def {name}({', '.join([*first, *typed])}) -> {result}:"
        sizes = [line for size in scope.sizes if (line := self._size(size))]
        lines, used = _needed([*self.lines[: self._checked], *sizes, *self.lines[self._checked :]])
        fields = [name if name in used else "_" for name in map(scope.name, scope.fields)]
        if set(fields) - {"_"}:
            lines.insert(0, f"{targets(fields)} = self._values")
        shapes = ["Arguments:", self.shapes(self.arguments)] if self.arguments and listed else []
        doc = docstring(*about, *shapes) if about else []
        return [header, *indented([*doc, *"\n".join(lines).split("\n")])]


def _needed(lines: Sequence[str]) -> tuple[list[str], set[str]]:
    """The lines less the assignments that nothing reads, and the names that they read."""
    kept: list[str] = []
    used: set[str] = set()
    for line in reversed(lines):
        target, _, value = line.partition(" = ")
        if not target.isidentifier() or target in used or "checked(" in value:
            kept.insert(0, line)
            used = used - {target} | names_in([value if target.isidentifier() else line])
    return kept, used


def targets(names: Sequence[str]) -> str:
    """The left side of an assignment that unpacks."""
    return ", ".join(names) if len(names) != 1 else f"({names[0]},)"


def class_name(name: str) -> str:
    """NormalInverseWishart, of normal-inverse-wishart."""
    spelt = "".join(word[0].upper() + word[1:] for word in words_of(name))
    return spelt if is_free(spelt) else f"Model{spelt}"


def family_class(family: Family) -> str:
    """The class of a family, as the module of a model reaches it."""
    name = class_name(family.name)
    return f"families.{name}" if family in FAMILIES else f"{name}Family"


def constructed(callee: str, values: Sequence[Term], domains: Iterable[str]) -> Routine:
    """A distribution from parameters that need no check, each in the form that its class keeps."""
    fields, operands = [], []
    for k, (value, domain) in enumerate(zip(values, domains, strict=True)):
        fields.append(f"{{{k}:{_FORMS.get(domain, 'array')}}}")
        # Rounding a probability near 1 would take the digits of 1 − p.
        operands.append(Exactly("", value, value=value) if domain == "probability" else value)
    return Routine(f"{callee}._derived({', '.join(fields)})", *operands)


def distribution(law: Law, stable: Callable[[Term], Term] = lambda term: term) -> Routine:
    values = [stable(argument) for argument in law.arguments]
    return constructed(family_class(law.family), values, law.family.parameters.values())
