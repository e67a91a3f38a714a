"""Dividing a table into periods, where it changed in level or in spread."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from iec_tui.compute.threads import serial_blas
from iec_tui.data.table import Table
from iec_tui.data.variables import SPARSE, Variable
from iec_tui.errors import IecError
from iec_tui.partitions.changes.rule import Periods
from iec_tui.partitions.changes.segmenting import Cut, Cutter
from iec_tui.partitions.changes.series import Measure, Series, even_edges, measures_of, series_of, times_in
from iec_tui.partitions.changes.signals import signals_of
from iec_tui.partitions.conditions import ROW
from iec_tui.partitions.cutting import cut_of
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.partitions.trees import Split

__all__ = ["Periods", "by_periods", "time_columns"]

_FEWEST_ROWS = 5  # In a period.
_MOST_MEASURES = 256
_MEASURES_TO_PLACE_A_CUT = 8
_CLOSER_BINS = 256  # In a closer look at a cut.
_CLOSER_ROWS = 64  # The least that it takes in on each side.
_CLOSER_LOOKS = 4  # Each is some fifty times finer, so these reach one row in ten billion.
_CALENDAR = re.compile(r"(year|yr|season|quarter|month|mnth|week|weekday|day|date|hour|hr|minute|time)s?", re.I)


@dataclass(frozen=True)
class _Border:
    """A cut between the times `last` and `first`, to be sought again from `low` up to `high` if those differ."""

    cut: Cut
    last: float
    first: float
    low: float
    high: float
    context: tuple[float, float]  # The times to look at when it is.


def time_columns(table: Table) -> list[str]:
    """What is worth offering to find periods by: the times, and then the row number."""
    times = [name for name, v in table.variables.items() if v.kind == "time" and v.facts.low < v.facts.high]
    return list(dict.fromkeys([*sorted(times, key=lambda name: table.variables[name].form != "time"), ROW]))


def by_periods(table: Table, column: str) -> Partitioning:
    """Periods of a column, or of `row`, in order of time. There is just one if nothing changed."""
    clock = None if column == ROW and column not in table.columns else _clock(table, column)
    measures = _measures(table, clock)
    series = series_of(table, clock, even_edges(table, clock), measures)
    with serial_blas():
        cuts = _cutter(series, measures).cuts()
        borders = [_border(series, cut, cut.bin) for cut in cuts]
        for _ in range(_CLOSER_LOOKS):
            borders = _closer(table, clock, measures, borders)
    borders = list({border.first: border for border in reversed(borders)}.values())[::-1]
    in_order = sorted(borders, key=lambda border: border.first)
    rule = Periods(
        clock,
        table.variables[clock].form if clock else "number",
        (float(series.firsts[0]), *(border.first for border in in_order)),
        (*(border.last for border in in_order), float(series.lasts[-1])),
        _tree([in_order.index(border) + 1 for border in borders], [border.cut for border in borders]),
        ((), *(_moved(border.cut, measures) for border in in_order)),
    )
    return cut_of(f"periods of {column}", rule)


def _clock(table: Table, name: str) -> str:
    variable = table.variable(name)
    if variable.form == "string" or np.isnan(variable.facts.low):
        problem = "holds words, which have no order in time" if variable.form == "string" else "is empty"
        raise IecError(f"'{name}' {problem}", f"Find periods by {' or '.join(time_columns(table))}")
    return name


def _measures(table: Table, clock: str | None) -> list[Measure]:
    followed = [v for v in table.variables.values() if v.name != clock and _can_change(table, v)]
    measures = [measure for variable in followed for measure in measures_of(table, variable)]
    if len(measures) <= _MOST_MEASURES:
        return measures
    order = np.argsort(times_in(table.sample, clock), kind="stable")
    unrest = [_unrest(measure.of(table.sample)[order], measure) for measure in measures]
    return [measures[place] for place in np.sort(np.argsort(unrest)[-_MOST_MEASURES:])]


def _can_change(table: Table, variable: Variable) -> bool:
    """Not so a column that only tells the time: the month changes every month."""
    is_calendar = (variable.is_discrete or variable.facts.whole) and _CALENDAR.fullmatch(variable.name)
    if variable.kind == "time" or is_calendar:
        return False
    return variable.undrawn in ("", SPARSE)


def _unrest(values: np.ndarray, measure: Measure) -> float:
    """A rough and quick sign of change: how far the running sum of the values, or of their spread, strays."""
    values = np.clip(values[~np.isnan(values)], measure.low, measure.high) / 2 - measure.low / 2
    values = values / (measure.high / 2 - measure.low / 2)
    courses = (values, abs(np.diff(values))) if len(values) > _FEWEST_ROWS else ()
    return max((np.ptp(np.cumsum(c - c.mean())) / (c.std() * len(c) ** 0.5 + 1e-12) for c in courses), default=0.0)


def _cutter(series: Series, measures: Sequence[Measure]) -> Cutter:
    shortest = int(np.ceil(_FEWEST_ROWS / np.median(series.sizes)))
    return Cutter(signals_of(series, measures), len(series), shortest)


def _border(series: Series, cut: Cut, place: int) -> _Border:
    near = slice(max(place - 1, 0), place + 1)
    is_exact = not cut.is_supported or (series.firsts[near] == series.lasts[near]).all()
    low, high = (series.firsts[place],) * 2 if is_exact else (series.firsts[near][0], series.lasts[place])
    reach = max(2, int(_CLOSER_ROWS / np.median(series.sizes)))
    context = series.firsts[max(place - reach, 0)], series.lasts[min(place + reach, len(series)) - 1]
    return _Border(cut, float(series.lasts[place - 1]), float(series.firsts[place]), low, high, context)


def _closer(table: Table, clock: str | None, measures: list[Measure], borders: list[_Border]) -> list[_Border]:
    """One more pass, in finer bins around the cuts that may lie inside a bin."""
    if not (rough := [border for border in borders if border.low < border.high]):
        return borders
    places = sorted({place for border in rough for place in border.cut.measures[:_MEASURES_TO_PLACE_A_CUT]})
    changed = [measures[place] for place in places]
    edges = [np.linspace(b.context[0], np.nextafter(b.context[1], np.inf), _CLOSER_BINS + 1) for b in rough]
    series = series_of(table, clock, np.unique(edges), changed)
    closer = {}
    for border in rough:
        rows = [places.index(place) for place in border.cut.measures[:_MEASURES_TO_PLACE_A_CUT]]
        near = series.of(rows).within(*border.context)
        start, stop = bisect_left(near.firsts, border.low), bisect_right(near.firsts, border.high)
        among = range(max(start, 1), min(stop + 1, len(near)))
        cut = Cutter(signals_of(near, [changed[row] for row in rows]), len(near), 1).best(0, len(near), among)
        place = cut.bin if cut else int(np.clip(np.searchsorted(near.firsts, border.first), 1, len(near) - 1))
        closer[border] = _border(near, border.cut, place)
    return [closer.get(border, border) for border in borders]


def _moved(cut: Cut, measures: Sequence[Measure]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(measures[place].column for place in cut.measures)) if cut.is_supported else ()


def _tree(leaves: Sequence[int], cuts: Sequence[Cut]) -> tuple[Split, ...]:
    """Each cut starts a leaf, and takes it out of the period that it falls in."""
    parents = [max((made for made in leaves[:place] if made < leaf), default=0) for place, leaf in enumerate(leaves)]
    return tuple(
        Split(leaf, parent, float(cut.strength / (1 + cut.strength)), bool(cut.is_supported))
        for leaf, parent, cut in zip(leaves, parents, cuts)
    )
