"""Evaluate terms at points, and look for a point where a claim fails.

Only this package says "refuted". It rewrites nothing, and shares no code with the prover.
"""

from derive.refute.comparison import Witness
from derive.refute.numbers import Inconclusive, Undefined
from derive.refute.search import (
    NO_POINT,
    Trial,
    divergence,
    refute,
    refute_divergent,
    refute_outside,
    spot_check,
    why_undefined,
)
from derive.refute.sieve import Sieve
from derive.refute.values import evaluate, sample
from derive.terms.claim import Claim

__all__ = [
    "NO_POINT",
    "Claim",
    "Inconclusive",
    "Sieve",
    "Trial",
    "Undefined",
    "Witness",
    "divergence",
    "evaluate",
    "refute",
    "refute_divergent",
    "refute_outside",
    "sample",
    "spot_check",
    "why_undefined",
]
