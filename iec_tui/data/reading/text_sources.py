"""Sources whose cells are all text: delimited files, workbooks and JSON Lines."""

import datetime
import json
import re
from collections.abc import Callable, Iterator
from functools import partial, reduce
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from iec_tui.data.reading.batch import Batch, Oddities, Source, distinct_names
from iec_tui.data.reading.layout import find_layout
from iec_tui.data.reading.options import MAX_COLUMNS, Reading
from iec_tui.data.reading.records import DELIMITERS, HEAD_LINES, Record, find_delimiter, split
from iec_tui.data.reading.rows import EMPTY, fit_rows
from iec_tui.data.reading.spacing import spacing_of
from iec_tui.data.reading.spellings import PARTITION_COLUMN, WOULD_RUN
from iec_tui.data.reading.stream import Lines, blocks_of_lines, is_large
from iec_tui.data.reading.totals import may_sum_up
from iec_tui.display import exact, listed
from iec_tui.errors import IecError, unknown

_ENCODING_NAMES = {"cp1252": "Windows-1252", "utf_16": "UTF-16", "utf_16_le": "UTF-16", "utf_16_be": "UTF-16"}


class Delimited(Source):
    typed = False

    def __init__(self, path: Path, reading: Reading) -> None:
        self.path, self.encoding = path, reading.encoding
        head, encoding = self._head()
        self.delimiter = reading.delimiter or find_delimiter(head)
        self.spacing = spacing_of(head) if self.delimiter == " " else None
        records = list(split(head, self.delimiter, spacing=self.spacing))
        self.layout = find_layout(records, reading.header, is_spaced=self.delimiter == " ")
        self.is_export = PARTITION_COLUMN in self.layout.header
        header = _rearmed(pa.array(self.layout.header)).to_pylist() if self.is_export else self.layout.header
        self.names, self.unnamed, renamed = distinct_names(header)
        self.marks, self.is_large = ",." if self.delimiter == ";" else ".,", is_large(path)
        notes = [f"read as {_ENCODING_NAMES[encoding]}"] if encoding in _ENCODING_NAMES else []
        if self.delimiter != "," and len(self.names) > 1:
            notes.append(f"separated by {DELIMITERS.get(self.delimiter, self.delimiter)}")
        self.notes = (*notes, *self.layout.notes, *renamed)

    def _head(self) -> tuple[list[str], str]:
        head: list[str] = []
        for lines in blocks_of_lines(self.path, self.encoding):
            head += lines.text.removesuffix("\n").split("\n", HEAD_LINES)[:HEAD_LINES]
            if len(head) > 10:
                break
        start = "".join(head[:50])[:10_000]
        if len(re.findall("[\x00-\x08\x0e-\x1a\x1c-\x1e]", start)) > max(len(start) / 20, 2):
            raise IecError("It is a binary file of no kind that iec-tui reads", "Save the table as CSV or Parquet")
        if re.match(r"\s*(<!doctype|<html|<\?xml|\[\s*[{\[])", start, re.I):
            raise IecError("It holds HTML, XML or a JSON array", "Save the table as CSV, Parquet or JSON Lines")
        return head, lines.encoding

    def batches(self) -> Iterator[Callable[[], Batch]]:
        for lines in blocks_of_lines(self.path, self.encoding):
            yield partial(self._batch, lines)

    def _batch(self, lines: Lines) -> Batch:
        skipped = max(self.layout.first_line - lines.first_line, 0)
        parts = lines.text.split("\n", skipped)
        text = parts[skipped] if len(parts) > skipped else ""
        unfinished = bool(text) and not text.endswith("\n")
        ends = [0] * (lines.first_line <= self.layout.first_line) + [-1] * lines.is_last
        if regular := self._regular(text, lines.line_ends - skipped + unfinished, ends):
            cells, oddities = regular
        else:
            records = split(text.split("\n"), self.delimiter, lines.first_line + skipped, self.spacing)
            cells, oddities = fit_rows(records, self.layout, self.names, lines.is_last, unfinished)
        if self.is_export:
            cells = pa.record_batch([*map(_rearmed, cells.columns)], cells.schema.names)
        return Batch(cells, lines.share, oddities)

    def _regular(self, text: str, n_lines: int, ends: list[int]) -> tuple[pa.RecordBatch, Oddities] | None:
        """The block split by Arrow, provided that every line of it is an ordinary row. `ends` are the table's own."""
        if self.delimiter == " " or not self.delimiter.isascii() or len(self.names) == 1:
            return None
        if '"' in text and (f'{self.delimiter} "' in text or '\\"' in text or text.count('"') % 2):
            return None
        data = text.encode()
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(data),
                pyarrow.csv.ReadOptions(use_threads=False, block_size=len(data) + 1, column_names=self.names),
                pyarrow.csv.ParseOptions(delimiter=self.delimiter),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(self.names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        if table.num_rows != n_lines:
            return None
        [cells], oddities = table.combine_chunks().to_batches(), Oddities()
        if any(may_sum_up([column[end].as_py() for column in cells.columns], end < 0) for end in ends):
            return None
        first, last = pc.utf8_trim_whitespace(cells[0]), self.layout.header[-1]
        if pc.any(pc.starts_with(first, "#")).as_py() or (last and pc.any(pc.equal(cells[-1], last)).as_py()):
            return None  # Perhaps a comment, or the header again.
        if pc.any(pc.equal(first, "")).as_py():
            filled = reduce(pc.or_, (pc.not_equal(pc.utf8_trim_whitespace(column), "") for column in cells.columns))
            if filled.false_count:
                oddities.add(EMPTY, count=filled.false_count)
                cells = cells.filter(filled)
        return cells, oddities


def _rearmed(cells: pa.Array) -> pa.Array:
    """Without the apostrophes that an export of ours puts before what a spreadsheet would run."""
    if not pc.starts_with(cells, "'").true_count:
        return cells
    return pc.replace_substring_regex(cells, f"^'({WOULD_RUN})", r"\1")


class Workbook(Source):
    typed = is_large = False
    marks = ".,"

    def __init__(self, path: Path, reading: Reading) -> None:
        import python_calamine

        try:
            with path.open("rb") as file:
                book = python_calamine.CalamineWorkbook.from_filelike(file)
            sheet, rows = self._chosen(
                book.sheet_names, reading.sheet, partial(book.get_sheet_by_name, load_merged_cells=False)
            )
        except python_calamine.CalamineError as error:
            raise IecError("It is an archive or a damaged workbook", "Unpack it, or save it again as xlsx") from error
        self._records = [Record(line, [*map(_cell_text, row)]) for line, row in enumerate(rows, 1)]
        self.layout = find_layout(self._records[:HEAD_LINES], reading.header)
        self.names, self.unnamed, renamed = distinct_names(self.layout.header)
        others = [name for name in book.sheet_names if name != sheet]
        choice = [f"read sheet '{sheet}' (--sheet chooses {listed(others)})"] if others and not reading.sheet else []
        self.notes = (*choice, *self.layout.notes, *renamed)

    @staticmethod
    def _chosen(names: list[str], wanted: str | None, sheet_named: Callable) -> tuple[str, list[list[object]]]:
        """The sheet that was asked for, or else the first with something like a table."""
        if wanted is None:
            sizes = ((name, sheet_named(name)) for name in names)
            wanted = next((name for name, sheet in sizes if sheet.height > 1 and sheet.width > 1), names[0])
        elif wanted not in names and wanted.isdecimal() and 1 <= int(wanted) <= len(names):
            wanted = names[int(wanted) - 1]
        if wanted not in names:
            raise unknown("sheet", wanted, names)
        return wanted, sheet_named(wanted).to_python(skip_empty_area=False)

    def batches(self) -> Iterator[Callable[[], Batch]]:
        cells, oddities = fit_rows(self._records[self.layout.first_line - 1 :], self.layout, self.names, at_end=True)
        yield lambda: Batch(cells, 1.0, oddities)


def _cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return re.sub(r"\.\d{3}$", r"\g<0>0", exact(cell))  # So that 1.234 can never be taken for a thousand.
    if isinstance(cell, datetime.timedelta):
        return exact(cell.total_seconds())
    if isinstance(cell, dict | list):
        return json.dumps(cell, ensure_ascii=False)
    return "" if cell is None else str(cell).lower() if isinstance(cell, bool) else str(cell).strip()


class JsonLines(Source):
    """Each batch has the keys that its own lines use, so a key may first appear late in the file."""

    typed = False
    marks = "."
    unnamed: frozenset[str] = frozenset()
    notes: tuple[str, ...] = ()

    def __init__(self, path: Path, reading: Reading) -> None:
        self.path, self.encoding, self.is_large = path, reading.encoding, is_large(path)
        self.names = tuple(next(self.batches())().cells.schema.names)
        if not self.names:
            raise IecError("It is not JSON Lines", "Write one JSON object on each line")

    def batches(self) -> Iterator[Callable[[], Batch]]:
        for lines in blocks_of_lines(self.path, self.encoding, quoted=False):
            yield partial(self._batch, lines)

    @staticmethod
    def _batch(lines: Lines) -> Batch:
        decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode
        rows, oddities = [], Oddities()
        for number, line in enumerate(lines.split(), lines.first_line):
            try:
                row = decode(line) if line.strip() else {}
            except (ValueError, RecursionError):
                row = None
            if not isinstance(row, dict):
                oddities.add("left out {rows} with no whole JSON object", number)
            elif any(isinstance(cell, dict | list) for cell in row.values()):  # Whose numbers must stay numbers.
                rows.append(
                    row | {key: cell for key, cell in json.loads(line).items() if isinstance(cell, dict | list)}
                )
            elif row:
                rows.append(row)
        keys = list({key: None for row in rows for key in row})
        if len(keys) > MAX_COLUMNS:
            raise IecError(f"It has over {MAX_COLUMNS:,} different keys", "Keep fewer")
        columns = [[cell if type(cell := row.get(key)) is str else _cell_text(cell) for row in rows] for key in keys]
        return Batch(
            pa.record_batch([pa.array(column, pa.string()) for column in columns], keys), lines.share, oddities
        )
