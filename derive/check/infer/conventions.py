"""What the field takes for granted, as `given` lines in LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass

from derive.check.infer.evidence import Key
from derive.check.infer.types import Typing, clause
from derive.check.names import name_of
from derive.syntax import spell
from derive.syntax import tree as t


@dataclass(frozen=True)
class Convention:
    """`ways` are the meanings that authors give to `key`, the usual one first."""

    key: Key
    ways: tuple[str, ...]


def conventions(typing: Typing, defined: set[Key]) -> list[Convention]:
    """The conventions for the symbols that the page uses and never defines."""
    found = [*_means(typing), *_spreads(typing), *_matrices(typing), *_bounds(typing)]
    found += _totals(typing)
    return [each for each in found if each.key not in defined]


def _family(typing: Typing, name: str) -> tuple[str, str, str] | None:
    """A member of the data with this name, the sum over them, and their number."""
    found = typing.types.get(Key(name, 1)) or typing.earlier.get(Key(name, 1))
    if found and found.ranges and found.ranges[0].first == t.Number(1):
        index, last = spell(found.ranges[0].index), spell(found.ranges[0].last)
        return spell(found.node), rf"\sum_{{{index}=1}}^{{{last}}}", last
    whole = typing.types.get(Key(name))
    if whole and whole.kind == "vector" and "_" not in name:
        scalar = typing.kind(Key(rf"\bar{{{name}}}")) == "scalar"
        return (
            (f"{name}_i", rf"\sum_{{i=1}}^{{{whole.sizes[0]}}}", whole.sizes[0]) if scalar else None
        )
    return None


def _means(typing: Typing) -> Iterator[Convention]:
    for key in typing.evidence.nodes:
        if not key.indices and (barred := re.fullmatch(r"\\bar\{(.*?)\}(_.*)?", key.name)):
            name, label = barred[1], barred[2] or ""
            data = _family(typing, name + label) or _family(typing, name)
            if data and (not label or label in data[0] or label == f"_{data[2]}"):
                member, sum_, count = data
                yield Convention(key, (rf"{key.name} = \frac{{1}}{{{count}}} {sum_} {member}",))


def _spreads(typing: Typing) -> Iterator[Convention]:
    """A sample variance or covariance has n − 1 below the line, or else n."""
    for key in typing.evidence.nodes:
        named = re.fullmatch(r"[sS](?:_\{?([a-zA-Z])([a-zA-Z])?\}?)?", key.name)
        if not named or "sample" not in typing.stated[key] or typing.kind(key) != "scalar":
            continue
        barred = [
            each.name[5:-1] for each in typing.evidence.nodes if each.name.startswith(r"\bar")
        ]
        names = [name for name in named.groups() if name] or barred
        data = [_family(typing, name) for name in names]
        if len(names) != (2 if named[2] else 1) or not data[0] or not data[-1]:
            continue
        _, sum_, count = data[0]
        deviations = []
        for name, each in zip(names, data, strict=True):
            assert each is not None
            mean = rf"\frac{{1}}{{{count}}} {sum_} {each[0]}"
            deviations.append(
                rf"({each[0]} - \bar{{{name}}})" if name in barred else f"({each[0]} - {mean})"
            )
        left, body = (
            (key.name, " ".join(deviations))
            if named[2]
            else (f"{key.name}^2", f"{deviations[0]}^2")
        )
        ways = (
            rf"{left} = \frac{{1}}{{{under}}} {sum_} {body}" for under in (f"{count} - 1", count)
        )
        yield Convention(key, tuple(ways))


def _matrices(typing: Typing) -> Iterator[Convention]:
    for key, found in typing.types.items():
        if "identity" in typing.stated[key] and typing.kind(key) == "matrix":
            yield Convention(key, (f"{key.name} = I_{{{found.sizes[0]}}}",))
        # The blocks of a covariance mirror each other.
        block = re.fullmatch(r"(.*(?:Sigma|Lambda|Omega|[CKSV]).*)_\{(\w)(\w)\}", key.name)
        if block and block[2] > block[3]:
            mirror = Key(f"{block[1]}_{{{block[3]}{block[2]}}}")
            if mirror in typing.types and mirror not in typing.evidence.defined:
                yield Convention(key, (rf"{key.name} = {mirror.name}^\top",))


def _totals(typing: Typing) -> Iterator[Convention]:
    """Where a Gaussian in n₁ + n₂ dimensions has (2π)ⁿ, n is their sum."""
    sizes = {size for found in typing.types.values() for size in found.sizes}
    totals = sorted(size for size in sizes if "+" in size)
    for size in dict.fromkeys(size for size, _ in typing.evidence.dimensions):
        if size not in sizes and len(totals) == 1 and totals[0].startswith(f"{size}_"):
            yield Convention(Key(size), (f"{size} = {totals[0]}",))


def _bounds(typing: Typing) -> Iterator[Convention]:
    """There are no more successes than trials."""
    by_node = {found.node: found for found in typing.types.values()}
    for trials, successes in dict.fromkeys(typing.evidence.bounds):
        if name_of(trials) and successes in by_node and trials in by_node:
            ranges = clause(by_node[successes].ranges)
            yield Convention(Key(""), (rf"{spell(trials)} \ge {spell(successes)}{ranges}",))
