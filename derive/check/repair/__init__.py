"""Find one small edit of the source that makes a failing link true."""

from derive.check.repair.search import earlier_slip, is_reshaped, mend, near_miss, wrong_sign

__all__ = ["earlier_slip", "is_reshaped", "mend", "near_miss", "wrong_sign"]
