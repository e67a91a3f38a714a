"""Every pass over the rows is a reduction, so threads, disk and Dask need no code of their own in a job."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Protocol, TypeVar, runtime_checkable

from iec_tui.compute.watch import checkpoint
from iec_tui.errors import IecError

Item = TypeVar("Item")
Result = TypeVar("Result")
Input = TypeVar("Input", contravariant=True)


class Damaged(IecError):
    """A job's rows could not be read back as they were stored. Only the process that loaded them can mend that."""


class Reduction(Protocol[Input, Result]):
    """A picklable job. `merge` gets the earlier rows first, and may change and return that argument."""

    def of(self, chunk: Input, /) -> Result: ...

    def merge(self, earlier: Result, later: Result, /) -> Result: ...


class Runner(Protocol):
    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """The results in the order of `items`, with only a few computed ahead."""


@runtime_checkable
class Accumulation(Reduction[Input, Result], Protocol):
    """A reduction whose result is too large to make for each chunk, so that a task adds each to its total."""

    def add(self, total: Result, chunk: Input, /) -> Result:
        """As `merge(total, of(chunk))`."""


def run_length(n_chunks: int) -> int:
    """Chunks to a task, since each task has a cost. It depends on the table alone, never on who does the work."""
    return min(1 + n_chunks // 16, 8)


def reduce(
    job: Reduction[Item, Result], loaders: Sequence[Callable[[], Item]], runner: Runner, task: str = ""
) -> Result:
    """Run `job` on what each loader gives. Merging in order makes the result the same for any runner."""
    length = run_length(len(loaders))
    runs = [loaders[start : start + length] for start in range(0, len(loaders), length)]
    parts = runner.map(partial(_run, job), runs)
    total = next(parts)
    for done, part in enumerate(parts, 2):
        checkpoint(task, done / len(runs))
        total = job.merge(total, part)
    return total


def _run(job: Reduction[Item, Result], loaders: Sequence[Callable[[], Item]]) -> Result:
    total = job.of(loaders[0]())
    for load in loaders[1:]:
        checkpoint()
        total = job.add(total, load()) if isinstance(job, Accumulation) else job.merge(total, job.of(load()))
    return total
