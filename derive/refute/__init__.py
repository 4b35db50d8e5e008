"""Evaluate terms at points, and look for a point where a claim fails."""

from derive.refute.claim import Claim

__all__ = ["Claim"]
