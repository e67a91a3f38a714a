"""Finding the rows that sum up the others: totals, means and their like."""

import math
import re
from collections.abc import Iterator, Sequence

from iec_tui.data.reading.numbers import decimal_mark
from iec_tui.data.reading.spellings import looks_like_number, looks_missing

Row = Sequence[str]

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt|totale|totaal)\s*:?", re.I)
_MEAN = re.compile(r"(average|avg|mean|mittelwert|moyenne)\.?\s*:?", re.I)
# These are also names, states and elements, so they count only beside a total or a mean.
_STATISTIC = re.compile(
    r"(n|count|s\.?[de]\.?m?|st(an)?d(ard)?\.? ?(dev|deviation|err|error)?|stdev|var(iance)?|%?(cv|rsd)%?"
    r"|median|min(imum)?|max(imum)?|range)\.?\s*:?",
    re.I,
)
_FEWEST_SUMMED = 2


def may_sum_up(row: Row, is_last: bool) -> bool:
    """Whether a first or last row is worth a closer look."""
    return (is_last and not row[0].strip()) or _is_statistic(_heading(row)[1])


def leading_total(rows: Sequence[Row]) -> bool:
    """Whether the first of a table's opening `rows` is the total of the others."""
    first, *others = rows
    return len(others) >= _FEWEST_SUMMED and _is_headed(first, others, _TOTAL) and _holds_a_total(first, others)


def trailing_summaries(rows: Sequence[Row], is_whole: bool) -> int:
    """How many of a table's closing `rows` sum up those above. Only if they are its whole can a sum be checked."""
    start = len(rows)
    while start > _FEWEST_SUMMED and _is_statistic(_heading(rows[start - 1])[1]):
        start -= 1
    body, block = rows[:start], rows[start:]
    for place, row in enumerate(block):
        above = body if len(block) > 2 else rows[: start + place]
        is_mean = _is_headed(row, above, _MEAN) and (not is_whole or _holds_means(row, above))
        if is_mean or (_is_headed(row, above, _TOTAL) and _holds_a_total(row, above)):
            return len(rows) - len(above)
    if len(rows) < 5 or rows[-1][0] or not all(row[0] for row in rows[-1000:-1]):
        return 0
    shares = [value / (sum(values) or math.inf) for value, values in _beside(rows[-1], rows[:-1])]
    return int(bool(shares) and all(0.998 < share < (1.002 if is_whole else math.inf) for share in shares))


def _is_statistic(word: str) -> bool:
    return any(pattern.fullmatch(word) for pattern in (_TOTAL, _MEAN, _STATISTIC))


def _heading(row: Row) -> tuple[int, str]:
    words = ((place, cell.strip()) for place, cell in enumerate(row) if cell and not looks_like_number(cell.strip()))
    return next(words, (0, ""))


def _is_headed(row: Row, others: Sequence[Row], pattern: re.Pattern[str]) -> bool:
    """By a word such as "Total" that is not simply one of that column's levels."""
    place, word = _heading(row)
    if not pattern.fullmatch(word) or not any(map(looks_like_number, row)):
        return False
    return not any(
        known.fullmatch("".join(other[place : place + 1])) for other in others[-1000:] for known in (_TOTAL, _MEAN)
    )


def _holds_a_total(row: Row, others: Sequence[Row]) -> bool:
    """Total is also a name, so some cell must be at least the sum of the others, of which these may be only some."""
    return any(abs(value) >= 0.99 * abs(sum(values)) > 0 for value, values in _beside(row, others))


def _holds_means(row: Row, others: Sequence[Row]) -> bool:
    near = [
        abs(value - sum(values) / len(values)) <= 0.1 * (max(values) - min(values))
        for value, values in _beside(row, others)
    ]
    return 2 * sum(near) > len(near)


def _beside(row: Row, others: Sequence[Row]) -> Iterator[tuple[float, list[float]]]:
    """Each number of `row`, with the other values of its column."""
    for cell, *cells in zip(row, *(other for other in others if len(other) == len(row))):
        if looks_like_number(cell) and (cells := [other for other in cells if not looks_missing(other)]):
            mark = decimal_mark([cell, *cells[-100:]]) or "."
            yield _magnitude(cell, mark), [_magnitude(other, mark) for other in cells]


def _magnitude(cell: str, mark: str) -> float:
    """Roughly: enough to compare a total with its parts."""
    try:
        return float(re.sub(rf"[^-\d{mark}eE]", "", cell).replace(",", "."))
    except ValueError:
        return 0.0
