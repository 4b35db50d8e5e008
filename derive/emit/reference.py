"""The test file of a model: its statements in scipy's densities, with loops and plain inverses.

This shares nothing with the kernels but the model: no derivation, no stable form, not the printer.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from derive.bayes import Model
from derive.bayes.family import Statement
from derive.emit.closure import observations
from derive.emit.code import EmitError, dimensions
from derive.emit.layout import indented, tupled
from derive.emit.module import module
from derive.emit.scope import Bindings
from derive.terms import (
    ONE,
    PI,
    Abbreviation,
    At,
    Basis,
    Block,
    Call,
    Det,
    Diag,
    Fact,
    Filled,
    Identity,
    Index,
    Indicator,
    Maximum,
    Number,
    Over,
    Plus,
    Power,
    Product,
    Ranged,
    Stack,
    Sum,
    Term,
    Times,
    Trace,
    Transpose,
    Var,
    log,
)

# Each table is this file's own, and a kind that it lacks is an error.
_OPERATIONS: dict[type[Term], str] = {
    Trace: "np.trace", Det: "np.linalg.det", Identity: "np.eye", Diag: "np.diag",
    Transpose: "np.transpose",
}  # fmt: skip
_BINDERS = {Sum: "sum", Product: "np.prod", Maximum: "max", Stack: "np.array"}
_FUNCTIONS = {
    "exp": "np.exp({})", "log": "np.log({})", "abs": "abs({})", "sin": "np.sin({})",
    "cos": "np.cos({})", "max": "max({}, {})", "min": "min({}, {})", "gamma": "special.gamma({})",
    "factorial": "special.gamma({} + 1)", "beta": "special.beta({}, {})",
    "binomial": "special.binom({}, {})", "polygamma": "special.polygamma({}, {})",
    "multigamma": "np.exp(special.multigammaln({}, {}))", "besselk": "special.kv({}, {})",
    "logistic": "special.expit({})", "Phi": "special.erfc(-{} / np.sqrt(2)) / 2",
}  # fmt: skip
_COMPARISONS = {
    "=": "np.equal", "!=": "np.not_equal", "<": "np.less", "<=": "np.less_equal",
    ">": "np.greater", ">=": "np.greater_equal",
}  # fmt: skip


@dataclass(frozen=True)
class PlainNumpy:
    """Terms as the plainest numpy, on the values `v` of one point."""

    scope: Bindings

    def __call__(self, term: Term) -> str:
        """The code in brackets, which `_tidied` takes away where they are not needed."""
        return f"({self._bare(term)})"

    def _bare(self, term: Term) -> str:
        parts = term.args
        match term:
            case Number():
                return str(term.value)
            case _ if self._is_label(term):
                return f"{self.place(term)} + 1"
            case Var() | At():
                return self.place(term)
            case Abbreviation():
                return self(term.value)
            case Plus():
                return " + ".join(map(self, parts))
            case Times(args=(first, second)) if first is Number(-1):
                return f"-{self(second)}"
            case Times():
                before, last = Times(*parts[:-1]) if parts[2:] else parts[0], parts[-1]
                if before.is_scalar or last.is_scalar:
                    return f"{self(before)} * {self(last)}"
                form = "np.outer({}, {})" if before.shape[1] is ONE else "{} @ {}"
                return form.format(self(before), self(last))
            case Over():
                return " / ".join(map(self, parts))
            case Power() if term.is_scalar:
                return f"np.float_power({self(parts[0])}, {self(parts[1])})"
            case Indicator():
                return f"float({_COMPARISONS[term.label]}({self(parts[0])}, {self(parts[1])}))"
            case Filled():
                return f"np.full([{', '.join(map(self, dimensions(term)))}], {term.label})"
            case Block() if all(x.is_scalar for x in parts):
                sizes = ", ".join(map(self, dimensions(term)))
                return f"np.reshape([{', '.join(map(self, parts))}], [{sizes}])"
            case Basis():
                return f"np.eye({self(parts[1])})[{self.label(parts[0])}]"
            case Ranged():
                members = f"[{self(term.body)} {self.loop(term.index)}]"
                if isinstance(term, Sum) and not term.is_scalar:  # it may have no terms
                    members += f", {self(Filled(0, *term.shape))}"
                return f"{_BINDERS[type(term)]}({members})"
            case Call() if term.label in _FUNCTIONS:
                return _FUNCTIONS[term.label].format(*map(self, parts))
            case Power(args=(base, Number() as exponent)) if exponent.value.denominator == 1:
                return f"np.linalg.matrix_power({self(base)}, {exponent.value})"
            case Trace() | Det() | Diag() if parts[0].is_scalar:
                return self(parts[0])
            case _ if type(term) in _OPERATIONS:
                return f"{_OPERATIONS[type(term)]}({self(parts[0])})"
        if term is PI:
            return "np.pi"
        raise EmitError(f"no test can be written for {term}")

    def _is_label(self, term: Term) -> bool:
        base = term.base if isinstance(term, At) else term
        return isinstance(term, Index) or base in self.scope.labels

    def place(self, term: Term) -> str:
        """A variable or its entry as it is stored, so a label counts from 0."""
        if isinstance(term, At):
            return f"{self.place(term.base)}[{', '.join(map(self.label, term.indices))}]"
        if isinstance(term, Var):
            return ("v." if not isinstance(term, Index) else "") + self.scope.name(term)
        return self(term)

    def label(self, term: Term) -> str:
        if isinstance(term, Number):
            return str(term.value - 1)
        return self.place(term) if self._is_label(term) else f"int({self(term)}) - 1"

    def loop(self, index: Index) -> str:
        start = "" if index.first is ONE else f"{self._bare(index.first - 1)}, "
        return f"for {self.scope.name(index)} in range({start}{self._bare(index.last)})"

    def fact(self, fact: Fact) -> str:
        if not fact.left.is_scalar and fact.left.shape[0] is fact.left.shape[1]:
            return f"np.linalg.eigvalsh({self(fact.difference)})[0] > 1e-3"
        loops = [self.loop(free) for free in fact.difference.free if isinstance(free, Index)]
        holds = f"{_COMPARISONS[fact.relation]}({self(fact.left)}, {self(fact.right)})"
        return (
            f"np.all([{' '.join([holds, *loops])}])" if loops or not fact.left.is_scalar else holds
        )

    def statement(self, statement: Statement) -> list[str]:
        law, (variable, *_) = statement.distribution, statement.variables
        if law is None:
            kernel = statement.kernel
            density = self(kernel.args[0] if kernel.label == "exp" else log(kernel))
        elif law.family.scipy.startswith("polyagamma"):
            raise EmitError(f"no test can be written, since scipy has no {law.family.name} family")
        else:
            density = law.family.scipy.format(**{k: self(v) for k, v in law.parameters.items()})
        places = statement.point.indices if isinstance(statement.point, At) else ()
        place = tupled(_tidied(self.label(index)) for index in places)
        lines = [f'yield "{self.scope.name(variable)}", {place}, {_tidied(density)}']
        if statement.mask is not ONE:
            lines = [f"if {_tidied(self(statement.mask))}:", *indented(lines)]
        for index in reversed(statement.plates):
            lines = [f"{self.loop(index)}:", *indented(lines)]
        return [line for start in statement.starts for line in self.statement(start)] + lines


def _tidied(code: str) -> str:
    return ast.unparse(ast.parse(code)).replace(" + -", " - ")


def reference(model: Model) -> list[list[str]]:
    """The definitions that end in `REFERENCE`, the model as `derive.emit.properties` takes it."""
    scope = Bindings.of(model.joint, model.facts)
    plain, random = PlainNumpy(scope), (*model.latent, *model.observed)
    statements = [line for statement in model.statements for line in plain.statement(statement)]
    facts = [_tidied(plain.fact(f)) for f in model.facts if not f.difference.depends_on(*random)]
    arrays = [v for v in dict.fromkeys((*random, *model.known)) if v not in scope.sizes]
    variables = []
    for v in arrays:
        values = [scope.labels[v]] if v in scope.labels else []
        shape = ", ".join(_tidied(plain(size)) for size in (*dimensions(v), *values))
        variables.append(f'"{scope.name(v)}": ("{"label" if values else v.domain}", [{shape}])')
    count = observations(model)

    def names(symbols: Sequence[Var]) -> str:
        return "[" + ", ".join(f'"{scope.name(symbol)}"' for symbol in symbols) + "]"

    fields = [
        f"statements, assumed, variables, sizes={names(scope.sizes)}",
        f"latent={names(model.latent)}, observed={names(model.observed)}",
        *([f'count="{scope.name(count)}"'] if count else []),
        *([f"rows={names([v for v in arrays if v.depends_on(count)])}"] if count else []),
    ]
    return [
        ["def statements(v):", *indented([
            '"""Each variable, its place in its plates, and its distribution or its log kernel."""',
            *statements,
        ])],
        ["def assumed(v):", *indented([f"return [{', '.join(facts)}]"])],
        ["def variables(v):", *indented([
            '"""Domains and shapes. The last size of a label is its number of values."""',
            f"return {{{', '.join(variables)}}}",
        ])],
        [f"REFERENCE = Reference({', '.join(fields)})"],
    ]  # fmt: skip


def tests_of(model: Model, kernels: str, names: Sequence[str]) -> str:
    """Tests of the functions and the class that have these names in the module `kernels`. A sweep
    that does more than draw from those conditionals takes Geweke's test too."""
    quoted = ", ".join(f'"{name}"' for name in names)
    test = [
        f'@pytest.mark.parametrize("name", [{quoted}])',
        "@settings(max_examples=25, deadline=None, derandomize=True, database=None)",
        "@given(points=REFERENCE.points())",
        "def test_agrees_with_bayes_rule(name, points):",
        *indented([f"REFERENCE.check({kernels}, name, *points)"]),
    ]
    about = [f"Tests of `{kernels}` by Bayes' rule, against scipy's densities at random points."]
    geweke = [
        "def test_the_sweep_keeps_the_joint_distribution():",
        *indented([f"assert_sampler(REFERENCE, {kernels}.gibbs_sweep)"]),
    ]
    is_proper = all(statement.distribution for statement in model.statements)
    is_plain = all(move.update == "conjugate" for move in model.moves())
    needs_geweke = is_proper and not is_plain and "gibbs_sweep" in names
    return module(about, [*reference(model), test, geweke if needs_geweke else []], kernels)


def ascent_tests(model: Model, kernels: str, name: str) -> str:
    """Tests of the function `variational` or `em`, with enough data for every estimate."""
    scope, seen = Bindings.of(model.joint, model.facts), (s for s in model.statements if s.observed)
    counts = dict.fromkeys(s.plates[0].last if s.plates else s.point.shape[0] for s in seen)
    many = ", ".join(f"{scope.name(n)}=12" for n in scope.sizes if n in counts)
    test = [
        "@settings(max_examples=5, deadline=None, derandomize=True, database=None)",
        f"@given(points=REFERENCE.points({many}))",
        "def test_each_update_is_the_best_for_the_bound(points):",
        *indented([f"check_ascent(REFERENCE, {kernels}.{name}, *points)"]),
    ]
    about = [f"Tests of `{kernels}` against scipy's densities at random points."]
    return module(about, [*reference(model), test], kernels)
