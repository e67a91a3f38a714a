"""SQLite databases, which are only ever read."""

import copy
import os
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from iec_tui.data.reading.batch import Batch, Source, distinct_names
from iec_tui.data.reading.formats.databases import Asked, chosen_table, not_a_select, with_log
from iec_tui.data.reading.formats.python_values import cells_of
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.typed_sources import SMALL_CELLS
from iec_tui.data.sql import identifier
from iec_tui.display import listed
from iec_tui.errors import IecError

BATCH_CELLS = 2**17  # Python objects, which are quicker to make while they are few.
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)
_TABLES = """
    SELECT name, type FROM sqlite_master AS own WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite!_%' ESCAPE '!'
    AND NOT EXISTS (SELECT 1 FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL%' AND instr(own.name, name || '_') = 1)
"""  # Less those that SQLite keeps for itself and for its search indexes.


def stamped(path: Path) -> Mapping[str, str]:
    return with_log(path, "-wal")


class SqliteTable(Source):
    """Any cell may have any type, and dates are text, so text is interpreted as in a CSV file."""

    typed, marks = False, "."

    def __init__(self, path: Path, reading: Reading) -> None:
        self._path, self._is_stored = path, False
        with connected(path) as database:
            table, is_view = _chosen(database, reading.table)
            self._table = identifier(table) + ("" if is_view else " NOT INDEXED")  # An index has another order.
            given = [entry[0] for entry in database.execute(f"SELECT * FROM {self._table} LIMIT 0").description]
            keys = [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?) WHERE pk", [table])]
            if not is_view:
                [(self.n_rows,)] = database.execute(f"SELECT count(*) FROM {identifier(table)}")
        self._rough_rows = self.n_rows or path.stat().st_size // (8 * len(given)) + 1
        self.names, self.unnamed, self.notes = distinct_names(given)
        self.roles = dict.fromkeys(keys, "key")
        self.is_large = self._rough_rows * len(given) > SMALL_CELLS
        self._all = dict(zip(self.names, map(identifier, given)))
        if not keys and not is_view and "rowid" not in map(str.lower, given):
            self._all = {"rowid": "rowid"} | self._all

    def only(self, names: Collection[str]) -> Source:
        some = copy.copy(self)
        some.names = self.among(names)
        return some

    def stored(self) -> Source:
        whole = copy.copy(self)
        whole.names, whole._is_stored = tuple(self._all), True
        whole.types = {name: pa.int64() for name, sql in self._all.items() if sql == "rowid"}
        return whole

    def batches(self) -> Iterator[Callable[[], Batch]]:
        return self._works("")

    def scattered(self, n_rows: int, places: int = 32) -> Iterator[Callable[[], Batch]]:
        return self._works(f"LIMIT {n_rows}")

    def _works(self, limit: str) -> Iterator[Callable[[], Batch]]:
        with connected(self._path) as database:
            columns = ", ".join(self._all[name] for name in self.names)
            cursor, done = database.execute(f"SELECT {columns} FROM {self._table} {limit}"), 0
            while rows := cursor.fetchmany(BATCH_CELLS // len(self.names)):
                done += len(rows)
                cells = _cells(rows, self.names, as_text=set(self.names) - set(self.types) if self._is_stored else ())
                yield partial(Batch, cells, min(done / self._rough_rows, 1.0))


def _cells(rows: Sequence[tuple[Any, ...]], names: Sequence[str], as_text: Collection[str]) -> pa.RecordBatch:
    columns = dict(zip(names, map(cells_of, zip(*rows))))
    return pa.record_batch(columns | {name: columns[name].cast(pa.string()) for name in columns if name in as_text})


def _chosen(database: sqlite3.Connection, wanted: str | None) -> tuple[str, bool]:
    """The name, and whether it is a view."""
    kinds = dict(database.execute(_TABLES))
    name = chosen_table(list(kinds), wanted, views=[name for name, kind in kinds.items() if kind == "view"])
    return name, kinds[name] == "view"


@contextmanager
def connected(path: Path) -> Iterator[sqlite3.Connection]:
    with path.open("rb") as file:
        keeps_log = file.read(20)[18:] == b"\2\2"
    # Even a reader would leave a log and its index beside a database that keeps one, but has none now.
    mode = "immutable=1" if keeps_log and not os.path.lexists(f"{path}-wal") else "mode=ro"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True, check_same_thread=False)) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            yield database
    except sqlite3.Error as error:
        raise IecError(f"SQLite says: {error}", "Check that it is whole, and that nothing is writing to it") from error


@contextmanager
def asked(path: Path, reading: Reading) -> Iterator[Asked]:
    """`reading.query`, ready to run, with every cell of its result as text."""

    def run() -> Iterator[pa.RecordBatch]:
        try:
            cursor = database.execute(reading.query or "")
            names = distinct_names([entry[0] for entry in cursor.description or ()])[0]
            while names and (rows := cursor.fetchmany(BATCH_CELLS // len(names))):
                yield _cells(rows, names, as_text=frozenset(names))
        except (sqlite3.Error, sqlite3.Warning) as error:
            if "authoriz" in str(error) or "one statement" in str(error):
                raise not_a_select() from error
            tables = f"Its tables are {listed(list(kinds), 20)}"
            hint = tables if "no such table" in str(error) else "Write it in SQLite's SQL"
            raise IecError(f"The query failed: {error}", hint) from error

    with connected(path) as database:
        kinds = dict(database.execute(_TABLES))
        if reading.table or ("data" not in map(str.lower, kinds) and list(kinds.values()).count("table") == 1):
            table, _ = _chosen(database, reading.table)
            database.execute(f"CREATE TEMP VIEW data AS SELECT * FROM main.{identifier(table)}")
        database.execute("PRAGMA query_only = ON")
        database.set_authorizer(_only_reading)
        yield Asked(run, database.interrupt, typed=False)


def _only_reading(action: int, subject: str | None, *_: str | None) -> int:
    # A function such as json_each is set up by what looks like a change of the schema, which `query_only` prevents.
    is_setup = (action, subject) == (sqlite3.SQLITE_UPDATE, "sqlite_master")
    return sqlite3.SQLITE_OK if action in _READING or is_setup else sqlite3.SQLITE_DENY
