"""Settings of the interpreter that suit symbolic work, for a process that is ours alone."""

import atexit
import gc
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def tuned(work: Callable[[], T]) -> T:
    """The result of the work, done with few garbage collections and on a roomy stack.

    >>> thresholds = gc.get_threshold()
    >>> tuned(gc.get_threshold) > thresholds
    True
    >>> gc.set_threshold(*thresholds)
    """
    gc.set_threshold(2_000_000)  # terms are many, small and acyclic, so collecting often is waste
    atexit.register(gc.freeze)  # and so is collecting on the way out

    def call() -> T:
        return work()

    # CPython maps 16 KB for frames at a time, and unmaps it on return. A recursion that goes to and
    # fro over such an edge pays for that at each call. A huge frame gets a block with spare room.
    call.__code__ = call.__code__.replace(co_stacksize=2**16)
    return call()
