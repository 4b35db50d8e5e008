"""One allowance of work for a whole task, which the algebra and the evaluator draw on.

Work is counted in operations, each about a microsecond, so that every machine gives one answer.
The allowance belongs to the running task rather than to a call, so no loop below can miss it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import lru_cache, wraps
from math import inf
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")
_UNLIMITED = 10**15  # finite, so that what is spent of it can be told


class Exhausted(Exception):
    """The allowance is used up."""


@dataclass
class Allowance:
    left: float


_current: ContextVar[Allowance | None] = ContextVar("allowance", default=None)


def spend(work: float) -> None:
    if allowance := _current.get():
        allowance.left -= work
        if allowance.left < 0:
            raise Exhausted


def left() -> float:
    return allowance.left if (allowance := _current.get()) else inf


def cached(size: int) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Like `lru_cache`, but an answer costs its work each time, so that what is left of an
    allowance does not depend on what was asked before.

    >>> costly = cached(1)(spend)
    >>> costly(6)
    >>> with limit(10):
    ...     costly(6)
    ...     left()
    4
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @lru_cache(size)
        def priced(*args: P.args, **options: P.kwargs) -> tuple[T, float]:
            before = left()
            answer = function(*args, **options)
            cost = before - left()
            spend(-cost)
            return answer, cost

        @wraps(function)
        def charged(*args: P.args, **options: P.kwargs) -> T:
            with limit(_UNLIMITED):
                answer, cost = priced(*args, **options)  # type: ignore[arg-type]
                spend(cost)
            return answer

        return charged

    return decorate


@contextmanager
def limit(work: float) -> Iterator[None]:
    """Allow so much work, out of what is left of any outer allowance.

    >>> with limit(10), limit(100):
    ...     spend(11)
    Traceback (most recent call last):
    derive.budget.Exhausted
    """
    outer = _current.get()
    own = Allowance(allowed := min(work, outer.left) if outer else work)
    token = _current.set(own)
    try:
        yield
    finally:
        _current.reset(token)
        if outer:
            outer.left -= allowed - own.left
