"""What every source hands over: cells by column, and word of the rows that did not fit."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from typing import IO, TYPE_CHECKING, Literal, Self

import pyarrow as pa

from iec_tui.display import counted, listed

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# What a format says of a column: that it names the rows, that it is about the measurements rather than one of
# them, or that it is a gene which does or does not vary enough to be drawn.
Role = Literal["", "key", "annotation", "gene", "varying gene"]
GENES: tuple[Role, ...] = ("gene", "varying gene")

FILE_COLUMN = "file"  # Says which of several files a row is from.
HEAD_ROWS = 4096
_LINES_KEPT = 5


@dataclass
class Oddities:
    """For each way in which lines were odd: how many, and the first few line numbers."""

    found: dict[str, tuple[int, tuple[int, ...]]] = field(default_factory=dict)

    def add(self, what: str, *lines: int, count: int = 1) -> None:
        so_far, known = self.found.get(what, (0, ()))
        self.found[what] = (so_far + count, (known + lines)[:_LINES_KEPT])

    def extend(self, other: "Oddities") -> None:
        for what, (count, lines) in other.found.items():
            self.add(what, *lines, count=count)

    def notes(self) -> list[str]:
        notes = []
        for what, (count, lines) in self.found.items():
            more = ", ..." if count > _LINES_KEPT else ""
            where = f" ({'lines' if count > 1 else 'line'} {listed([*map(str, lines)], _LINES_KEPT)}{more})"
            notes.append(what.format(rows=counted(count, "row")) + (where if lines else ""))
        return notes


@dataclass(frozen=True)
class Batch:
    cells: pa.RecordBatch
    share: float  # How far through its source this batch ends.
    oddities: Oddities = field(default_factory=Oddities)
    matrix: "csr_array | None" = None  # The same rows, by the source's `matrix_names`.


class Source(ABC):
    """One file, folder or frame, looked at but not yet read."""

    names: tuple[str, ...]
    unnamed: frozenset[str] = frozenset()  # The names that we made up.
    renamed: frozenset[str] = frozenset()  # Those that its header has in another form, such as repeats.
    notes: tuple[str, ...] = ()  # What was decided about the layout.
    typed: bool  # False when cells of text still have to be interpreted.
    marks: str = ".,"  # The decimal marks to expect, likeliest first. If there is just one, no cell can argue.
    is_large: bool
    is_glance: bool = False  # Only some parts of a folder were looked at, which is enough for a preview.
    is_portable: bool = False  # Whether the work of a batch can be pickled, and done on another machine.
    spools: tuple[IO[bytes], ...] = ()  # Keeps alive any nameless copies that it reads.
    may_nest: bool = False  # Whether a column may hold structs or lists, which are yet to be flattened.
    n_rows: int | None = None  # If that is known without reading them.
    # Each by column, for the few that have one.
    embeddings: Mapping[str, str] = {}  # The embedding that it is one dimension of.
    paths: Mapping[str, tuple[str, ...]] = {}  # ("pos", "lat") for a field of a struct.
    roles: Mapping[str, Role] = {}
    types: Mapping[str, pa.DataType] = {}  # For an export from a source that is not typed, if the column is no text.
    matrix_names: tuple[str, ...] = ()  # The last of `names`, which are mostly 0 and come in `Batch.matrix`.

    @abstractmethod
    def batches(self) -> Iterator[Callable[[], Batch]]:
        """The rows in order. Each callable does the work of one batch, on any thread."""

    def scattered(self, n_rows: int, places: int = 32) -> Iterator[Callable[[], Batch]]:
        """About `n_rows` rows, in order, from so many places. Where a format cannot skip, all rows from the first."""
        return self.batches()

    def only(self, names: Collection[str]) -> "Source":
        """The same rows with at least these columns, or any one if it has none of them. Some formats then read less."""
        return self

    def stored(self) -> "Source":
        """The same rows as an export should give them back: nested columns whole, and with the source's row key."""
        return self

    def among(self, names: Collection[str]) -> tuple[str, ...]:
        wanted = set(names)
        return tuple(name for name in self.names if name in wanted) or self.names[:1]


class Derived(Source):
    """A source that is made from another, and is like it unless it says otherwise."""

    def __init__(self, inner: Source) -> None:
        self.inner = inner
        for fact in Source.__annotations__:
            setattr(self, fact, getattr(inner, fact))

    def stored(self) -> Source:
        return self.inner.stored()

    def batches(self) -> Iterator[Callable[[], Batch]]:
        return (partial(self._done, work) for work in self.inner.batches())

    def scattered(self, n_rows: int, places: int = 32) -> Iterator[Callable[[], Batch]]:
        return (partial(self._done, work) for work in self.inner.scattered(n_rows, places))

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __getstate__(self) -> dict[str, object]:
        """A batch's work travels without the inner source, which `changed` does not need."""
        return {name: value for name, value in vars(self).items() if name != "inner"}

    def _done(self, work: Callable[[], Batch]) -> Batch:
        return self.changed(work())

    @abstractmethod
    def changed(self, batch: Batch) -> Batch:
        """One of the inner source's batches, as this one gives it."""


def first_batch(source: Source) -> Batch | None:
    """The first that has any rows, cut short where that saves time."""
    works = chain(source.scattered(HEAD_ROWS, places=1), source.batches())
    return next((batch for work in works if len((batch := work()).cells)), None)


def distinct_names(header: Sequence[str]) -> tuple[tuple[str, ...], frozenset[str], tuple[str, ...]]:
    """Names that tell the columns apart, which of them are made up for blanks, and a note on repeats."""
    header = [unicodedata.normalize("NFC", name) for name in header]  # As a keyboard types it.
    taken, names, unnamed, renamed = set(header), dict[str, None](), set(), []
    for place, given in enumerate(header, 1):
        name = given
        if not given or given in names:
            stem = name = given or f"x{place}"
            copy = 1
            while name in taken:
                copy += 1
                name = f"{stem}_{copy}"
            renamed.append(name) if given else unnamed.add(name)
        taken.add(name)
        names[name] = None
    notes = (f"repeated column names were numbered: {listed(renamed)}",) if renamed else ()
    return tuple(names), frozenset(unnamed), notes
