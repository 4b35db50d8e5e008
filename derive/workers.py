"""Call a function on many items, in worker processes that cannot outlive this one.

A worker is a fresh interpreter that takes one call at a time from its standard input. It never
imports the caller's script, as those of `multiprocessing` do. When the caller dies, in whatever
way, the system closes that input, and the worker exits.
"""

from __future__ import annotations

import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from queue import SimpleQueue
from subprocess import PIPE, Popen
from threading import Thread
from typing import TypeVar

from derive import interpreter, signals

Item = TypeVar("Item")
Result = TypeVar("Result")

_START = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import _start; _start()"
_ANSWER = b"\0answer\n"  # tells an answer from whatever else a worker prints


def run(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    done: Callable[[Item, Result | None], None],
) -> None:
    """Give `done` each item and its result as they come, or None if the item's worker died.

    There is a worker to a core. The function, the items and the results must pickle.
    """
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    waiting = deque(items)
    idle: list[Popen[bytes]] = []
    busy: dict[Future[Result | None], tuple[Popen[bytes], Item]] = {}
    with ThreadPoolExecutor(cores) as threads, ExitStack() as workers:
        while waiting or busy:
            while waiting and len(busy) < (cores or 1):
                worker = idle.pop() if idle else workers.enter_context(_worker())
                item = waiting.popleft()
                busy[threads.submit(_ask, worker, partial(function, item))] = worker, item
            # On Windows, Ctrl-C does not break into a wait.
            for future in wait(busy, timeout=0.1, return_when=FIRST_COMPLETED).done:
                worker, item = busy.pop(future)
                if (result := future.result()) is None:
                    _end(worker)
                else:
                    idle.append(worker)
                done(item, result)


@contextmanager
def _worker() -> Iterator[Popen[bytes]]:
    """It has a process group of its own, so that Ctrl-C reaches only the caller."""
    command = [sys.executable, "-P", "-c", _START, *map(str, sys.path)]
    worker = Popen(command, stdin=PIPE, stdout=PIPE, process_group=0)
    try:
        with signals.cleanup(worker.kill):
            yield worker
    finally:
        _end(worker)


def _end(worker: Popen[bytes]) -> None:
    """Close its pipes, and wait for it. Closing fails if it died before it read a call."""
    with suppress(OSError), worker:
        pass


def _ask(worker: Popen[bytes], call: Callable[[], Result]) -> Result | None:
    assert worker.stdin and worker.stdout
    with suppress(OSError, EOFError, pickle.UnpicklingError):
        pickle.dump(pickle.dumps(call), worker.stdin)
        worker.stdin.flush()
        for line in worker.stdout:
            if line.endswith(_ANSWER):
                return pickle.load(worker.stdout)
    return None


def _start() -> None:
    interpreter.tuned(_serve)


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows sends it to all in the console
    calls: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=(os.dup(0), calls), daemon=True).start()
    # On Windows, importing numpy hangs while a thread waits on the standard input itself.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    while True:
        answer = pickle.dumps(pickle.loads(calls.get())())
        try:
            sys.stdout.buffer.write(_ANSWER + answer)
            sys.stdout.buffer.flush()
        except OSError:
            os._exit(0)


def _listen(descriptor: int, calls: SimpleQueue[bytes]) -> None:
    try:
        with open(descriptor, "rb") as caller:
            while True:
                calls.put(pickle.load(caller))
    finally:
        os._exit(0)
