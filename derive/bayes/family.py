"""A family of distributions, one of its members, and the statement that a variable follows it.

An exponential family has log p(x) = Σₖ ⟨ηₖ, Tₖ(x)⟩ + log h(x) − A(η). So a log density that is a
combination of the statistics Tₖ belongs to the family, and its coefficients η give the parameters.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

from derive.algebra import prove_fact
from derive.hooks import Displayed
from derive.terms import (
    INFINITY,
    ONE,
    SCALAR,
    ZERO,
    Abbreviation,
    At,
    Density,
    Domain,
    Fact,
    Index,
    Indicator,
    Like,
    Over,
    Power,
    Product,
    Shape,
    ShapeError,
    Term,
    Times,
    Var,
    describe,
    identity,
    lift,
    multiply,
    substitute,
    zeros,
)

DISCRETE = ("binary", "count", "natural")
ENDS = {
    "real": (-INFINITY, INFINITY), "positive": (ZERO, INFINITY), "probability": (ZERO, ONE),
    "binary": (ZERO, ONE), "count": (ZERO, INFINITY), "natural": (ONE, INFINITY),
}  # fmt: skip
# In a statistic, any term free of the variable: log(HOLE + x) is the statistic of a Lomax.
HOLE = Var(r"\square")


def _nothing(*arguments: Term) -> Sequence[Fact]:
    return ()


@dataclass(frozen=True, eq=False)
class Form:
    """One way in which documents write a family's parameters.

    `parameters` are their roles in order, with a slash between words for one role. `make` gives the
    distribution, unless they are the family's own. A variable that `counts` trials exceeds the
    family's, which counts failures, by `shift`. A form that is not a `rival` has to be stated.
    """

    parameters: str
    make: Callable[..., Law] | None = None
    counts: str = ""
    shift: Callable[..., Like] = lambda *parameters: 0
    rival: bool = True

    @cached_property
    def roles(self) -> list[list[str]]:
        return [role.split("/") for role in self.parameters.split(", ")]


@dataclass(frozen=True, eq=False, repr=False)
class Family:
    """All that is known of a family. Calling it with parameters gives a `Law`.

    The functions take the parameters in order, `density` after the point.
    """

    name: str
    latex: str
    parameters: dict[str, Domain]
    support: Domain
    density: Callable[..., Term]
    # A frozen scipy.stats distribution, as Python with `stats`, `np` and {parameter} in it.
    scipy: str
    mean: Callable[..., Term] | None = None
    # When the mean exists.
    mean_needs: Callable[..., Sequence[Fact]] = _nothing
    # The position of the parameter that has the variable's shape. With none it is a scalar.
    shaped_like: int | None = None
    # What the parameters must meet beyond their domains.
    requires: Callable[..., Sequence[Fact]] = _nothing
    # What the point, which comes first, meets beyond the domain `support`.
    restricts: Callable[..., Sequence[Fact]] = _nothing
    # T(x). The Gaussian families and the t have none: they are found by completing the square.
    statistics: Callable[[Term], Sequence[Term]] | None = None
    # The parameters from the coefficients of T(x), and then from what stood in each HOLE. There are
    # none where no member has those coefficients.
    from_natural: Callable[..., Sequence[Like | None]] = lambda *natural: natural
    # The variance at some indices, which come first, and when it exists. It is cited only where
    # the table of integrals does not give it.
    variance: Callable[..., tuple[Term, Sequence[Fact]]] | None = None
    # Its names in documents, in lower case and with no font or hyphen.
    spellings: str = ""
    # The ways in which documents write its parameters, the default first.
    forms: tuple[Form, ...] = ()
    # The same distribution as a member of a wider family.
    widened: Callable[..., Law] | None = None

    def __call__(self, *parameters: Like, **named: Like) -> Law:
        values = dict(zip(self.parameters, parameters, strict=False)) | named
        if len(parameters) + len(named) != len(values) or set(values) != set(self.parameters):
            raise TypeError(f"the {self.name} family takes {', '.join(self.parameters)}")
        return Law(self, self._fitted([lift(values[name]) for name in self.parameters]))

    @property
    def is_restricted(self) -> bool:
        """Whether it asks more of its parameters or its variable than their domains do."""
        return self.requires is not _nothing or self.restricts is not _nothing

    @cached_property
    def generic(self) -> Law | None:
        """The member with a variable for each parameter.

        The record gives no shapes, so the most general ones that its density accepts are taken.
        """
        d, m = Var("d", "natural"), Var("m", "natural")
        # `mean` is a method in emitted code, as in scipy.
        names = [r"\mu" if name == "mean" else _word(name) for name in self.parameters]
        domains = self.parameters.values()
        shapes = [(d, d)] if self.support == "spd" else [(d, m), (d, ONE), SCALAR]
        for shape in [SCALAR] if self.shaped_like is None else shapes:
            others: dict[str, list[Shape]] = {"spd": [(d, d), (m, m)], "simplex": [(d, ONE)]}
            choices = [others.get(domain, [SCALAR, shape]) for domain in domains]
            if self.shaped_like is not None:
                choices[self.shaped_like] = [shape]
            for chosen in product(*choices):
                variables = zip(names, domains, chosen, strict=True)
                with suppress(ShapeError):
                    return Law(self, tuple(Var(n, to, *own) for n, to, own in variables))
        return None

    def _fitted(self, arguments: list[Term]) -> tuple[Term, ...]:
        """Beside vectors and matrices, 0 is all zeros, and a scalar covariance a multiple of I.

        A formula in matrices takes any other scalar too, but then it is no density.
        """
        are_scalars = all(argument.is_scalar for argument in arguments)
        if are_scalars and "simplex" in (self.support, *self.parameters.values()):
            raise ShapeError(f"the {self.name} family takes a vector, with an entry for each class")
        if are_scalars or self.shaped_like is None or not self.generic:
            return tuple(arguments)
        pairs = list(zip(arguments, self.generic.arguments, self.parameters.items(), strict=True))
        sizes = {
            axis: size
            for given, model, _ in pairs
            for axis, size in zip(model.shape, given.shape, strict=True)
            if axis is not ONE and not given.is_scalar
        }
        for k, (given, model, (name, domain)) in enumerate(pairs):
            rows, columns = (sizes.get(axis, ONE) for axis in model.shape)
            if given.is_scalar and domain == "spd":
                arguments[k] = given * identity(rows)
            elif given is ZERO:
                arguments[k] = zeros(rows, columns)
            elif given.is_scalar and (rows, columns) != SCALAR:
                message = f"the parameters of the {self.name} family do not fit: {name} is a scalar"
                raise ShapeError(f"{message}, where {describe((rows, columns))} is needed", given)
        return tuple(arguments)

    def __repr__(self) -> str:
        return f"<{self.name} family>"


def _word(name: str) -> str:
    return name if len(name) == 1 else rf"\mathrm{{{name.replace('_', ' ')}}}"


@dataclass(frozen=True)
class Law(Displayed):
    """A family with its parameters. `law["rate"]` is one of them."""

    family: Family
    arguments: tuple[Term, ...]

    def __post_init__(self) -> None:
        try:
            self.at(Var("x", self.family.support, *self.shape))
        except ShapeError as error:
            given = ", ".join(f"{k} is {describe(v.shape)}" for k, v in self.parameters.items())
            message = f"the parameters of the {self.family.name} family do not fit: {given}"
            raise ShapeError(message, *self.arguments) from error

    @property
    def parameters(self) -> dict[str, Term]:
        return dict(zip(self.family.parameters, self.arguments, strict=True))

    def __getitem__(self, name: str) -> Term:
        return self.parameters[name]

    @property
    def shape(self) -> Shape:
        position = self.family.shaped_like
        return (ONE, ONE) if position is None else self.arguments[position].shape

    @property
    def mean(self) -> Term | None:
        """Where `mean_conditions` hold. None if it has no formula, or is known not to exist."""
        denials = (fact.left <= fact.right for fact in self.mean_conditions if fact.relation == ">")
        if self.family.mean is None or any(map(prove_fact, denials)):
            return None
        return self.family.mean(*self.arguments)

    @property
    def mean_conditions(self) -> tuple[Fact, ...]:
        return tuple(self.family.mean_needs(*self.arguments))

    @property
    def conditions(self) -> tuple[Fact, ...]:
        """What the parameters must meet for this to be a distribution."""
        pairs = zip(self.arguments, self.family.parameters.values(), strict=True)
        facts = [fact for value, domain in pairs for fact in domain_facts(value, domain)]
        return (*self.family.requires(*self.arguments), *facts)

    def substituted(self, values: Mapping[Any, Like]) -> Law:
        return Law(self.family, tuple(substitute(x, values) for x in self.arguments))

    def generic(self) -> tuple[Law, dict[Var, Term]]:
        """The family with plain symbols for parameters, which the algebra integrates sooner, and
        what each stands for."""
        domains = self.family.parameters.values()
        plain = {
            Var(f"#{k}", "positive" if domain == "spd" and x.is_scalar else domain, *x.shape): x
            for k, (domain, x) in enumerate(zip(domains, self.arguments, strict=True))
        }
        return Law(self.family, tuple(plain)), plain

    def at(self, point: Term) -> Density:
        """The density at a point, which prints by its name."""
        value = self.family.density(point, *self.arguments)
        if not value.is_scalar:
            raise ShapeError(f"a density is {describe(value.shape)}", value)
        return Density(self.family.latex, point, self.arguments, value)

    def __str__(self) -> str:
        return f"{self.family.name}({', '.join(f'{k}={v}' for k, v in self.parameters.items())})"

    __repr__ = __str__


@dataclass(frozen=True)
class Statement:
    """`point ~ distribution`, for each value of the indices of the point where `mask` is 1.

    An improper prior has no distribution but a `kernel`, and may be of several `points`. Where the
    plate begins after 1, `starts` state the members before.
    """

    points: tuple[Term, ...]
    distribution: Law | None
    kernel: Term = ONE
    mask: Term = ONE
    observed: bool = False
    # Names for the parameters of the point's posterior, by the parameter's name in its family.
    names: tuple[tuple[str, str], ...] = field(default=(), compare=False)
    starts: tuple[Statement, ...] = ()

    @property
    def point(self) -> Term:
        """The variable, or its member at loose indices, such as y[i]."""
        return self.points[0]

    @property
    def variables(self) -> tuple[Var, ...]:
        return tuple(map(variable_of, self.points))

    @cached_property
    def parents(self) -> frozenset[Var]:
        return frozenset(self.joint.free).difference(self.variables)

    @property
    def plates(self) -> tuple[Index, ...]:
        return plates_of(self.point)

    @property
    def support(self) -> Domain:
        """The family's, or the variable's own where the density is flat."""
        if self.distribution is None or "lower" in self.distribution.parameters:
            return self.variables[0].domain
        return self.distribution.family.support

    @property
    def is_chain(self) -> bool:
        """Whether its first members are apart, so that the others may depend on those before."""
        return any(index.first is not ONE for index in self.plates)

    @property
    def is_finite(self) -> bool:
        labelled = self.support == "natural" and self.distribution is not None
        return labelled or self.support == "binary"

    @property
    def density(self) -> Term:
        """The factor of one member."""
        return (self.distribution.at(self.point) if self.distribution else self.kernel) ** self.mask

    @property
    def joint(self) -> Term:
        """The factor of all members."""
        return multiply(*(s.density for s in self.starts), product_over(self.density, self.plates))


def domain_facts(value: Term, domain: Domain) -> tuple[Fact, ...]:
    """The inequalities that say of a scalar or a square matrix that it lies in the domain."""
    if domain == "spd" or (domain == "positive" and value.is_scalar):
        return (value > 0,)
    return (value > 0, value < 1) if domain == "probability" else ()


def variable_of(point: Term) -> Var:
    """y, of y or of y[i]."""
    base = point.base if isinstance(point, At) else point
    if not isinstance(base, Var):
        raise TypeError(f"{point} is not a variable, nor a member of one")
    return base


def is_binary(term: Term) -> bool:
    base = term.base if isinstance(term, At) else term
    return isinstance(base, Indicator) or (isinstance(base, Var) and base.domain == "binary")


def bounds(density: Term) -> list[Indicator]:
    """The indicators that are factors of a density, and so bound its support."""
    match density:
        case Indicator():
            return [density]
        case Times():
            return [bound for factor in density.args for bound in bounds(factor)]
        case Abbreviation() | Over() | Power() | Product():
            return bounds(density.args[0])
    return []


def plates_of(point: Term) -> tuple[Index, ...]:
    indices = point.indices if isinstance(point, At) else ()
    return tuple(index for index in indices if isinstance(index, Index))


def product_over(term: Term, indices: Sequence[Index]) -> Term:
    for index in reversed(indices):
        term = Product(term, index)
    return term
