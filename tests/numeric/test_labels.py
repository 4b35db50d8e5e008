"""Labelled arguments are aligned or refused. The right values come from plain arrays."""

import inspect
import pickle
import re
import subprocess
import sys

import dask.bag
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import numeric
from derive import Model, Normal, matrix, natural, plate, positive, spd, vector
from derive.emit.kernel import kernels_of
from numeric import (
    BetaBinomial,
    Dirichlet,
    DirichletCategorical,
    GammaPoisson,
    NormalInverseChiSquared,
    NormalInverseWishart,
    Regression,
    families,
    gaussian_product,
)
from tests.oracles.bayes_rule import MODULES, arguments, prior_arguments, prior_class, simulate

pytestmark = pytest.mark.filterwarnings("error")

X = pd.DataFrame({"one": 1, "x": [0, 1, 2, 3]})
Y = pd.Series([1, 3, 4, 7])
ROWS = pd.DataFrame({"a": [1, 3, 4, 0], "b": [20, 50, 40, 10], "c": [0.1, 0.4, 0.2, 0.2]})
MU = pd.Series({"a": 1, "b": 30, "c": 0})
SCALE = ROWS.cov() + np.eye(3)
CAB = ["c", "a", "b"]
LINE, FLAT = Regression.noninformative(2), NormalInverseWishart.noninformative(3)
NIW = NormalInverseWishart(MU, 1, 5, SCALE)
PLAIN = NormalInverseWishart(MU.to_numpy(), 1, 5, SCALE.to_numpy())
VOTES = Dirichlet(pd.Series({"a": 1, "b": 2, "c": 3}))


def assert_same(a, b):
    for name, value in a.parameters.items():
        assert_allclose(value, getattr(b, name), rtol=1e-9, atol=1e-11, err_msg=name)


def counted(values):
    return pd.Series(list(values)).value_counts()


class Shuffler:
    """Labels a kernel's arguments by the sizes in its docstring, each axis in its own order."""

    def __init__(self, values, kernel, batch):
        self.rng = np.random.default_rng(0)
        self.values, self.dims = dict(values), {}
        for name, value in values.items():
            dims = re.search(rf"^ *{name}: .*?\(\.\.\.(.*?)\)", kernel.__doc__, re.M)[1]
            self.dims[name] = dims.split(", ")[1:]
            if batch and len(self.dims[name]) < 2:
                self.values[name] = np.array([value] * 3, dtype=float)
                self.dims[name].insert(0, "batch")
                if name in ("mu", "mu1", "mu2", "a", "b", "alpha"):
                    self.values[name][1:] *= np.reshape([1.01, 1.02], (2, *[1] * np.ndim(value)))

    def _labelled(self, name, value):
        if not self.dims[name]:
            return value
        names = [
            [f"{dim} {k}" for k in range(length)]
            for dim, length in zip(self.dims[name], np.shape(value), strict=True)
        ]
        table = (pd.Series, pd.DataFrame)[len(names) - 1](value, *names)
        for axis, dim in enumerate(self.dims[name]):
            if dim != "K":  # the data hold positions along it
                table = table.sample(frac=1, axis=axis, random_state=self.rng)
        return table

    def shuffled(self):
        return {name: self._labelled(name, value) for name, value in self.values.items()}

    def in_order_of(self, *results):
        """Plain arrays, in the order that the results say they have."""
        found = [labels for result in results for labels in getattr(result, "labels", {}).values()]
        order = {own[0].split()[0]: [int(label.split()[1]) for label in own] for own in found}
        values = dict(self.values)
        for name, dims in self.dims.items():
            for axis, dim in enumerate(dims):
                if dim in order:
                    values[name] = np.take(values[name], order[dim], axis)
        return values


@pytest.mark.parametrize("name", MODULES)
def test_every_function_aligns_its_arguments(name):
    module = MODULES[name]
    trace = simulate(module, np.random.default_rng(0), d=3, p=3, k=3)
    trace.values |= {f"{key}_tilde": value for key, value in trace.values.items()}
    for function in vars(module).values():
        if getattr(function, "__module__", "") != module.__name__ or inspect.isclass(function):
            continue
        if function.__name__.startswith("gibbs_"):
            continue
        given = Shuffler(arguments(function, trace), function, batch=False)
        result = function(**given.shuffled())
        expected = function(**given.in_order_of(result))
        if isinstance(result, float):
            assert result == pytest.approx(expected)
        else:
            assert_same(result, expected)


@pytest.mark.parametrize("name", MODULES)
def test_every_sweep_aligns_its_arguments_and_takes_back_its_state(name):
    module, sweep = MODULES[name], MODULES[name].gibbs_sweep
    trace = simulate(module, np.random.default_rng(0), d=3, p=3, k=3)
    names = list(inspect.signature(sweep).parameters)[1:]
    given = Shuffler({key: trace.values[key] for key in names}, module.gibbs_sampler, False)

    def twice(values):
        rng = np.random.default_rng(0)
        return sweep(rng, **values | pickle.loads(pickle.dumps(sweep(rng, **values))))

    state = twice(given.shuffled())
    for key, expected in twice(given.in_order_of(*state.values())).items():
        assert_allclose(state[key], expected, rtol=1e-7)


@pytest.mark.parametrize("batch", [False, True], ids=["alone", "batch"])
@pytest.mark.parametrize("name", [name for name in MODULES if prior_class(MODULES[name])])
def test_every_prior_aligns_its_fields_data_and_statistics(name, batch):
    module = MODULES[name]
    trace, family = simulate(module, np.random.default_rng(0), d=3, p=3, k=3), prior_class(module)
    fields = Shuffler(prior_arguments(module, trace), family, batch)
    data = arguments(family(**fields.values).statistics, trace)
    # A frame is no batch for a scalar model, so the batch comes from the prior.
    data = Shuffler(data, family.statistics, batch and not trace.rows)
    prior, other = family(**fields.shuffled()), family(**fields.shuffled())
    plain, plain_data = family(**fields.in_order_of(prior)), data.in_order_of(prior)
    expected = plain.update(**plain_data)
    statistics = pickle.loads(pickle.dumps(other.statistics(**data.shuffled())))
    for posterior in prior.update(**data.shuffled()), prior.update(statistics):
        assert_same(posterior, expected)
        assert posterior.labels == prior.labels
    assert_allclose(prior.log_evidence(statistics), plain.log_evidence(**plain_data))
    if trace.rows:
        merged = statistics + prior.statistics(**data.shuffled())
        assert_same(prior.update(merged), expected.update(**plain_data))

    point = Shuffler(arguments(prior.logpdf, trace), family.logpdf, batch)
    shuffled, ordered = point.shuffled(), point.in_order_of(prior)
    assert_allclose(prior.logpdf(**shuffled), plain.logpdf(**ordered))
    for unknown in prior._marginals():
        ours, theirs = prior.marginal(unknown), plain.marginal(unknown)
        assert_allclose(ours.logpdf(shuffled[unknown]), theirs.logpdf(ordered[unknown]))


def test_a_shuffled_response_is_aligned_with_its_design():
    for y, design in (Y[[2, 0, 3, 1]], X), (Y, X[::-1]):
        posterior = LINE.update(y, design)
        assert_allclose(posterior.m, [0.9, 1.9])
        assert posterior.labels == {"p": ["one", "x"]}


def test_a_prediction_aligns_its_columns_and_keeps_its_rows():
    new = pd.DataFrame({"x": [10, 20], "one": 1}, index=["u", "v"])
    predictive = LINE.update(Y, X).predictive(new)
    assert_allclose(predictive.mean(), [19.9, 38.9])
    assert predictive.labels == {"d": ["u", "v"]}
    assert predictive.logpdf(pd.Series({"v": 39, "u": 20})) == predictive.logpdf([20, 39])


def test_a_predictive_of_no_named_family_has_labels_too():
    prior = numeric.MatrixNormalRegression(np.zeros((2, 3)), np.eye(2), 5, np.eye(3))
    predictive = prior.update(ROWS, X).predictive(X[["x", "one"]])
    expected = prior.update(ROWS.to_numpy(), X.to_numpy()).predictive(X.to_numpy())
    assert predictive.logpdf(ROWS[CAB][::-1]) == pytest.approx(expected.logpdf(ROWS.to_numpy()))


def test_a_flat_prior_learns_its_labels_from_the_first_chunk():
    chunks = [ROWS, 2 * ROWS[CAB], ROWS[:0], (ROWS + 1)[CAB[::-1]]]
    expected = FLAT.update(pd.concat(chunks).to_numpy())
    bag = dask.bag.from_sequence(chunks, npartitions=3).map(FLAT.statistics)
    for posterior in (
        FLAT.update(chunks[0]).update(chunks[1]).update(chunks[2]).update(chunks[3]),
        FLAT.update(sum(pickle.loads(pickle.dumps(FLAT.statistics(c))) for c in chunks)),
        FLAT.update(bag.sum(split_every=2).compute(scheduler="threads")),
    ):
        assert_same(posterior, expected)
        assert posterior.labels == {"d": ["a", "b", "c"]}
    assert FLAT.labels == PLAIN.labels == {}
    assert PLAIN.update(ROWS[CAB][:0]).labels == FLAT.statistics(ROWS[CAB]).labels == {"d": CAB}


def test_aligned_statistics_keep_their_digits():
    rows = pd.DataFrame(1e8 + np.random.default_rng(0).normal(size=(10_000, 3)), columns=CAB)
    merged = FLAT.statistics(rows[:5000]) + FLAT.statistics(rows[5000:][sorted(CAB)])
    assert_allclose(FLAT.update(merged).Lambda, FLAT.update(rows).Lambda, atol=1e-10, rtol=0)


def test_counts_are_aligned_and_a_category_that_they_lack_counts_zero():
    for votes, counts in ("cccbba", [1, 2, 3]), ("cca", [1, 0, 2]), ("", [0, 0, 0]):
        y, alpha = counted(votes), pd.Series(VOTES.alpha, VOTES.labels["k"])
        assert_array_equal(VOTES.update(y).alpha, VOTES.alpha + counts)
        assert VOTES.log_evidence(y) == VOTES.log_evidence(counts)
        conditional = numeric.dirichlet_multinomial.theta_conditional(y, alpha)
        assert_array_equal(conditional.alpha, VOTES.alpha + counts)
        assert VOTES.predictive(len(votes)).logpmf(y) == pytest.approx(VOTES.log_evidence(counts))
    assert Dirichlet(pd.Series([1, 1, 1])).update(counted([2, 2, 0])).alpha.tolist() == [2, 1, 3]


def test_a_missing_label_is_one_label():
    prior = pickle.loads(pickle.dumps(Dirichlet(pd.Series([1, 1], [1.5, np.nan]))))
    y = pd.Series([None, None, 1.5]).value_counts(dropna=False)
    assert prior.update(y).alpha.tolist() == [2, 3]


def test_a_batch_is_aligned():
    prior = Dirichlet(pd.DataFrame([[1, 2], [3, 4]], ["u", "v"], ["a", "b"]))
    posterior = prior.update(pd.DataFrame([[10, 20], [30, 40]], ["v", "u"], ["b", "a"]))
    assert posterior.alpha.tolist() == [[41, 32], [23, 14]]
    assert posterior.labels == {0: ["u", "v"], "k": ["a", "b"]}
    assert prior.update(np.ones((5, 2, 2))).labels == {1: ["u", "v"], "k": ["a", "b"]}
    reversed_rows = pd.DataFrame([[10, 20], [30, 40]], ["v", "u"], ["a", "b"])
    assert prior.update(reversed_rows).alpha.tolist() == [[31, 42], [13, 24]]
    assert GammaPoisson(pd.Series({"u": 1}), [1, 2]).labels == {}
    assert families.Normal(MU, pd.Series([1])).labels == {0: ["a", "b", "c"]}


def test_scipys_methods_align_their_arguments():
    q = pd.Series({"c": 0.1, "a": 0.2, "b": 0.3})
    for law in families.Normal(MU, 1), NIW.marginal("mu"), VOTES:
        assert_array_equal(law.ppf(q), law.ppf([0.2, 0.3, 0.1]))
        assert_array_equal(law.interval(q), law.interval([0.2, 0.3, 0.1]))
    assert_allclose(families.Normal(MU, 1).sf(MU[CAB]), 0.5)
    assert families.MultivariateNormal(MU, np.eye(3)).cdf(MU[CAB]) == pytest.approx(1 / 8, 1e-3)


def test_a_product_is_aligned_and_hands_on_its_labels():
    other = (2 * MU)[CAB], (3 * SCALE).loc[CAB, CAB[::-1]]
    plain = (2 * MU).to_numpy(), (3 * SCALE).to_numpy()
    mu, Lambda = gaussian_product(*gaussian_product(MU, SCALE, *other), *other)
    expected = gaussian_product(*gaussian_product(PLAIN.mu, PLAIN.Lambda, *plain), *plain)
    assert_allclose(mu, expected[0])
    assert_allclose(Lambda, expected[1])
    assert mu.labels == Lambda.labels == {"d": ["a", "b", "c"]}
    assert mu[::-1].labels == {}
    assert (type(2 * mu), type(mu.sum()), type(expected[0])) == (np.ndarray, np.float64, np.ndarray)
    assert_allclose(gaussian_product(MU, 1, MU[CAB], 1)[0], MU)


def test_a_default_index_beside_names_counts_by_position():
    assert_allclose(LINE.update(Y, X.set_axis(list("wxyz"))).m, [0.9, 1.9])
    unnamed = pd.DataFrame(ROWS.to_numpy())
    for posterior in NIW.update(unnamed), PLAIN.update(unnamed[:2]).update(ROWS[2:]):
        assert_same(posterior, PLAIN.update(ROWS.to_numpy()))
        assert posterior.labels == NIW.labels
    one_sided = SCALE.loc[CAB, CAB].reset_index(drop=True)
    assert NormalInverseWishart(MU, 1, 5, one_sided) == NIW


def test_repeated_labels_in_one_order_are_no_fault():
    assert_allclose(LINE.update(Y.set_axis([0, 1, 0, 1]), X.set_axis([0, 1, 0, 1])).m, [0.9, 1.9])


PAIRS = pd.MultiIndex.from_product([[0, 1], [0, 1]], names=["site", "day"])


@pytest.mark.parametrize(
    "index", [PAIRS, pd.date_range("2020", periods=4), pd.CategoricalIndex(list("wxyz"))]
)
def test_any_index_is_aligned(index):
    assert_allclose(LINE.update(Y.set_axis(index)[::-1], X.set_axis(index)).m, [0.9, 1.9])
    prior = pickle.loads(pickle.dumps(Dirichlet(Y.set_axis(index))))
    assert_array_equal(prior.update(Y.set_axis(index)[::-1]).alpha, 2 * Y)
    assert prior.labels == {"k": list(index)}


def test_a_list_has_the_labels_of_its_members():
    assert NIW.update([row for _, row in ROWS[CAB].iterrows()]) == NIW.update(ROWS)
    assert NIW.update([ROWS[CAB][:2], ROWS[CAB][2:]]) == NIW.update([ROWS[:2], ROWS[2:]])
    later = [5, 6, 7, 8]
    both = LINE.update([Y, 2 * Y.set_axis(later)], [X, X.set_axis(later)])
    assert_allclose(both.m, [[0.9, 1.9], [1.8, 3.8]])


def test_a_lazy_collection_shows_its_labels():
    assert_allclose(LINE.update(dask.delayed(Y[::-1]), dask.delayed(X)).m, [0.9, 1.9])


def test_priors_with_other_labels_are_not_equal():
    assert Dirichlet(pd.Series({"x": 1, "y": 2, "z": 3})) != VOTES == Dirichlet([1, 2, 3])


def test_labels_need_no_pandas_once_pickled():
    script = (
        "import pickle, sys; print(pickle.load(sys.stdin.buffer).labels, 'pandas' in sys.modules)"
    )
    command = [sys.executable, "-c", script]
    run = subprocess.run(command, input=pickle.dumps(NIW.update(ROWS)), capture_output=True)
    assert run.stdout.strip() == b"{'d': ['a', 'b', 'c']} False"


def weighted(model, d):
    w, i = model.draw("w", Normal(vector("m", d), spd("V", d))), plate("i", natural("n"))
    model.observe("y", Normal(w.T * vector("x", d, over=i)[i], positive("v", over=i)[i]), over=i)


def by_a_design(model, d):
    w = model.draw("w", Normal(vector("m", d), spd("V", d)))
    model.observe("y", Normal(matrix("x", natural("n"), d) * w, 1))


@pytest.mark.parametrize("d", [natural("d"), natural("d") + 1, 3], ids=str)
@pytest.mark.parametrize("state", [weighted, by_a_design])
def test_a_module_of_ones_own_aligns(state, d):
    state(model := Model(name="own"), d)
    exec(kernels_of(model).text, kernels := {})
    prior, plain = kernels["Own"](MU, SCALE.loc[CAB]), kernels["Own"](PLAIN.mu, PLAIN.Lambda)
    v = [Y + 1] if state is weighted else []
    names = inspect.signature(plain.statistics).parameters
    data = dict(zip(sorted(names, reverse=True), [Y[::-1], ROWS[CAB], *v], strict=True))
    arrays = {name: value.sort_index().to_numpy() for name, value in (data | {"x": ROWS}).items()}
    posterior = prior.update(plain.statistics(**data) + prior.statistics(**data))
    assert_same(posterior, plain.update(**arrays).update(**arrays))
    assert posterior.marginal("w").labels == {"d": ["a", "b", "c"]}


SCALAR, TWICE = NormalInverseChiSquared.noninformative(), [0, 1, 0, 1]
OTHER = ROWS.rename(columns={"c": "z"})
FAULTS = {
    "along d: only y has 'z' and only the NormalInverseWishart has 'c'": lambda: NIW.update(OTHER),
    "only the new chunk has 'z'": lambda: FLAT.statistics(ROWS) + FLAT.statistics(OTHER),
    "only the NormalInverseWishart has 'c'": lambda: NIW.log_evidence(FLAT.statistics(OTHER)),
    "along k: only y has 'd'. Give": lambda: VOTES.update(counted("ad")),
    "only the Dirichlet has 'c'": lambda: VOTES.logpdf(pd.Series({"a": 0.5, "b": 0.5})),
    "only y has 'c'": lambda: BetaBinomial(1, 1).update(MU, pd.Series({"a": 50, "b": 50})),
    "only m has 'c'": lambda: BetaBinomial(1, 1).update(MU[:2], MU),
    "only X has 4 and only y has 0": lambda: LINE.update(Y, X.set_axis([1, 2, 3, 4])),
    r"y must have shape \(..., k\) with k = 3": lambda: VOTES.update(pd.Series([1, 2])),
    "X repeats 1, 0": lambda: LINE.update(Y.set_axis(TWICE), X.set_axis(TWICE[::-1])),
    "reorder_levels": lambda: LINE.update(Y.set_axis(PAIRS), X.set_axis(PAIRS.swaplevel())),
    "along the batch: only variance has 'z'": lambda: families.Normal(MU, pd.Series({"z": 1})),
    "and Lambda2 has none": lambda: gaussian_product(MU, SCALE, MU[CAB], SCALE.to_numpy()),
    "and an earlier argument has none": lambda: numeric.normal_inverse_wishart.mu_conditional(
        ROWS.to_numpy(), SCALE, MU[CAB], 1
    ),
    r"NaN at index \(0, 0\)": lambda: NIW.update(ROWS[CAB].assign(c=np.nan)),
    "frame of 2 columns: choose one": lambda: SCALAR.update(X),
    "frame of 3 columns": lambda: numeric.normal_noninformative.mu_marginal(ROWS),
    "is a frame of 2": lambda: GammaPoisson(1, 1).log_evidence([X, X]),
    "members of y have different labels": lambda: PLAIN.update([ROWS, ROWS[CAB]]),
    "members of y .* join them": lambda: PLAIN.update([MU, MU[CAB]]),
    "members of y": lambda: LINE.update([Y, Y[::-1]], [X, X]),
    "y holds positions along K, .* the labels 1, 0": lambda: DirichletCategorical(
        counted([1, 1, 0])
    ).update([0]),
    "x holds positions": lambda: families.Categorical(pd.Series({1: 0.2, 2: 0.8})).logpmf(1),
    "z holds positions .* another order": lambda: numeric.gaussian_mixture.gibbs_sweep(
        None, [1], pd.Series(1 / 3, CAB), MU, MU + 1, [0], 1, 1, 0, 1, MU + 1
    ),
}


@pytest.mark.parametrize("message", FAULTS)
def test_what_cannot_be_aligned_is_refused(message):
    with pytest.raises(ValueError, match=message):
        FAULTS[message]()
