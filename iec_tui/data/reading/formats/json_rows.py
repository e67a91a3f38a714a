"""JSON: an object on each line, an array of rows, or a document that holds one table."""

import codecs
import copy
import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa

from iec_tui.data.reading.batch import Batch, Oddities, Source, first_batch
from iec_tui.data.reading.compression import blocks
from iec_tui.data.reading.formats.databases import chosen_table
from iec_tui.data.reading.formats.parts import unified
from iec_tui.data.reading.formats.python_values import cells_of, keys_of, texts_of
from iec_tui.data.reading.options import MAX_COLUMNS, MAX_LINE_BYTES, Reading
from iec_tui.data.reading.stream import Lines, blocks_of_lines, is_large
from iec_tui.errors import IecError

BLOCK_BYTES = 2**20
DOCUMENT_BYTES = 2**28  # A document is held in memory, at about ten times its size.
_BETWEEN = re.compile(r"[\s,]*")
_DECODER = json.JSONDecoder()


def open_json(path: Path, reading: Reading) -> Source:
    texts = _texts(path, reading.encoding)
    head = next(texts)[0].lstrip()
    lines = [line for line in head.split("\n", 20)[:20] if line.strip()]
    if head.startswith("["):
        return _JsonValues(partial(_streamed, path, reading.encoding), is_large(path))
    if len(lines) > 1 and (head[0] != "{" or any(line[0] == "{" and _parsed(line) for line in lines[:2])):
        return _JsonLines(path, reading)
    with suppress(ValueError, RecursionError):
        if head[_DECODER.raw_decode(head)[1] :].strip():  # One object after another, as jq writes them.
            return _JsonValues(partial(_streamed, path, reading.encoding), is_large(path))
    pieces = [head]
    for text, _ in texts:
        pieces.append(text)
        if len(pieces) * BLOCK_BYTES > DOCUMENT_BYTES:
            raise IecError(f"It is one JSON object of over {DOCUMENT_BYTES >> 20} MB", "Save its rows as an array")
    if (document := _parsed("".join(pieces))) is None:
        raise _not_json()
    rows = _rows_in(document, reading.table)
    return _JsonValues(lambda: iter([(rows, 1.0)]), is_large=False)


class _Json(Source):
    """Each batch has the keys that its own rows use, so a key may first appear late in the file."""

    typed, marks, may_nest = False, ".", True
    _is_stored = False

    def _find_names(self) -> None:
        if not (first := first_batch(self)):
            raise IecError("It holds no JSON object with a value", "Write each row as an object")
        self.names = tuple(first.cells.schema.names)
        self._schema = first.cells.schema

    def stored(self) -> Source:
        """It takes a pass over the rows to learn all the keys, and what the nested ones hold."""
        whole, kinds = copy.copy(self), unified(work().cells.schema for work in self.batches())
        whole.names, whole.may_nest, whole._is_stored = tuple(kinds), False, True
        whole.types = {name: kind for name, kind in kinds.items() if pa.types.is_nested(kind)}
        return whole

    def _cells(self, rows: Sequence[dict[str, Any]]) -> pa.RecordBatch:
        if len(keys := keys_of(rows)) > MAX_COLUMNS:
            raise IecError(f"It has over {MAX_COLUMNS:,} different keys", "Keep fewer")
        keys = keys or list(getattr(self, "names", ()))[:1]  # Rows with no keys are still rows.
        columns = {name: [row.get(key) for row in rows] for name, key in zip(texts_of(keys).to_pylist(), keys)}
        return pa.record_batch({name: self._column(name, values) for name, values in columns.items()})

    def _column(self, name: str, values: list[Any]) -> pa.Array:
        if not self._is_stored:
            return cells_of(values)
        return cells_of(values).cast(self.types[name], safe=False) if name in self.types else texts_of(values)


class _JsonLines(_Json):
    def __init__(self, path: Path, reading: Reading) -> None:
        self._lines = partial(blocks_of_lines, path, reading.encoding)
        self._schema, self.is_large, self._keep_empty = None, is_large(path), reading.keep_empty
        self._find_names()

    def batches(self) -> Iterator[Callable[[], Batch]]:
        return (partial(self._batch, lines) for lines in self._lines())

    def scattered(self, n_rows: int, places: int = 32) -> Iterator[Callable[[], Batch]]:
        return self.batches() if places > 1 else iter([partial(self._slowly, next(self._lines()), n_rows)])

    def _batch(self, lines: Lines) -> Batch:
        """Arrow reads a block in which every line is an object with the first rows' keys and types."""
        import pyarrow.json

        if self._schema and not self._is_stored:
            data = lines.text.encode()
            with suppress(pa.ArrowException):
                table = pyarrow.json.read_json(
                    pa.BufferReader(data),
                    pyarrow.json.ReadOptions(use_threads=False, block_size=len(data) + 1),
                    pyarrow.json.ParseOptions(self._schema, unexpected_field_behavior="error"),
                )
                if len(table) == data.count(b"\n{") + 1 == data.count(b"\n") + (not data.endswith(b"\n")):
                    return Batch(table.combine_chunks().to_batches()[0], lines.share)
        return self._slowly(lines)

    def _slowly(self, lines: Lines, most: int | None = None) -> Batch:
        rows, oddities = [], Oddities()
        for number, line in enumerate(lines.split()[:most], lines.first_line):
            if isinstance(row := _parsed(line), dict):
                rows.append(row)
            elif line.strip() and self._keep_empty:
                rows.append({})
                oddities.add("{rows} had no whole JSON object, and count as empty", number)
            elif line.strip():
                oddities.add("left out {rows} with no whole JSON object", number)
        return Batch(self._cells(rows), lines.share, oddities)


class _JsonValues(_Json):
    def __init__(self, runs: Callable[[], Iterator[tuple[list[Any], float]]], is_large: bool) -> None:
        """`runs` gives some rows at a time, and how far through the file they end."""
        self._runs, self.is_large = runs, is_large
        first = next(runs(), ([], 0))[0][:2]
        self._header = first[0] if len(first) > 1 and _is_header(*first) else []
        self._find_names()
        if isinstance(first[0], list) and not self._header:
            self.unnamed = frozenset(self.names)

    def batches(self) -> Iterator[Callable[[], Batch]]:
        for number, (rows, share) in enumerate(self._runs()):
            yield partial(self._batch, rows[1:] if self._header and not number else rows, share)

    def _batch(self, rows: list[Any], share: float) -> Batch:
        if set(map(type, rows)) != {dict}:
            rows = [row if isinstance(row, dict) else self._record(row) for row in rows]
        return Batch(self._cells(rows), share)

    def _record(self, row: Any) -> dict[str, Any]:
        cells = row if isinstance(row, list) else [] if row is None else [row]
        names = chain(self._header, (f"x{number}" for number in range(len(self._header) + 1, len(cells) + 1)))
        return dict(zip(names, cells))


def _is_header(first: Any, second: Any) -> bool:
    """Whether an array of arrays begins with the names, which hold no number as the next row does."""

    def has_number(row: list[Any]) -> bool:
        return any(isinstance(_parsed(cell) if isinstance(cell, str) else cell, int | float) for cell in row)

    if not (isinstance(first, list) and isinstance(second, list) and all(isinstance(cell, str) for cell in first)):
        return False
    return len(set(first)) == len(first) and not has_number(first) and has_number(second)


def _streamed(path: Path, encoding: str | None) -> Iterator[tuple[list[Any], float]]:
    """The values of an array, or values with nothing between them, a block at a time."""
    pending, is_array = "", None
    for text, share in chain(_texts(path, encoding), [("\0", 1.0)]):  # The mark shows that a last number is whole.
        pending, rows, place = pending + text, [], 0
        if is_array is None:
            is_array = pending.lstrip().startswith("[")
            place = pending.index("[") + 1 if is_array else 0
        # All at once is quicker. It parses only if that brace ends a row, and not something within one.
        if run := _parsed(f"[{pending[place : (end := pending.rfind('},') + 1)].lstrip(', ')}]"):
            rows, place = run, end
        with suppress(ValueError, RecursionError):  # The rest is in the next block.
            while True:
                row, end = _DECODER.raw_decode(pending, place := _BETWEEN.match(pending, place).end())  # type: ignore[union-attr]
                if end + 2 > len(pending) and text != "\0":
                    break
                rows.append(row)
                place = end
        if len(pending := pending[place:]) > MAX_LINE_BYTES:
            raise _not_json()
        if rows:
            yield rows, share
    if pending.rstrip("\0").strip() != ("]" if is_array else ""):
        raise _not_json()


def _rows_in(document: dict[str, Any], wanted: str | None) -> list[Any]:
    """The rows of one object, as pandas and web services lay them out."""
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        rows = [dict(zip(map(str, document["columns"]), row)) for row in document["data"] if isinstance(row, list)]
        return _with_index(rows, document.get("index") or [])
    if tables := dict(_tables_in(document)):
        longest = max(tables, key=lambda name: len(tables[name]))
        rivals = [name for name, rows in tables.items() if len(rows) > 1 and name != "schema.fields"]
        return tables[chosen_table(list(tables) if wanted else rivals or [longest], wanted)]
    if all(isinstance(value, list) for value in values) and len(set(map(len, values))) == 1:
        return [dict(zip(document, row)) for row in zip(*values)]
    if not all(isinstance(value, dict) for value in values):
        return [document]
    if len(inner := keys_of(values)) < len(values):  # A table is taken to be longer than it is wide.
        return _with_index(values, list(document))
    return _with_index([{name: column.get(key) for name, column in document.items()} for key in inner], inner)


def _tables_in(document: dict[str, Any], depth: int = 3) -> Iterator[tuple[str, list[Any]]]:
    for name, value in document.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            yield name, value
        elif isinstance(value, dict) and depth:
            yield from ((f"{name}.{inner}", rows) for inner, rows in _tables_in(value, depth - 1))


def _with_index(rows: list[dict[str, Any]], index: Sequence[Any]) -> list[dict[str, Any]]:
    if len(index) != len(rows) or [*map(str, index)] == [*map(str, range(len(rows)))]:
        return rows
    return [{"index": key} | row for key, row in zip(index, rows)]


def _texts(path: Path, encoding: str | None) -> Iterator[tuple[str, float]]:
    decoder = None
    try:
        for block, share in blocks(path, BLOCK_BYTES):
            decoder = decoder or codecs.getincrementaldecoder(encoding := encoding or json.detect_encoding(block))()
            yield decoder.decode(block), share
    except UnicodeError as error:
        raise IecError(f"It cannot be read as {encoding}", "Name its encoding with --encoding") from error


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _not_json() -> IecError:
    return IecError("It is cut short, or is not valid JSON", "Check that it was saved in full")
