"""Find one small edit of the source that makes a faulty link true."""

from derive.check.repair.old import repair
from derive.check.repair.search import repair as mend

__all__ = ["mend", "repair"]
