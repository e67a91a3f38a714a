"""From inputs to a table: in memory when small, through the cache when large."""

import errno
import weakref
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from iec_tui.compute.threads import Threads
from iec_tui.compute.watch import checkpoint, current_watch
from iec_tui.data import cache
from iec_tui.data.chunk import Chunk
from iec_tui.data.reading.batch import Source, distinct_names, first_batch
from iec_tui.data.reading.ingest import FILE_COLUMN, Ingested, ingest
from iec_tui.data.reading.inputs import Input, explained, open_source
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.stream import SMALL_BYTES
from iec_tui.data.store import DiskBlock, MemoryBlock, Pack, pieces_of, write_block
from iec_tui.data.survey import survey
from iec_tui.data.table import Origin, Table
from iec_tui.display import byte_size
from iec_tui.errors import IecError
from iec_tui.files import create

PREVIEW_FILES = 4


def read_table(origin: Origin, on_preview: Callable[[Table], None] | None = None) -> Table:
    """The whole table. If that will take a while, `on_preview` first gets a table of the opening rows."""
    with suppress(OSError):
        cache.tidy()
    all_files = all(given.is_file for given in origin.inputs)
    if all_files and origin.cache and (index := cache.read_index(folder := cache.folder_for(origin))):
        return _from_index(origin, folder, index)

    first = open_sources(origin.inputs[:PREVIEW_FILES], origin.reading)
    size = sum(given.stamp.size for given in origin.inputs if given.stamp)
    is_large = size > SMALL_BYTES or (size > 0 and any(source.is_large for source in first))
    if is_large and on_preview:
        with suppress(IecError):  # The first rows may lack what the whole table has.
            head = ingest(origin.inputs[:PREVIEW_FILES], first, origin.reading, Threads(1), preview=True)
            on_preview(replace(_surveyed(replace(origin, cluster=None), head), origin=origin, is_preview=True))
    sources = first + open_sources(origin.inputs[PREVIEW_FILES:], origin.reading)
    if not (is_large or (origin.cluster and all_files) or (size and any(source.is_large for source in sources))):
        return _surveyed(origin, ingest(origin.inputs, sources, origin.reading, origin.threads))
    try:
        return _read_to_disk(origin, sources, keep=origin.cache and all_files)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        problem = "There is no room" if full else f"{error.strerror}"
        raise IecError(
            f"{problem} for a working copy of the table in {cache.root()}",
            "Run `iec-tui cache --clear`, or set XDG_CACHE_HOME to a writable folder with space",
        ) from error


def column_names(origin: Origin) -> set[str]:
    """The columns that the table would have, from the heads of its inputs alone."""
    names = {name for source in open_sources(origin.inputs, origin.reading) for name in source.names}
    return names | {distinct_names([*names, FILE_COLUMN])[0][-1]} if len(origin.inputs) > 1 else names


def open_sources(inputs: Sequence[Input], reading: Reading) -> list[Source]:
    sources = []
    for given in inputs:
        checkpoint()
        with explained(given.name):
            sources.append(open_source(given, reading))
    return sources


def _surveyed(origin: Origin, read: Ingested) -> Table:
    pieces, n_rows = pieces_of(read.blocks, read.columns), sum(block.n_rows for block in read.blocks)
    runner = origin.cluster if origin.cluster and isinstance(read.blocks[0], DiskBlock) else origin.threads
    facts, sample = survey(pieces, read.columns, n_rows, runner)
    return Table(origin, read.columns, pieces, n_rows, facts, sample, read.report, runner)


def _read_to_disk(origin: Origin, sources: Sequence[Source], keep: bool) -> Table:
    say = current_watch().note
    kind, expected = "cached" if keep else "temporary", byte_size(_expected_bytes(origin.inputs, sources))
    say(f"Making a {kind} copy of the columns, about {expected} plus any text, in {cache.root()}")
    with ExitStack() as stack:
        folder = stack.enter_context(cache.draft())
        cluster = origin.cluster if all(given.is_file for given in origin.inputs) else None
        read = ingest(origin.inputs, sources, origin.reading, origin.threads, folder, cluster)
        table = _surveyed(origin, read)
        size = sum(pack.stat().st_size for pack in folder.glob("*.pack"))
        if keep and size > cache.limit_bytes():
            say(f"The copy takes {byte_size(size)}, which is over the cache's limit, so it goes at exit")
        elif keep and not any(given.has_changed for given in origin.inputs):
            entry = cache.publish(folder, origin, _index_of(table, folder))
            if index := cache.read_index(entry):
                say(f"The cached copy takes {byte_size(size)}; `iec-tui cache --clear` removes it")
                return _from_index(origin, entry, index)
        if origin.cluster:  # Its workers need the names, so the folder stays until the table goes.
            weakref.finalize(origin, stack.pop_all().close)
        return table  # Surveying mapped every pack, and a mapped file outlives its name.


def _expected_bytes(inputs: Sequence[Input], sources: Sequence[Source]) -> float:
    """Judged by the first rows of the largest input."""
    sizes = [given.stamp.size if given.stamp else 1 for given in inputs]
    place = sizes.index(max(sizes))
    with explained(inputs[place].name):
        first = first_batch(sources[place])
    return 8 * len(first.cells) * first.cells.num_columns / first.share * sum(sizes) / sizes[place] if first else 0


def _index_of(table: Table, folder: Path) -> cache.Index:
    def entry(block: Any) -> cache.BlockEntry:
        return cache.BlockEntry(block.pack.path.name, block.offset, block.n_rows, block.string_bytes)

    pack = Pack(folder / "sample.pack")
    with create(pack.path) as file:
        sample = write_block(MemoryBlock(table.sample.values, table.sample.strings), file, pack)
    blocks = tuple(entry(piece.block) for piece in table.pieces)
    rows = table.sample.row_numbers()
    return cache.Index(dict(table.columns), blocks, dict(table.facts), table.report, entry(sample), rows)


def _from_index(origin: Origin, folder: Path, index: cache.Index) -> Table:
    packs = {name: Pack(folder / name) for name in {entry.pack for entry in (*index.blocks, index.sample)}}

    def block(entry: cache.BlockEntry) -> DiskBlock:
        return DiskBlock(packs[entry.pack], entry.offset, len(index.columns), entry.n_rows, entry.string_bytes)

    pieces = pieces_of(map(block, index.blocks), index.columns)
    pieces[0]()  # Map it now, so that clearing the cache cannot pull it from under us.
    sample = Chunk(index.columns, *block(index.sample).load(), index.sample_rows)
    n_rows, runner = sum(entry.n_rows for entry in index.blocks), origin.cluster or origin.threads
    return Table(origin, index.columns, pieces, n_rows, index.facts, sample, index.report, runner)
