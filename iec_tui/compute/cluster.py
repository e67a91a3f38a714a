"""Running jobs on a Dask cluster that shares a file system with this machine."""

import asyncio
import concurrent.futures
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from iec_tui.compute.reduction import Damaged, Item, Result
from iec_tui.compute.watch import checkpoint
from iec_tui.errors import IecError

PATIENCE_SECONDS = 10  # For a scheduler or a worker to appear. A worker's nanny restarts it well within this.
_POLL_SECONDS = 0.25


class Cluster:
    """A client of a running scheduler. It only dials out, and listens on no port."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise IecError("--scheduler needs Dask", 'Install it from the clone: pip install ".[dask]"') from None
        self._address = address
        self._lost = (distributed.KilledWorker, distributed.CancelledError, distributed.comm.CommClosedError)
        try:
            self._client = distributed.Client(address, timeout=PATIENCE_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise IecError(f"No Dask scheduler answers at {address}", "Check the address") from error
        self._await_workers()

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        ahead = 2 * self._await_workers()
        pending: deque[tuple[concurrent.futures.Future[Result], Item]] = deque()
        try:
            for item in items:
                pending.append((self._submit(function, item), item))
                if len(pending) > ahead:
                    yield self._first_of(pending, function)
            while pending:
                yield self._first_of(pending, function)
        except self._lost as error:
            raise self._trouble("lost the work") from error
        except FileNotFoundError as error:
            raise IecError(
                f"A Dask worker cannot see {error.filename}", "Keep the files and the cache on a shared file system"
            ) from error
        finally:
            for future, _ in pending:
                future.cancel()

    def _submit(self, function: Callable[[Item], Result], item: Item) -> concurrent.futures.Future[Result]:
        """A time limit on Dask's own future restarts the transfer of its result, so a plain one stands in for it."""
        if self._client.status != "running":
            raise self._trouble("no longer answers")
        fetching = self._client.gather(self._client.submit(function, item, pure=False), asynchronous=True)
        return asyncio.run_coroutine_threadsafe(fetching, self._client.loop.asyncio_loop)

    def _first_of(self, pending: deque[tuple[concurrent.futures.Future[Any], Any]], function: Callable) -> Any:
        checkpoint()
        while not concurrent.futures.wait([pending[0][0]], _POLL_SECONDS).done:
            self._await_workers()  # Dask itself would wait for ever on an empty cluster.
        future, item = pending.popleft()
        try:
            return future.result()
        except Damaged:
            return function(item)

    def _await_workers(self) -> int:
        """How many tasks the cluster can run at once, as soon as it can run any."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while time.monotonic() < deadline:
            checkpoint()
            try:
                threads = self._client.nthreads() if self._client.status == "running" else None
            except OSError:
                threads = None
            if threads is None:
                raise self._trouble("no longer answers")
            if threads:
                return sum(threads.values())
            time.sleep(_POLL_SECONDS)
        raise self._trouble("has no workers")

    def _trouble(self, what: str) -> IecError:
        return IecError(f"The Dask cluster at {self._address} {what}", "Start it again, or go on without --scheduler")
