"""Finding the rows that sum up the others: totals, means and their like."""

import re
from collections.abc import Sequence

from iec_tui.data.reading.spellings import looks_like_number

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


def may_sum_up(row: Row) -> bool:
    """Whether a first or last row is worth a closer look."""
    return not row[0].strip() or _is_statistic(_heading(row)[1])


def leading_total(rows: Sequence[Row]) -> bool:
    """Whether the first of all the `rows` is the total of the others."""
    return len(rows) > _FEWEST_SUMMED and _is_headed(rows[0], rows[1:], _TOTAL) and _exact_sums(rows[0], rows[1:]) > 0


def trailing_summaries(rows: Sequence[Row]) -> int:
    """How many of the last `rows` sum up those above."""
    start = len(rows)
    while start > _FEWEST_SUMMED and _is_statistic(_heading(rows[start - 1])[1]):
        start -= 1
    body, block = rows[:start], rows[start:]
    for place, row in enumerate(block):
        above = body if len(block) > 2 else rows[: start + place]
        if _is_headed(row, above, _MEAN) or (_is_headed(row, above, _TOTAL) and _holds_a_total(row, above)):
            return len(rows) - len(above)
    is_unnamed = len(rows) > 4 and not rows[-1][0] and all(row[0] for row in rows[-1000:-1])
    return int(is_unnamed and _exact_sums(rows[-1], rows[:-1]) == sum(map(bool, rows[-1])))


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


def _holds_a_total(row: Row, above: Sequence[Row]) -> bool:
    """Total is also a name, so some cell must be at least the sum of those above it, of which these are the last."""
    return any(abs(total) >= 0.99 * abs(summed) > 0 for total, summed in _beside_sums(row, above))


def _exact_sums(row: Row, others: Sequence[Row]) -> int:
    return sum(abs(total - summed) < 0.002 * abs(summed) for total, summed in _beside_sums(row, others))


def _beside_sums(row: Row, others: Sequence[Row]) -> list[tuple[float, float]]:
    columns = zip(row, *(other for other in others if len(other) == len(row)))
    return [(_magnitude(total), sum(map(_magnitude, cells))) for total, *cells in columns if total]


def _magnitude(cell: str) -> float:
    """Roughly: enough to compare a total with its parts."""
    found = re.fullmatch(r"(-?[\d.,]+?)([.,]\d\d?|[.,]\d{4,})?", cell)
    digits = re.sub("[.,]", "", found[1]) + (found[2] or "").replace(",", ".") if found else ""
    return float(cell) if re.fullmatch(r"-?\d+\.\d+", cell) else float(digits) if digits.strip("-") else 0.0
