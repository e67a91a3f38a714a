"""Writing cells as CSV in which text stays text."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iec_tui.compute.watch import current_watch
from iec_tui.data.reading.arrow_types import as_json, infinities
from iec_tui.data.reading.parsers import as_text
from iec_tui.data.reading.spellings import UNIT, WOULD_RUN
from iec_tui.display import counted

_NUMBER = rf"^\s*[-+]((?i:inf|infinity|nan)|([$€£¥] ?)?\.?\d[\d.,]*([eE][-+]?\d+)?[ \xa0]?({UNIT})?)\s*$"


def text_of(column: pa.Array) -> pa.Array:
    """Lists and structs become JSON."""
    if (endless := infinities(column)) is not None:
        return pc.coalesce(endless, as_text(pc.if_else(endless.is_null(), column, None)))
    return as_json(column) if pa.types.is_nested(column.type) else as_text(column)


def csv_lines(columns: Sequence[pa.Array]) -> tuple[bytes, int]:
    """The rows as UTF-8, and how many cells got an apostrophe because a spreadsheet would have run them."""
    fields, defused = zip(*map(_fields, columns))
    cells = [column.fill_null("") for column in fields]
    cells[-1] = pc.binary_join_element_wise(cells[-1], "", "\n")
    lines = pc.binary_join_element_wise(*cells, ",")
    return bytes(_data(lines)), sum(runs.true_count for runs in defused if runs is not None)


def _fields(column: pa.Array) -> tuple[pa.Array, pa.Array | None]:
    """A column's cells, quoted where they need to be, and which of them were defused if any could have been."""
    if pa.types.is_dictionary(column.type):
        levels, runs = _fields(column.dictionary)
        return levels.take(column.indices), None if runs is None else runs.take(column.indices)
    text = text_of(column)
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type) or _only_digits(text):
        return text, None
    suspect, number = (pc.match_substring_regex(text, pattern) for pattern in (f"^({WOULD_RUN})", _NUMBER))
    runs = pc.and_not(suspect, number)
    text = pc.if_else(runs, pc.binary_join_element_wise("'", text, ""), text)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, '[",;\t\r\n]'), quoted, text), runs


def csv_row(cells: Sequence[str]) -> tuple[bytes, int]:
    return csv_lines([pa.array([cell], pa.string()) for cell in cells])


def report_defused(count: int) -> None:
    if count:
        current_watch().note(f"Put an apostrophe before {counted(count, 'text cell')} that a spreadsheet would run")


def _data(strings: pa.Array) -> memoryview:
    _, offsets, data = strings.buffers()
    ends = np.frombuffer(offsets, np.int32)[[strings.offset, strings.offset + len(strings)]]
    return memoryview(data or b"")[ends[0] : ends[1]]


def _only_digits(text: pa.Array) -> bool:
    """Whether every cell is a plain number, which spares most columns the patterns above."""
    try:
        text[:50].cast(pa.float64())
        text.cast(pa.float64())
    except pa.ArrowInvalid:
        return False
    return True
