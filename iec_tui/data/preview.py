"""A few thousand rows from all over a large table, to draw while the rest is read.

Files are often sorted by group or by time, so their opening rows would show only one corner.
"""

import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from iec_tui.compute.threads import Inline
from iec_tui.data.reading.batch import Batch, Derived, Source
from iec_tui.data.reading.ingest import Ingested, ingest
from iec_tui.data.reading.inputs import Input, explained, open_source
from iec_tui.data.reading.options import Reading
from iec_tui.errors import IecError

PREVIEW_ROWS = 20_000
PREVIEW_CELLS = 2**21
_LEAST_ROWS = 512
PLACES = 32  # That the rows come from, in all the inputs together.
_HEAD_BYTES = 2**16
_TEXT_BYTES = 2**22


def previewed(inputs: Sequence[Input], sources: Sequence[Source], reading: Reading) -> Ingested:
    rows = min(PREVIEW_ROWS, max(PREVIEW_CELLS // len(sources[0].names), _LEAST_ROWS)) // len(inputs)
    places = max(PLACES // len(inputs), 1)
    few = []
    for given, source in zip(inputs, sources):
        with explained(given.name):
            few.append(_Scattered(_excerpt(given, source, reading, rows, places), rows, places))
    return ingest(inputs, few, reading, Inline(), task="")


class _Scattered(Derived):
    """About `rows` of a source: from so many places if it can skip, and otherwise the first."""

    def __init__(self, inner: Source, rows: int, places: int) -> None:
        super().__init__(inner)
        self._batches: list[Batch] = []
        for work in inner.scattered(rows, places):
            self._batches.append(work())
            if sum(len(batch.cells) for batch in self._batches) >= rows:
                break

    def batches(self) -> Iterator[Callable[[], Batch]]:
        return (partial(self.changed, batch) for batch in self._batches)

    def changed(self, batch: Batch) -> Batch:
        return batch


def _excerpt(given: Input, source: Source, reading: Reading, rows: int, places: int) -> Source:
    """For a plain text file, a source over a short copy of lines from all over it. Otherwise `source` itself."""
    if source.typed or given.path is None or not given.path.is_file():
        return source
    with suppress(OSError, IecError):
        if text := _scattered_lines(given.path, rows, places):
            spool = tempfile.TemporaryFile()  # noqa: SIM115 - it lives as long as the source.
            spool.write(text)
            spool.flush()
            excerpt = open_source(replace(given, path=Path(f"/dev/fd/{spool.fileno()}"), spool=spool), reading)
            excerpt.spools = (spool,)
            if excerpt.names == source.names:
                return excerpt
    return source


def _scattered_lines(path: Path, rows: int, places: int) -> bytes | None:
    """None where a line cannot be told from the middle of a file: it is compressed, or has cells of several lines."""
    with path.open("rb") as file:
        size, head = os.fstat(file.fileno()).st_size, file.read(_HEAD_BYTES)
        if b"\0" in head or b"\n" not in head:
            return None
        length = min(rows * len(head) // head.count(b"\n"), _TEXT_BYTES) // places
        if size < 2 * length * places:
            return None
        parts = [os.pread(file.fileno(), length, (size - length) * at // max(places - 1, 1)) for at in range(places)]
    lines = [line for at, part in enumerate(parts) for line in part.split(b"\n")[min(at, 1) : -1]]
    return None if any(line.count(b'"') % 2 for line in lines) else b"\n".join([*lines, b""])
