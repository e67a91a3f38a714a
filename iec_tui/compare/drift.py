"""How much less a row counts for where groups are periods, since a drifting series repeats itself."""

import numpy as np

from iec_tui.arrays import UNASSIGNED, Floats, Ints
from iec_tui.data.table import Table
from iec_tui.partitions.changes.likelihood import evidence_of
from iec_tui.partitions.changes.rule import Periods
from iec_tui.partitions.changes.series import Measure, Series, even_edges, measures_of, series_of, times_in
from iec_tui.partitions.changes.signals import signals_of
from iec_tui.partitions.conditions import ROW, Conditions
from iec_tui.partitions.partitioning import Partitioning, parts_of
from iec_tui.partitions.rules import Ranges

_BINS = 1000
_MEASURES_IN_A_PASS = 512
_FEWEST_BINS = 8
_FEWEST_OBSERVATIONS = 4
_MOST_BORDERS = 100  # Groups that change hands more often than this in time are no periods.
_NO_DRIFT = 2.0  # Standard errors of the autocorrelation of bins, and of runs of bins.
_RUNS = (1, 4, 16)
_HIDDEN_DRIFT = 4.0  # The mean takes up some of the drift, the more the fewer observations it holds.
_SLACK = 5  # Bins by which a border may miss a change.
_ENOUGH = 9.0  # Evidence of a change at a border, beyond twice the log of the number of such tests.


def rows_per_observation(table: Table, partitioning: Partitioning) -> dict[str, float]:
    """For each variable, how many rows say as much as one independent row. Empty unless the groups are periods.

    It is 1 for a variable that changes at a border by more than drift could, however much it drifts as well.
    """
    if (clock := _clock_of(table, partitioning)) == "":
        return {}
    times, codes = _codes_in_time(table, partitioning, clock)
    if not 0 < np.count_nonzero(np.diff(codes)) <= _MOST_BORDERS:
        return {}
    variables = [v for v in table.variables.values() if not v.unranked and v.kind != "time" and v.name != clock]
    measures = [measure for variable in variables for measure in measures_of(table, variable)]
    edges, factors = even_edges(table, clock, _BINS), dict[str, float]()
    rule = partitioning.rule
    changed = {moved[0] for moved in rule.moved if moved} if isinstance(rule, Periods) else set()
    for start in range(0, len(measures), _MEASURES_IN_A_PASS):
        some = measures[start : start + _MEASURES_IN_A_PASS]
        series = series_of(table, clock, edges, some)
        periods = codes[np.searchsorted(times, series.firsts).clip(max=len(times) - 1)]
        for place, measure in enumerate(some):
            factor = _factor(series, place, periods)
            factors[measure.column] = max(factor, factors.get(measure.column, 1.0))
            if factor > 1 and _changes(series.of([place]), measure, periods, len(measures)):
                changed.add(measure.column)
    return factors | dict.fromkeys(changed, 1.0)


def _clock_of(table: Table, partitioning: Partitioning) -> str | None:
    """The column that the groups are periods of: None for the row number, and "" if they are not periods."""
    dates = [name for name, variable in table.variables.items() if variable.form == "time"]
    for rule in parts_of(partitioning.rule):
        if isinstance(rule, Periods) or (isinstance(rule, Ranges) and rule.column in (None, *dates)):
            return rule.column
        if isinstance(rule, Conditions) and (read := set(rule.variables) - ({ROW} - set(table.columns))) <= set(dates):
            return min(read, default=None)
    return ""


def _codes_in_time(table: Table, partitioning: Partitioning, clock: str | None) -> tuple[Floats, Ints]:
    """The times and groups of the sampled rows that have both, in order of time."""
    times, codes = times_in(table.sample, clock), partitioning.codes(table.sample)
    order = np.argsort(times, kind="stable")
    order = order[~np.isnan(times[order]) & (codes[order] != UNASSIGNED)]
    return times[order], codes[order]


def _factor(series: Series, place: int, periods: Ints) -> float:
    """1 if it is steady within the periods. Else its long-run variance over that of a row, as if all were drift."""
    bins = np.flatnonzero(series.counts[place])
    if len(bins) < _FEWEST_BINS:
        return 1.0
    counts, means, variances = (part[place, bins] for part in (series.counts, series.means, series.variances))
    periods, n_rows = periods[bins], counts.sum()
    levels = np.bincount(periods, means * counts) / np.maximum(np.bincount(periods, counts), 1)
    if _is_steady((means - levels[periods]) * np.sqrt(counts)):
        return 1.0
    offsets = means - means @ counts / n_rows
    factor = _long_run_squares(offsets * counts) / (counts @ (offsets**2 + variances))
    factor *= (1 + _HIDDEN_DRIFT * _long_run_squares(offsets) / (offsets @ offsets) / len(bins)) ** 2
    return float(np.clip(factor, 1, max(n_rows / _FEWEST_OBSERVATIONS, 1)))


def _is_steady(offsets: Floats) -> bool:
    for run in _RUNS:
        sums = offsets[: len(offsets) // run * run].reshape(-1, run).sum(axis=1)
        if len(sums) >= _FEWEST_BINS and sums[1:] @ sums[:-1] > _NO_DRIFT * (sums @ sums) / len(sums) ** 0.5 + 1e-18:
            return False
    return True


def _long_run_squares(values: Floats) -> float:
    """The variance of the sum of a series about 0, by Geyer's initial positive sequence."""
    products = np.fft.irfft(abs(np.fft.rfft(values, 2 * len(values))) ** 2)[: len(values) // 2 * 2]
    pairs = products.reshape(-1, 2).sum(axis=1)
    return float(2 * pairs[np.minimum.accumulate(pairs) > 0].sum() - products[0])


def _changes(series: Series, measure: Measure, periods: Ints, n_measures: int) -> bool:
    """Whether it changes at any border, judged between the borders on either side."""
    edges = [0, *(np.flatnonzero(np.diff(periods)) + 1), len(periods)]
    enough = _ENOUGH + 2 * np.log(n_measures * max(len(edges) - 2, 1) * _SLACK)
    return any(
        evidence_of(signal.within(start, stop), range(border - _SLACK, border + _SLACK + 1)).max() >= enough
        for signal in signals_of(series, [measure])
        for start, border, stop in zip(edges, edges[1:], edges[2:])
    )
