"""Any source as a table that a query can scan, with its columns of the types that they are read as."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.data.chunk import Chunk
from iec_tui.data.reading.batch import GENES, Role, Source, first_batch
from iec_tui.data.reading.inputs import explained, open_sources
from iec_tui.data.reading.options import Kind, Reading
from iec_tui.data.table import Origin, Table
from iec_tui.data.variables import Variable
from iec_tui.errors import IecError

_EXACT = 2**53  # A float holds every whole number below this.
_ENDLESS = 2**63 - 1  # DuckDB's infinite time.


@dataclass(eq=False)
class Stream:
    """It starts again each time that the engine asks, since a query may scan a table more than once."""

    schema: pa.Schema
    batches: Callable[[], Iterator[pa.RecordBatch]]
    roles: Mapping[str, Role]
    notes: Sequence[str]
    failure: IecError | None = None

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return pa.RecordBatchReader.from_batches(self.schema, self._watched()).__arrow_c_stream__()

    def _watched(self) -> Iterator[pa.RecordBatch]:
        try:
            yield from self.batches()
        except IecError as error:
            self.failure = error
            raise


def stream_of(origin: Origin, text: str, uses_all: bool, read_table: Callable[[Origin], Table]) -> Stream:
    """Unless a query `uses_all` the columns, only those in its `text`, which is in lower case, are read."""
    sources = open_sources(origin.inputs, origin.reading)
    reading = _about(origin.reading, {name for source in sources for name in source.names})
    if len(sources) == 1 and _is_ready(sources[0], reading):
        return _typed_stream(origin, sources[0], text, uses_all)
    table = read_table(replace(origin, reading=reading))
    # Ids that a float would round are kept as they are written.
    long: list[tuple[str, Kind]] = [(name, "text") for name, v in table.variables.items() if _is_too_long(v)]
    if long:
        table = read_table(replace(origin, reading=replace(reading, kinds=(*reading.kinds, *long))))
    variables = [
        variable
        for name, variable in table.variables.items()
        if _path(variable)[0].lower() in text or (uses_all and variable.report.role != "gene")
    ]
    variables = variables or [*table.variables.values()][:1]
    return Stream(
        _rows(table.sample.head(1), variables).schema,
        lambda: origin.threads.map(lambda piece: _rows(piece(), variables), table.pieces),
        {variable.embedding or variable.name: variable.report.role for variable in variables},
        table.report.notes,
    )


def _about(reading: Reading, names: set[str]) -> Reading:
    """Less what it says of columns that only the query's result has."""
    reading = reading.naming(names)
    missing = tuple(entry for entry in reading.missing if entry.rpartition("=")[0] in ("", *names))
    return replace(reading, missing=missing, kinds=tuple(pair for pair in reading.kinds if pair[0] in names))


def _is_ready(source: Source, reading: Reading) -> bool:
    """Whether a query can take the cells as they are stored."""
    return source.typed and not reading.missing and set(GENES).isdisjoint(source.roles.values())


def _typed_stream(origin: Origin, source: Source, text: str, uses_all: bool) -> Stream:
    stored, name = source.stored(), origin.inputs[0].name
    stored = stored if uses_all else stored.only([name for name in stored.names if name.lower() in text])
    with explained(name):
        if (first := first_batch(stored)) is None:
            raise IecError("It has names but no rows", "Check that it was saved in full")

    def batches() -> Iterator[pa.RecordBatch]:
        with explained(name):
            for batch in origin.threads.map(lambda work: work(), stored.batches()):
                yield batch.cells if batch.cells.schema == schema else batch.cells.cast(schema)

    schema = first.cells.schema
    return Stream(schema, batches, source.roles, source.notes)


def _is_too_long(variable: Variable) -> bool:
    facts = variable.facts
    is_long = variable.form == "number" and facts.whole and not variable.embedding
    return is_long and _EXACT <= max(abs(facts.low), abs(facts.high)) < 2**64


def _path(variable: Variable) -> tuple[str, ...]:
    return variable.report.path or (variable.embedding or variable.name,)


def _rows(chunk: Chunk, variables: Sequence[Variable]) -> pa.RecordBatch:
    """With structs and embeddings put together again."""
    return pa.record_batch(_fields(chunk, variables, 0))


def _fields(chunk: Chunk, variables: Sequence[Variable], depth: int) -> dict[str, pa.Array]:
    by_name = defaultdict(list)
    for variable in variables:
        by_name[_path(variable)[depth]].append(variable)
    fields = {}
    for name, members in by_name.items():
        if inside := [member for member in members if len(_path(member)) > depth + 1]:
            inner = _fields(chunk, inside, depth + 1)
            fields[name] = pa.StructArray.from_arrays([*inner.values()], [*inner])
        elif members[0].embedding:
            rows = np.stack([chunk[member.name] for member in members], axis=1)
            fields[name] = pa.FixedSizeListArray.from_arrays(pa.array(rows.ravel(), from_pandas=True), len(members))
        else:
            fields[name] = _column(chunk, members[0])
    return fields


def _column(chunk: Chunk, variable: Variable) -> pa.Array:
    if variable.form == "string":
        return chunk.text(variable.name).cast(pa.string())
    values, facts = chunk[variable.name], variable.facts
    gaps, finite = np.isnan(values), np.nan_to_num(values, posinf=0, neginf=0)
    if variable.form == "number":
        if not facts.whole or facts.infinite or not max(abs(facts.low), abs(facts.high)) < _EXACT:
            return pa.array(values, mask=gaps)
        whole, width = pa.array(finite.astype(np.int64), mask=gaps), variable.report.padded_width
        return pc.utf8_lpad(whole.cast(pa.string()), width, "0") if width > 1 else whole
    ticks = np.round(finite * 1e6).astype(np.int64)
    ticks[values == np.inf], ticks[values == -np.inf] = _ENDLESS, -_ENDLESS
    return pa.array(ticks, mask=gaps).view(pa.timestamp("us") if variable.form == "time" else pa.time64("us"))
