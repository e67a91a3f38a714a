"""Running jobs on a Dask cluster that shares a file system with this machine."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from iec_tui.compute.reduction import Item, Result
from iec_tui.compute.watch import checkpoint
from iec_tui.errors import IecError

CONNECT_SECONDS = 10


class Cluster:
    """A client of a running scheduler. It only dials out, and listens on no port."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise IecError("--scheduler needs Dask", 'Install it from the clone: pip install ".[dask]"') from None
        self._lost = (distributed.KilledWorker, distributed.CancelledError)
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
            self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise IecError(f"No Dask scheduler with workers answers at {address}", "Check the address") from error

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        ahead = 2 * max(sum(self._client.nthreads().values()), 1)
        pending: deque[Any] = deque()
        try:
            for item in items:
                pending.append(self._client.submit(function, item, pure=False))
                if len(pending) > ahead:
                    yield self._wait(pending.popleft())
            while pending:
                yield self._wait(pending.popleft())
        finally:
            for future in pending:
                future.release()

    def _wait(self, future: Any) -> Any:
        while True:
            checkpoint()
            try:
                return future.result(timeout=0.5)
            except TimeoutError:
                continue
            except self._lost as error:
                raise IecError("The Dask cluster lost the work", "Check its scheduler and workers") from error
            except FileNotFoundError as error:
                raise IecError(
                    f"A Dask worker cannot see {error.filename}", "Keep the files and the cache on a shared file system"
                ) from error
