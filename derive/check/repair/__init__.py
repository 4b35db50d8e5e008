"""Find one small edit of the source that makes a faulty link true."""

from derive.check.repair.search import mend

__all__ = ["mend"]
