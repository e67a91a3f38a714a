"""Running jobs on this machine, within the cores that the user is allowed."""

import contextvars
import math
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from threadpoolctl import ThreadpoolController

from iec_tui.compute.reduction import Item, Result
from iec_tui.compute.watch import checkpoint


@dataclass(frozen=True)
class Threads:
    count: int

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        pending: deque[Future[Result]] = deque()
        try:
            for item in items:
                checkpoint()
                pending.append(_pool(self.count, os.getpid()).submit(contextvars.copy_context().run, function, item))
                if len(pending) > self.count + 1:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()


class Inline:
    """Runs a job on the calling thread, which may be one of the pool's own."""

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        for item in items:
            checkpoint()
            yield function(item)


@cache
def _pool(count: int, process: int) -> ThreadPoolExecutor:
    """Shared, so that passes at the same time keep to `count` together. A forked process needs its own."""
    return ThreadPoolExecutor(count, thread_name_prefix="iec-tui")


def allowed_cores() -> int:
    """The cores that this process may run on, less any cgroup quota."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, quota_cores(Path("/sys/fs/cgroup"), Path("/proc/self/cgroup")) or cores)


def quota_cores(root: Path, membership: Path) -> int | None:
    """The tightest CPU quota on this process's cgroup and those above it, in whole cores."""
    limits = [[root / "cpu/cpu.cfs_quota_us", root / "cpu/cpu.cfs_period_us"]]
    with suppress(OSError):
        group = Path(membership.read_text().rpartition("::")[2].strip().lstrip("/"))
        limits += [[root / folder / "cpu.max"] for folder in (group, *group.parents)]
    quotas = []
    for files in limits:
        with suppress(OSError, ValueError):  # No such controller, or "max".
            quota, period = map(int, " ".join(file.read_text() for file in files).split())
            quotas.append(math.ceil(quota / period))
    return min((quota for quota in quotas if quota > 0), default=None)


def serial_blas() -> AbstractContextManager[object]:
    """Keep BLAS on the calling thread: its own pool ignores quotas, and its size changes the rounding."""
    return _libraries().limit(limits=1, user_api="blas")


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()
