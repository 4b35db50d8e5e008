"""Find one small edit of the source that makes a faulty link true."""

from derive.check.repair.search import repair

__all__ = ["repair"]
