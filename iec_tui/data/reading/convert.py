"""One ordered pass over a source, turning its cells into blocks of values."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pyarrow as pa

from iec_tui.compute.reduction import Runner
from iec_tui.data.chunk import Column, key_of
from iec_tui.data.reading.batch import Batch, Oddities, Source
from iec_tui.data.reading.parsers import EXAMPLES, Parsed, parse
from iec_tui.data.reading.plan import Plan, Tally
from iec_tui.data.store import MemoryBlock, chunk_rows


@dataclass
class Findings:
    """What a pass met besides the values."""

    tallies: defaultdict[str, Tally] = field(default_factory=lambda: defaultdict(Tally))
    oddities: Oddities = field(default_factory=Oddities)
    share: float = 0.0


def convert(
    source: Source,
    plan: Plan,
    columns: Mapping[str, Column],
    constants: Mapping[str, str],
    runner: Runner,
    findings: Findings,
) -> Iterator[MemoryBlock]:
    """A block for each batch, with every one of `columns`: those that the source lacks are `constants` or gaps."""
    for block, parsed, batch in runner.map(partial(_converted, plan, columns, constants), source.batches()):
        for name, (column, readable) in parsed.items():
            findings.tallies[name].add(column, readable)
        findings.oddities.extend(batch.oddities)
        findings.share = batch.share
        if block.n_rows:
            yield block


def _converted(
    plan: Plan, columns: Mapping[str, Column], constants: Mapping[str, str], work: Callable[[], Batch]
) -> tuple[MemoryBlock, dict[str, tuple[Parsed, int]], Batch]:
    batch = work()
    n_rows, nothing = len(batch.cells), np.empty(0)
    values, strings, found = np.empty((len(columns), n_rows)), {}, {}
    given = dict(zip(batch.cells.schema.names, batch.cells.columns))
    for name, column in columns.items():
        if name in constants:
            level = constants[name]
            parsed = Parsed(np.array(key_of(level)), pa.repeat(level, n_rows), [level])
        elif name in given and name in plan.parsers:
            parsed = parse(given.pop(name), plan.parsers[name])
        else:
            parsed = Parsed(np.array(np.nan), pa.nulls(n_rows, pa.string()))
        values[column.index] = parsed.values
        if column.form == "string":
            strings[name] = parsed.strings
        readable = n_rows - int(np.count_nonzero(np.isnan(values[column.index])))
        found[name] = (replace(parsed, values=nothing, strings=None), readable)
    for name, cells in given.items():  # Keys that JSON Lines first used after the plan was made.
        found[name] = (Parsed(nothing, unreadable=n_rows, examples=[*filter(None, cells.to_pylist())][:EXAMPLES]), 0)
    return MemoryBlock(values, pa.record_batch(strings) if strings else None), found, batch


def regrouped(blocks: Iterator[MemoryBlock], n_columns: int) -> Iterator[MemoryBlock]:
    """The same rows in blocks of the standard size, so that results do not depend on a file's format."""
    size, filled = chunk_rows(n_columns), 0
    values, strings = np.empty((n_columns, size)), []
    for block in blocks:
        start = 0
        while start < block.n_rows:
            count = min(size - filled, block.n_rows - start)
            values[:, filled : filled + count] = block.values[:, start : start + count]
            if block.strings is not None:
                strings.append(block.strings.slice(start, count))
            filled, start = filled + count, start + count
            if filled == size:
                yield MemoryBlock(values, _joined(strings))
                values, strings, filled = np.empty((n_columns, size)), [], 0
    if filled:
        yield MemoryBlock(np.ascontiguousarray(values[:, :filled]), _joined(strings))


def _joined(strings: Sequence[pa.RecordBatch]) -> pa.RecordBatch | None:
    return pa.concat_batches(strings) if strings else None
