"""Running `--query`. Its result is held in a nameless file, so that an export meets the very rows that were read."""

import json
import re
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from iec_tui.compute.watch import checkpoint
from iec_tui.data.query_tables import Stream, stream_of
from iec_tui.data.reading.formats import duck
from iec_tui.data.reading.formats.array_files import open_arrow
from iec_tui.data.reading.formats.databases import Asked
from iec_tui.data.reading.formats.known import format_of
from iec_tui.data.reading.inputs import Input, explained
from iec_tui.data.reading.stamps import Stamp
from iec_tui.data.table import Origin, Table
from iec_tui.errors import IecError

_POLL_SECONDS = 0.1


def answered(origin: Origin, read_table: Callable[[Origin], Table]) -> Origin:
    """`origin` with the result of its query, if it has one. `read_table` loads any source that has no types."""
    reading = origin.reading
    if reading.query is None:
        return origin if origin.answer is None else replace(origin, answer=None)
    if origin.answer and origin.answer.identity == repr(reading):
        return origin
    streams: Mapping[str, Stream] = {}
    if (asking := _asked_of_database(origin)) is None:
        unasked = replace(origin, reading=replace(reading, query=None), answer=None)
        streams = _streams(unasked, reading.query, read_table)
        asking = duck.asked(None, reading, streams)
    spool = tempfile.TemporaryFile()  # noqa: SIM115
    try:
        with asking as asked:
            _run(asked, spool)
    except IecError as error:
        # The engine can pass on only the text of what went wrong in a stream.
        raise next((stream.failure for stream in streams.values() if stream.failure), error) from None
    path = Path(f"/dev/fd/{spool.fileno()}")
    source = open_arrow(path, reading)
    source.typed, source.marks = asked.typed, "."
    source.roles = {name: role for stream in streams.values() for name, role in stream.roles.items()}
    source.notes += tuple({note: None for stream in streams.values() for note in stream.notes})
    answer = Input("the query's result", repr(reading), path, Stamp(spool.tell(), 0, ""), source, spool)
    return replace(origin, answer=answer)


def _asked_of_database(origin: Origin) -> AbstractContextManager[Asked] | None:
    """None unless the one input is a database, which runs a query by itself."""
    given, *others = origin.inputs
    if others or given.path is None or not given.is_file or given.path.is_dir():
        return None
    with explained(given.name):
        ask = format_of(given.path).ask
    return ask(given.path, origin.reading) if ask else None


def _streams(origin: Origin, query: str, read_table: Callable[[Origin], Table]) -> dict[str, Stream]:
    """The tables that the query mentions: `data` is all the inputs as one, and each also goes by its file's name."""
    with duck.connected(None) as engine:
        [(parsed,)] = engine.execute("SELECT json_serialize_sql(?, skip_empty := true)", [query]).fetchall()
    tables = {Path(given.name).name.partition(".")[0].lower(): (given,) for given in origin.inputs if given.is_file}
    text = query.lower().replace('""', '"')
    nodes: list[dict[str, Any]] = []
    json.loads(parsed, object_hook=nodes.append)
    is_parsed = not nodes[-1]["error"]
    used = {node["table_name"].lower() for node in nodes if "table_name" in node}
    uses_all = not is_parsed or _uses_unnamed_columns(nodes)
    return {
        name: stream_of(replace(origin, inputs=inputs), text, uses_all, read_table)
        for name, inputs in {**tables, "data": origin.inputs}.items()
        if name in used or (not is_parsed and re.search(rf"\b{re.escape(name)}\b", text))
    }


def _uses_unnamed_columns(nodes: Sequence[Mapping[str, Any]]) -> bool:
    """As `*` does, or a table's name in the place of a column. `nodes` are those of DuckDB's own parse."""
    tables = [node for node in nodes if node.get("type") == "BASE_TABLE"]
    rows = {node.get(key, "").lower() for node in tables for key in ("table_name", "alias")}
    return any(
        node.get("type") in ("STAR", "POSITIONAL_REFERENCE", "PIVOT", "SHOW_REF")
        or node.get("ref_type") == "NATURAL"
        or "column_name_alias" in node
        or node.get("column_names", ["?"])[-1].lower() in rows
        for node in nodes
    )


def _run(asked: Asked, spool: IO[bytes]) -> None:
    """On a thread of its own, so that a long query can be cancelled."""
    with ThreadPoolExecutor(1) as thread:
        writing = thread.submit(_write, asked, spool)
        try:
            while wait([writing], _POLL_SECONDS).not_done:
                checkpoint("Running the query")
        finally:
            while not writing.done():
                asked.interrupt()
                wait([writing], _POLL_SECONDS)
        writing.result()


def _write(asked: Asked, spool: IO[bytes]) -> None:
    writer = None
    try:
        for batch in filter(len, asked.run()):
            writer = writer or pa.ipc.new_stream(spool, batch.schema)
            writer.write_batch(batch)
        if writer is None:
            raise IecError("The query gives no rows", "Check its conditions")
        writer.close()
        spool.flush()
    except OSError as error:
        raise IecError(
            f"There is no room for the query's result in {tempfile.gettempdir()}", "Set TMPDIR to a folder with space"
        ) from error
