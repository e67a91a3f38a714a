"""The parts of a folder as one source, with the columns that their paths give."""

import copy
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import accumulate, islice

import numpy as np
import pyarrow as pa

from iec_tui.data.reading.arrow_types import as_arrow, as_json
from iec_tui.data.reading.batch import Batch, Derived, Oddities, Source, first_batch
from iec_tui.data.reading.typed_sources import spread
from iec_tui.display import counted, listed
from iec_tui.errors import IecError

RUN_BYTES = 2**22  # Smaller parts are read several to a batch.
_PARTS_NAMED = 20  # With more, a note on odd lines does not say which part they are in.

_Work = tuple[int, str, Callable[[], Batch]]  # With the number and the name of its part.


class Keyed(Derived):
    """One file, with a constant column for each `key=value` in its path."""

    def __init__(self, inner: Source, keys: Mapping[str, pa.Array]) -> None:
        super().__init__(inner)
        self._keys = _new_keys(keys, inner.names, inner.typed)
        n_cells = len(inner.names) - len(inner.matrix_names)
        self.names = (*inner.names[:n_cells], *self._keys, *inner.matrix_names)

    def stored(self) -> Source:
        return Keyed(self.inner.stored(), self._keys)

    def only(self, names: Collection[str]) -> Source:
        return Keyed(self.inner.only(names), self._keys)

    def changed(self, batch: Batch) -> Batch:
        cells = batch.cells
        for name, values in self._keys.items():
            cells = cells.append_column(name, pa.repeat(values[0], len(cells)))
        return replace(batch, cells=cells)


class Joined(Source):
    """Parts of any one format. `keys` has a value for each part."""

    def __init__(self, parts: Mapping[str, Source], sizes: Sequence[int], keys: Mapping[str, pa.Array]) -> None:
        self._parts, self._sizes, self._starts = parts, sizes, [0, *accumulate(sizes)]
        sources = list(parts.values())
        if len({source.typed for source in sources}) > 1 or any(source.matrix_names for source in sources):
            raise IecError("Its files cannot be read as one table", "Open them one at a time")
        self.typed, self.marks = sources[0].typed, sources[0].marks
        self.is_large = any(source.is_large for source in sources)
        own = {name: None for source in sources for name in source.names}
        self._keys = _new_keys(keys, own, self.typed)
        self.names = (*own, *self._keys)
        self.unnamed = frozenset().union(*(source.unnamed for source in sources))
        self.renamed = frozenset().union(*(source.renamed for source in sources))
        self.embeddings, self.paths, self.roles = (
            {name: value for source in sources for name, value in getattr(source, fact).items()}
            for fact in ("embeddings", "paths", "roles")
        )
        self.types = unified(pa.schema(source.types) for source in sources)
        noted = defaultdict(list)
        for part, source in parts.items():
            for note in source.notes:
                noted[note].append(part)
        notes = (note if len(some) == len(parts) else f"{listed(some, 2)}: {note}" for note, some in noted.items())
        self.notes = (*islice(notes, _PARTS_NAMED), *lacking({part: source.names for part, source in parts.items()}))
        heads = [head.cells.schema for head in map(first_batch, sources) if head] if self.typed else []
        self._kinds = unified(heads)

    def stored(self) -> Source:
        parts = {part: source.stored() for part, source in self._parts.items()}
        return self if parts == self._parts else Joined(parts, self._sizes, self._keys)

    def only(self, names: Collection[str]) -> Source:
        if not self.typed:
            return self
        some, wanted = copy.copy(self), {self.names[0], *names}  # A key alone would not say how many rows there are.
        some.names = self.among({*wanted, *self._keys})
        some._parts = {part: source.only(wanted) for part, source in self._parts.items()}
        some._kinds = {name: kind for name, kind in self._kinds.items() if name in wanted}
        return some

    def batches(self) -> Iterator[Callable[[], Batch]]:
        run: list[_Work] = []
        for number, (part, source) in enumerate(self._parts.items()):
            with naming(part):
                for work in source.batches():
                    if run and self._starts[number + 1] - self._starts[run[0][0]] > RUN_BYTES:
                        yield partial(self._batch, run)
                        run = []
                    run.append((number, part, work))
        if run:
            yield partial(self._batch, run)

    def scattered(self, n_rows: int, places: int = 32) -> Iterator[Callable[[], Batch]]:
        parts, numbers = list(self._parts.items()), spread(len(self._parts), places)
        rows = max(n_rows // len(numbers), 1)
        for number in numbers:
            part, source = parts[number]
            with naming(part):
                for work in islice(source.scattered(rows, places=1), 1):
                    yield partial(self._batch, [(number, part, work)], rows)

    def _batch(self, run: Sequence[_Work], most: int | None = None) -> Batch:
        tables, oddities = [], Oddities()
        for _, part, work in run:
            with naming(part):
                batch = work()
            tables.append(pa.Table.from_batches([batch.cells[:most]]))
            for what, (count, lines) in batch.oddities.found.items():
                if len(self._parts) > _PARTS_NAMED:
                    oddities.add(what, count=count)
                else:
                    oddities.add(f"{part.replace('{', '{{').replace('}', '}}')}: {what}", *lines, count=count)
        kinds = self._kinds or dict.fromkeys(self.names, pa.string()) | unified(table.schema for table in tables)
        schema = pa.schema({name: kind for name, kind in kinds.items() if name not in self._keys})
        numbers = [number for number, _, _ in run]
        cells = with_keys(tables, schema, {name: values.take(numbers) for name, values in self._keys.items()})
        start, stop = self._starts[numbers[-1] : numbers[-1] + 2]
        share = (start + batch.share * (stop - start)) / self._starts[-1]
        return Batch(pa.record_batch([*map(as_arrow, cells.columns)], cells.column_names), share, oddities)


def _new_keys(keys: Mapping[str, pa.Array], own: Collection[str], typed: bool) -> dict[str, pa.Array]:
    """Some writers also keep a key as a column in the file."""
    return {name: values if typed else values.cast(pa.string()) for name, values in keys.items() if name not in own}


@contextmanager
def naming(part: str) -> Iterator[None]:
    try:
        yield
    except IecError as error:
        raise IecError(f"In {part}, {error.message[0].lower()}{error.message[1:]}", error.hint) from error
    except (OSError, pa.ArrowException) as error:
        reason = str(error).splitlines()[0].rstrip(".")
        raise IecError(f"Its part {part} cannot be read: {reason}", "Check that it is whole and readable") from error


def lacking(names: Mapping[str, Collection[str]]) -> list[str]:
    """A note on the columns that some parts do not have, from the names in each."""
    layouts = Counter(frozenset(some) for some in names.values())
    everywhere, first = frozenset.intersection(*layouts), next(iter(names))
    if stranger := next((part for part, some in names.items() if set(some).isdisjoint(names[first])), None):
        raise IecError(f"{first} and {stranger} have no column name in common", "Open them one at a time")
    absent = sorted(frozenset.union(*layouts) - everywhere)
    short = len(names) - layouts[frozenset.union(*layouts)]
    return [f"{counted(short, 'part')} had no column {listed(absent)}, so those cells are gaps"] if absent else []


def unified(schemas: Iterable[pa.Schema]) -> dict[str, pa.DataType]:
    """For each column, a type that holds those of every part."""
    found: defaultdict[str, dict[pa.DataType, None]] = defaultdict(dict)
    for schema in schemas:
        for name, kind in zip(schema.names, schema.types):
            found[name][kind] = None
    return {name: widest(list(kinds)) for name, kinds in found.items()}


def widest(kinds: Sequence[pa.DataType]) -> pa.DataType:
    """A type that holds all of these different ones. Failing any other, that is text."""
    if len(kinds) == 1:
        return kinds[0]
    plain = [kind.value_type if pa.types.is_dictionary(kind) else kind for kind in kinds]
    if any(map(pa.types.is_timestamp, plain)):  # Dates are midnights, and times with no zone are in UTC.
        zone = "UTC" if any(getattr(kind, "tz", None) for kind in plain) else None
        is_moment = [pa.types.is_timestamp(kind) or pa.types.is_date(kind) for kind in plain]
        plain = [pa.timestamp(getattr(k, "unit", "s"), zone) if fits else k for k, fits in zip(plain, is_moment)]
    try:
        return pa.unify_schemas([pa.schema([("", kind)]) for kind in plain], promote_options="permissive").types[0]
    except pa.ArrowException:
        return pa.string()


def with_keys(tables: Sequence[pa.Table], schema: pa.Schema, keys: Mapping[str, pa.Array]) -> pa.Table:
    """The rows of `tables` in `schema`, and then `keys`, each of which has a value for each table."""
    joined = pa.concat_tables([_conformed(table, schema) for table in tables])
    owners = np.repeat(np.arange(len(tables)), [*map(len, tables)])
    fields = [*joined.schema, *(pa.field(name, values.type) for name, values in keys.items())]
    return pa.table([*joined.columns, *(values.take(owners) for values in keys.values())], pa.schema(fields))


def _conformed(table: pa.Table, schema: pa.Schema) -> pa.Table:
    if table.schema == schema:
        return table
    given, columns = dict(zip(table.column_names, table.columns)), []
    for field in schema:
        cells = given.get(field.name, pa.nulls(len(table), field.type))
        is_spelled = pa.types.is_nested(cells.type) and field.type == pa.string()
        # A float may round a long integer, as it would in any one file.
        columns.append(
            as_json(cells) if is_spelled else cells.cast(field.type, safe=not pa.types.is_floating(field.type))
        )
    return pa.table(columns, schema=schema)
