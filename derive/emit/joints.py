"""Functions that give the law of a block or a chain: a normal by its precision, or potentials."""

from collections.abc import Sequence

from derive.bayes.potentials import Potentials
from derive.bayes.precision import Precision, at_origin
from derive.emit.code import dimensions
from derive.emit.formulas import formula
from derive.emit.function import Function
from derive.emit.logarithms import expanded
from derive.emit.promises import Promise
from derive.emit.queries import Queries
from derive.emit.routines import Routine
from derive.monomials import total
from derive.terms import Defined, Index, Indicator, Sum, Term, Var


def joint_source(queries: Queries, name: str, law: Precision | Potentials) -> list[str]:
    """The source of the function. Its body and its promise are recorded in `queries`."""
    model, scope = queries.model, queries.scope.inner()
    variables = law.variables if isinstance(law, Precision) else (law.variable,)
    terms = [term for term, _ in _entries(law).values()]
    terms += (n for v in variables for n in dimensions(v))
    terms += [law.k.last] if isinstance(law, Potentials) else []
    arguments = queries.signatures[name] = queries.ordered(terms, scope)
    function = Function(scope)
    function.printer.rough = True
    function.takes(arguments)
    function.lines.append("batch = sizes.get(BATCH, ())")
    start = len(function.lines)
    kind = "JointNormal" if isinstance(law, Precision) else "FiniteChain"
    code, kernel = joint_call(function, law, model.latent, {})
    function.lines.append(f"return {code}")
    queries.bodies[name] = function.needed(start), ()
    call = f"{scope.call(name, arguments)}.{scope.call('log_kernel', variables)}"
    queries.promises.append(Promise(call, kernel, scope, [*arguments, *variables], model.facts))
    title = f"The distribution of {' and '.join(map(str, variables))} given all else."
    return function.source(name, kind, title, formula("log p", "=", total(law.kernel)))


def with_fixed_named(term: Term, unknowns: Sequence[Var], named: dict[Term, Term]) -> Term:
    """A sum or indicator that no unknown enters is named, so that it is computed once."""
    if isinstance(term, Sum | Indicator):
        if term.depends_on(*unknowns):
            return term
        return named.setdefault(term, Defined(f"S_{{{len(named) + 1}}}", term))
    if isinstance(term, Var) or not term.args:
        return term
    return term.func(*(with_fixed_named(part, unknowns, named) for part in term.args))


def joint_call(
    function: Function,
    law: Precision | Potentials,
    unknowns: Sequence[Var],
    named: dict[Term, Term],
) -> tuple[str, Term]:
    """The code that makes the law, and what its `log_kernel` gives."""
    codes, kernel = {}, total(law.kernel)
    for key, (term, plates) in _entries(law).items():
        with function.printer.ranging(*plates):
            value = with_fixed_named(term, unknowns, named)
            codes[key] = function.lambdified(Routine("{0}", value, *plates))
    if isinstance(law, Precision):
        fields = ", ".join(_normal_fields(law, function, codes))
        return f"JointNormal(batch, {fields})", kernel - at_origin(kernel, law.variables)
    sizes = map(function.lambdified, (law.t.last, law.k.last))
    return f"FiniteChain(batch, {', '.join([*sizes, *codes.values()])})", kernel


def _entries(law: Precision | Potentials) -> dict[object, tuple[Term, Sequence[Index]]]:
    """The law's tables, or its blocks and shifts, each with its plates."""
    if isinstance(law, Potentials):
        return {
            "single": (expanded(law.single), (law.t, law.k)),
            "pair": (expanded(law.pair), (law.s, law.j, law.k)),
        }
    place, along = law.variables.index, [] if law.index is None else [law.index]
    found: dict[object, tuple[Term, Sequence[Index]]] = {
        (place(a), place(b), back): (block, along if a in law.local else [])
        for (a, b, back), block in law.blocks.items()
    }
    return found | {place(a): (h, along if a in law.local else []) for a, h in law.shifts.items()}


def _normal_fields(law: Precision, function: Function, codes: dict[object, str]) -> list[str]:
    def shapes(variables: Sequence[Var]) -> str:
        axes = (dimensions(law.point(v)) for v in variables)
        return (
            f"[{', '.join(f'({function.lambdified(own[0])},)' if own else '()' for own in axes)}]"
        )

    def table(kind: type) -> str:
        pairs = (f"{key}: {code}" for key, code in codes.items() if isinstance(key, kind))
        return f"{{{', '.join(pairs)}}}"

    members = "0" if law.index is None else function.lambdified(law.index.last)
    return [members, shapes(law.local), shapes(law.shared), table(tuple), table(int)]
