"""DuckDB files, and queries in an engine that can reach nothing but what it is given."""

import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from iec_tui.compute.threads import allowed_cores
from iec_tui.data.reading.formats.databases import Asked, chosen_table, not_a_select, with_log
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.typed_sources import Typed, of_batches
from iec_tui.data.sql import identifier, literal
from iec_tui.display import listed
from iec_tui.errors import IecError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

BATCH_ROWS = 2**15
_MEMORY_SHARE = 0.25  # Of the machine's. Beyond it, a query spills to a temporary folder.
_SCAN_THREADS = 4
_PLACE_ROWS = 4096
_TABLES = """
    SELECT schema_name, table_name, estimated_size FROM duckdb_tables() WHERE database_name = current_database()
    UNION ALL SELECT schema_name, view_name, NULL FROM duckdb_views() WHERE database_name = current_database()
"""


def stamped(path: Path) -> Mapping[str, str]:
    return with_log(path, ".wal")


def open_duckdb(path: Path, reading: Reading) -> Typed:
    with connected(path) as database:
        table, size = _chosen(_tables(database), reading.table)
        schema = pa.RecordBatchReader.from_stream(database.sql(f"FROM {table} LIMIT 0")).schema
        keys = database.execute(
            "SELECT unnest(constraint_column_names) FROM duckdb_constraints() WHERE constraint_type = 'PRIMARY KEY' "
            "AND ends_with(?, '.\"' || table_name || '\"')",
            [table],
        ).fetchall()

    def batches(numbers: Sequence[int], places: int | None) -> Iterator[pa.RecordBatch]:
        columns = ", ".join(f"#{number + 1}" for number in numbers)
        # A table is scanned in order by any number of threads, but a view may be anything.
        with connected(path, 1 if size is None else min(allowed_cores(), _SCAN_THREADS)) as database:
            wanted = [f"SELECT {columns} FROM {table}"]
            if places and size is not None and "rowid" not in map(str.lower, schema.names):
                starts = range(0, max(size, 1), max(size // places, _PLACE_ROWS))
                wanted = [f"{wanted[0]} WHERE rowid >= {start} LIMIT {_PLACE_ROWS}" for start in starts]
            for sql in wanted:
                yield from database.sql(sql).to_arrow_reader(BATCH_ROWS)

    source = of_batches(schema, path.stat().st_size // (4 * len(schema)) if size is None else size, batches)
    source.roles = {name: "key" for (name,) in keys}
    return source


def _tables(database: "DuckDBPyConnection") -> dict[str, tuple[str, int | None]]:
    """For each as a user would name it: how SQL does, and about how many rows it has, unless it is a view."""
    return {
        name if schema == "main" else f"{schema}.{name}": (f"{identifier(schema)}.{identifier(name)}", size)
        for schema, name, size in database.execute(_TABLES).fetchall()
    }


def _chosen(tables: Mapping[str, tuple[str, int | None]], wanted: str | None) -> tuple[str, int | None]:
    return tables[chosen_table(list(tables), wanted, [name for name, (_, size) in tables.items() if size is None])]


@contextmanager
def connected(path: Path | None, threads: int = 1) -> Iterator["DuckDBPyConnection"]:
    """An engine that has this database, read-only, and no other file, network, extension or secret."""
    import duckdb

    memory = int(_MEMORY_SHARE * os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    with tempfile.TemporaryDirectory(prefix="iec-tui-") as spill:
        settings: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "allow_persistent_secrets": False,
            "python_enable_replacements": False,
            "temp_directory": spill,
            "memory_limit": f"{memory}B",
            "threads": threads,
            "async_threads": 0,
        }
        try:
            with closing(duckdb.connect(config=settings)) as database:
                if path:
                    database.execute(f"ATTACH {literal(os.fspath(path))} AS {_alias(path)} (TYPE duckdb, READ_ONLY)")
                    database.execute(f"USE {_alias(path)}")
                database.execute(
                    "SET TimeZone = 'UTC'; SET enable_progress_bar = false; SELECT setseed(0);"
                    "SET enable_external_access = false; SET lock_configuration = true"
                )
                yield database
        except duckdb.Error as error:
            if "lock" in str(error) or "already attached" in str(error):
                raise IecError("It is open for writing elsewhere", "Close it there, or open it read-only") from error
            raise IecError(
                f"DuckDB says: {_reason(error)}", "Check that it is whole, and needs no other file"
            ) from error


@contextmanager
def asked(path: Path | None, reading: Reading, streams: Mapping[str, object] | None = None) -> Iterator[Asked]:
    """`reading.query`, ready to run over a database or over Arrow `streams`.

    It runs on one thread, since that gives the same rows in the same order every time.
    """
    import duckdb

    query = reading.query or ""

    def run() -> Iterator[pa.RecordBatch]:
        try:
            kinds = [statement.type for statement in database.extract_statements(query)]
            is_pivot = kinds == [duckdb.StatementType.MULTI] and "pivot" in query.lower()
            if not (is_pivot or kinds == [duckdb.StatementType.SELECT]) or (result := database.sql(query)) is None:
                raise not_a_select()
            yield from result.to_arrow_reader(BATCH_ROWS)
        except duckdb.PermissionException as error:
            raise IecError("A query can read only the source that was named", known) from error
        except (duckdb.Error, pa.ArrowException, OSError) as error:
            hints = [
                line.strip() for line in str(error).splitlines() if line.startswith(("Candidate bindings", "Did you"))
            ]
            hint = known if "Table with name" in str(error) else next(iter(hints), "Write it in DuckDB's SQL")
            raise IecError(f"The query failed: {_reason(error)}", hint.rstrip("?")) from error

    with connected(path) as database:
        tables = _tables(database) if path else {}
        known = f"Its tables are {listed(list(tables), 20)}" if path else "In a query, it is the table `data`"
        is_lone = "data" not in map(str.lower, tables) and sum(size is not None for _, size in tables.values()) == 1
        if path and (reading.table or is_lone):
            database.execute(f"CREATE TEMP VIEW data AS FROM {_alias(path)}.{_chosen(tables, reading.table)[0]}")
        for name, stream in (streams or {}).items():
            database.register(name, stream)
        yield Asked(run, database.interrupt)


def _alias(path: Path) -> str:
    """The name that DuckDB gives a database, by which its views may call it."""
    name = path.name.partition(".")[0]
    return identifier(f"{name}_db" if name.lower() in ("", "main", "memory", "system", "temp") else name)


def _reason(error: Exception) -> str:
    return str(error).splitlines()[0].split("Error: ")[-1].rstrip(".!")
