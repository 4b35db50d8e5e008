"""Integral identities that bring in an auxiliary variable where a term is in the way.

Each gives a law of y as ∫ p(u) p(y | u) du. The model with those two statements in place of the one
has the same posterior, and its conditionals are derived like any others.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from derive.bayes import families as f
from derive.bayes.derivation import Unproved
from derive.bayes.family import Law, Statement
from derive.bayes.kernel import laid_open
from derive.bayes.placing import tidy_places
from derive.bayes.proving import Prover
from derive.bayes.squares import letters
from derive.bayes.symbols import symbol
from derive.monomials import MINUS_ONE, Monomial, closed, expand, tidy, total
from derive.terms import (
    ONE,
    At,
    Basis,
    Call,
    Domain,
    Index,
    Indicator,
    Phi,
    Product,
    Stack,
    Sum,
    Term,
    Times,
    Transpose,
    Var,
    exp,
    gamma,
    log,
    logistic,
    multiply,
    substitute,
    subterms,
    transform,
)

_PROBIT, _TOBIT = "Albert and Chib, 1993", "Chib, 1992"
_SYMBOLS = {
    "df": r"\nu", "location": r"\mu", "squared_scale": "v", "scale": "s", "trials": "m",
    "successes": "r",
}  # fmt: skip


@dataclass(frozen=True)
class Augmentation:
    """The density of `original` is that of `auxiliary` times that of `replacement`, summed or
    integrated over the auxiliary variable. A split of a count comes with its `conditional`."""

    name: str
    source: str
    original: Statement
    auxiliary: Statement
    replacement: Statement
    conditional: Law | None = None

    @property
    def variable(self) -> Var:
        return self.auxiliary.variables[0]

    @property
    def pattern(self) -> Statement:
        """The simplest statement that takes the same identity."""
        assert self.original.distribution is not None
        family, psi = self.original.distribution.family, Var(r"\psi")
        if family is f.Poisson:
            k = Index("k", Var("K", "natural"))
            rates = Var(r"\lambda", "positive", k.last)
            two = Var("a", "positive") + Var("b", "positive")
            law = family(
                Sum(rates[k], k)
                if self.conditional and self.conditional.shape[0] is not ONE
                else two
            )
        elif self.source in (_PROBIT, _TOBIT):
            law = f.Bernoulli(Phi(psi))
        else:
            assert family.generic is not None
            named = family.generic.parameters
            own = {
                k: Var(_SYMBOLS[k], to, *named[k].shape)
                for k, to in family.parameters.items()
                if k != "p"
            }
            law = family(*(own.get(key, logistic(psi)) for key in named))
        return Statement((Var("y", law.family.support, *law.shape),), law)


@dataclass(frozen=True)
class _Site:
    """A statement in which `variable` is in the way, and the names that are `taken`."""

    statement: Statement
    law: Law
    variable: Var
    taken: frozenset[str]

    def new(self, names: str, domain: Domain, *more: Index) -> Term:
        """A member of an auxiliary variable, one for each member of the statement."""
        plain = [*names.split(), *(f"{names.split()[0]}_{{{k}}}" for k in range(1, 100))]
        plates = (*self.statement.plates, *more)
        u = symbol(next(name for name in plain if name not in self.taken), domain, over=plates)
        return At(u, *plates) if plates else u

    def mixing(
        self, name: str, source: str, u: Term, prior: Law, given: Term | Law
    ) -> Augmentation:
        """`given` is the law of the statement's point given u, or its kernel."""
        return Augmentation(
            name, source, self.statement, Statement((u,), prior), self.stated(given)
        )

    def stated(self, given: Term | Law) -> Statement:
        if isinstance(given, Law):
            return replace(self.statement, distribution=given)
        return replace(self.statement, distribution=None, kernel=given)


def _student(site: _Site) -> Augmentation | None:
    if site.law.family not in (f.ScalarT, f.MultivariateT):
        return None
    df, location, scale = site.law.arguments
    w = site.new(r"w \omega \lambda", "positive")
    return site.mixing(
        "Student's t as a scale mixture of normals", "Andrews and Mallows, 1974",
        w, f.Gamma(tidy(df / 2), tidy(df / 2)), f.Normal(location, scale / w),
    )  # fmt: skip


def _laplace(site: _Site) -> Augmentation | None:
    if site.law.family is not f.Laplace:
        return None
    location, scale = site.law.arguments
    w = site.new(r"w \omega \lambda", "positive")
    return site.mixing(
        "the Laplace law as a scale mixture of normals", "Andrews and Mallows, 1974",
        w, f.InverseGamma(1, f.HALF), f.Normal(location, tidy(scale**2 / w)),
    )  # fmt: skip


def _half_cauchy(site: _Site) -> Augmentation | None:
    if site.law.family is not f.HalfCauchy:
        return None
    a = site.new(r"\xi \zeta a", "positive")
    return site.mixing(
        "the half-Cauchy law as a mixture of inverse gammas", "Wand et al., 2011",
        a, f.Gamma(f.HALF, tidy(site.law["scale"] ** -2)), f.RootInverseGamma(f.HALF, a),
    )  # fmt: skip


def _probit(site: _Site) -> Augmentation | None:
    """Φ(sψ/σ) = ∫₀^∞ N(su | ψ, σ²) du for s = ±1. So su is the latent score, and u its size."""
    chance = laid_open(site.law.arguments[0], site.variable)
    links = [part for part in subterms(chance) if isinstance(part, Call) and part.label == "Phi"]
    if site.law.family is not f.Bernoulli or not links:
        return None
    y, score = site.statement.point, closed(links[-1].args[0])
    sign = {links[-1]: 2 * y - 1, 1 - links[-1]: 1 - 2 * y}.get(chance)
    if sign is None:
        return None
    below = [(x, power) for x, power in score.scalars if closed(power).number < 0]
    spread = Monomial(scalars=tuple(p for p in below if Prover(()).knows(p[0] > 0))) ** MINUS_ONE
    u = site.new("u z v", "positive")
    kernel = f.Normal((score * spread).term, tidy(spread.term**2)).at(sign * u)
    return _beyond(site, "the probit as a truncated normal", _PROBIT, u, kernel, ONE)


def _censored(site: _Site) -> Augmentation | None:
    """Where y is at its bound, the value that was not seen lies some u beyond it."""
    side = {f.LeftCensored: -1, f.RightCensored: 1}.get(site.law.family)
    if side is None:
        return None
    (mean, variance, bound), y = site.law.arguments, site.statement.point
    u, hidden = site.new("u z v", "positive"), Indicator(y, ">=" if side > 0 else "<=", bound)
    kernel = f.Normal(mean - side * hidden * u, variance).at(y)
    return _beyond(site, "censoring by a truncated normal", _TOBIT, u, kernel, hidden)


def _beyond(site: _Site, name: str, source: str, u: Term, kernel: Term, used: Term) -> Augmentation:
    """u is flat where it is used. Elsewhere any law will do, and it has a half-normal one."""
    idle = tidy(1 - used * site.statement.mask)
    kernel **= site.statement.mask
    kernel *= f.TruncatedNormal(0, 1).at(u) ** idle if idle.free else ONE
    flat, stated = Statement((u,), None), replace(site.stated(kernel), mask=ONE)
    return Augmentation(name, source, site.statement, flat, stated)


def _polya_gamma(site: _Site) -> Augmentation | None:
    """pᵃ(1 − p)ᵇ⁻ᵃ = 2⁻ᵇ ∫ exp((a − b/2)ψ − ωψ²/2) PG(ω | b, 0) dω, for the log odds ψ."""
    y, law = site.statement.point, site.law
    trials: Term
    constant: Term
    if law.family is f.Bernoulli:
        successes, trials, constant = y, ONE, ONE
    elif law.family is f.Binomial:
        successes, trials, constant = y, law["trials"], Call("binomial", law["trials"], y)
    elif law.family is f.NegativeBinomial:
        successes, trials = law["successes"], law["successes"] + y
        constant = gamma(trials) / (gamma(successes) * Call("factorial", y))
    else:
        return None
    if (odds := _log_odds(laid_open(law["p"], site.variable))) is None:
        return None
    omega, kappa = site.new(r"\omega w \lambda", "positive"), tidy(successes - trials / 2)
    kernel = constant / 2**trials * exp(kappa * odds - omega * odds**2 / 2)
    name, prior = "the logistic function as a Pólya-gamma mixture", f.PolyaGamma(trials, 0)
    found = site.mixing(name, "Polson, Scott and Windle, 2013", omega, prior, kernel)
    if not trials.depends_on(site.statement.variables[0]):
        return found
    both = site.stated(prior.at(omega) * kernel**site.statement.mask)  # neither comes first
    return replace(found, auxiliary=Statement((omega,), None), replacement=replace(both, mask=ONE))


def _log_odds(chance: Term) -> Term | None:
    if isinstance(chance, Call) and chance.label == "logistic":
        return chance.args[0]
    calls = [part for part in subterms(chance) if isinstance(part, Call)]
    if not any(call.label in ("exp", "logistic") for call in calls):
        return None
    try:
        odds = Prover(()).simplified(chance / (1 - chance))
    except Unproved:
        return None
    return total(expand(log(odds)))


def _thinning(site: _Site) -> Augmentation | None:
    """A count whose rate is a sum is the sum of counts with those rates. The part that holds the
    variable is split off first, and then split among its own terms."""
    if site.law.family is not f.Poisson or site.statement.is_chain:
        return None
    x, y = site.variable, site.statement.point
    parts = expand(as_sums(laid_open(site.law["rate"], x)), x)
    own = next((m for m in parts if m.holds(x)), None)
    if own is None or y.depends_on(x) or not all(Prover(()).knows(m.term >= 0) for m in parts):
        return None
    name, source = "a sum of Poisson rates by thinning", "Kingman, 1993"
    if rest := [m for m in parts if m is not own]:
        u = site.new("u c s", "count")
        found = site.mixing(name, source, u, f.Poisson(own.term), f.Poisson(total(rest)).at(y - u))
        return _split(found, f.Binomial(y, own.term / total(parts)))
    if len(own.indices) != 1 or own.indices[0].first is not ONE:
        return None
    (k,), rate = own.indices, replace(own, indices=()).term
    u = site.new("u c s", "count", k)
    found = site.mixing(name, source, u, f.Poisson(rate), Indicator(Sum(u, k), "=", y))
    return _split(found, f.Multinomial(y, Stack(rate, k) / own.term))


def _split(found: Augmentation, conditional: Law) -> Augmentation:
    auxiliary = replace(found.auxiliary, mask=found.original.mask)
    return replace(found, auxiliary=auxiliary, conditional=conditional)


def as_sums(rate: Term) -> Term:
    """aᵀb as Σₖ aₖbₖ."""
    products = [part for part in subterms(rate) if isinstance(part, Times) and part.is_scalar]
    for word in (w for w in map(letters, products) if len(w) == 2 and not w[0].is_scalar):
        k = f.entry_index(word[1].shape[0], rate)
        rate = substitute(rate, {Times(*word): Sum(entry(word[0].T, k) * entry(word[1], k), k)})
    return rate


def entry(vector: Term, k: Index) -> Term:
    """Of a vector, or of a row or a column that is picked from a matrix."""
    match vector:
        case Transpose(args=(Times(args=(Transpose(args=(Basis(args=(i, _)),)), matrix)),)):
            return At(matrix, i, k)
        case Times(args=(matrix, Basis(args=(j, _)))):
            return At(matrix, k, j)
        case At(base=Var() as family):
            return At(family, *vector.indices, k)
    return At(vector, k)


IDENTITIES: tuple[Callable[[_Site], Augmentation | None], ...] = (
    _student, _laplace, _half_cauchy, _probit, _censored, _polya_gamma, _thinning,
)  # fmt: skip


def augmentations(
    statement: Statement, variables: Sequence[Var], taken: frozenset[str]
) -> Iterator[Augmentation]:
    """The identities that free the variables in a statement, each applied to the last one's
    auxiliary count."""
    law = statement.distribution
    dependent = [v for v in variables if statement.density.depends_on(v)]
    for site in (_Site(statement, law, v, taken) for v in dependent if law):
        for found in filter(None, (identity(site) for identity in IDENTITIES)):
            yield _counted_from_one(found) if statement.is_chain else found
            if found.conditional:
                yield from augmentations(found.auxiliary, dependent, taken | {found.variable.name})
            return


def _counted_from_one(found: Augmentation) -> Augmentation:
    """A chain has an auxiliary variable for each of its steps, and none for its first members."""
    (t,), helper, stated = found.original.plates, found.auxiliary, found.replacement
    s = Index(t.name, t.last - (t.first - 1))
    u = symbol(found.variable.name, found.variable.domain, over=s)[s]
    values = {helper.point: u, t: s + (t.first - 1)}
    law = helper.distribution and helper.distribution.substituted(values)
    steps = Product(transform(substitute(stated.density, values), tidy_places), s)
    kernel = multiply(*(start.density for start in stated.starts), steps)
    whole = Statement(stated.variables, None, kernel, observed=stated.observed)
    return replace(found, auxiliary=Statement((u,), law), replacement=whole)
