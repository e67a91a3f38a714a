"""Weka's ARFF files, dense or sparse."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from iec_tui.data.reading.batch import Batch, Oddities, Source, distinct_names
from iec_tui.data.reading.options import MAX_COLUMNS, Reading
from iec_tui.data.reading.stream import blocks_of_lines, is_large
from iec_tui.errors import IecError

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"(?i)\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)")
_CELL = re.compile(rf"(?:^|,)\s*({_QUOTED}(?=\s*(?:,|$))|[^,]*)\s*")
_SPACED_CELL = re.compile(rf"{_QUOTED}|\S+")
_SPARSE_CELL = re.compile(rf"(\d{{1,9}})\s+({_QUOTED}|[^\s,}}]+)")
_ENDING = re.compile(r"""(,\s*\{[\d.\s]*\})?,?\s*(\s%[^'"]*)?$""")  # A row's weight, a last comma, and a comment.
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_SPARSE_BATCH_CELLS = 2**21


class Arff(Source):
    """Cells are interpreted as in a CSV file, since converters often declare measurements as nominal."""

    typed, marks = False, "."

    def __init__(self, path: Path, reading: Reading) -> None:
        self._lines, self.is_large = partial(blocks_of_lines, path, reading.encoding), is_large(path)
        self._keep_empty = reading.keep_empty
        attributes, self._first_line = self._header()
        if not 0 < len(attributes) <= MAX_COLUMNS:
            raise IecError(f"It has {len(attributes):,} attributes", f"Give a table with 1 to {MAX_COLUMNS:,}")
        if any(kind.lower().startswith("relational") for _, kind in attributes):
            raise IecError("It is an ARFF file with relational attributes", "Make it one row for each instance")
        self.names, self.unnamed, self.notes = distinct_names([_unquoted(name) or "" for name, _ in attributes])
        # What a sparse row leaves out is 0, or the first level of a nominal attribute.
        self._absent = [_cells(kind.strip("{} \t"))[0] if kind.startswith("{") else "0" for _, kind in attributes]

    def _header(self) -> tuple[list[tuple[str, str]], int]:
        attributes = []
        for lines in self._lines():
            for number, line in enumerate(lines.split(), lines.first_line):
                if found := _ATTRIBUTE.match(line):
                    attributes.append((found[1], found[2]))
                elif line.strip().lower().startswith("@data"):
                    return attributes, number + 1
        raise IecError("It is an ARFF file with no @data line", "Check that it was saved in full")

    def batches(self) -> Iterator[Callable[[], Batch]]:
        for lines in self._lines():
            skipped = max(self._first_line - lines.first_line, 0)
            text, first = "".join(lines.text.split("\n", skipped)[skipped:]), lines.first_line + skipped
            if "{" not in text:
                yield partial(self._dense, text, first, lines.share)
                continue
            rows, step = text.split("\n"), max(_SPARSE_BATCH_CELLS // len(self.names), 1)
            for start in range(0, len(rows), step):
                yield partial(self._line_by_line, rows[start : start + step], first + start, lines.share)

    def _dense(self, text: str, first_line: int, share: float) -> Batch:
        if not any(mark in text for mark in ('"', "%", "\\", ", ", " ,", "\t")):
            types = dict.fromkeys(self.names, pa.string())
            with suppress(pa.ArrowInvalid, IndexError):
                table = pyarrow.csv.read_csv(
                    pa.py_buffer(data := text.encode()),
                    pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=self.names),
                    pyarrow.csv.ParseOptions(quote_char="'"),
                    pyarrow.csv.ConvertOptions(column_types=types, null_values=["?"], strings_can_be_null=True),
                )
                if len(table) == text.strip().count("\n") + 1:
                    return Batch(table.combine_chunks().to_batches()[0], share)
        return self._line_by_line(text.split("\n"), first_line, share)

    def _line_by_line(self, lines: Sequence[str], first_line: int, share: float) -> Batch:
        rows, oddities = [], Oddities()
        for number, line in enumerate(map(str.strip, lines), first_line):
            if not line or line.startswith("%"):
                continue
            if len(row := self._sparse(line) if line.startswith("{") else self._listed(line)) == len(self.names):
                rows.append(row)
            elif self._keep_empty:
                rows.append([None] * len(self.names))
                oddities.add("{rows} had the wrong number of values, and count as empty", number)
            else:
                oddities.add("left out {rows} with the wrong number of values", number)
        columns = zip(*rows) if rows else [()] * len(self.names)
        return Batch(pa.record_batch([pa.array(cells, pa.string()) for cells in columns], self.names), share, oddities)

    def _listed(self, line: str) -> list[str | None]:
        if line.endswith(("}", ",")) or "%" in line:
            line = _ENDING.sub("", line, count=1)
        cells = _cells(line)
        return [*map(_unquoted, _SPACED_CELL.findall(line))] if len(cells) < len(self.names) else cells

    def _sparse(self, line: str) -> list[str | None]:
        row = self._absent.copy()
        for place, cell in _SPARSE_CELL.findall(line):
            if int(place) >= len(row):
                return []
            row[int(place)] = _unquoted(cell)
        return row


def _cells(line: str) -> list[str | None]:
    return [
        _unquoted(cell.strip()) for cell in (_CELL.findall(line) if "'" in line or '"' in line else line.split(","))
    ]


def _unquoted(cell: str) -> str | None:
    if len(cell) > 1 and cell[0] == cell[-1] in "'\"":
        return re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[1]), cell[1:-1])
    return None if cell == "?" else cell
