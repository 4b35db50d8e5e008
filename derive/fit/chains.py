"""Run the chains until they have mixed and are long enough, or until the work is spent."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from arviz_stats.base import array_stats
from numpy.random import Generator

from derive.fit.starts import CHAINS
from derive.fit.switching import Components
from numeric.draws import inside
from numeric.sampler import Sampler

R_HAT, ESS = 1.01, 2000
WARM_UP = 300
FEWEST, MOST = 1000, 8000  # draws of a chain that are kept
LOG_JOINT = "log joint"
_DISCRETE = 1000  # entries, above which a discrete variable is seen only through the log joint
_DISCRETE_R_HAT = 1.1
_ALIKE_AT = 20  # the sweep at which a mixture's symmetry is tested
_SWAPS = 5  # sweeps between proposals to swap components

Progress = Callable[[int, int, str], None]


@dataclass
class SampledChains:
    """`draws` are (chain, draw, ...). `unmixed` has the variables that fall short, and `sorted_by`
    the variable that orders each mixture's components, with whether the labels had switched."""

    draws: dict[str, np.ndarray]
    sweeps: int
    r_hat: dict[str, np.ndarray] = field(default_factory=dict)
    ess: dict[str, np.ndarray] = field(default_factory=dict)
    unmixed: list[str] = field(default_factory=list)
    sorted_by: dict[str, bool] = field(default_factory=dict)

    def diagnose(self, whole: bool) -> None:
        """Small variables come first. Unless `whole`, large ones wait until those have mixed."""
        for name, draws in sorted(self.draws.items(), key=lambda pair: pair[1].size):
            entries, is_discrete = draws[0, 0].size, draws.dtype.kind != "f"
            if (is_discrete and entries > _DISCRETE) or (
                self.unmixed and entries > 20 and not whole
            ):
                continue
            if not np.isfinite(draws).all():
                raise ValueError(f"the draws of {name} overflowed; the posterior may be improper")
            varies, axes = draws.min((0, 1)) < draws.max((0, 1)), {"chain_axis": 0, "draw_axis": 1}
            r_hat, ess = (np.full(varies.shape, np.nan) for _ in range(2))
            if varies.any():
                with np.errstate(all="ignore"):
                    r_hat[varies] = array_stats.rhat(draws[:, :, varies], **axes)
                    ess[varies] = array_stats.ess(draws[:, :, varies], **axes)
            self.r_hat[name], self.ess[name] = r_hat, ess
            apart = (draws.max(1).min(0) < draws.min(1).max(0)).any()  # where R̂ may have no value
            if is_discrete:
                short = bool((r_hat >= _DISCRETE_R_HAT).any())
            else:
                # A flat density is constant, and so are the weights of one component.
                constant = name == LOG_JOINT or (draws.shape[-1] == 1 and (draws == 1).all())
                short = not np.all((r_hat < R_HAT) & (ess > ESS) | (~varies & constant))
            if apart or short:
                self.unmixed.append(name)

    def notes(self, kept: int) -> list[str]:
        """What was run, and what a reader must know of it."""
        notes = [
            f"{CHAINS} chains of {self.sweeps} sweeps, of which {kept} each were kept. "
            f"The log joint has R̂ {self.r_hat[LOG_JOINT]:.3f} and ESS {self.ess[LOG_JOINT]:.0f}."
        ]
        for name, switched in self.sorted_by.items():
            notes.append(
                f"The labels {'switch' if switched else 'can switch'}: the model is the same "
                "however its components are numbered. "
                f"In each draw they are sorted by {name}."
            )
        if self.unmixed:
            notes.insert(0, (
                f"The chains have not mixed, so there is no answer: R̂ < {R_HAT} and ESS > {ESS} "
                f"fail for {', '.join(self.unmixed)}. Look at the traces, or allow more sweeps."
            ))  # fmt: skip
        return notes

    @property
    def least_ess(self) -> float:
        sizes = (ess for name, ess in self.ess.items() if self.draws[name].dtype.kind == "f")
        return min((np.nanmin(ess, initial=np.inf) for ess in sizes), default=np.inf)


def run(
    sampler: Sampler,
    kinds: Mapping[str, np.dtype],
    mixtures: Sequence[Components],
    rng: Generator,
    limit: int,
    megabytes: float,
    progress: Progress,
) -> SampledChains:
    """After the warm-up every sweep is kept. When the store is full, every other draw goes, and
    from then on only every other sweep is kept. The first fifth of the store is never used."""

    def values() -> dict[str, np.ndarray]:
        return sampler.state | sampler.quantities() | {LOG_JOINT: sampler.log_joint()}

    shapes = {name: np.shape(inside(value))[1:] for name, value in values().items()}
    kinds = dict.fromkeys(shapes, np.dtype(float)) | dict(kinds)
    each = CHAINS * sum(kinds[name].itemsize * np.prod(shape) for name, shape in shapes.items())
    room = min(int(megabytes * 1e6 / each) // 2 * 2, MOST)
    if room < FEWEST:
        raise ValueError(
            f"the draws need at least {np.ceil(FEWEST * each / 1e6):.0f} MB, and the limit on "
            f"memory is {megabytes:g} MB; raise it"
        )
    store = {name: np.empty((room, CHAINS, *shape), kinds[name]) for name, shape in shapes.items()}
    goal, kept, thinning = min(WARM_UP + FEWEST, limit), 0, 1
    alike: list[Components] = []
    for sweep in range(1, limit + 1):
        sampler.sweep(tune=sweep <= WARM_UP)
        if sweep == _ALIKE_AT:
            alike = [components for components in mixtures if components.leaves_alike(sampler)]
        if sweep >= _ALIKE_AT and (sweep <= WARM_UP or sweep % _SWAPS == 0):
            for components in (x for x in mixtures if x not in alike):
                components.swap(sampler, rng)
        if sweep % 50 == 0:
            progress(sweep, goal, "sweeps of each chain")
        if sweep > WARM_UP and (sweep - WARM_UP) % thinning == 0:
            for name, value in values().items():
                store[name][kept] = inside(value)
            if (kept := kept + 1) == room:
                kept, thinning = room // 2, thinning * 2
                for draws in store.values():
                    draws[:kept] = draws[1::2]
        if sweep < goal:
            continue
        progress(sweep, goal, "R̂ and effective sizes")
        found = SampledChains(
            {name: d[kept // 5 : kept].swapaxes(0, 1) for name, d in store.items()}, sweep
        )
        for components in alike:
            found.draws, name, switched = components.ordered(found.draws)
            found.sorted_by[name] = switched
            if sampler.quantities():
                found.draws |= sampler.quantities(**{x: found.draws[x] for x in sampler.state})
        found.diagnose(whole=sweep == limit)
        needed = sweep * ESS / max(found.least_ess, 1)
        if not found.unmixed or sweep == limit:
            break
        if sweep > limit / 10 and needed > 20 * limit:  # it can't get there
            found.unmixed = []
            found.diagnose(whole=True)
            break
        goal = min(int(np.clip(1.15 * needed, 1.3 * sweep, 4 * sweep)), limit)
    return found
