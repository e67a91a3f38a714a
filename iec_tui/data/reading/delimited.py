"""Text whose cells are separated by a delimiter, or aligned with spaces."""

import copy
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from iec_tui.arrays import Ints
from iec_tui.data.reading.alignment import alignment_of
from iec_tui.data.reading.batch import Batch, Oddities, Source, distinct_names
from iec_tui.data.reading.options import Reading
from iec_tui.data.reading.quoting import Quoting
from iec_tui.data.reading.sifting import Rows, fitted, sifted
from iec_tui.data.reading.spellings import PARTITION_COLUMN, WOULD_RUN
from iec_tui.data.reading.splitting import DELIMITERS, HEAD_LINES, find_delimiter, split
from iec_tui.data.reading.stream import HEAD_BYTES, Lines, blocks_of_lines, is_large
from iec_tui.data.reading.table_layout import find_layout
from iec_tui.data.reading.totals import Totals
from iec_tui.data.reading.written_lists import are_lists, as_lists
from iec_tui.errors import IecError

_ENCODING_NAMES = {
    "cp1252": "Windows-1252 (--encoding overrides)",
    **dict.fromkeys(("utf_16", "utf_16_le", "utf_16_be"), "UTF-16"),
}
_CONTROLS = re.compile("[\x00\x02-\x08\x0e-\x1a\x1c-\x1e]")
_BINARY_SHARE = 0.05  # Of control characters.
_FEWEST_HEAD_LINES = 10
_MOST_HEAD_TEXT = 2**21  # Very wide rows show the layout in fewer lines.


class Delimited(Source):
    typed = False

    def __init__(self, path: Path, reading: Reading) -> None:
        self.path, self.reading = path, reading
        head = self._head()
        self.delimiter = reading.delimiter or find_delimiter(head)
        self.alignment = alignment_of(head) if self.delimiter == " " else None
        records = split(pa.array(head, pa.string()), self.delimiter, alignment=self.alignment).each()
        self.layout = find_layout(records, reading.header, is_spaced=self.delimiter == " ")
        self.is_export = PARTITION_COLUMN in self.layout.header
        header = _rearmed(pa.array(self.layout.header)).to_pylist() if self.is_export else self.layout.header
        self.names, self.unnamed, renamed = distinct_names(header)
        self.renamed = frozenset(self.names) - self.unnamed - set(self.layout.header)
        self.marks, self.is_large = ",." if self.delimiter == ";" else ".,", is_large(path)
        self._totals = Totals(self.layout, self.names, reading, self.marks, lambda: map(self._rows, self._blocks()))
        declared = dict(reading.naming(self.names).kinds)
        undeclared = (place for place, name in enumerate(self.names) if name not in declared)
        self._lists = {at for at in undeclared if at not in self.layout.valued and are_lists(self.layout.column(at))}
        self.may_nest, self.notes = bool(self._lists), (*self.layout.notes, *renamed)
        if self.delimiter != "," and len(self.names) > 1:
            self.notes = (f"separated by {DELIMITERS.get(self.delimiter, self.delimiter)}", *self.notes)

    def _head(self) -> list[str]:
        head: list[str] = []
        for lines in blocks_of_lines(self.path, self.reading.encoding, size=HEAD_BYTES):
            head += lines.split()[: HEAD_LINES - len(head)]
            if len(head) == HEAD_LINES or (len(head) > _FEWEST_HEAD_LINES and sum(map(len, head)) > _MOST_HEAD_TEXT):
                break
        start = "".join(head[:50])[:10_000]
        if len(_CONTROLS.findall(start)) > max(len(start) * _BINARY_SHARE, 2):
            raise IecError("It is a binary file of no kind that iec-tui reads", "Save the table as CSV or Parquet")
        return head

    def stored(self) -> Source:
        whole = copy.copy(self)
        whole._lists, whole.may_nest = set(), False
        return whole

    def batches(self) -> Iterator[Callable[[], Batch]]:
        return (partial(self._batch, lines) for lines in self._blocks())

    def _blocks(self) -> Iterator[Lines]:
        return blocks_of_lines(self.path, self.reading.encoding, Quoting(self.delimiter).last_row_end)

    def _batch(self, lines: Lines) -> Batch:
        rows = self._totals.left_out_of(self._rows(lines))
        columns = [*map(_rearmed, rows.cells.columns)] if self.is_export else rows.cells.columns
        for place in self._lists:
            columns[place] = as_lists(columns[place])
        if lines.encoding in _ENCODING_NAMES:
            rows.oddities.add(f"read as {_ENCODING_NAMES[lines.encoding]}")
        return Batch(pa.record_batch(columns, self.names), lines.share, rows.oddities)

    def _rows(self, lines: Lines) -> Rows:
        skipped = max(self.layout.first_line - lines.first_line, 0)
        parts = lines.text.split("\n", skipped)
        text, first_line = parts[skipped] if len(parts) > skipped else "", lines.first_line + skipped
        is_unfinished = bool(text) and not text.endswith("\n")
        n_lines = max(lines.line_ends - skipped, 0) + is_unfinished
        numbers: Ints = first_line + np.arange(n_lines)
        fields: Ints = np.full(n_lines, len(self.names))
        if (cells := self._regular(text, n_lines)) is None:
            each = pc.split_pattern(pa.array([text]), "\n").values[:n_lines]
            records = split(each, self.delimiter, first_line, self.alignment)
            numbers, (cells, fields) = records.lines, fitted(records, self.names)
        rows = Rows(cells, numbers, lines.first_line <= self.layout.first_line, lines.is_last, Oddities())
        return sifted(rows, fields, self.layout, self.reading.keep_empty, is_unfinished)

    def _regular(self, text: str, n_lines: int) -> pa.RecordBatch | None:
        """The block as Arrow's CSV reader splits it, which is quickest, if each line is one plain row."""
        if not self.delimiter.isascii() or len(self.names) == 1:
            return None
        if self.alignment and ("  " in text or "\t" in text or "\n " in text or " \n" in text):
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
        return table.combine_chunks().to_batches()[0] if table.num_rows == n_lines > 0 else None


def _rearmed(cells: pa.Array) -> pa.Array:
    """Without the apostrophes that an export of ours puts before what a spreadsheet would run."""
    if not pc.starts_with(cells, "'").true_count:
        return cells
    return pc.replace_substring_regex(cells, f"^'({WOULD_RUN})", r"\1")
