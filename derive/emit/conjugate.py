"""The class of a conjugate prior, whose posterior is another instance of it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

from derive.bayes.family import bounds
from derive.emit.closure import observations, priors
from derive.emit.families import distribution_class, sizes_of
from derive.emit.formulas import formula, stated, where
from derive.emit.function import Function, constructed, distribution
from derive.emit.logarithms import has_logarithm
from derive.emit.promises import Promise
from derive.emit.queries import Queries, answer
from derive.emit.routines import Routine
from derive.emit.sampling import ancestral
from derive.emit.scope import Bindings, is_free
from derive.emit.summaries import Summaries, additive
from derive.terms import Term, Var, identity, multiply

# The public names of `numeric.runtime.Prior`, which a parameter must not hide.
_METHODS = (
    "batch_shape", "cdf", "entropy", "interval", "labels", "log_evidence", "logcdf", "logpdf",
    "marginal", "mean", "median", "parameters", "pdf", "ppf", "predictive", "rvs", "sample", "sf",
    "statistics", "std", "to_scipy", "update", "var",
)  # fmt: skip


@dataclass
class Conjugate:
    """`step` gives each hyperparameter's value after the data."""

    queries: Queries
    step: Mapping[Var, Term]

    @cached_property
    def count(self) -> Var | None:
        return observations(self.queries.model)

    @cached_property
    def _others(self) -> list[Var]:
        queries = self.queries
        variables = queries.ordered([queries.determined(queries.model.joint)], queries.scope)
        return [v for v in variables if v not in (*queries.model.latent, *self.step)]

    @cached_property
    def data(self) -> list[Var]:
        """The arguments of `update`. With no plate, that is everything the likelihood knows."""
        return [v for v in self._others if self.count is None or v.depends_on(self.count)]

    @cached_property
    def scope(self) -> Bindings:
        known = [v for v in self._others if v not in (*self.data, *self.queries.scope.sizes)]
        return replace(self.queries.scope, fields=(*self.step, *known))

    @cached_property
    def names(self) -> list[str]:
        """The parameter κ₀ is `kappa`, for the posterior has it too."""
        full = [self.scope.name(field) for field in self.scope.fields]
        short = [re.sub(r"(?<=[a-zA-Z])0$|_0$", "", name) for name in full]
        short = [name if is_free(name) else f"{name}_" for name in short]
        pairs = zip(short, full, strict=True)
        names = [
            new if short.count(new) == 1 and new not in _METHODS else old for new, old in pairs
        ]
        return [name + ("_" if name in _METHODS else "") for name in names]

    def source(self, name: str, limit: Mapping[Term, Term] | None = None) -> list[str]:
        model, scope = self.queries.model, self.scope
        changes = [
            line
            for own, value in zip(self.names, self.step.values(), strict=False)
            for line in formula(own, "←", value)
        ]
        about = [
            f"{model.title or name}.",
            [line for statement in model.statements for line in stated(statement)],
            "`update` gives the posterior, which is of this class too:",
            [*where(*self.step.values()), *changes],
        ]
        methods = [self._noninformative(limit)] if limit else []
        methods += [*self._learning(), self._marginals(name)]
        predictive = answer(partial(model.predictive, given=()))
        if predictive:
            methods.append(self.queries.function("predictive", predictive, scope.fields, name))
        methods += [self._logpdf(), ancestral(scope, priors(model), model.latent[::-1])]
        self._promise(name, limit)
        facts = self.queries.facts(scope.fields)
        return distribution_class(name, "Prior", scope, self.names, about, facts, methods)

    def _promise(self, name: str, limit: Mapping[Term, Term] | None) -> None:
        queries, scope, model = self.queries, self.scope, self.queries.model
        prior, known = scope.call(name, scope.fields), [*scope.fields, *self.data]
        facts = [*model.facts, *(bound.fact for bound in bounds(model.joint))]
        for own, value in zip(self.names, self.step.values(), strict=False):
            call = f"{prior}.{scope.call('update', self.data)}.{own}"
            queries.promises.append(Promise(call, queries.determined(value), scope, known, facts))
        if evidence := answer(model.evidence):
            call = f"{prior}.{scope.call('log_evidence', self.data)}"
            queries.promise(call, evidence, scope, known)
        unknowns, density = model.latent[::-1], multiply(*(s.joint for s in priors(model)))
        call, own_facts = f"{prior}.{scope.call('logpdf', unknowns)}", queries.facts(scope.fields)
        queries.promises.append(
            Promise(call, density, scope, [*scope.fields, *unknowns], own_facts, is_density=True)
        )
        for own, field in zip(self.names, scope.fields, strict=True):
            if limit and field in limit:
                sizes = self._limit_sizes(limit)
                call = f"{name}.{scope.call('noninformative', sizes)}.{own}"
                queries.promises.append(Promise(call, limit[field], scope, sizes))

    def _limit_sizes(self, limit: Mapping[Term, Term]) -> list[Var]:
        return [size for size in self.scope.sizes if any(v.depends_on(size) for v in limit)]

    def _learning(self) -> list[list[str]]:
        """The methods that take the statistics of data, and turn them into results."""
        queries, scope = self.queries, self.scope
        stable = replace(queries.stable, parameters=scope.fields)
        values = [stable(queries.determined(value)) for value in self.step.values()]
        known = scope.fields[len(values) :]
        posterior = constructed("self", [*values, *known], [v.domain for v in scope.fields])
        formulas, added = {"_update": posterior}, None
        if evidence := answer(queries.model.evidence):
            value = stable.log_density(queries.determined(evidence.value))
            added = None if self.count else additive(self.step, value, self.data, scope.prover)
            formulas["_log_evidence"] = Routine("{0:exact}", value if added is None else added)
        summaries = Summaries.of(
            [*formulas.values()], self.data, self.count, [*self.step], added is not None
        )

        function = Function(scope.inner())
        function.takes(self.data, "dict(self._sizes)")
        function.require(queries.facts(self.data, scope.fields))
        stored = summaries.write(function)
        about = "What `update` and `log_evidence` need of the data. They take these arguments too."
        methods = [function.source("statistics", "Statistics", about, first=["self"])]
        for name, call in formulas.items():
            function = Function(scope.inner(), exact=has_logarithm(call))
            summaries.read(function, stored)
            function.add("return ", call.template, *call.operands)
            doc = []
            if evidence and call is not posterior:
                doc = ["The log evidence.", formula(evidence.head, "=", evidence.value)]
            result = "Self" if call is posterior else "Array"
            methods.append(
                function.source(name, result, *doc, first=["self", "statistics: Statistics"])
            )
        return methods

    def _marginals(self, name: str) -> list[str]:
        model, function, entries = self.queries.model, Function(self.scope.inner()), []
        for variable in reversed(model.latent):
            result = answer(partial(model.posterior, variable, given=()))
            if result and result.factors:
                code = function.lambdified(distribution(result.distribution, self.queries.stable))
                plates = (index.last for index in result.factors[0].plates)
                code += function.labelled(sizes_of(result.distribution), plates)
                entries.append(f'"{function.scope.name(variable)}": lambda: {code}')
                fields = self.scope.fields
                call = f'{self.scope.call(name, fields)}.marginal("{self.scope.name(variable)}")'
                self.queries.promise(call, result, self.scope, fields)
        function.lines.append(f"return {{{', '.join(entries)}}}")
        return function.source(
            "_marginals", "dict[str, Callable[[], Distribution]]", first=["self"]
        )

    def _logpdf(self) -> list[str]:
        model, function = self.queries.model, Function(self.scope.inner())
        function.lines.append("self._need_proper()")
        laws = {
            s.variables[0]: distribution(s.distribution) for s in priors(model) if s.distribution
        }
        parents = [v for v in laws if any(law.depends_on(v) for law in laws.values())]
        function.takes(model.latent[::-1], "dict(self._sizes)", points=True)
        joint = " + ".join(
            f"{function.lambdified(law)}.logpdf({self.scope.name(v)})" for v, law in laws.items()
        )
        # Off a parent's support its child has no density, and NaN stands for that.
        function.lines.append(
            f"return where_supported(True, {joint})" if parents else f"return {joint}"
        )
        about = "The log density of the unknowns."
        return ["@quietly", *function.source("logpdf", "Array", about, first=["self"])]

    def _noninformative(self, limit: Mapping[Term, Term]) -> list[str]:
        function = Function(self.scope.inner())
        function.scope.fields = ()
        values = [
            Routine("0 * {0:own}" if v in limit else "(0 * {0:own}).inverse", identity(v.shape[0]))
            if v.domain == "spd"
            else limit[v]
            for v in self.scope.fields
        ]
        if sizes := self._limit_sizes(limit):
            function.takes(sizes)
        fields = ", ".join(f"{{{k}}}" for k in range(len(values)))
        function.add("return ", f"cls._improper({fields})", *values)
        pairs = (
            (name if isinstance(term, Var) else f"{name}⁻¹", value)
            for name, (term, value) in zip(self.names, limit.items(), strict=True)
        )
        about = (
            "The improper limit of this prior, which `update` makes proper given enough data.",
            f"It has {', '.join(f'{name} = {value}' for name, value in pairs)}.",
        )
        return ["@classmethod", *function.source("noninformative", "Self", *about, first=["cls"])]
