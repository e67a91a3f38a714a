"""Lines as records of cells, and finding the delimiter that makes them so."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.arrays import Ints
from iec_tui.data.reading.alignment import Alignment, commonest
from iec_tui.data.reading.quoting import Quoting
from iec_tui.data.reading.ragged import mask_of, patched, relisted
from iec_tui.data.reading.spellings import looks_like_time, looks_like_value

# Ties go to the first.
DELIMITERS = {"\x01": "Ctrl-A", "\t": "tabs", ";": "semicolons", "|": "pipes", ",": "commas", " ": "spaces"}
HEAD_LINES = 300
COMMENT = r"^(#|//|```|% )"
NO_COMMENT = r"^#(N/A|[A-Z/0]+[!?]|[0-9a-fA-F]{6}|\d+)$"  # A spreadsheet's errors, colours and ranks.

# Signs that a cell is really several, unless it is one list or object.
_UNSPLIT = re.compile(r'(?![\[{].*[\]}]$).*?([,;|\t]|\d -?\d|" ")', re.S)
# A delimiter's score is the share of lines that it gives the usual width, adjusted by these.
_BASE_SCORE = 0.3  # So that a long preamble does not outweigh the rest.
_VALUE_BONUS = 0.25
_UNSPLIT_PENALTY = 0.7
_SPACE_HANDICAP = 0.6  # Any prose has spaces.


@dataclass(frozen=True)
class Record:
    line: int  # Where it starts, from 1.
    cells: list[str]
    n_lines: int = 1  # A quoted cell may hold line breaks.

    @property
    def next_line(self) -> int:
        return self.line + self.n_lines

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def is_comment(self) -> bool:
        first = self.cells[0] if self.cells else ""
        return bool(re.match(COMMENT, first)) and not re.match(NO_COMMENT, first)


@dataclass(frozen=True, eq=False)
class Records:
    lines: Ints
    cells: pa.ListArray  # Trimmed. A blank line has none.

    def each(self) -> list[Record]:
        n_lines = np.diff(self.lines, append=self.lines[-1:] + 1)  # Nothing follows the last, however long it is.
        return [*map(Record, self.lines.tolist(), self.cells.to_pylist(), n_lines.tolist())]


def split(lines: pa.Array, delimiter: str, first_line: int = 1, alignment: Alignment | None = None) -> Records:
    """Only the lines with quotes in them are read one by one."""
    if delimiter == " ":
        cells = (alignment or Alignment(0, (), joins=False)).cells(lines)
    else:
        cells = pc.split_pattern(lines, delimiter)
    blank = np.flatnonzero(mask_of(pc.equal(pc.ascii_trim(lines, " \t" if delimiter == " " else " "), "")))
    cells = patched(cells, blank, pa.array([[]] * len(blank), cells.type))
    starts_record = np.ones(len(lines), bool)
    if quoted := np.flatnonzero(mask_of(pc.match_substring(lines, '"'))).tolist():
        quoting, texts, records, end = Quoting(delimiter), lines.to_pylist(), {}, 0
        for place in quoted:
            if place >= end:
                records[place], used = quoting.record(texts, place)
                starts_record[place + 1 : (end := place + used)] = False
        cells = patched(cells, np.array([*records]), pa.array(records.values(), cells.type)).filter(starts_record)
    return Records(first_line + np.flatnonzero(starts_record), relisted(cells, pc.utf8_trim_whitespace(cells.values)))


def find_delimiter(lines: Sequence[str]) -> str:
    """The delimiter that gives most lines the same number of cells, and most cells a value."""
    if declared := re.fullmatch(r'"?sep=([^"])"?', lines[0].rstrip(" ") if lines else ""):
        return declared[1]
    scores = {delimiter: _fit(lines, delimiter) for delimiter in DELIMITERS}
    best = max(scores, key=scores.__getitem__)
    rows = [line.strip() for line in lines if line.strip()]
    if best == "," and "," not in rows[0] and all(re.fullmatch(r"-?\d+(,\d+)?", row) for row in rows[1:]):
        return ";"  # One column, with decimal commas.
    return best if scores[best] > 0 else ","


def _fit(lines: Sequence[str], delimiter: str) -> float:
    if not any(delimiter in line for line in lines):
        return 0.0
    records = [record for record in split(pa.array(lines), delimiter).each() if record.filled]
    records = [record for record in records if not record.is_comment] or records
    width = usual_width(records) if records else 0
    if width < 2:
        return 0.0
    regular = [record for record in records if len(record.cells) == width]
    cells = [cell for record in regular[-20:] for cell in record.cells[:200] if cell]
    values = sum(map(looks_like_value, cells)) / len(cells)
    unsplit = sum(_UNSPLIT.match(cell) is not None and not looks_like_value(cell) for cell in cells) / len(cells)
    if delimiter == " " and (not values or all(looks_like_time(line.strip()) for line in lines[-2:])):
        return 0.0  # Words, or dates with their times.
    consistency = len(regular) / len(records)
    score = (_BASE_SCORE + consistency) * (1 + _VALUE_BONUS * values) * (1 - _UNSPLIT_PENALTY * unsplit)
    return score * _SPACE_HANDICAP if delimiter == " " else score


def usual_width(records: Sequence[Record]) -> int:
    """Judged away from any titles."""
    return commonest([len(record.cells) for record in records[len(records) // 3 :]])
