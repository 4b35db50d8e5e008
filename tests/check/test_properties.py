"""Properties that the text states or denies, and values that it goes on from."""

import pytest

from tests.check.pages import findings, last

SHIFTED = r"\sum_{s=1}^S w_s (g_s + c) = c + \sum_{s=1}^S w_s g_s"
PROJECTED = "(I - H)^2 = I - H"


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        ("The raw survey weights $w_s$ do not sum to one.", SHIFTED),
        ("The survey weights $w_s$ are unnormalised, so", SHIFTED),
        ("With a penalty, the smoother matrix $H$ is no longer idempotent.", PROJECTED),
        ("The transition matrices $P$ and $Q$ fail to commute.", "P Q P = P^2 Q"),
        ("设 $P$ 与 $Q$ 是转移矩阵，二者不可交换。", "(PQ)^2 = P^2 Q^2"),
        ("Nothing forces the drift $r$ to be positive.", r"\sqrt{4 r^2} = 2 r"),
        ("We do not assume that the matrix $W$ is symmetric.", r"\nabla_h (h^T W h) = 2 W h"),
        ("A fair coin has $p = 1/2$. For a coin of arbitrary bias $p$,", "p - p^2 = p^2"),
        ("The toy problem had $K = 2$.\n\n## Any number of classes", r"\binom{K}{2} = K - 1"),
    ],
)
def test_a_formula_that_needs_just_what_the_text_withholds_is_refuted(prose, formula):
    assert last(prose, formula) == "refuted"


def test_the_alarm_names_what_the_formula_needs():
    (*_, found) = findings("", ">The smoother matrix $H$ is not idempotent.", PROJECTED)
    assert found.message.endswith("it would hold if HH = H, which line 3 denies")


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        ("The weights $w_s$ do not sum to one, so we divide them by their total.", SHIFTED),
        ("The circulant matrix $A$ is not symmetric.", "A A^T = A^T A"),
        ("If the hat matrix $H$ were not idempotent, this would fail:", PROJECTED),
        ("It is not hard to see that the hat matrix $H$ is idempotent.", PROJECTED),
        ("The ridge matrix $S$ is not idempotent. Unlike it, the hat matrix $H$ has", PROJECTED),
        ("A fair coin has $p = 1/2$. Any $p$ will do. For the fair coin,", "p (1 - p) = 1/4"),
        ("A fair coin has $p = 1/2$. For any number $n$ of its tosses,", "p^n = (1 - p)^n"),
    ],
)
def test_a_denial_of_something_else_raises_no_alarm(prose, formula):
    assert last(prose, formula) in ("unchecked", "proved")


@pytest.mark.parametrize(
    ("prose", "formula"),
    [
        ("Since the weights $w_s$ sum to one,", SHIFTED),
        ("由于权重 $w_s$ 之和为一，", SHIFTED),
        ("The covariate $z$ has been centred, so", r"\sum_{j=1}^m (a + b z_j) = m a"),
        ("The vector $u$ has length one.", "(I - u u^T) u = 0"),
        ("The matrices $A$ and $B$ commute, so", "(A + B)^2 = A^2 + 2 A B + B^2"),
    ],
)
def test_a_stated_property_is_a_premise(prose, formula):
    assert last(prose, formula) == "proved"


@pytest.mark.parametrize(
    "prose",
    [
        "The squares of the weights $w_s$ sum to one.",
        "The weights $w_s$ sum to one within each stratum.",
        "The weights $w_s$ nearly sum to one.",
        "The weights $w_s$ sum to one. We now double them.",
        "The values $g_s$ sum to one.",
        r"The weights $w_0, \dots, w_S$ sum to one.",
    ],
)
def test_a_property_of_something_else_is_no_premise(prose):
    assert last(prose, SHIFTED) in ("unchecked", "refuted")


def test_centred_random_variables_need_not_add_up_to_zero():
    assert last("The $x_i$ have mean zero.", r"\sum_{i=1}^n (x_i + c) = n c") != "proved"


@pytest.mark.parametrize(
    "more",
    [r"Let $\lambda_j$ be the eigenvalues of another matrix.", "Its eigenvalues are scaled."],
)
def test_what_is_said_of_eigenvalues_after_their_decomposition_leaves_it_unread(more):
    prose = r"The $n \times n$ matrix $C$ has the eigendecomposition $C = U \Lambda U^T$, with $U$ "
    prose, trace = prose + "orthogonal. ", r"\mathrm{tr}(C) = \sum_{j=1}^n \lambda_j"
    assert [last(prose + x, trace) for x in ("", more)] == ["proved", "unchecked"]


def test_a_total_is_no_premise_for_a_part():
    prose = "Let $m < n$. The weights $w_i$ sum to one."
    assert last(prose, r"\sum_{i=1}^m c w_i = c") != "proved"
