"""The cross-checks can fail: errors are planted in the kernels, and each must be caught."""

import ast
import contextlib
import functools
import inspect
import types

import numpy as np
import pytest
from numpy.linalg import inv

from tests.oracles import bayes_rule
from tests.oracles.bayes_rule import MODULES, simulate

SWAPS = {ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Div, ast.Div: ast.Mult}
KERNELS = ("_update", "_log_evidence", "_marginals", "_conditional", "_marginal", "predictive")


def loaded(name, tree):
    module = types.ModuleType(MODULES[name].__name__)
    exec(compile(tree, name, "exec"), vars(module))
    return module


def mutants(name):
    """The module with one operator swapped, or one number raised by one, in each possible way."""
    tree = ast.parse(inspect.getsource(MODULES[name]))
    kernels = [n for n in ast.walk(tree) if getattr(n, "name", "").endswith(KERNELS)]
    statements = [s for kernel in kernels for s in getattr(kernel, "body", ())]
    formulas = [s for s in statements if isinstance(s, ast.Assign | ast.Return)]
    for node in (n for s in formulas for n in ast.walk(s) if isinstance(n, ast.BinOp)):
        changes = [(node, "op", SWAPS[type(node.op)]())] if type(node.op) in SWAPS else []
        if isinstance(node.right, ast.Constant):
            changes.append((node.right, "value", node.right.value + 1))
        for target, field, value in changes:
            original = getattr(target, field)
            setattr(target, field, value)
            yield f"line {node.lineno}: {ast.unparse(node)}", loaded(name, tree)
            setattr(target, field, original)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    "name",
    [
        "gaussian_product",
        "normal_noninformative",
        "normal_inverse_chi_squared",
        "dirichlet_multinomial",
        "mvn_known_covariance",
        "normal_inverse_wishart",
        "mvn_jeffreys",
        "bpmf",
    ],
)
def test_every_small_slip_is_caught(name):
    def check(module):
        bayes_rule.check(module, simulate(module, np.random.default_rng(0), d=3, n=7))

    check(loaded(name, inspect.getsource(MODULES[name])))
    survivors, count = [], 0
    for description, module in mutants(name):
        count += 1
        # A mutant may also be refused outright, as a difference of definite matrices is.
        with contextlib.suppress(AssertionError, TypeError, ValueError):
            check(module)
            survivors.append(description)
    assert count >= 5
    assert not survivors


def scatter(y):
    return (y - y.mean(0)).T @ (y - y.mean(0))


def changed(distribution, **fields):
    return type(distribution)(**distribution.parameters | fields)


# Each takes a kernel's right result and the model's values, and gives the faulty result.
ARTICLES = {
    "the scatter as an inner product": (
        "normal_inverse_wishart", "update",
        lambda r, v: changed(r, Lambda=r.Lambda - scatter(v.y) + np.trace(scatter(v.y))),
    ),
    "a bracket lost in the power of |Σ|": (
        "normal_inverse_wishart", "update", lambda r, v: changed(r, nu=r.nu - 4),
    ),
    "Λₙ² for Λₙ": (
        "normal_inverse_wishart", "update", lambda r, v: changed(r, Lambda=r.Lambda @ r.Lambda),
    ),
    "ȳ − μ for μ in the cross term": (
        "normal_inverse_wishart", "mu_conditional", lambda r, v: changed(r, mu=-r.mu),
    ),
    "the prior's last term doubled": (
        "normal_inverse_wishart", "update", lambda r, v: changed(r, kappa=r.kappa + v.kappa0),
    ),
    "νₙσₙ² taken for σₙ²": (
        "normal_inverse_chi_squared", "update", lambda r, v: changed(r, sigma2=r.nu * r.sigma2),
    ),
    "the normaliser dropped in a division": (
        "normal_noninformative", "sigma2_marginal",
        lambda r, v: changed(r, df=r.df + 1, scale=r.scale * r.df / (r.df + 1)),
    ),
    "Inv-Wishart(d + 1, I) taken for Jeffreys' prior": (
        "mvn_jeffreys", "Sigma_marginal",
        lambda r, v: changed(r, df=r.df + 3, scale=r.scale + np.eye(2)),
    ),
    "a product of variances for their sum": (
        "gaussian_product_scalar", "x_conditional", lambda r, v: changed(r, mu=r.mu / r.variance),
    ),
    "the density's curvature for the log density's": (
        "gaussian_product_scalar", "x_conditional",
        lambda r, v: changed(r, variance=r.variance / r.pdf(r.mu)),
    ),
    "missing ratings taken as seen": (
        "bpmf", "U_conditional",
        lambda r, v: changed(r, covariance=inv(v.Lambda_U + v.alpha * v.V.T @ v.V)),
    ),
}  # fmt: skip

PEERS = {
    "the scatter added to W and not to W⁻¹": (
        "normal_wishart", "update",
        lambda r, v: changed(r, W=v.W0 + inv(r.W) - inv(v.W0)),
    ),
    "the squared scale taken for the scale": (
        "normal_inverse_chi_squared", "marginal",
        lambda r, v: changed(r, squared_scale=r.squared_scale**2) if hasattr(r, "location") else r,
    ),
    "a predictive with its arguments swapped": (
        "beta_binomial", "predictive", lambda r, v: changed(r, a=r.b, b=r.a),
    ),
}  # fmt: skip


@pytest.mark.parametrize("fault", ARTICLES | PEERS)
def test_a_published_fault_is_caught(fault, monkeypatch):
    name, kernel, spoil = (ARTICLES | PEERS)[fault]
    module = MODULES[name]
    trace = simulate(module, np.random.default_rng(2), d=2, n=7)
    bayes_rule.check(module, trace)
    owner = module if hasattr(module, kernel) else bayes_rule.prior_class(module)
    right = getattr(owner, kernel)

    @functools.wraps(right)
    def faulty(*arguments, **named):
        return spoil(right(*arguments, **named), types.SimpleNamespace(**trace.values))

    monkeypatch.setattr(owner, kernel, faulty)
    with pytest.raises(AssertionError, match="Not equal to tolerance"):
        bayes_rule.check(module, trace)


def test_sampling_sigma_over_kappa_in_place_of_sigma_is_caught(monkeypatch):
    module = MODULES["normal_inverse_wishart"]
    trace = simulate(module, np.random.default_rng(0), d=2)
    right = module.NormalInverseWishart.sample

    def faulty(self, *arguments):
        draws = right(self, *arguments)
        return draws._replace(Sigma=draws.Sigma / self.kappa)

    monkeypatch.setattr(module.NormalInverseWishart, "sample", faulty)
    with pytest.raises(AssertionError):
        bayes_rule.check_draws(module, trace)
