"""Each record against scipy, and against itself."""

import numpy as np
import pytest
from scipy import stats

from derive import (
    FAMILIES,
    ONE,
    Dirichlet,
    InverseGamma,
    MatrixNormal,
    Model,
    Normal,
    ShapeError,
    Var,
    identity,
    matrix,
    natural,
    positive,
    spd,
    vector,
)
from derive.bayes import Gamma
from tests.bayes.densities import anything, frozen, log_density, number

d, p = natural("d, p")
# Those that scipy lacks are in tests/numeric/test_variates.py.
IN_SCIPY = [family for family in FAMILIES if family.scipy.startswith("stats.")]
each_family = pytest.mark.parametrize("family", IN_SCIPY, ids=lambda family: family.name)


def instance(family):
    """A member with symbols for parameters, a point, and values for them all."""
    shapes = {"spd": (d, d), "simplex": (d,)}
    named = {"columns": (p, p), "alpha": (d,)}
    if family.shaped_like is not None:
        named |= dict.fromkeys(("mean", "location"), (d, p) if family is MatrixNormal else (d,))
    symbols = [
        Var(name, domain, *named.get(name, shapes.get(domain, ())))
        for name, domain in family.parameters.items()
    ]
    law, rng, values = family(*symbols), np.random.default_rng(1), {d: 2, p: 3}
    values |= {symbol: anything(symbol, values, rng) for symbol in symbols}
    if family.name == "uniform":
        values[symbols[1]] = values[symbols[0]] + 2
    if family.name == "inverse Wishart":
        values[symbols[0]] += 2
    x, oracle = Var("x", family.support, *law.shape), frozen(law, values)
    if family.name == "Dirichlet-multinomial":
        return law, x, values | {x: np.array([3, values[symbols[0]] - 3])}, oracle
    return law, x, values | {x: np.squeeze(oracle.rvs(random_state=rng))[()]}, oracle


@each_family
def test_density_and_counterpart_are_scipys(family):
    law, x, values, oracle = instance(family)
    expected = log_density(oracle, values[x])
    assert np.log(number(law.at(x), values)) == pytest.approx(expected)
    names = {name: values[symbol] for name, symbol in law.parameters.items()}
    code = family.scipy.format_map({name: name for name in names})
    counterpart = eval(code, {"stats": stats, "np": np}, names)
    assert log_density(counterpart, values[x]) == pytest.approx(expected)


@pytest.mark.parametrize("family", [f for f in FAMILIES if f.mean], ids=lambda f: f.name)
def test_mean_is_scipys(family):
    law, _, values, oracle = instance(family)
    mean = oracle.loc if family.name == "multivariate t" else oracle.mean
    np.testing.assert_allclose(number(law.mean, values), mean() if callable(mean) else mean)


@each_family
def test_with_no_data_the_posterior_is_the_prior(family):
    law, x, values, _ = instance(family)
    model = Model()
    model.draw(x, law)
    found = model.posterior().distribution
    assert found.family is family
    for after, before in zip(found.arguments, law.arguments, strict=True):
        np.testing.assert_allclose(number(after, values), number(before, values))


def test_parameters_go_by_position_or_name():
    a, b = positive("a, b")
    assert Gamma(a, rate=b) == Gamma(a, b)
    for arguments in ({"shape": a}, {"shape": a, "scale": b}):
        with pytest.raises(TypeError, match="takes shape, rate"):
            Gamma(**arguments)


def test_a_normal_fits_its_scalars_to_its_size():
    assert Normal(vector("m", d), 2)["covariance"].shape == (d, d)
    assert Normal(0, spd("V", d))["mean"].shape == vector("m", d).shape
    with pytest.raises(ShapeError, match="mean is a d×1 vector, covariance is a p×p matrix"):
        Normal(vector("m", d), spd("V", p))
    with pytest.raises(TypeError, match="either a variance or a precision"):
        Normal(0, 1, precision=1)


def test_every_family_fits_its_scalars_to_its_size():
    rows, columns, M = identity(p), identity(d), matrix("M", p, d)
    assert Model().draw("B", MatrixNormal(0, rows, columns)).shape == (p, d)
    assert MatrixNormal(M, 2, 1) == MatrixNormal(M, 2 * rows, columns)
    assert MatrixNormal(0, rows, 3).shape == (p, ONE)
    with pytest.raises(ShapeError, match="mean is a scalar, where a p×d matrix is needed"):
        MatrixNormal(1, rows, columns)
    with pytest.raises(ShapeError, match="takes a vector"):
        Dirichlet(positive("a"))


def test_a_mean_comes_with_its_conditions():
    a, b = positive("a, b")
    assert InverseGamma(a, b).mean_conditions == (a > 1,)
    assert InverseGamma(3, 4).mean.subs({}) == 2
    assert InverseGamma(0.5, b).mean is None
