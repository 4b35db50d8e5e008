"""A normal prior whose known covariance is singular, as a Gaussian process's is to rounding.

With K = LLᵀ, f ~ N(m, cK) is m + Lu for u ~ N(0, cI), and nothing needs K⁻¹.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from derive.bayes import Model, Normal
from derive.bayes.families import MultivariateNormal
from derive.bayes.family import Statement
from derive.bayes.network import Network
from derive.emit.kernel import queries_of
from derive.fit.data import Data
from derive.monomials import closed
from derive.terms import Var, fresh, substitute, zeros

_SINGULAR = 1e-10  # the least eigenvalue, beside the largest
_ROUNDING = 1e-6  # how far below zero that may be, as a file's digits leave it


def whitened(model: Model, data: Data) -> tuple[Model, list[Var]]:
    """The model in which each such f is a defined quantity, and the new unknowns. The data are
    given the factors."""
    hidden = []
    for f in model.latent:
        if (K := _covariance(model, model.statement(f))) is None:
            continue
        matrix = data.values[name := data.scope.name(K)]
        values, vectors = np.linalg.eigh(matrix)
        if not np.allclose(matrix, matrix.T) or not 0 < values[-1] >= values[0] / _SINGULAR:
            continue
        if values[0] < -_ROUNDING * values[-1]:
            raise ValueError(
                f"{name} must be positive semidefinite, and has the eigenvalue {values[0]:.3g}"
            )
        kept = values > max(values[-1] * len(values) * 1e-15, -values[0])
        rank = fresh(Var(r"\mathrm{rank}", "natural"), model.joint)
        L = fresh(Var(r"\mathrm{root}", "real", f.shape[0], rank), model.joint)
        hidden.append(u := fresh(Var(r"\mathrm{white}", "real", rank), model.joint))
        model = _rewritten(model, f, L, u)
        data.scope = queries_of(model).scope
        data.values[data.scope.name(rank)] = int(kept.sum())
        data.values[data.scope.name(L)] = vectors[:, kept] * np.sqrt(values[kept])
    return model, hidden


def _covariance(model: Model, prior: Statement) -> Var | None:
    """The known matrix of which the prior's covariance is a multiple, if nothing else uses it."""
    law = prior.distribution
    if not law or law.family is not MultivariateNormal or prior.plates:
        return None
    (K, *others) = closed(law["covariance"]).word
    is_own = not any(s.joint.depends_on(K) for s in model.statements if s is not prior)
    return K if isinstance(K, Var) and K in model.known and is_own and not others else None


def _rewritten(model: Model, f: Var, L: Var, u: Var) -> Model:
    prior = model.statement(f)
    assert prior.distribution is not None
    mean, covariance = prior.distribution.arguments
    value, scale = mean + L * u, replace(closed(covariance), word=()).term

    def moved(s: Statement) -> Statement:
        law = s.distribution and s.distribution.substituted({f: value})
        starts, kernel = tuple(map(moved, s.starts)), substitute(s.kernel, {f: value})
        return replace(s, distribution=law, kernel=kernel, starts=starts)

    white = Statement((u,), Normal(zeros(*u.shape), scale))
    statements = tuple(white if s is prior else moved(s) for s in model.statements)
    facts = tuple(
        x for x in model.facts if not x.difference.depends_on(f, *closed(covariance).word)
    )
    found = Model.of(Network(statements, facts), model.title)
    for name, term in [*((x.name, x.value) for x in model.quantities), (f.name, f)]:
        found.define(name, substitute(term, {f: value}))
    return found
