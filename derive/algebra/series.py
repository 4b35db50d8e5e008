"""Infinite series."""

from derive.algebra.context import Context, Matrix
from derive.algebra.polynomial import OutOfReach
from derive.terms import Sum


def infinite_sum(ctx: Context, term: Sum) -> Matrix:
    raise OutOfReach(f"there is no rule for the series {term}")
