"""SQL over Arrow data, in an engine that can reach nothing else."""

import threading
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from iec_tui.errors import IecError

if TYPE_CHECKING:
    import duckdb

_SEALED: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "temp_directory": "",
    "error_on_division_by_zero": False,  # One such row would refuse the whole of `a % b`. It gives NULL instead.
    "memory_limit": "512MB",
    "threads": 1,  # The caller is already one of the runner's threads.
    "async_threads": 0,  # With no thread of its own, the engine also goes on working after a fork.
}
_local = threading.local()


def query(sql: str, data: pa.RecordBatch | None = None) -> pa.RecordBatch:
    """The result of `sql`, which sees `data` as the table `data`, with rows in order."""
    import duckdb

    connection = _connection()
    try:
        if data is not None:
            connection.register("data", pa.Table.from_batches([data]))
        result = pa.RecordBatchReader.from_stream(connection.sql(sql)).read_all()
    except (duckdb.Error, pa.ArrowException, OSError) as error:
        if "Out of Memory" in str(error):  # Through Arrow's stream, the class of an error is lost.
            raise MemoryError from error
        raise IecError(str(error).splitlines()[0].split("Error: ")[-1].rstrip(".")) from error
    finally:
        connection.unregister("data")
    columns = [column.combine_chunks() if len(column) else pa.nulls(0, column.type) for column in result.columns]
    return pa.RecordBatch.from_arrays(columns, result.column_names)


def literal(text: str) -> str:
    return "'" + text.replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _connection() -> "duckdb.DuckDBPyConnection":
    import duckdb

    if not hasattr(_local, "connection"):
        _local.connection = duckdb.connect(config=_SEALED)
        _local.connection.execute(
            "SET TimeZone = 'UTC'; SET enable_progress_bar = false; SET lock_configuration = true"
        )
    return _local.connection
