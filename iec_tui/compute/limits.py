"""Running a function in another process, which ends if it takes more time or memory than it was given.

That is the only way to bound a library call which cannot be interrupted. The processes are kept for the next call.
"""

import os
import resource
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from iec_tui.compute.watch import checkpoint
from iec_tui.errors import IecError

Result = TypeVar("Result")

MOST_PROCESSES = 8  # Each takes about 100 MB.
_DEPTH = 10_000  # Of recursion. Here an overflow of the stack costs no more than the process.
_POLL_SECONDS = 0.05
_SETTINGS = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"}  # Neither then reserves memory ahead.


class OverLimit(Exception):
    """The function ran out of "time" or "memory"."""


def within_limits(seconds: float, memory: int, function: Callable[..., Result], *arguments: Any) -> Result:
    """`function(*arguments)`, given this much CPU time and this many bytes in all. Everything must be picklable."""
    pool = _pool(os.getpid())
    with pool.places:
        with pool.lock:
            worker = pool.idle.pop() if pool.idle else None
        worker = worker or _Worker()
        try:
            result, error = worker.call((seconds, memory, function, arguments))
        except BaseException:
            worker.stop()
            raise
        pool.idle.append(worker)
    if error:
        raise error
    return result


class _Worker:
    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import serve; serve()"],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env=os.environ | _SETTINGS | {"PYTHONPATH": os.pathsep.join(map(os.fspath, sys.path))},
                start_new_session=True,  # Ctrl+C is for us to act on.
            )
        self._connection = Connection(ours.detach())

    def call(self, request: object) -> tuple[Any, Exception | None]:
        try:
            self._connection.send(request)
            while not self._connection.poll(_POLL_SECONDS):
                checkpoint()
            return self._connection.recv()
        except (EOFError, OSError):
            raise OverLimit("time" if self._process.wait() == -signal.SIGPROF else "memory") from None

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._connection.close()


@dataclass(eq=False)
class _Pool:
    idle: list[_Worker] = field(default_factory=list)
    lock: threading.Lock = field(default_factory=threading.Lock)
    places: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(MOST_PROCESSES))


@cache
def _pool(process: int) -> _Pool:
    """A forked process needs its own."""
    return _Pool()


def serve() -> None:
    """The other process. It ends when its standard input does."""
    connection, most = Connection(0), resource.getrlimit(resource.RLIMIT_DATA)[1]
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # A dump would hold the user's rows.
    signal.signal(signal.SIGPROF, signal.SIG_DFL)
    sys.setrecursionlimit(_DEPTH)
    memory = 0
    while True:
        seconds, asked, function, arguments = connection.recv()
        memory = max(memory, asked)  # Allocators keep what an earlier call needed.
        resource.setrlimit(resource.RLIMIT_DATA, (memory if most < 0 else min(memory, most), most))
        signal.setitimer(signal.ITIMER_PROF, seconds)
        answer: tuple[Any, Exception | None]
        try:
            answer = function(*arguments), None
        except MemoryError:
            return
        except IecError as error:
            answer = None, error
        except Exception as error:  # A fault of ours. Its own class may not survive pickling.
            answer = None, RuntimeError(f"{function.__name__} raised {error!r}")
        signal.setitimer(signal.ITIMER_PROF, 0)
        resource.setrlimit(resource.RLIMIT_DATA, (most, most))
        connection.send(answer)
