"""The samplers beside hand-written numpy and JAGS: `python -m tests.benchmarks.samplers`.

It needs the program `jags`. Times are processor times, and leave out compiling and diagnostics.
It exits with 1 if a target is missed.
"""

import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from arviz_stats.base import array_stats

from derive import Categorical, Dirichlet, Gamma, Indicator, Model, Poisson, natural, plate, vector
from derive.emit.kernel import sampler_of
from derive.emit.promises import loaded
from numeric.generated import gaussian_mixture, hierarchical_normal
from tests.benchmarks.kernels import least_times, peak_memory, report, shown

rng = np.random.default_rng(0)
HIERARCHY = {"a": 2.0, "b": 2.0, "mu0": 0.0, "gamma2": 100.0}
MIXTURE = {"a": 2.0, "b": 2.0, "m0": 0.0, "tau2_0": 100.0, "alpha": np.ones(2)}


def hierarchy(J):
    v = rng.uniform(0.5, 2, J)
    data = {"y": rng.normal(3, np.sqrt(4 + v)), "v": v, **HIERARCHY}
    return data, {"mu": 3.0, "tau2": 4.0, "theta": data["y"]}


def mixture(n):
    z = (rng.random(n) < 0.6).astype(int)
    data = {"y": rng.normal(4 * z, 1), **MIXTURE}
    return data, {"w": np.array([0.4, 0.6]), "mu": np.array([0.0, 4]), "v": np.ones(2), "z": z}


def hierarchy_by_hand(y, v, a, b, mu0, gamma2, mu, tau2, theta):
    variance = 1 / (1 / gamma2 + len(y) / tau2)
    mu = rng.normal(variance * (mu0 / gamma2 + theta.sum() / tau2), np.sqrt(variance))
    tau2 = (b + ((theta - mu) ** 2).sum() / 2) / rng.gamma(a + len(y) / 2)
    variances = 1 / (1 / tau2 + 1 / v)
    theta = rng.normal(variances * (mu / tau2 + y / v), np.sqrt(variances))
    return {"mu": mu, "tau2": tau2, "theta": theta}


def mixture_by_hand(y, a, b, m0, tau2_0, alpha, w, mu, v, z):
    counts = np.bincount(z, minlength=(K := len(w)))
    w = rng.dirichlet(alpha + counts)
    variance = 1 / (1 / tau2_0 + counts / v)
    mu = rng.normal(variance * (m0 / tau2_0 + np.bincount(z, y, K) / v), np.sqrt(variance))
    v = (b + np.bincount(z, (y - mu[z]) ** 2, K) / 2) / rng.gamma(a + counts / 2)
    logits = np.log(w) - np.log(v) / 2 - (y[:, None] - mu) ** 2 / (2 * v)
    edges = np.exp(logits - logits.max(1, keepdims=True)).cumsum(1)
    z = (edges[:, :-1] < rng.random((len(y), 1)) * edges[:, -1:]).sum(1)
    return {"w": w, "mu": mu, "v": v, "z": z}


def four(state):
    return {name: np.stack([value] * 4) for name, value in state.items()}


def sweeps(what, kernels, by_hand, data, state):
    one, batch = (kernels.gibbs_sampler(rng, **data, **own) for own in (state, four(state)))
    works = one.sweep, batch.sweep, lambda: state.update(by_hand(**data, **state))
    alone, together, theirs = least_times(*works, rounds=9, calls=300)
    measured = f"{alone / theirs:.1f}× ({shown(alone)}; by hand {shown(theirs)})"
    met = report(f"A sweep of {what}", measured, "at most 3×", alone <= 3 * theirs)
    return report("  for each of four chains", f"{together / 4 / theirs:.1f}×") and met


def least_ess(draws):
    return min(np.min(array_stats.ess(x, chain_axis=0, draw_axis=1)) for x in draws)


def dumped(values):
    """R's dump format. Labels count from 1 there."""
    lines = []
    for name, x in values.items():
        text = f"c({', '.join(map(str, (np.ravel(x, 'F') + (name in 'zg')).tolist()))})"
        lines.append(
            f'"{name}" <- ' + (f"structure({text}, .Dim=c{x.shape})" if np.ndim(x) > 1 else text)
        )
    return "\n".join([*lines, ""])


def jags(model, data, state, names, count, modules=()):
    """Seconds of sampling, as the time with these sweeps less that with none, and the draws."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in {"model": model, "data": dumped(data), "start": dumped(state)}.items():
            Path(folder, f"{name}.txt").write_text(text)
        seconds = []
        for updates in (1, count + 1):
            script = [
                *(f"load {name}" for name in modules),
                'model in "model.txt"',
                'data in "data.txt"',
                "compile",
                *['parameters in "start.txt"'] * bool(state),
            ]
            script += ["initialize", *(f"monitor {name}" for name in names)]
            Path(folder, "run").write_text(
                "\n".join([*script, f"update {updates}", "coda *", "exit", ""])
            )
            before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
            subprocess.run(["jags", "run"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
            seconds.append(sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before)
        values = np.loadtxt(Path(folder, "CODAchain1.txt"))[:, 1]
    return seconds[1] - seconds[0], values.reshape(-1, 1, count + 1)


def against_jags(what, kernels, data, state, model, names, count):
    """The least effective size is over the variables that are not one for each observation."""
    sampler, kept = kernels.gibbs_sampler(rng, **data, **four(state)), []
    start = time.process_time()
    for _ in range(count):
        sampler.sweep()
        kept.append(sampler.values() | {"log joint": sampler.log_joint(), "theta": 0, "z": 0})
    seconds = time.process_time() - start
    ours = least_ess(np.stack([own[name] for own in kept], 1) for name in names) / seconds
    # JAGS knows these priors to be conjugate in the precision.
    start = {f"p{k}" if k in ("tau2", "v") else k: x for k, x in state.items()}
    start |= {f"p{k}": 1 / state[k] for k in ("tau2", "v") if k in state}
    seconds, draws = jags(model, data, start, names, 2 * count)
    theirs = least_ess(draws) / seconds
    measured = f"{ours / theirs:.2f}× ({ours:.0f} a second; JAGS {theirs:.0f})"
    return report(f"Effective draws, {what}", measured, "more than 1×", ours > theirs)


def topics(words):
    model = Model()
    i, j = plate("i", natural("n")), plate("j", natural("D"))
    theta = model.draw(r"\theta", Dirichlet(vector("a", natural("K"), "positive")), over=j)
    model.observe("z", Categorical(theta[natural("d", over=i)[i]]), over=i)
    conditional = loaded(sampler_of(model).text).theta_conditional
    z, d = rng.integers(20, size=words), rng.integers(500, size=words)
    return lambda: conditional(z=z, d=d, a=np.ones(20), D=500)


def changepoint(years):
    model, i = Model(), plate("i", n := natural("n"))
    a, b = (model.draw(name, Gamma(2, 1)) for name in "ab")
    m = model.draw("m", Categorical(vector("w", n, "simplex")))
    model.observe("y", Poisson(a * Indicator(i, "<=", m) + b * Indicator(i, ">", m)), over=i)
    conditional, y = loaded(sampler_of(model).text).m_conditional, rng.poisson(2, years)
    return lambda: conditional(y=y, a=2.0, b=3.0, w=np.full(years, 1 / years))


def scaling(what, work, size):
    small, large = work(size), work(10 * size)
    times, memory = (
        least_times(small, large, rounds=5, calls=3),
        [*map(peak_memory, (small, large))],
    )
    measured = f"{shown(times[0])}, {memory[0] / 1e6:.1f} MB; ten times the data: "
    measured += f"{times[1] / times[0]:.0f}×, {memory[1] / memory[0]:.0f}× "
    return report(what, measured, "linear", max(times[1] / times[0], memory[1] / memory[0]) < 20)


def main():
    groups = """model {
        mu ~ dnorm(mu0, 1 / gamma2); ptau2 ~ dgamma(a, b); tau2 <- 1 / ptau2
        for (j in 1:length(y)) { theta[j] ~ dnorm(mu, ptau2); y[j] ~ dnorm(theta[j], 1 / v[j]) }
    }"""
    points = """model {
        w ~ ddirch(alpha)
        for (k in 1:2) { mu[k] ~ dnorm(m0, 1 / tau2_0); pv[k] ~ dgamma(a, b); v[k] <- 1 / pv[k] }
        for (i in 1:length(y)) { z[i] ~ dcat(w); y[i] ~ dnorm(mu[z[i]], pv[z[i]]) }
    }"""
    groups, points = (re.sub("; ", "\n", text) for text in (groups, points))
    met = [
        sweeps("hierarchical-normal, J = 8", hierarchical_normal, hierarchy_by_hand, *hierarchy(8)),
        sweeps("gaussian-mixture, n = 272", gaussian_mixture, mixture_by_hand, *mixture(272)),
        against_jags(
            "10,000 groups", hierarchical_normal, *hierarchy(10_000), groups, ["mu", "tau2"], 1000
        ),
        against_jags(
            "a mixture of 10,000 points",
            gaussian_mixture,
            *mixture(10_000),
            points,
            ["w", "mu", "v"],
            300,
        ),
        scaling("LDA's θ, 500 documents, 50,000 words", topics, 50_000),
        scaling("A changepoint among 20,000", changepoint, 20_000),
    ]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
