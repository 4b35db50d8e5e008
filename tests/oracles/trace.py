"""A model as a program that draws from scipy's distributions, and so has a joint density.

Run once, it makes up sizes, constants, unknowns and data. Run again on those values with some
changed, it adds up their log densities.
"""

import numpy as np

from tests.oracles.strategies import spd


class Trace:
    def __init__(self, model, rng, **values):
        self.model, self.rng, self.values = model, rng, values
        self.unknowns, self.log_prior, self.log_likelihood = [], 0.0, 0.0
        self.rows = []  # the names of what has a row for each observation
        self.n = self.values.setdefault("#n", int(rng.integers(5, 9)))
        model(self)
        self.log_joint = self.log_prior + self.log_likelihood

    def changed(self, **values):
        return Trace(self.model, self.rng, **self.values | values)

    def redrawn(self, *names):
        """The same, with new values for these variables."""
        kept = {name: value for name, value in self.values.items() if name not in names}
        return Trace(self.model, self.rng, **kept)

    def some_rows(self, index):
        rows = {name: self.values[name][index] for name in self.rows}
        return self.changed(**rows, **{"#n": len(np.arange(self.n)[index])})

    def given(self, name, make, rows=False):
        self.rows += [name] * rows
        if name not in self.values:
            self.values[name] = make()
        return self.values[name]

    def size(self, name, least=1):
        return self.given("#" + name, lambda: int(self.rng.integers(least, least + 3)))

    def real(self, name, shape=None, rows=False):
        return self.given(name, lambda: self.rng.normal(size=shape), rows)

    def positive(self, name, shape=None, rows=False, above=0.5):
        return self.given(name, lambda: above + self.rng.uniform(0, 3, shape), rows)

    def spd(self, name, d):
        return self.given(name, lambda: self.rng.uniform(1, 3) * spd(self.rng, d))

    def _log_density(self, name, shape, family, arguments, where=True):
        def draw():
            count = shape[0] if name in self.rows else 1
            size = shape if hasattr(family, "ppf") else count
            return np.reshape(family.rvs(*arguments, size=size, random_state=self.rng), shape)

        density = family.logpmf if hasattr(family, "logpmf") else family.logpdf
        return np.sum(density(self.given(name, draw), *arguments), where=where)

    def draw(self, name, shape, family, *arguments):
        self.unknowns.append(name)
        self.log_prior += self._log_density(name, shape, family, arguments)
        return self.values[name]

    def improper(self, log_density, *names):
        self.unknowns += names
        self.log_prior += log_density

    def observe(self, name, shape, family, *arguments, rows=True, where=True):
        self.rows += [name] * rows
        self.log_likelihood += self._log_density(name, shape, family, arguments, where)
