"""The class of a family, from its record: parameters, log density, mean and scipy's counterpart."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from derive.bayes import moments
from derive.bayes.family import Family, Law, bounds
from derive.emit.code import EmitError, dimensions
from derive.emit.formulas import formula
from derive.emit.function import Function
from derive.emit.layout import blocks, docstring, indented, literal
from derive.emit.promises import Promise
from derive.emit.routines import Routine
from derive.emit.scope import Bindings
from derive.emit.stable import Stabiliser
from derive.terms import ONE, Fact, Index, Term, Var, log, substitute, subterms


def generic(family: Family) -> Law:
    if family.generic is None:
        raise EmitError(f"no shapes fit the density of the {family.name} family")
    return family.generic


def sizes_of(law: Law) -> dict[str, Term]:
    """The law's sizes, by the names that they have in the class of its family."""
    pairs = zip(generic(law.family).arguments, law.arguments, strict=True)
    axes = (axis for own, given in pairs for axis in zip(own.shape, given.shape, strict=True))
    return {own.name: size for own, size in axes if isinstance(own, Var) and size is not ONE}


def family_source(family: Family, name: str, promises: list[Promise]) -> list[str]:
    """The class. What its methods must come to is added to the `promises`."""
    law = generic(family)
    x = Var("x", family.support, *law.shape)
    density = law.at(x).value
    fields = tuple(v for v in law.arguments if isinstance(v, Var))
    facts = tuple(family.requires(*fields))
    scope = Bindings.of(density, facts, fields)
    about = formula("p(x)", "=", density)
    restrictions, made = family.restricts(x, *fields), scope.call(name, fields)
    methods = [logpdf(scope, x, density, restrictions)]
    call = f"{made}.{scope.call('logpdf', [x])}"
    promises.append(Promise(call, density, scope, [*fields, x], [*facts, *restrictions], True))
    # scipy's classes for vectors and matrices take no batch, and their answers can't be trusted.
    derived = {
        "mean": None if law.mean is None else (law.mean, law.mean_conditions),
        "entropy": None if x.is_scalar else moments.entropy(law),
        "var": None if x.shape[1] is ONE else moments.variance(law),
    }
    for method, found in derived.items():
        if found:
            value, needs = found
            methods.append(_moment(scope, method, value, needs))
            promises.append(Promise(f"{made}.{method}()", value, scope, fields, [*facts, *needs]))
    others = tuple(v.renamed(f"{v.name}'") for v in fields)
    other = law.substituted(dict(zip(fields, others, strict=True)))
    found = None if restrictions or bounds(density) else moments.divergence(law, other)
    # A formula with an exponential in it overflows for parameters that are in no way extreme.
    if found and not (found.conditions or any(y.label == "exp" for y in subterms(found.value))):
        needs = (*facts, *family.requires(*others))
        methods.append(_divergence(scope, found.value, others, needs))
        call = f"{made}.{scope.call('_divergence', others)}"
        promises.append(Promise(call, found.value, scope, [*fields, *others], needs))
    methods.append(_counterpart(scope, law))
    title = f"The {family.name} distribution."
    names = [scope.name(field) for field in fields]
    return distribution_class(name, "Distribution", scope, names, [title, about], facts, methods)


def distribution_class(
    name: str,
    base: str,
    scope: Bindings,
    names: Sequence[str],
    about: Sequence[str | Iterable[str]],
    facts: Iterable[Fact],
    methods: Iterable[list[str]],
) -> list[str]:
    """A class whose parameters, called `names`, are the scope's fields and meet the facts."""
    helper, declared = Function(scope.inner()), []
    for own, field in zip(names, scope.fields, strict=True):
        axes = helper.axes(field).strip("(,)")
        parts = [f'"{field.domain}"', axes]
        declared.append(f"{own} = Parameter({', '.join(filter(None, parts))})")
    start = [
        f"def __init__({', '.join(['self', *(f'{own}: ArrayLike' for own in names)])}) -> None:",
        *indented([f"super().__init__({', '.join(names)})"]),
    ]
    conditions = Function(scope.inner())
    public = Function(
        replace(scope, names=scope.names | dict(zip(scope.fields, names, strict=True)))
    )
    for fact in facts:
        holds = conditions.holds(fact)
        conditions.lines.append(f"yield {holds}, {literal(public.words(fact))}")
    checks = conditions.source("_conditions", "Iterator[tuple[Array, str]]", first=["self"])
    doc = docstring(*about, "Parameters:", helper.shapes(scope.fields, names))
    body = blocks([doc, declared, start, checks if conditions.lines else [], *methods])
    return [f"class {name}({base}):", *indented(body)]


def logpdf(scope: Bindings, x: Var, density: Term, restrictions: Iterable[Fact]) -> list[str]:
    facts = [*(bound.fact for bound in bounds(density)), *restrictions]
    function = Function(scope.inner(facts), exact=True)
    function.takes([x], "dict(self._sizes)", points=True)
    name, tests = scope.name(x), []
    if x.domain not in ("real", "spd"):
        domain = "count" if x in scope.labels else x.domain
        entrywise = x.domain != "simplex" and not x.is_scalar
        tests.append(f'in_domain({name}, "{domain}"){(".all(-1)" if entrywise else "")}')
    tests += [f"({function.holds(fact)})" for fact in facts]
    inside = log(substitute(density, dict.fromkeys(bounds(density), 1)))
    stable = Stabiliser(function.scope.prover).log_density(inside, x)
    function.add("log_density = ", "{0:exact}", stable)
    function.lines.append(f"return where_supported({' & '.join(tests) or True}, log_density)")
    return ["@quietly", *function.source("logpdf", "Array", first=["self"])]


def _moment(scope: Bindings, name: str, value: Term, needs: Sequence[Fact]) -> list[str]:
    """A value with loose indices is that of each entry."""
    in_logarithms = name == "entropy"
    function = Function(scope.inner(needs), exact=in_logarithms)
    function.require(needs, f"the {'variance' if name == 'var' else name} exists only for")
    entries = sorted((v for v in value.free if isinstance(v, Index)), key=str)
    stable = Stabiliser(function.scope.prover).log_density(value) if in_logarithms else value
    with function.printer.ranging(*entries):
        axes = len(entries) + len(dimensions(value))
        function.add("return ", f"self._spread({{0:own}}, {axes})", stable, *entries)
    return function.source(name, "Array", first=["self"])


def _divergence(
    scope: Bindings, value: Term, others: Sequence[Var], facts: Sequence[Fact]
) -> list[str]:
    function = Function(scope.inner(facts), exact=True)
    function.takes(others, "dict(self._sizes)")
    stable = Stabiliser(function.scope.prover).log_density(value)
    function.add("return ", "{0}", stable)
    return function.source("_divergence", "Array", first=["self"])


def _counterpart(scope: Bindings, law: Law) -> list[str]:
    function = Function(scope.inner())
    call = re.sub(r"^(?:stats\.)?(\w+)\(", r'Counterpart("\1", ', law.family.scipy)
    if any(label.name == "x" for label in scope.labels):
        call = f'Counterpart("categorical", {{{next(iter(law.parameters))}}})'
    values = {
        name: function.lambdified(Routine("{0:own}" if domain == "spd" else "{0}", law[name]))
        for name, domain in law.family.parameters.items()
        if f"{{{name}}}" in call
    }
    function.lines.append(f"return {call.format(**values)}")
    return function.source("_scipy", "Counterpart", first=["self"])
