"""The lines between a table's names and its first row: units, types, questions, rules and comments."""

import re
from collections.abc import Sequence
from itertools import takewhile

from iec_tui.data.reading.header import Valued
from iec_tui.data.reading.spellings import looks_like_gloss, looks_missing, value_kind
from iec_tui.data.reading.splitting import Record

_FEWEST_ROWS_FOR_LEVELS = 8
_COLUMNS_JUDGED = 60
_FOREIGN_PER_NATIVE = 3  # A gloss may hold a value or two, such as a row number or the unit 1.
_REMARK = re.compile(r"[<>≤≥].*\w|n\.?d\.?|b?[dl]l|lo[dq]|#\w+.*[!?]", re.I)  # What a row may have in a value's place.
_SURVEY_CELLS = {"Response", "Open-Ended Response"}  # SurveyMonkey's. Beside them stand choices, which look like a row.
_ASKS = re.compile(r".*\w\?|\{.*\}|#[a-z].*")  # A question, a survey's JSON, or a tag.


def glosses_below(header: Record, records: Sequence[Record], width: int, valued: Valued) -> list[Record]:
    below = [record for record in records if record.line > header.line]

    def is_no_row(record: Record) -> bool:
        if record.is_comment and (header.is_comment or len(record.cells) != width or 0 in valued):
            return True
        others = [other.cells for other in below if other.cells not in (record.cells, header.cells)]
        return record is not below[-1] and _explains(record.cells, [r for r in others if len(r) == width], valued)

    return list(takewhile(is_no_row, below))


def _explains(cells: Sequence[str], rows: Sequence[Sequence[str]], valued: Valued) -> bool:
    """Whether a line is unlike the rows in just about every column that shows what belongs in it."""
    filled = [cell for cell in cells if cell]
    if set(cells) == {"", "-"} or all(re.fullmatch(r"[-=:+_ ]{3,}", cell) for cell in filled):
        return True
    native, foreign, own_text, n_new_levels = 0, [], 0, 0
    for place, cell in enumerate(cells[:_COLUMNS_JUDGED]):
        if looks_missing(cell):
            continue
        is_value = place in valued and (value_kind(cell) == valued[place] or _REMARK.fullmatch(cell))
        shapes = set() if is_value else {_shape(row[place]) for row in rows if place < len(row)}
        if is_value or _shape(cell) in shapes:
            native += 1
        elif place in valued or len(rows) >= max(_FEWEST_ROWS_FOR_LEVELS, 2 * len(shapes)):
            foreign.append(cell)
            n_new_levels += place not in valued
        else:
            own_text += 1
    if not _SURVEY_CELLS.isdisjoint(foreign):
        return True
    are_units = 2 * sum(map(looks_like_gloss, filled)) > len(filled)
    if len(foreign) <= (1 if are_units else _FOREIGN_PER_NATIVE) * native:
        return False
    if are_units or any(map(_ASKS.fullmatch, foreign)):
        return True
    if not valued:
        return len(foreign) > 2 and all(" " in cell for cell in foreign)
    if not own_text and not n_new_levels:
        return len(foreign) > 1 or len(filled) < len(cells)
    # With words of its own it may be a row, such as "Ada, absent, absent".
    return len(set(foreign) if own_text else foreign) > 2 or (len(foreign) > 1 and all(" " in c for c in foreign))


def _shape(cell: str) -> str:
    """Sample S1 belongs with S2."""
    return re.sub(r"\d+", "0", cell)
