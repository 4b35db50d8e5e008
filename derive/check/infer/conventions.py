"""What the field takes for granted, as `given` lines in LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from derive.check.infer.evidence import Key
from derive.check.infer.shapes import keys_in
from derive.check.infer.types import Typing, clause, narrowed
from derive.check.notation.names import letters
from derive.syntax import expression, spell
from derive.syntax import tree as t


@dataclass(frozen=True)
class Convention:
    """`ways` are the meanings that authors give to `key`, the usual one first."""

    key: Key
    ways: tuple[str, ...]


def conventions(typing: Typing) -> list[Convention]:
    """The conventions for the symbols that the page uses and never defines."""
    found = [
        *_means(typing),
        *_spreads(typing),
        *_matrices(typing),
        *_blocks(typing),
        *_totals(typing),
    ]
    undefined = [each for each in found if each.key not in typing.evidence.defined]
    return [*undefined, *_alike(typing), *_bounds(typing), *_signs(typing), *_equations(typing)]


def properties(typing: Typing, keys: Iterable[Key]) -> Iterator[str]:
    """Special cases of what the prose says and no type can: a step that fails even so is wrong.

    The identity is orthogonal, diagonal, idempotent and triangular at once.
    """
    for key in keys:
        said, found = typing.stated[key], typing.types.get(key)
        if found is None:
            continue
        name, ranges = spell(found.node), clause(found.ranges)
        if "special" in said and narrowed(found).kind == "spd":
            yield f"{name} = I_{{{found.sizes[0]}}}{ranges}"
        elif "unit" in said and found.kind == "vector":
            yield rf"{{{name}}}^\top {name} = 1{ranges}"
        if "centred" in said and (data := _family(typing, key.name)):
            yield f"{data[1]} {data[0]} = 0"


def _family(typing: Typing, name: str) -> tuple[str, str, str] | None:
    """A member of the data with this name, the sum over them, and their number."""
    found = typing.types.get(Key(name, 1)) or typing.earlier.get(Key(name, 1))
    if found and found.ranges and found.ranges[0].first == t.Numeral(1):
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
    for key, node in typing.evidence.nodes.items():
        if isinstance(node, t.Accent) and node.mark == "bar":  # the mean of x², or of xy
            families = [_family(typing, name) for name in letters(node.body)]
            if families and all(families) and (first := families[0]):
                body = spell(_labelled(node.body, t.Symbol("i")))
                sum_ = rf"\sum_{{i=1}}^{{{first[2]}}}"
                yield Convention(key, (rf"{key.name} = \frac{{1}}{{{first[2]}}} {sum_} ({body})",))
        elif not key.indices and (barred := re.fullmatch(r"\\bar\{(.*?)\}(_.*)?", key.name)):
            name, label = barred[1], barred[2] or ""
            names = name + label, name, rf"\mathbf{{{name}}}"
            data = next(filter(None, (_family(typing, x) for x in names)), None)
            if data and (not label or label in data[0] or label == f"_{data[2]}"):
                member, sum_, count = data
                yield Convention(key, (rf"{key.name} = \frac{{1}}{{{count}}} {sum_} {member}",))


def _spreads(typing: Typing) -> Iterator[Convention]:
    """A sample variance, covariance or correlation, with n − 1 below the line or else n."""
    for key in typing.evidence.nodes:
        named = re.fullmatch(r"[sS](?:_\{?([a-zA-Z])([a-zA-Z])?\}?)?", key.name)
        paired = re.fullmatch(r"r_\{(\w)(\w)\}", key.name)
        if paired and "sample" in typing.stated[key]:
            x, y = paired.groups()
            yield Convention(key, (rf"{key.name} = \frac{{s_{{{x}{y}}}}}{{s_{x} s_{y}}}",))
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


def _blocks(typing: Typing) -> Iterator[Convention]:
    """Where Σ is split into Σₐₐ, Σₐᵦ and so on, a vector μ is made of μₐ and μᵦ."""
    nodes = typing.evidence.nodes
    crossed = (re.fullmatch(r"(.*)_\{(\w)(\w)\}", key.name) for key in nodes)
    labels = {
        (x[2], x[3]) for x in crossed if x and x[2] < x[3] and Key(x[1]) in typing.evidence.defined
    }
    for key in (x for x in nodes if len(labels) == 1 and typing.kind(x) == "vector"):
        parts = [Key(f"{key.name}_{label}") for label in min(labels)]
        if all(x in nodes and typing.kind(x) == "vector" for x in parts):
            column = r" \\ ".join(x.name for x in parts)
            yield Convention(key, (rf"{key.name} = \begin{{pmatrix}} {column} \end{{pmatrix}}",))


def _alike(typing: Typing) -> Iterator[Convention]:
    """Where Λ = 1/σ², Λ₁ is 1/σ₁², if the two meet in a formula."""
    plain = {key.name for key in typing.evidence.used if not key.indices}
    for left, right in dict.fromkeys(typing.evidence.conversions):
        old, other = spell(left), letters(right)[0]
        labels = (name.removeprefix(old) for name in sorted(plain) if name.startswith(f"{old}_"))
        for label in labels:
            pair = {Key(old + label), Key(other + label)}
            together = any(pair <= set(keys_in(each)) for each in typing.evidence.skeletons)
            if together:
                value = spell(_labelled(right, expression(label[1:])))
                yield Convention(Key(old + label), (f"{old}{label} = {value}",))


def _labelled(node: t.Node, label: t.Node) -> t.Node:
    """The node with that subscript on each letter."""
    if isinstance(node, t.Symbol):
        return t.Subscript(node, label)
    return node.map(lambda part: _labelled(part, label))


def _totals(typing: Typing) -> Iterator[Convention]:
    """Where a Gaussian in n₁ + n₂ dimensions has (2π)ⁿ, n is their sum."""
    sizes = {size for found in typing.types.values() for size in found.sizes}
    totals = sorted(size for size in sizes if "+" in size)
    for size in dict.fromkeys(size for size, _ in typing.evidence.dimensions):
        if size not in sizes and len(totals) == 1 and totals[0].startswith(f"{size}_"):
            yield Convention(Key(size), (f"{size} = {totals[0]}",))


def _signs(typing: Typing) -> Iterator[Convention]:
    """The signs that the prose states and no type can."""
    for key, found in typing.types.items():
        for said, sign in (("negative", "<"), ("nonnegative", r"\ge")):
            if said in typing.stated[key] and found.kind == "real":
                yield Convention(key, (f"{spell(found.node)} {sign} 0{clause(found.ranges)}",))


def _equations(typing: Typing) -> Iterator[Convention]:
    """The properties of a square matrix that the prose states and no type can."""
    for key, found in typing.types.items():
        name, is_square = spell(found.node), len(set(found.sizes)) == 1 and not found.ranges
        if is_square and typing.kind(key) == "matrix" and "orthogonal" in typing.stated[key]:
            yield Convention(key, (rf"{{{name}}}^\top {name} = I_{{{found.sizes[0]}}}",))
        if is_square and typing.kind(key) == "matrix" and "idempotent" in typing.stated[key]:
            yield Convention(key, (f"{name} {name} = {name}",))


def _bounds(typing: Typing) -> Iterator[Convention]:
    """There are no more successes than trials."""
    by_node = {found.node: found for found in typing.types.values()}
    for trials, successes in dict.fromkeys(typing.evidence.bounds):
        if all(node in by_node and by_node[node].kind != "index" for node in (trials, successes)):
            ranges = clause(by_node[successes].ranges)
            yield Convention(Key(""), (rf"{spell(trials)} \ge {spell(successes)}{ranges}",))
