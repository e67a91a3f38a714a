"""Turning a source's batches of cells into blocks of about the standard size."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.data.chunk import Column, MemoryBlock
from iec_tui.data.columns import Numbers, Sparse, Stored, Strings, narrowed, numbers_of, strings_of
from iec_tui.data.packs import Extent
from iec_tui.data.reading.arrow_types import infinities
from iec_tui.data.reading.batch import Batch, Oddities
from iec_tui.data.reading.numbers import PLAIN
from iec_tui.data.reading.options import MAX_LEVELS
from iec_tui.data.reading.parsers import EXAMPLES, Parser, as_text, form_of, parse
from iec_tui.data.reading.plan import CellTally

BLOCK_BYTES = 2**26  # Long strings and sparse matrices reach this before they reach the standard number of rows.


def chunk_rows(n_columns: int) -> int:
    """About 4 million cells, or up to 16 million where that keeps a wide table's columns long enough to count in."""
    return int(min(max(2**22 / n_columns, min(2**16, 2**24 / n_columns)), 2**19))


@dataclass
class Findings:
    """What a pass met besides the values."""

    tallies: defaultdict[str, CellTally] = field(default_factory=lambda: defaultdict(CellTally))
    oddities: Oddities = field(default_factory=Oddities)
    share: float = 0.0

    def extend(self, later: "Findings") -> None:
        for name, tally in later.tallies.items():
            self.tallies[name].add(tally, tally.readable)
        self.oddities.extend(later.oddities)
        self.share = later.share


@dataclass(frozen=True, eq=False)
class Conversion:
    """How one source's batches become blocks with all of `columns`. Those that it lacks are `constants` or gaps."""

    columns: Mapping[str, Column]
    parsers: Mapping[str, Parser]
    constants: Mapping[str, str]
    matrix_names: tuple[str, ...]

    @cached_property
    def _dense(self) -> dict[str, Column]:
        return {name: column for name, column in self.columns.items() if not column.is_sparse}

    @cached_property
    def block_rows(self) -> int:
        return chunk_rows(max(len(self._dense), 1))

    def block_of(self, batch: Batch) -> tuple[MemoryBlock, Findings]:
        """The block may share the batch's memory."""
        n_rows, stored, found = len(batch.cells), list[Stored](), Findings(oddities=batch.oddities, share=batch.share)
        given = dict(zip(batch.cells.schema.names, batch.cells.columns))
        for name, column in self._dense.items():
            tally = found.tallies[name]
            if name in given and name in self.parsers:
                convert = _strings if column.form == "string" else _numbers
                stored.append(convert(given.pop(name), self.parsers[name], tally))
            elif column.form == "string":
                stored.append(_strings(pa.repeat(pa.scalar(self.constants.get(name), "string"), n_rows), None, tally))
            else:
                stored.append(numbers_of(pa.nulls(n_rows, pa.int8())))
        for name, cells in given.items():  # Keys that JSON Lines first used after the plan was made.
            found.tallies[name] = CellTally(unreadable=n_rows, examples=[*filter(None, cells.to_pylist())][:EXAMPLES])
        if len(self._dense) < len(self.columns):
            stored += self._matrices(batch.matrix)
        return MemoryBlock(stored), found

    def _matrices(self, matrix: Any) -> list[Sparse]:
        by_column, places = matrix.tocsc(), {name: place for place, name in enumerate(self.matrix_names)}
        if not (narrow := numbers_of(pa.array(by_column.data))).has_gaps:
            by_column.data = narrow.values
        bands: defaultdict[int, list[int]] = defaultdict(list)
        for name, column in self.columns.items():
            if column.is_sparse:
                bands[column.index].append(places[name])
        return [Sparse(by_column[:, band]) for band in bands.values()]

    def split(self, block: MemoryBlock) -> list[MemoryBlock]:
        """In equal parts, none much longer than the standard."""
        count = round(block.n_rows / self.block_rows)
        if count <= 1:
            return [block] if block.n_rows else []
        ends = [block.n_rows * part // count for part in range(count + 1)]
        return [MemoryBlock([cells.take(slice(*span)) for cells in block.stored]) for span in pairwise(ends)]

    def is_full(self, blocks: Sequence[MemoryBlock]) -> bool:
        """Whether these are enough to make a block of."""
        if sum(block.n_rows for block in blocks) >= 0.7 * self.block_rows:
            return True
        return sum(block.nbytes for block in blocks) >= BLOCK_BYTES

    def regrouped(self, blocks: Iterable[MemoryBlock | Extent]) -> Iterator[list[MemoryBlock] | Extent]:
        """Runs of short blocks that are to be joined. Those that are already on disk pass through."""
        run: list[MemoryBlock] = []
        for block in blocks:
            if isinstance(block, MemoryBlock):
                run.append(block)
            if run and (isinstance(block, Extent) or self.is_full(run)):
                yield run
                run = []
            if isinstance(block, Extent):
                yield block
        if run:
            yield run


def _numbers(cells: pa.Array, parser: Parser, tally: CellTally) -> Numbers:
    kind = cells.type
    if (endless := infinities(cells)) is not None:
        cells, tally.gap_cells = pc.if_else(endless.is_null(), cells, None), endless.drop_null().unique().to_pylist()
    is_plain = pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_temporal(kind)
    if is_plain and form_of(kind) == parser.form and parser.style == PLAIN and not parser.codes:
        numbers = numbers_of(cells, parser.rounded)
    else:
        parsed = parse(cells, parser)
        numbers = narrowed(parsed.values) if parsed.ticks is None else numbers_of(parsed.ticks)
        tally.add(parsed, 0)
    tally.readable = len(numbers) - int(np.count_nonzero(numbers.gaps()))
    if pa.types.is_floating(kind) and tally.readable < len(cells) - cells.null_count and pc.is_nan(cells).true_count:
        tally.gap_cells = ["NaN"]
    return numbers


def _strings(cells: pa.Array, parser: Parser | None, tally: CellTally) -> Strings:
    """Only the distinct cells are cleaned, and no cell that came as a dictionary code is ever spelled out."""
    coded = cells if pa.types.is_dictionary(cells.type) else as_text(cells).dictionary_encode()
    entries = coded.dictionary
    if parser:
        tally.add(parsed := parse(entries, parser), 0)
        entries = parsed.strings
    strings = strings_of(coded.indices.cast(pa.int32()).fill_null(-1).to_numpy(), entries)
    tally.readable = len(strings) - int(np.count_nonzero(strings.gaps()))
    tally.levels = set(strings.levels.to_pylist()) if len(strings.levels) <= MAX_LEVELS else None
    return strings
