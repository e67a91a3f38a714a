"""Every pass over the rows is a reduction, so threads, disk and Dask need no code of their own in a job."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Protocol, TypeVar

from iec_tui.compute.watch import checkpoint

Item = TypeVar("Item")
Result = TypeVar("Result")
Input = TypeVar("Input", contravariant=True)


class Reduction(Protocol[Input, Result]):
    """A picklable job. `merge` gets the earlier rows first, and may change and return that argument."""

    def of(self, chunk: Input, /) -> Result: ...

    def merge(self, earlier: Result, later: Result, /) -> Result: ...


class Runner(Protocol):
    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """The results in the order of `items`, with only a few computed ahead."""


def reduce(
    job: Reduction[Item, Result], loaders: Sequence[Callable[[], Item]], runner: Runner, task: str = ""
) -> Result:
    """Run `job` on what each loader gives. Merging in order makes the result the same for any runner."""
    parts = runner.map(partial(_run, job), loaders)
    total = next(parts)
    for done, part in enumerate(parts, 2):
        checkpoint(task, done / len(loaders))
        total = job.merge(total, part)
    return total


def _run(job: Reduction[Item, Result], load: Callable[[], Item]) -> Result:
    return job.of(load())
