import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from numeric.special import log, log_gamma, log_multigamma, xlogy
from numeric.wide import average, difference, rounded, wide
from tests.oracles import exact as oracle
from tests.oracles.exact import exact, mp
from tests.oracles.strategies import examples, generators


def value(x):
    return exact(x.high) + exact(x.low)


def numbers(rng, decades, size=8):
    high = 10 ** rng.uniform(-decades, decades, size)
    return wide(high) + high * 1e-17 * rng.normal(size=size)


@examples(20)
@given(generators, st.sampled_from([operator.add, operator.sub, operator.mul, operator.truediv]))
def test_arithmetic_has_twice_the_digits(rng, operation):
    a, b = numbers(rng, 5), numbers(rng, 5)
    assert max(abs(value(operation(a, b)) / operation(value(a), value(b)) - 1)) < 1e-28
    assert max(abs(value(operation(a.high, b)) / operation(exact(a.high), value(b)) - 1)) < 1e-28


@examples(20)
@given(generators)
def test_a_sum_keeps_what_is_left_when_its_terms_cancel(rng):
    large = rng.normal(size=200) * 1e10
    terms = rng.permutation([*large, *-large, *rng.normal(size=5)])
    assert oracle.digits(rounded(wide(terms).sum()), exact(terms).sum()) > 15


@examples(20)
@given(generators, st.sampled_from([1e-12, 0.1, 10, 250]))
def test_log(rng, decades):
    x = numbers(rng, decades)
    for computed, given_ in zip(value(log(x)), value(x), strict=True):
        assert abs(computed / mp.log(given_) - 1) < 1e-21


@examples(30)
@given(generators)
def test_log_gamma_is_right_to_the_last_place_of_a_difference(rng):
    x = numbers(rng, 10)
    for computed, given_ in zip(value(log_gamma(x)), value(x), strict=True):
        assert abs(computed - mp.loggamma(given_)) < 2e-14


def test_log_multigamma():
    step = rounded(log_multigamma(wide(5e8) + 0.35, 200) - log_multigamma(5e8, 200))
    true = oracle.log_multigamma(exact(5e8) + 0.35, 200) - oracle.log_multigamma(exact(5e8), 200)
    assert oracle.digits(step, true) > 15


@pytest.mark.filterwarnings("error")
def test_infinities_stay_infinite_and_quiet():
    logs = rounded(2 * log(np.array([0, 1, np.inf, -1])) + 1)
    np.testing.assert_array_equal(logs, [-np.inf, 1, np.inf, np.nan])
    assert rounded(log(np.array([0.0, 2.0])).sum()) == -np.inf
    assert rounded(xlogy(0.0, 0.0)) == 0
    assert rounded(log_gamma(0.0)) == np.inf
    assert rounded(wide(1e305) * 3) == 1e305 * 3


@pytest.mark.parametrize("weight", [1e-20, np.array([1e-20])])
def test_an_average_keeps_the_digits_of_the_heavier_value(weight):
    light, heavy = np.float64(1e8), np.float64(1e-3)
    for mean in average(weight, light, 1.0, heavy, 0), average(1.0, heavy, weight, light, 0):
        assert difference(mean, heavy) == pytest.approx(1e-12, rel=1e-10)


def test_numpy_refuses_to_drop_the_low_part_in_silence():
    for function in np.exp, np.asarray:
        with pytest.raises(TypeError):
            function(wide(1.0))


@pytest.mark.parametrize("function", [log, log_gamma])
def test_a_long_array_gives_what_its_entries_do(function):
    x = np.random.default_rng(0).integers(1, 99, (3, 4000)) + np.array([[0], [0], [0.5]])
    whole, some = function(x.T).high.T, function(x[:, :5]).high
    np.testing.assert_array_equal(whole[:, :5], some)
    np.testing.assert_array_equal(function(x[:2]).high, whole[:2])
