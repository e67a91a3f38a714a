"""When a group occurs: in the table's time, or else in the order of its rows."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compare.differences import NumberDifference
from iec_tui.compare.ranking import Ranking, Rankings
from iec_tui.compare.stretches import FEWEST_ROWS, Stretch, stretches_of
from iec_tui.display import joined, percent
from iec_tui.partitions.periods import Periods

_DAY = 86_400
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_THURSDAY = 3  # The first day of 1970.
_FEWEST_CYCLES = 3  # Days or weeks that a group must span for its hours or weekdays to mean anything.
_DATES_WEIGHT = 0.8  # Hours or weekdays that tell nearly as much as dates do are the simpler account.
_LEAST_EXCESS = 0.1  # Of its share of some stretches over the other rows' share.

_STRAYS = 0.02  # The share of a group that may lie beyond each end of its run of rows.
_A_RUN = 0.9  # The least excess of such a run.
THROUGHOUT = "throughout"

_counted: WeakKeyDictionary[Rankings, dict[str, tuple[Ints, Floats]]] = WeakKeyDictionary()


def time_of(ranking: Ranking) -> NumberDifference | None:
    """The difference in the table's time: of several, the one that tells most, and a date before a time of day."""
    times = [
        difference
        for difference in ranking.differences
        if difference.variable.kind == "time" and isinstance(difference, NumberDifference) and all(difference.observed)
    ]
    return min(times, key=lambda difference: difference.variable.form != "time", default=None)


def when(rankings: Rankings, name: str) -> str:
    """As in "92% in 08:00 to 18:00, against 25%": by date, time of day and weekday, or else by row."""
    if (difference := time_of(rankings[name])) is None:
        return _run_of_rows(rankings, name)
    found, dates = list(_cycles(rankings, name, difference)), difference.stretches
    if _excess(dates) * _DATES_WEIGHT > max((_excess(stretches) for stretches, _ in found), default=0):
        found.append((dates, [*map(difference.span, dates)]))
    found.sort(key=lambda entry: -_excess(entry[0]))
    said = []
    for stretches, spans in found:
        if _excess(stretches) >= max(_LEAST_EXCESS, _excess(found[0][0]) / 2):
            own, others = sum(part.share for part in stretches), sum(part.share_other for part in stretches)
            said.append(f"{percent(round(own, 9))} in {joined(spans)}, against {percent(round(others, 9))}")
    return "; ".join(said) or (THROUGHOUT if difference.observed[0] >= FEWEST_ROWS else "")


def _run_of_rows(rankings: Rankings, name: str) -> str:
    """Empty unless a group that was found in the values turns out to be one stretch of the file, in the sample."""
    partitioning, codes = rankings.comparison.partitioning, rankings.sample_codes
    rows, is_own = rankings.table.sample.row_numbers() + 1, codes == rankings.side(name)
    own, others = rows[is_own], rows[~is_own & (codes >= 0)]
    if not partitioning.is_fitted or isinstance(partitioning.rule, Periods) or min(len(own), len(others)) < 1 / _STRAYS:
        return ""
    for strays in (0, _STRAYS):
        first, last = np.quantile(own, [strays, 1 - strays], method="nearest").tolist()
        share, share_other = (float(np.mean((first <= side) & (side <= last))) for side in (own, others))
        if share - share_other >= _A_RUN:
            return f"{percent(share)} in rows {first:,} to {last:,}, against {percent(share_other)}"
    return ""


def _excess(stretches: list[Stretch]) -> float:
    return sum(stretch.excess for stretch in stretches)


def _cycles(rankings: Rankings, name: str, difference: NumberDifference) -> Iterator[tuple[list[Stretch], list[str]]]:
    """The group's hours and weekdays in the sample, where the table runs through enough days or weeks to tell."""
    variable, side = difference.variable, rankings.side(name)
    if variable.form != "time":
        return
    if (known := _counted.setdefault(rankings, {})).get(variable.name) is None:
        known[variable.name] = _weeks_of(rankings, variable.name)
    weeks, extents = known[variable.name]
    own, others = weeks[side], weeks.sum(axis=0) - weeks[side]
    if extents[side] >= _FEWEST_CYCLES * _DAY and others.any():
        hours, zone = stretches_of(own.sum(axis=0), others.sum(axis=0)), " UTC" if variable.report.is_zoned else ""
        yield hours, [f"{part.first:02}:00 to {part.last + 1:02}:00{zone}" for part in hours]
    if extents[side] >= _FEWEST_CYCLES * 7 * _DAY and others.any():
        days = stretches_of(own.sum(axis=1), others.sum(axis=1))
        yield days, [" to ".join(dict.fromkeys([_WEEKDAYS[part.first], _WEEKDAYS[part.last]])) for part in days]


def _weeks_of(rankings: Rankings, column: str) -> tuple[Ints, Floats]:
    """The sampled rows by (side, weekday, hour), and the seconds from each side's first to its last."""
    times, codes, n_sides = rankings.table.sample[column], rankings.sample_codes, rankings.comparison.count
    is_known = np.isfinite(times) & (codes >= 0)
    times, codes = times[is_known], codes[is_known]
    weeks, firsts, lasts = np.zeros((n_sides, 7 * 24), np.int32), np.full(n_sides, np.inf), np.full(n_sides, -np.inf)
    np.add.at(weeks, (codes, ((times // 3600 + _THURSDAY * 24) % (7 * 24)).astype(int)), 1)
    np.minimum.at(firsts, codes, times)
    np.maximum.at(lasts, codes, times)
    return weeks.reshape(n_sides, 7, 24), lasts - firsts
