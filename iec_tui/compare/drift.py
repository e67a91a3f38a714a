"""How much less a row counts for where groups are periods, since a drifting series repeats itself."""

import numpy as np

from iec_tui.arrays import UNASSIGNED, Floats, Ints
from iec_tui.data.table import Table
from iec_tui.partitions.changes.rule import Periods
from iec_tui.partitions.changes.series import even_edges, measures_of, series_of, times_in
from iec_tui.partitions.conditions import ROW, Conditions
from iec_tui.partitions.partitioning import Partitioning, parts_of
from iec_tui.partitions.rules import Ranges

_BINS = 500
_MEASURES_IN_A_PASS = 1024
_FEWEST_BINS = 8
_MOST_RUNS = 24  # Groups that change hands more often than this in time are no periods.
_ROWS_IN_A_RUN = 10
_HIDDEN_DRIFT = 2.0  # A period's mean takes up some of the drift, the more the fewer observations it holds.


def rows_per_observation(table: Table, partitioning: Partitioning) -> dict[str, float]:
    """For each variable, how many rows say as much as one independent row. Empty unless the groups are periods."""
    clock = _clock_of(table, partitioning)
    if clock == "":
        return {}
    times, codes = _codes_in_time(table, partitioning, clock)
    variables = [v for v in table.variables.values() if not v.unranked and v.kind != "time" and v.name != clock]
    measures = [measure for variable in variables for measure in measures_of(table, variable)]
    edges, factors = even_edges(table, clock, _BINS), dict[str, float]()
    for start in range(0, len(measures) if len(times) else 0, _MEASURES_IN_A_PASS):
        some = measures[start : start + _MEASURES_IN_A_PASS]
        series = series_of(table, clock, edges, some)
        firsts, lasts = (
            codes[np.searchsorted(times, ends).clip(max=len(times) - 1)] for ends in (series.firsts, series.lasts)
        )
        for measure, *parts in zip(some, series.counts, series.means, series.variances):
            kept = (parts[0] > 0) & (firsts == lasts)
            factor = _factor(firsts[kept], *(part[kept] for part in parts))
            factors[measure.column] = max(factor, factors.get(measure.column, 1.0))
    return factors


def _clock_of(table: Table, partitioning: Partitioning) -> str | None:
    """The column that the groups are periods of: None for the row number, and "" if they are not periods."""
    dates = [name for name, variable in table.variables.items() if variable.form == "time"]
    for rule in parts_of(partitioning.rule):
        if isinstance(rule, Periods) or (isinstance(rule, Ranges) and rule.column in (None, *dates)):
            return rule.column
        if isinstance(rule, Conditions) and set(rule.variables) <= {ROW} - set(table.columns):
            return None if _are_runs(_codes_in_time(table, partitioning, None)[1]) else ""
    return next((name for name in dates if _are_runs(_codes_in_time(table, partitioning, name)[1])), "")


def _are_runs(codes: Ints) -> bool:
    return 0 < np.count_nonzero(np.diff(codes)) <= min(_MOST_RUNS, len(codes) / _ROWS_IN_A_RUN)


def _codes_in_time(table: Table, partitioning: Partitioning, clock: str | None) -> tuple[Floats, Ints]:
    """The times and groups of the sampled rows that have both, in order of time."""
    times, codes = times_in(table.sample, clock), partitioning.codes(table.sample)
    order = np.argsort(times, kind="stable")
    order = order[~np.isnan(times[order]) & (codes[order] != UNASSIGNED)]
    return times[order], codes[order]


def _factor(codes: Ints, counts: Floats, means: Floats, variances: Floats) -> float:
    """The long-run variance within the periods over the variance of a row, by Geyer's initial positive sequence."""
    if len(means) < _FEWEST_BINS:
        return 1.0
    offsets = means - (np.bincount(codes, means * counts) / np.maximum(np.bincount(codes, counts), 1))[codes]
    weighed = offsets * counts
    products = np.fft.irfft(abs(np.fft.rfft(weighed, 2 * len(means))) ** 2)[: len(means) // 2 * 2]
    pairs = products.reshape(-1, 2).sum(axis=1)
    long_run = 2 * pairs[np.minimum.accumulate(pairs) > 0].sum() - products[0]
    total = counts @ (offsets**2 + variances)
    if total < 1e-12:
        return 1.0
    factor = long_run / total
    taken_up = _HIDDEN_DRIFT * len(np.unique(codes)) * factor / counts.sum()
    return float(np.clip(factor * (1 + taken_up) ** 2, 1, max(counts.sum() / 4, 1)))
