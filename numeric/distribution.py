"""What all distributions share. Their formulas are in `numeric.generated`."""

from __future__ import annotations

import inspect
from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator, Mapping
from copy import copy
from functools import cache
from typing import Any, ClassVar, NoReturn, Self, cast

import numpy as np
from numpy.random import Generator

from numeric.definite import Definite, Inverse, cached, is_definite, plain
from numeric.draws import Counterpart, Shape, generator, inside
from numeric.labels import NO_LABELS, BySize, renamed, retained, shown
from numeric.sizes import BATCH, LABELS, Dims, Sizes, bind
from numeric.statistics import Statistics
from numeric.validation import ENTRIES, checked, in_domain, require
from numeric.wide import Array, Wide, quietly, rounded, select

_LONGEST_SUM = 10**7


def where_supported(supported: Array, log_density: Array) -> Array:
    """The log density, and −∞ off the support or where it is ∞ − ∞, on its edge or at ∞."""
    return rounded(select(supported & ~np.isnan(rounded(log_density)), log_density, -np.inf))


def _owned(value: Any) -> Any:
    """An array may be the caller's, who is free to change it later."""
    return value.copy() if type(value) is np.ndarray else value


class Parameter:
    """A field of a distribution: its domain, as `checked` names it, and its own axes.

    It reads as a float, or as a read-only array with the whole batch's leading axes.
    """

    def __init__(self, domain: str, *dims: str | int) -> None:
        self.domain, self.dims = domain, dims

    def __set_name__(self, owner: type[Distribution], name: str) -> None:
        self.name, self.place = name, len(vars(owner).get("_parameters", ()))
        owner._parameters = (*vars(owner).get("_parameters", ()), self)

    def __get__(self, instance: Distribution | None, owner: type | None = None) -> Array:
        if instance is None:
            return self
        value = plain(instance._values[self.place])
        if batch := instance.batch_shape:
            own = np.shape(value)[np.ndim(value) - len(self.dims) :]
            value = np.broadcast_to(value, batch + own)
        elif self.dims:
            value.setflags(False)
        else:
            value = float(value)
        instance.__dict__[self.name] = value
        return value


class Distribution:
    """An immutable batch of distributions of one family, with scipy's method names."""

    _parameters: ClassVar[tuple[Parameter, ...]] = ()
    _values: tuple[Any, ...]  # exact: means may be Wide, and definite matrices are Definite
    _proper = True
    _labels: BySize = NO_LABELS

    def __init__(self, *values: Any) -> None:
        sizes: Sizes = {}
        exact = []
        for parameter, given in zip(self._parameters, values, strict=True):
            value = checked(parameter.name, given, parameter.domain, parameter.dims, sizes)
            if any(sizes.get(str(dim)) == 0 for dim in parameter.dims):
                raise ValueError(f"{parameter.name} is empty")
            exact.append(_owned(value))
        vars(self).update(_values=tuple(exact), _sizes=sizes)
        if LABELS in sizes:
            self._keep(sizes.pop(LABELS))
        for holds, condition in self._conditions():
            if not np.all(holds):
                raise ValueError(f"{type(self).__name__} needs {condition}{self._with_sizes()}")

    @classmethod
    def _derived(cls, *values: Any) -> Self:
        """The distribution with these parameters, which a derivation has shown to be valid."""
        self = object.__new__(cls)
        self.__dict__["_values"] = tuple(map(_owned, values))
        return self

    def _keep(self, labels: BySize) -> Self:
        """This new distribution, with the labels of those sizes that it has."""
        if own := retained(labels, f"the {type(self).__name__}", self._sizes):
            self.__dict__["_labels"] = self._sizes[LABELS] = own
        return self

    def _labelled(self, labels: BySize | None, names: Sizes | None = None, *plates: Any) -> Self:
        """The same, from the labels of a model, as `renamed` takes them."""
        return self._keep(renamed(labels, plates, names or {})) if labels else self

    def _conditions(self) -> Iterable[tuple[Array, str]]:
        """What must hold beyond the parameters' domains: where it does, and in words."""
        return ()

    @cached
    def _sizes(self) -> Sizes:
        sizes: Sizes = {}
        for parameter, value in zip(self._parameters, self._values, strict=True):
            bind(parameter.name, getattr(value, "shape", ()), parameter.dims, sizes)
        return sizes | {LABELS: self._labels} if self._labels else sizes

    def _with_sizes(self) -> str:
        named = (size for size in self._sizes if type(size) is str and size not in (BATCH, LABELS))
        sizes = [f"{size} = {self._sizes[size]}" for size in named]
        return f" (here {', '.join(sizes)})" if sizes else ""

    @cached
    def batch_shape(self) -> Shape:
        return self._sizes.get(BATCH, ())

    @property
    def parameters(self) -> dict[str, Array]:
        return {parameter.name: getattr(self, parameter.name) for parameter in self._parameters}

    @property
    def labels(self) -> dict[Any, list[Any]]:
        """The labels of each size that has any, in the order that fields and results have.

        A size goes by its name, such as "d", and an axis of the batch by its number.
        """
        return shown(self._labels, len(self.batch_shape))

    def __setattr__(self, name: str, value: object = None) -> NoReturn:
        raise AttributeError(f"{type(self).__name__} is immutable: {name} cannot be changed")

    __delattr__ = __setattr__

    def __getstate__(self) -> dict[str, Any]:
        return {"_values": self._values, "_proper": self._proper, "_labels": dict(self._labels)}

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Distribution) or type(other) is not type(self):
            return NotImplemented
        ours, theirs = (
            {size: labels for size, labels in law._labels.items() if not labels.default}
            for law in (self, other)
        )
        if not all(ours[size].same(theirs[size]) for size in ours.keys() & theirs.keys()):
            return False
        return all(map(np.array_equal, self.parameters.values(), other.parameters.values()))

    def __repr__(self) -> str:
        def shown(name: str, value: Array, indent: str) -> str:
            style: Any = {"float_kind": "{:.10g}".format}
            prefix = f"{indent}{name}="
            return prefix + np.array2string(
                np.asarray(value), 88, separator=", ", prefix=prefix, formatter=style, threshold=100
            )

        fields = self.parameters.items()
        line = f"{type(self).__name__}({', '.join(shown(*field, '') for field in fields)})"
        if "\n" not in line and len(line) <= 88:
            return line
        lines = "".join(f"{shown(*field, '    ')},\n" for field in fields)
        return f"{type(self).__name__}(\n{lines})"

    def _need_proper(self) -> None:
        if not self._proper:
            raise ValueError(f"this {type(self).__name__} is improper: update it with data first")

    def _marginals(self) -> Mapping[str, Callable[[], Distribution]]:
        return {}

    def marginal(self, name: str) -> Any:
        """The distribution of one variable, with the others integrated out."""
        self._need_proper()
        marginals = self._marginals()
        if name not in marginals:
            known = " and ".join(map(repr, marginals)) or "none"
            raise ValueError(f"{type(self).__name__} has no marginal {name!r}; it has {known}")
        return marginals[name]()

    def _alone(self) -> Distribution | None:
        """The family of a prior that has one variable."""
        self._need_proper()
        marginals = list(self._marginals().values())
        return marginals[0]() if len(marginals) == 1 else None

    def _scipy(self) -> Counterpart:
        if law := self._alone():
            return law._scipy()
        hint = "; take a marginal first" if self._marginals() else ""
        raise ValueError(f"scipy has no counterpart of {type(self).__name__}{hint}")

    def to_scipy(self) -> Any:
        """The same distribution, frozen, from `scipy.stats`."""
        self._need_proper()
        return self._scipy().frozen(self.batch_shape)

    def _draw(self, shape: Shape, rng: Generator) -> Any:
        return self._scipy().draw(shape, rng)

    def _spread(self, value: Any, axes: int) -> Array:
        """A fresh array of the value, which has `axes` axes of its own, for the whole batch."""
        value = plain(value)
        own = np.shape(value)[np.ndim(value) - axes :]
        return np.broadcast_to(value, self.batch_shape + own).astype(float)[()]

    def mean(self) -> Any:
        """The expectation; a named tuple of them for several variables."""
        self._need_proper()
        means = {name: marginal().mean() for name, marginal in self._marginals().items()}
        if not means:
            raise ValueError(f"{type(self).__name__} has no mean in closed form")
        return named(**means) if len(means) > 1 else means.popitem()[1]

    def sample(self, size: int | Shape | None = None, rng: Generator | int | None = None) -> Any:
        """Draws of shape (*size, *batch, ...); a named tuple of them for several variables."""
        self._need_proper()
        shape = () if size is None else np.broadcast_shapes(size)
        return _public(self._draw(shape + self.batch_shape, np.random.default_rng(rng)))

    def rvs(self, size: int | Shape | None = None, random_state: Any = None) -> Any:
        """Draws as scipy's `rvs` gives them: `size` includes the batch, and with no `random_state`
        they follow `np.random.seed`. The numbers for a seed are not scipy's."""
        self._need_proper()
        batch = self.batch_shape
        shape = batch if size is None else np.broadcast_shapes(size)
        pairs = zip(reversed(batch), reversed(shape), strict=False)
        if len(shape) < len(batch) or any(own not in (1, length) for own, length in pairs):
            raise ValueError(
                f"size must end with the batch shape {batch}, but is {shape}; "
                "`sample` takes the number of draws alone"
            )
        drawn = _public(self._draw(shape, generator(random_state)))
        try:
            return drawn if batch else self._scipy().shaped(drawn, shape)
        except ValueError:  # scipy has no counterpart
            return drawn

    def logpdf(self, *point: Any, **by_name: Any) -> Array:
        raise NotImplementedError

    def pdf(self, *point: Any, **by_name: Any) -> Array:
        return np.exp(self.logpdf(*point, **by_name))

    def logpmf(self, *point: Any, **by_name: Any) -> Array:
        """scipy's name for `logpdf` in a discrete family."""
        return self.logpdf(*point, **by_name)

    pmf = pdf

    def _ask_scipy(self, method: str, *arguments: Any, joint: bool = False) -> Any:
        """Unless the question is `joint`, it is asked of each entry of a vector."""
        self._need_proper()
        frozen = (self._scipy() if joint else self._scipy().entries()).frozen(self.batch_shape)
        if not hasattr(frozen, method):
            raise ValueError(f"{type(self).__name__} has no {method}, since scipy's has none")
        answer = getattr(frozen, method)(*arguments)
        if answer is None or np.isnan(answer).any():
            raise ValueError(
                f"{type(self).__name__} has no {method} for these parameters{self._with_sizes()}"
            )
        return answer

    def _variable(self) -> tuple[Sizes, Dims]:
        """The sizes of the one variable, and its axis if it is a vector that has `entries`."""
        law, counterpart = self._alone() or self, self._scipy()
        return dict(law._sizes), () if counterpart.entries() is counterpart else ("d",)

    def _limit(self, x: Any) -> Array:
        sizes, dims = self._variable()
        return checked("x", x, "limit", dims if sizes.get("d") != 1 else (), sizes)

    def _share(self, name: str, share: Any) -> Array:
        """Probabilities, for which the entries of a vector are one more axis of the batch."""
        sizes, dims = self._variable()
        batch = (*self.batch_shape, *(sizes[dim] for dim in dims))
        labels = renamed(sizes.get(LABELS, {}), dims, {})
        share = checked(name, share, "real", (), {BATCH: batch, LABELS: labels})
        require(in_domain(share, "probability"), f"{name} must be between 0 and 1")
        return share

    def interval(self, confidence: Any) -> tuple[Array, Array]:
        """The central interval with this share of the probability; of a vector, each entry's."""
        return self._ask_scipy("interval", self._share("confidence", confidence))

    def cdf(self, x: Any) -> Array:
        return self._ask_scipy("cdf", self._limit(x), joint=True)

    @quietly
    def logcdf(self, x: Any) -> Array:
        x = self._limit(x)
        if self._scipy().name == "multivariate_t":  # of which scipy has the cdf alone
            return np.log(self.cdf(x))
        return self._ask_scipy("logcdf", x, joint=True)

    def sf(self, x: Any) -> Array:
        return self._ask_scipy("sf", self._limit(x), joint=True)

    def ppf(self, q: Any) -> Array:
        return self._ask_scipy("ppf", self._share("q", q))

    def median(self) -> Array:
        return self._ask_scipy("median")

    def var(self) -> Array:
        return law.var() if (law := self._alone()) else self._ask_scipy("var")

    def std(self) -> Array:
        return np.sqrt(self.var())

    def divergence(self, other: Self) -> Array:
        """The Kullback-Leibler divergence KL(self ‖ other), for another law of the same family."""
        name, own = type(self).__name__, getattr(self, "_divergence", None)
        if own is None or type(other) is not type(self):
            kind = type(other).__name__
            raise ValueError(f"there is no formula for the divergence of a {name} from a {kind}")
        if self.labels and other.labels and self.labels != other.labels:
            raise ValueError(f"the two laws have other labels: {self.labels} and {other.labels}")
        return cast(Array, own(*other.parameters.values()))

    def entropy(self) -> Array:
        if law := self._alone():
            return law.entropy()
        if self._scipy().name not in ("poisson", "nbinom", "binom", "betabinom"):
            return self._ask_scipy("entropy", joint=True)
        # scipy sums these too, but stops at a thousand terms or runs over every count.
        lower, upper = self._ask_scipy("interval", 1 - 2e-16)
        if (width := np.max(upper - lower) + 1) * np.size(lower) > _LONGEST_SUM:
            raise ValueError(f"the entropy of this {type(self).__name__} has too many terms to sum")
        log_mass = self.logpdf(np.add.outer(np.arange(width), lower))
        return -np.sum(np.exp(log_mass) * np.maximum(log_mass, -1e3), axis=0)


@cache
def _record(names: tuple[str, ...]) -> Any:
    record = namedtuple("Values", names, rename=True)  # type: ignore[misc]
    methods = {"__slots__": (), "__reduce__": lambda self: (_rebuilt, (names, tuple(self)))}
    return type("Values", (record,), methods)


def _rebuilt(names: tuple[str, ...], values: Iterable[Any]) -> Any:
    return _record(names)(*values)


def named(**values: Any) -> Any:
    """A named tuple with a value for each variable of a joint distribution."""
    return _rebuilt(tuple(values), map(plain, values.values()))


def _public(drawn: Any) -> Any:
    """What `_draw` gave, as floats, or as a named tuple of them."""
    if isinstance(drawn, dict):
        return named(**{name: inside(value) for name, value in drawn.items()})
    return inside(drawn)


class Prior(Distribution):
    """A distribution that data turn into another of its own type."""

    @classmethod
    def _derived(cls, *values: Any) -> Self:
        """A posterior comes from a prior and statistics, so none of its arrays is the caller's."""
        self = object.__new__(cls)
        self.__dict__["_values"] = values
        return self

    @classmethod
    def _improper(cls, *values: Any) -> Self:
        """The limit of the family at these parameters, outside their domains."""
        exact = (v if isinstance(v, Definite) else np.array(v, dtype=float)[()] for v in values)
        self = cls._derived(*exact)
        vars(self)["_proper"] = False
        for value in values:
            if isinstance(value, Inverse):  # of 0
                vars(value)["dense"] = np.diag(np.full(value.size, np.inf))
        return self

    def statistics(self, *data: Any, **by_name: Any) -> Statistics:
        raise NotImplementedError

    def _update(self, statistics: Statistics, /) -> Self:
        raise NotImplementedError

    def _log_evidence(self, statistics: Statistics, /) -> Wide | Array:
        raise ValueError(f"{type(self).__name__} has no evidence in closed form")

    def _summary(
        self, sizes: Sizes, n: int, dims: dict[str, Dims] | None = None, /, **fields: Any
    ) -> Statistics:
        return Statistics(sizes, n, type(self).__name__, fields, dims)

    def _summarised(self, data: tuple[Any, ...], by_name: dict[str, Any]) -> Statistics:
        if len(data) == 1 and isinstance(data[0], Statistics) and not by_name:
            return data[0].joined(self._sizes, type(self).__name__)
        return self.statistics(*data, **by_name)

    def update(self, *data: Any, **by_name: Any) -> Self:
        """The posterior, given the arguments of `statistics` or its result."""
        statistics = self._summarised(data, by_name)
        sizes = statistics.sizes
        if not self._proper:
            posterior = self._made_proper(statistics)
        elif statistics.n:
            posterior = self._update(statistics)
        else:
            posterior = self._repeated(sizes[BATCH]) if BATCH in sizes else copy(self)
        if BATCH not in sizes:  # which saves a small update a tenth of its time
            posterior.__dict__["batch_shape"] = self.batch_shape
        return posterior._keep(sizes[LABELS]) if LABELS in sizes else posterior

    def _repeated(self, batch: Shape) -> Self:
        pairs = zip(self._parameters, self._values, strict=True)
        own = ((0 if p.domain == "spd" else len(p.dims), value) for p, value in pairs)
        return self._derived(*(np.ones(batch + (1,) * axes)[()] * value for axes, value in own))

    def _made_proper(self, statistics: Statistics) -> Self:
        posterior = quietly(self._update)(statistics) if statistics.n else self
        if condition := next(posterior._failures(), None):
            name = " and ".join(inspect.signature(self.statistics).parameters)
            raise ValueError(
                f"too little data for an improper prior: with {statistics.n} "
                f"observation{'s' if statistics.n != 1 else ''} in {name}, the posterior "
                f"still needs {condition}{self._with_sizes()}"
            )
        return posterior

    def _failures(self) -> Iterator[str]:
        """The conditions for being proper that do not hold."""
        yield from (condition for holds, condition in self._conditions() if not np.all(holds))
        for parameter, value in zip(self._parameters, self._values, strict=True):
            if isinstance(value, Definite):
                if not np.all(is_definite(value)):
                    yield f"{parameter.name} to be positive definite"
            elif parameter.domain in ENTRIES:
                wanted, holds = ENTRIES[parameter.domain]
                if not np.all(holds(rounded(value))):
                    yield f"{parameter.name} to be {wanted}"
            elif not np.all(np.isfinite(rounded(value))):
                yield f"{parameter.name} to be determined"

    def log_evidence(self, *data: Any, **by_name: Any) -> Array:
        """The log probability, or log density, of the data with the parameters integrated out."""
        self._need_proper()
        statistics = self._summarised(data, by_name)
        if not statistics.n:
            batch = np.broadcast_shapes(self.batch_shape, statistics.sizes.get(BATCH, ()))
            return np.zeros(batch)[()]
        return rounded(self._log_evidence(statistics))
