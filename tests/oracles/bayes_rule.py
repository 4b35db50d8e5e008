"""Bayes' rule at random points, for each kind of kernel in a generated module.

p(θ | y) p(y) = p(θ) p(y | θ) at every θ, and the right side is scipy's.
"""

import inspect
from importlib import import_module

import numpy as np

from tests.oracles import catalogue
from tests.oracles.trace import Trace

MODULES = {
    name: import_module(f"numeric.generated.{name}")
    for name, model in inspect.getmembers(catalogue, inspect.isfunction)
    if model.__module__ == catalogue.__name__ and not name.startswith("_")
}


def simulate(module, rng, **sizes):
    model = getattr(catalogue, module.__name__.rpartition(".")[2])
    return Trace(model, rng, **{"#" + name: size for name, size in sizes.items()})


def arguments(function, trace):
    return {name: trace.values[name] for name in inspect.signature(function).parameters}


def call(function, trace):
    return function(**arguments(function, trace))


def prior_class(module):
    """The module's conjugate prior, if it has one."""
    own = [c for c in vars(module).values() if getattr(c, "__module__", "") == module.__name__]
    return next((c for c in own if hasattr(c, "update")), None)


def prior_arguments(module, trace):
    """A field such as `kappa` takes the model's `kappa0`."""
    fields = inspect.signature(prior_class(module)).parameters
    names = {f: next(n for n in (f + "0", f + "_0", f) if n in trace.values) for f in fields}
    return {field: trace.values[name] for field, name in names.items()}


def prior_and_data(module, trace):
    prior = prior_class(module)(**prior_arguments(module, trace))
    return prior, arguments(prior.statistics, trace)


def agree(computed, true):
    np.testing.assert_allclose(computed, true, rtol=1e-9, atol=1e-8, equal_nan=False)


def conditional(module, name, trace):
    return call(getattr(module, f"{name.rstrip('_')}_conditional"), trace)


def log_conditional(module, name, trace):
    return np.sum(conditional(module, name, trace).logpdf(trace.values[name]))


def with_marginals(trace):
    return [name for name in trace.unknowns if name != "B"]  # no family is the matrix t


def check_conditionals(module, trace):
    for name in trace.unknowns:
        # A draw from the prior may make the data impossible; one from the conditional may not.
        drawn = conditional(module, name, trace).sample(rng=trace.rng)
        assert np.shape(drawn) == np.shape(trace.values[name])
        for other in trace.changed(**{name: drawn}), trace.redrawn(name):
            agree(
                log_conditional(module, name, other) - log_conditional(module, name, trace),
                other.log_joint - trace.log_joint,
            )


def log_evidence_by_division(module, trace, marginal, name):
    """p(y) = p(a, b, y) / (p(a | y) p(b | a, y)), for the marginal of a."""
    rest = sum(log_conditional(module, other, trace) for other in trace.unknowns if other != name)
    return trace.log_joint - marginal.logpdf(trace.values[name]) - rest


def check_posterior(module, trace):
    prior, data = prior_and_data(module, trace)
    posterior, evidence = prior.update(**data), prior.log_evidence(**data)
    assert type(posterior) is type(prior)
    for point in trace, trace.redrawn(*trace.unknowns):
        agree(call(prior.logpdf, point), point.log_prior)
        agree(call(posterior.logpdf, point) + evidence, point.log_joint)
    for name in with_marginals(trace):
        agree(log_evidence_by_division(module, trace, posterior.marginal(name), name), evidence)


def check_predictive(module, trace):
    """The predictive density of one observation is its evidence."""
    one = trace.some_rows(slice(1))
    prior, data = prior_and_data(module, one)
    observed = next(iter(data.values()))
    agree(call(prior.predictive, one).logpdf(observed), prior.log_evidence(**data))


def check_functions(module, trace):
    """The marginals, evidence and predictive of a model that has no class."""

    def evidences(trace):
        return [
            log_evidence_by_division(module, trace, call(marginal, trace), name)
            for name in trace.unknowns
            if (marginal := getattr(module, f"{name}_marginal", None))
        ]

    found = evidences(trace) + evidences(trace.redrawn(*trace.unknowns))
    if found:
        agree(found, found[0])
    if hasattr(module, "log_evidence"):
        (name,) = trace.unknowns
        true = trace.log_joint - log_conditional(module, name, trace)
        agree(call(module.log_evidence, trace), true)
    if hasattr(module, "predictive") and found:
        old, new = trace.some_rows(slice(-1)), trace.some_rows(slice(-1, None))
        known = {f"{name}_tilde": new.values[name] for name in trace.rows}
        density = call(module.predictive, old.changed(**known)).logpdf(new.values["y"])
        agree(density, found[0] - evidences(old)[0])


def check_draws(module, trace):
    """Joint draws have the means and variances of the marginals."""
    prior, data = prior_and_data(module, trace)
    posterior = prior.update(**data).update(**data).update(**data)
    joint = posterior.sample(4000, trace.rng)
    for name in with_marginals(trace):
        draws = getattr(joint, name) if isinstance(joint, tuple) else joint
        marginal = posterior.marginal(name)
        own = marginal.sample(4000, trace.rng)
        for power in 1, 2:
            a, b = ((x - marginal.mean()) ** power for x in (draws, own))
            assert np.all(abs(a.mean(0) - b.mean(0)) < 4.5 * np.sqrt((a.var(0) + b.var(0)) / 4000))
        assert np.all(abs(draws.mean(0) - marginal.mean()) < 4.5 * draws.std(0) / np.sqrt(4000))


def check(module, trace):
    check_conditionals(module, trace)
    check_functions(module, trace)
    if prior_class(module):
        check_posterior(module, trace)
        check_predictive(module, trace)
