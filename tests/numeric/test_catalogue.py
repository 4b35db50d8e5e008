"""The properties that every built-in model's kernels have."""

import copy
import inspect
import pickle

import numpy as np
import pytest
from hypothesis import given
from numpy.testing import assert_allclose, assert_array_equal

from tests.oracles import bayes_rule
from tests.oracles.bayes_rule import MODULES, arguments, prior_and_data, prior_class, simulate
from tests.oracles.strategies import examples, generators


def for_each(wanted):
    names = [name for name, module in MODULES.items() if wanted(module)]
    return pytest.mark.parametrize("module", [MODULES[name] for name in names], ids=names)


every_model = for_each(lambda module: True)
every_prior = for_each(prior_class)
every_plate = for_each(lambda m: prior_class(m) and simulate(m, np.random.default_rng(0)).rows)


@pytest.fixture
def trace(module):
    return simulate(module, np.random.default_rng(0), d=3, p=2)


def assert_same(a, b):
    assert type(a) is type(b)
    for name, value in a.parameters.items():
        assert_allclose(value, getattr(b, name), rtol=1e-10, atol=1e-12, err_msg=name)


def kernels(module, trace):
    """Each function of the module that takes the trace's values, with them."""
    for name, function in vars(module).items():
        if name.endswith(("_conditional", "_marginal")):
            yield function, arguments(function, trace)
    if prior_class(module):
        prior, data = prior_and_data(module, trace)
        yield type(prior), bayes_rule.prior_arguments(module, trace)
        yield prior.update, data
        yield prior.log_evidence, data


@every_model
@examples(5)
@given(rng=generators)
def test_bayes_rule(module, rng):
    bayes_rule.check(module, simulate(module, rng))


@every_plate
@examples(3)
@given(rng=generators)
def test_whole_equals_sequential_shuffled_and_merged(module, rng):
    trace = simulate(module, rng)
    prior, data = prior_and_data(module, trace)
    whole, evidence = prior.update(**data), prior.log_evidence(**data)
    pieces = np.split(rng.permutation(trace.n), np.sort(rng.integers(0, trace.n + 1, 3)))
    chunks = [{name: value[rows] for name, value in data.items()} for rows in pieces]
    posterior, total = prior, 0.0
    for chunk in chunks:
        posterior, total = posterior.update(**chunk), total + posterior.log_evidence(**chunk)
    merged = sum(pickle.loads(pickle.dumps(prior.statistics(**chunk))) for chunk in chunks)
    assert_same(posterior, whole)
    assert_same(prior.update(merged), whole)
    assert_allclose([total, prior.log_evidence(merged)], evidence, rtol=1e-10)


@every_plate
def test_no_data_give_the_prior(module, trace):
    prior, data = prior_and_data(module, trace)
    for nothing in {name: v[:0] for name, v in data.items()}, {name: [] for name in data}:
        assert prior.update(**nothing) == prior
        assert prior.log_evidence(**nothing) == 0


@every_model
@pytest.mark.parametrize("alone", [None, 0, -1], ids=["all", "first", "last"])
def test_a_batch_is_a_loop(module, trace, alone):
    """Leading axes on all arguments, or on one."""
    sizes = {name[1:]: size for name, size in trace.values.items() if name.startswith("#")}
    other = simulate(module, trace.rng, **sizes)
    for (function, first), (_, second) in zip(
        *map(kernels, [module] * 2, (trace, other)), strict=True
    ):
        if alone is not None or inspect.ismethod(function):
            # Values from two simulations may not fit together, so the second repeats the first.
            second = first
        batched = list(first) if alone is None else [list(first)[alone]]
        batch = function(
            **first | {name: np.array([first[name], second[name]]) for name in batched}
        )
        for k, one in enumerate([function(**first), function(**second)]):
            if isinstance(one, float):
                assert_allclose(batch[k], one)
            else:
                for name, value in one.parameters.items():
                    assert_allclose(getattr(batch, name)[k], value, rtol=1e-10, atol=1e-13)


@every_model
def test_nan_is_refused_by_name(module, trace):
    for function, values in kernels(module, trace):
        for name, value in values.items():
            spoilt = np.array(value, dtype=float)
            spoilt.flat[-1] = np.nan
            with pytest.raises(ValueError, match=rf"^{name} .*NaN"):
                function(**values | {name: spoilt})


@every_model
def test_inputs_are_neither_changed_nor_kept(module, trace):
    for function, values in kernels(module, trace):
        mine = {name: np.array(value, dtype=float) for name, value in values.items()}
        result, expected = function(**mine), function(**values)
        for name, value in mine.items():
            assert_array_equal(value, values[name])
            value[...] = np.nan
        assert result == expected


@every_prior
def test_a_posterior_is_an_immutable_value(module, trace):
    prior, data = prior_and_data(module, trace)
    posterior = prior.update(**data)
    assert pickle.loads(pickle.dumps(posterior)) == copy.deepcopy(posterior) == posterior != prior
    assert_same(type(prior)(**posterior.parameters), posterior)
    for name, value in posterior.parameters.items():
        assert f"{name}=" in repr(posterior)
        assert isinstance(value, float) or not value.flags.writeable
        with pytest.raises(AttributeError, match="immutable"):
            setattr(posterior, name, value)


@every_prior
def test_draws_follow_their_marginals(module, trace):
    bayes_rule.check_draws(module, trace)
