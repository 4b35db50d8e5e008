import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from numeric.definite import definite, gram, identity, is_definite, log_det_ratio, outer
from numeric.linalg import group_sums, least_squares, masked, masked_squares, pick, weighted_gram
from tests.oracles import exact as oracle
from tests.oracles.exact import exact
from tests.oracles.strategies import examples, generators, spd

batches = st.sampled_from([(), (1,), (2, 3), (300,)])


@examples(30)
@given(generators, st.integers(1, 5), batches, batches, st.booleans())
def test_operations_agree_with_dense_algebra(rng, d, batch, others, inverted):
    others = others if not batch else batch[-1:] if others else ()
    base, rows, weight = spd(rng, d), rng.normal(size=(*batch, 2, d)), rng.uniform(1, 2, batch)
    matrix = definite(base) + weight * gram(rows) / 2
    dense = base + weight[..., None, None] * rows.mT @ rows / 2
    if inverted:
        matrix, dense = matrix.inverse, np.linalg.inv(dense)
    v, A = rng.normal(size=(*others, d)), rng.normal(size=(*others, d, 2))
    for computed, true in [
        (matrix.dense, dense),
        (matrix.factor, np.linalg.cholesky(dense)),
        (matrix.log_det, np.linalg.slogdet(dense).logabsdet),
        (matrix.times(v), (dense @ v[..., None])[..., 0]),
        (matrix.solve(v), np.linalg.solve(dense, v[..., None])[..., 0]),
        (matrix.solve_matrix(A), np.linalg.solve(dense, A)),
        (matrix.quadratic(v), np.einsum("...i,...ij,...j", v, dense, v)),
        (matrix.congruent(A.mT).dense, A.mT @ dense @ A),
        (matrix.trace_with(gram(A.mT)), np.einsum("...ki,...kl,...li", A, dense, A)),
        (gram(A.mT).trace_with(matrix), np.einsum("...ki,...kl,...li", A, dense, A)),
        (matrix[..., None, :, :].dense, dense[..., None, :, :]),
    ]:
        assert np.shape(computed) == np.shape(true)
        assert_allclose(computed, true, rtol=1e-9, atol=1e-11)
    assert_array_equal(matrix.dense, matrix.dense.mT)


@pytest.mark.parametrize("shape", [(37, 11), (3, 50, 33), (2000, 20, 8), (9000, 1, 8), (900, 200)])
def test_products_are_exactly_symmetric(shape):
    rows = np.random.default_rng(0).normal(size=shape)
    dense = (identity(shape[-1]) + 0.3 * gram(rows)).dense
    assert_array_equal(dense, dense.mT)
    assert_allclose(dense, np.eye(shape[-1]) + 0.3 * rows.mT @ rows, atol=1e-11)


@examples(20)
@given(generators, st.integers(2, 6), st.sampled_from([1e3, 1e8, 1e20]), st.booleans())
def test_a_huge_rank_one_term_leaves_the_determinant_its_digits(rng, d, size, batched):
    base, v = spd(rng, d), size * rng.uniform(1, 2, d)
    vectors = np.vstack([np.zeros((299, d)), v]) if batched else v
    computed = np.ravel((definite(base) + outer(vectors)).log_det)[-1]
    assert oracle.digits(computed, oracle.log_det(exact(base) + np.outer(exact(v), exact(v)))) > 14


@examples(20)
@given(generators, st.integers(1, 5), st.sampled_from([1e-12, 1e-3, 1, 1e8]))
def test_log_det_ratio_has_its_own_digits(rng, d, size):
    base, rows = 1e9 * spd(rng, d), 3e4 * size * rng.normal(size=(2, d))
    true = oracle.log_det(exact(base) + exact(rows).T @ exact(rows)) - oracle.log_det(exact(base))
    assert oracle.digits(log_det_ratio(definite(base), gram(rows)), true) > 13.5


def test_a_long_sum_takes_constant_memory():
    total = identity(3)
    for v in np.random.default_rng(0).normal(size=(1000, 3)):
        total = total + outer(v)
    assert len(pickle.dumps(total)) < 4000


def test_rank_is_told_from_rounding():
    rows = np.random.default_rng(0).normal(size=(2, 9, 3))
    rows[1, :, 2] = rows[1, :, 0] / 3 + rows[1, :, 1]
    assert_array_equal(is_definite(gram(rows)), [True, False])
    dense = np.array([[[2, 1], [1, 1]], [[1, 2], [2, 1]], [[-1, 0], [0, 1]], [[1, 3], [3, 9]]])
    assert_array_equal(is_definite(definite(dense)), [True, False, False, False])


@examples(15)
@given(generators, st.integers(1, 4), st.integers(0, 6), st.sampled_from([1e-8, 1, 1e8]))
def test_least_squares(rng, d, n, scale):
    W, m, A, b = (
        spd(rng, d),
        rng.normal(size=d),
        scale * rng.normal(size=(n, d)),
        rng.normal(size=n),
    )
    solution = least_squares((definite(W), None, m), (2.0, A, b))
    W, m, A, b = map(exact, (W, m, A, b))
    assert oracle.digits(solution, oracle.solve(W + 2 * A.T @ A, W @ m + 2 * A.T @ b)) > 12


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array, sparse.csc_array])
@pytest.mark.parametrize(("users", "items", "d"), [(300, 7, 3), (3, 400, 8), (2, 2, 1)])
def test_masked_sums(form, users, items, d):
    rng = np.random.default_rng(0)
    w = rng.integers(0, 3, (users, items)).astype(float)
    R, U, V = rng.normal(size=w.shape), rng.normal(size=(users, d)), rng.normal(size=(items, d))
    precision = identity(d) + 2.0 * weighted_gram(form(w), V)
    dense = np.eye(d) + 2 * np.einsum("ij,jk,jl->ikl", w, V, V)
    assert_allclose(precision.factor, np.linalg.cholesky(dense), atol=1e-12)
    assert_allclose(precision.dense, dense, atol=1e-12)
    for values in R, form(R), form(R * (w > 0)):
        assert_allclose(masked(form(w), values) @ V, w * R @ V, atol=1e-12)
        assert_allclose(masked_squares(form(w), values, U, V), (w * (R - U @ V.T) ** 2).sum())


def test_a_masked_sum_that_swamps_the_prior_can_still_be_factored():
    precision = identity(3) + weighted_gram(np.eye(2), np.array([[1e10, 2e10, 3e10], [1, 1, 1]]))
    assert np.isfinite(precision.log_det).all()
    assert precision.log_det[1] == pytest.approx(np.log(4))


def test_pick():
    members = np.arange(24.0).reshape(2, 3, 4)
    assert_array_equal(pick(members, np.array([2, 0]), 1), [members[0, 2], members[1, 0]])
    assert_array_equal(pick(members[0], np.array([[2], [0]]), 1), members[0][[[2], [0]]])
    assert_allclose(pick(outer(members[0]), np.array([1]), 2).dense, outer(members[0, 1:2]).dense)


def test_group_sums():
    values, labels = np.arange(6.0).reshape(3, 2), np.array([[0, 2, 0], [1, 1, 1]])
    sums = [[[4, 6], [0, 0], [2, 3]], [[0, 0], [6, 9], [0, 0]]]
    assert_array_equal(group_sums(values, labels, 3, axes=1), sums)
    assert_array_equal(group_sums(1.0, labels[0], 3), [2, 0, 1])
    assert_array_equal(group_sums(np.zeros(0), np.zeros(0), 2), [0, 0])
