"""The one place where a claim gets its verdict."""

from dataclasses import dataclass
from typing import Any

from derive.check.finding import Counterexample, Verdict
from derive.refute import Claim


@dataclass(frozen=True)
class Decision:
    verdict: Verdict
    reason: str = ""
    proof: Any = None
    counterexample: Counterexample | None = None


def decide(claim: Claim) -> Decision:
    raise NotImplementedError
