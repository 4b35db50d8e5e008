"""Random valid inputs. Nothing is filtered: a matrix is built from the condition it should have."""

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def examples(count):
    """So many examples, the same on every run."""
    return settings(max_examples=count, deadline=None, derandomize=True, database=None)


def spd(rng, d, condition=10.0, batch=()):
    """Exactly symmetric, with eigenvalues from 1 down to 1/condition, in random directions."""
    rotation = np.linalg.qr(rng.normal(size=(*batch, d, d))).Q
    matrix = rotation * np.geomspace(1, 1 / condition, d) @ rotation.mT
    return (matrix + matrix.mT) / 2


def chunks(rng, y, most=10):
    """The rows of y, cut at random places. Some chunks may be empty."""
    return np.split(y, np.sort(rng.integers(0, len(y) + 1, most - 1)))
