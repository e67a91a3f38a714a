"""From inputs to a table: in memory when small, through the cache when large."""

import errno
import weakref
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

import pyarrow as pa

from iec_tui.compute.reduction import Damaged
from iec_tui.compute.threads import Inline
from iec_tui.compute.watch import current_watch
from iec_tui.data import cache
from iec_tui.data.chunk import Block, Chunk, MemoryBlock
from iec_tui.data.packs import DiskBlock, Extent, Packs, restorer, write_block
from iec_tui.data.preview import previewed
from iec_tui.data.query import answered
from iec_tui.data.reading.batch import FILE_COLUMN, GENES, Source, first_batch
from iec_tui.data.reading.ingest import Disk, Ingested, file_column_beside, ingest
from iec_tui.data.reading.inputs import Input, explained, open_sources
from iec_tui.data.reading.typed_sources import spread
from iec_tui.data.selecting import columns_in_use
from iec_tui.data.store import pieces_of
from iec_tui.data.survey import survey
from iec_tui.data.table import Origin, Table
from iec_tui.display import byte_size
from iec_tui.errors import IecError

SMALL_BYTES = 2**25  # Of input. With more, a table has a preview and goes through the cache.
PREVIEW_FILES = 16


def read_table(origin: Origin, on_preview: Callable[[Table], None] | None = None) -> Table:
    """The whole table. If that will take a while, `on_preview` first gets a table of a few of its rows."""
    origin = answered(origin, read_table)
    with suppress(OSError):
        cache.tidy()
    if cached := _from_cache(origin):
        return cached

    few = [origin.parts[place] for place in spread(len(origin.parts), PREVIEW_FILES)]
    glances = open_sources(few, origin.reading, glance=True)
    size = sum(given.stamp.size for given in origin.parts if given.stamp)
    is_large = size > SMALL_BYTES or (size > 0 and any(source.is_large for source in glances))
    if is_large and on_preview:
        with suppress(IecError):  # A few rows may lack what the whole table has.
            preview = _surveyed(origin, previewed(few, glances, origin.reading))
            on_preview(replace(preview, is_preview=True))
    is_open = len(few) == len(origin.parts) and not any(source.is_glance for source in glances)
    sources = glances if is_open else open_sources(origin.parts, origin.reading)
    is_large = is_large or (size > 0 and any(source.is_large for source in sources))
    if is_large and (narrow := _narrowed(sources, origin)) != sources:
        sources = narrow
    elif origin.in_use and (cached := _from_cache(origin := replace(origin, in_use=None))):
        return cached
    if not (is_large or (origin.cluster and origin.is_files)):
        return _surveyed(origin, ingest(origin.parts, sources, origin.reading, origin.threads))
    try:
        return _read_to_disk(origin, sources, keep=origin.cache and origin.is_files)
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        problem = "There is no room" if full else f"{error.strerror}"
        raise IecError(
            f"{problem} for a working copy of the table in {cache.root()}",
            "Run `iec-tui cache --clear`, or set XDG_CACHE_HOME to a writable folder with space",
        ) from error


def column_names(origin: Origin) -> set[str]:
    """The columns that the table would have, from the heads of its inputs alone."""
    origin = answered(origin, read_table)
    names = {name for source in open_sources(origin.parts, origin.reading) for name in source.names}
    return names | {file_column_beside(names)} if len(origin.parts) > 1 else names


def _narrowed(sources: list[Source], origin: Origin) -> list[Source]:
    """Without the columns that are not in use, where a format can pass over them."""
    # Text is read whole in any case, and JSON may bring a new key at any row.
    if not origin.in_use or not all(source.typed or source.n_rows is not None for source in sources):
        return sources
    reading, names = origin.reading, {name: None for source in sources for name in (*source.names, FILE_COLUMN)}
    named = [*dict(reading.kinds), *filter(None, (entry.rpartition("=")[0] for entry in reading.missing))]
    if (used := columns_in_use([*origin.in_use, *named, FILE_COLUMN], names)) is None:
        return sources
    for source in sources:
        if not used.isdisjoint(source.embeddings):  # Its groups are named from whatever text is beside it.
            others = (name for name in source.names if name not in source.embeddings)
            used.update(name for name in others if source.roles.get(name) not in GENES)
    return [source.only(used) for source in sources]


def _surveyed(origin: Origin, read: Ingested, packs: Packs | None = None) -> Table:
    blocks = [DiskBlock(packs, kept) if packs and isinstance(kept, Extent) else kept for kept in read.blocks]
    pieces, n_rows = pieces_of(cast(list[Block], blocks), read.columns), sum(block.n_rows for block in blocks)
    runner = origin.cluster if origin.cluster and packs else origin.threads
    facts, sample = survey(pieces, read.columns, n_rows, runner)
    return Table(_spelt(origin, read.columns), read.columns, pieces, n_rows, facts, sample, read.report, runner)


def _spelt(origin: Origin, columns: Collection[str]) -> Origin:
    """So that a save or a model names each column as the table does."""
    return replace(origin, reading=origin.reading.naming(columns))


def _read_to_disk(origin: Origin, sources: Sequence[Source], keep: bool) -> Table:
    say = current_watch().note
    kind, expected = "cached" if keep else "temporary", byte_size(_expected_bytes(origin.parts, sources))
    say(f"Making a {kind} copy of the columns, up to about {expected} plus any text, in {cache.root()}")
    with ExitStack() as stack:
        folder = stack.enter_context(cache.draft())
        cluster = origin.cluster if origin.is_files else None
        disk = Disk(partial(write_block, folder), partial(cache.remove_packs, folder))
        read = ingest(origin.parts, sources, origin.reading, origin.threads, disk, cluster)
        extents = tuple(cast(Sequence[Extent], read.blocks))
        packs = _opened(origin, folder, extents)
        table, size = _surveyed(origin, read, packs), sum(extent.nbytes for extent in extents)
        if keep and size > cache.limit_bytes():
            say(f"The copy takes {byte_size(size)}, which is over the cache's limit, so it goes at exit")
        elif keep and not any(given.has_changed for given in origin.parts):
            sample, rows = write_block(folder, cast(MemoryBlock, table.sample.block)), table.sample.row_numbers()
            index = cache.Index(dict(table.columns), extents, dict(table.facts), table.report, sample, rows)
            if entry := cache.publish(folder, origin, index):
                packs.folder = entry
                say(f"The cached copy takes {byte_size(size)}; `iec-tui cache --clear` removes it")
                return table
        if origin.cluster:  # Its workers need the names, so the folder stays until the table goes.
            weakref.finalize(packs, stack.pop_all().close)
        return table  # The packs are open, and an open file outlives its name.


def _expected_bytes(inputs: Sequence[Input], sources: Sequence[Source]) -> float:
    """Judged by the first rows of the largest input."""
    sizes = [given.stamp.size if given.stamp else 1 for given in inputs]
    place = sizes.index(max(sizes))
    with explained(inputs[place].name):
        if (first := first_batch(sources[place])) is None:
            return 0
    kinds = first.cells.schema.types
    widths = [kind.bit_width / 8 if pa.types.is_primitive(kind) else 1 if sources[place].typed else 8 for kind in kinds]
    if first.matrix is not None:
        widths.append((first.matrix.data.nbytes + first.matrix.indices.nbytes) / len(first.cells))
    return sum(widths) * (sources[place].n_rows or len(first.cells) / first.share) * sum(sizes) / sizes[place]


def _from_cache(origin: Origin) -> Table | None:
    folder = cache.folder_for(origin)
    if not (origin.cache and origin.is_files) or (index := cache.read_index(folder)) is None:
        return None
    try:
        packs, sampled = _opened(origin, folder, index.blocks), DiskBlock(Packs(folder), index.sample)
        sample = Chunk(index.columns, MemoryBlock([*map(sampled.cells, range(sampled.width))]), index.sample_rows)
    except (OSError, Damaged):
        cache.drop(folder)
        return None
    pieces = pieces_of((DiskBlock(packs, extent) for extent in index.blocks), index.columns)
    n_rows, runner = sum(extent.n_rows for extent in index.blocks), origin.cluster or origin.threads
    origin = _spelt(origin, index.columns)
    return Table(origin, index.columns, pieces, n_rows, index.facts, sample, index.report, runner)


def _opened(origin: Origin, folder: Path, extents: Sequence[Extent]) -> Packs:
    packs = Packs(folder, partial(_repair, origin, extents))
    packs.hold(extent.pack for extent in extents)
    return packs


def _repair(origin: Origin, extents: Sequence[Extent], folder: Path) -> None:
    """Read the inputs again into the same places. It is called from within a job, so it cannot use the pool."""
    if any(given.has_changed for given in origin.parts):
        raise IecError("The cached copy is damaged, and the input has changed since it was made", "Open it again")
    current_watch().note("The cached copy is damaged, so the table is being read again")
    disk = Disk(restorer(folder, extents), lambda: None)
    with suppress(OSError):  # The caller finds that it is still damaged, and says so.
        sources = _narrowed(open_sources(origin.parts, origin.reading), origin)
        ingest(origin.parts, sources, origin.reading, Inline(), disk)
