"""The signals in which a change is sought: each measure's course in time, less its spikes and cycles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from iec_tui.arrays import Floats, Ints
from iec_tui.partitions.changes.series import Measure, Series

FEWEST_BINS = 6
_FEW_VALUES = 10  # A signal with no more than these is a count or a flag: it repeats itself, and has no spread.
_RESTING_SHARE = 0.2  # A signal that spends so long at one value rests there, as rainfall does at zero.
_MOSTLY = 0.6  # So long, and it is a series of events.
_STUCK = 10  # Times as long as a reading is usually held.
_SPIKE_WINDOW = 9  # What lasts less than half of this is a spike.
_SPIKE_SHARE = 0.03
_CERTAIN_SHIFT = 8  # Standard errors. A bin whose own rows agree on so large a shift is no spike.
_FEWEST_CYCLES = 3.5
_CYCLE_PEAK = 40  # A cycle's power, over the lower quartile of the neighbouring frequencies on either side.
_NEIGHBOURS = 20
_MOST_CYCLES = 3  # Such as a day, a week and a year.
_LOG_GAIN = 0.1  # Of twice the log likelihood, for each bin.
_COMPONENTS = 2


@dataclass(frozen=True, eq=False)
class Signal:
    measures: tuple[int, ...]  # Those that it is mostly made from.
    bins: Ints  # Where it has a value.
    values: Floats
    has_spread: bool  # Whether a change in its spread means something, as well as one in its level.

    def within(self, start: int, stop: int) -> "Signal":
        kept = slice(*np.searchsorted(self.bins, [start, stop]))
        return replace(self, bins=self.bins[kept], values=self.values[kept])


def signals_of(series: Series, measures: Sequence[Measure]) -> list[Signal]:
    times = series.firsts / 2 + series.lasts / 2
    signals = [
        replace(signal, values=_without_spikes(_without_cycles(signal.values, times[signal.bins]), errors))
        for place, measure in enumerate(measures)
        for signal, errors in _raw_signals(series, place, measure)
        if len(signal.bins) >= FEWEST_BINS and np.ptp(signal.values)
    ]
    return signals + _components([signal for signal in signals if signal.has_spread], len(series))


def _raw_signals(series: Series, place: int, measure: Measure) -> Iterator[tuple[Signal, Floats | float]]:
    """Each with the standard errors of its values, which are infinite where they are unknown."""
    bins = np.flatnonzero(series.counts[place])
    counts, means, variances = (part[place, bins] for part in (series.counts, series.means, series.variances))
    errors = np.where(counts >= _SPIKE_WINDOW, np.sqrt(variances / counts), np.inf)
    if measure.kind == "value" and (several := counts > 1).sum() > len(bins) / 2:
        spreads = np.cbrt(variances * counts / np.maximum(counts - 1, 1))  # A variance's cube root is near normal.
        yield Signal((place,), bins[several], spreads[several], has_spread=False), np.inf
    distinct, repeats = np.unique(means, return_counts=True)
    if measure.kind != "value" or len(repeats) <= _FEW_VALUES:
        yield Signal((place,), bins, means, has_spread=False), errors
        return
    if repeats.max() < _RESTING_SHARE * len(means):
        # An instrument that holds its last reading says nothing new, unless it is stuck.
        new = np.flatnonzero(np.diff(means, prepend=np.inf))
        lengths = np.diff(new, append=len(means))
        is_stuck = np.repeat(lengths > _STUCK * np.quantile(lengths, 0.9), lengths)
        yield Signal((place,), bins, is_stuck * 1.0, has_spread=False), np.inf
        bins, means, errors = bins[new], means[new], errors[new]
    else:  # How often it leaves its rest is a signal too, which the sizes of its events would drown.
        yield Signal((place,), bins, (means != distinct[repeats.argmax()]) * 1.0, has_spread=False), np.inf
    if measure.low > 0:
        sizes = means + measure.low / (measure.high - measure.low)
        if _is_even_in_logs(sizes):
            means, errors = np.log(sizes), errors / sizes
    yield Signal((place,), bins, means, has_spread=True), errors


def mostly_rests(values: Floats) -> bool:
    return bool(np.unique(values, return_counts=True)[1].max() >= _MOSTLY * len(values))


def _running(values: Floats, width: int) -> Floats:
    """(n, width): the values around each one, mirrored at the ends."""
    return sliding_window_view(np.pad(values, (width // 2, (width - 1) // 2), "reflect"), width)


def running_mean(values: Floats, width: int) -> Floats:
    sums = np.cumsum(np.pad(values, (width // 2 + 1, (width - 1) // 2), "reflect"))
    return (sums[width:] - sums[:-width]) / width


def _running_median(values: Floats, width: int) -> Floats:
    return np.sort(_running(values, width), axis=1)[:, width // 2]


def _running_quartile(values: Floats, width: int) -> Floats:
    return np.sort(_running(values, width), axis=1)[:, width // 4]


def _is_even_in_logs(sizes: Floats) -> bool:
    """Whether the noise grows with the level, as it does in anything that grows by a rate."""
    logs = np.log(sizes)
    return bool(np.diff(sizes).var() > np.diff(logs).var() * np.exp(2 * logs.mean() + _LOG_GAIN))


def _without_spikes(values: Floats, errors: Floats | float) -> Floats:
    """Clipped to near their running median, unless a bin's own rows agree on the shift."""
    if mostly_rests(values):  # Its spikes are all that it has.
        return values
    middle = _running_median(values, _SPIKE_WINDOW)
    offsets, moves = abs(values - middle), abs(np.diff(values, prepend=values[1]))
    limits = np.maximum(np.quantile(offsets, 1 - _SPIKE_SHARE), 4 * _running_quartile(moves, _SPIKE_WINDOW))
    return np.where(offsets > _CERTAIN_SHIFT * errors, values, np.clip(values, middle - limits, middle + limits))


def _without_cycles(values: Floats, times: Floats) -> Floats:
    times = (times - times[0]) / (times[-1] - times[0])
    for _ in range(_MOST_CYCLES):
        if (turns := _strongest_cycle(values, times)) is None:
            break
        swing = values - running_mean(values, max(round(len(values) / turns), 2))
        whole_steps = max(round(1 / turns / np.median(np.diff(times))), 1) * np.median(np.diff(times))
        tried = [1 / whole_steps, *(turns + np.linspace(-0.1, 0.1, 9))]
        cycle = min((_folded(swing, times, count) for count in tried), key=lambda cycle: np.var(swing - cycle))
        # A cycle that only part of the table has is a change.
        if any(part[1].var() >= part[0].var() for part in np.array_split(np.array([swing, swing - cycle]), 3, axis=1)):
            break
        values = values - cycle
    return values


def _strongest_cycle(values: Floats, times: Floats) -> float | None:
    """How many times it turns while `times` go from 0 to 1."""
    size, padding = len(values), 16
    steps = np.diff(np.interp(np.linspace(0, 1, size), times, values))  # Differences, so that drift does not leak.
    if size < 4 * _SPIKE_WINDOW or not np.ptp(steps):
        return None
    power = abs(np.fft.rfft((steps - steps.mean()) * np.hanning(size - 1), padding * (size - 1))) ** 2
    turns = np.arange(len(power)) / padding
    around = np.pad(power[::padding], _NEIGHBOURS, "mean", stat_length=3)
    quartiles = np.sort(sliding_window_view(around, _NEIGHBOURS), axis=1)[:, _NEIGHBOURS // 4]
    background = np.interp(
        turns, turns[::padding], np.maximum(quartiles[: -_NEIGHBOURS - 1], quartiles[_NEIGHBOURS + 1 :])
    )
    stands_out = (power > _CYCLE_PEAK * background) & (turns >= _FEWEST_CYCLES)
    if not stands_out.any():
        return None
    return float(turns[stands_out][np.argmax(power[stands_out] / np.sin(np.pi * turns[stands_out] / size) ** 2)])


def _folded(values: Floats, times: Floats, turns: float) -> Floats:
    """For each value, the mean of those at its phase of the cycle."""
    n_phases = max(round(len(values) / turns), min(len(values) // 16, 48))
    n_phases = round(len(values) / turns) * max(1, n_phases // round(len(values) / turns))
    phases = np.round(times * turns * n_phases).astype(int) % n_phases
    return (np.bincount(phases, values) / np.maximum(np.bincount(phases), 1))[phases]


def _components(signals: Sequence[Signal], n_bins: int) -> list[Signal]:
    """The leading principal components, which gather a shift that is faint in each of many variables."""
    signals = [signal for signal in signals if len(signal.bins) > 0.9 * n_bins and np.ptp(signal.values)]
    if len(signals) <= _COMPONENTS:
        return []
    bins = np.arange(n_bins)
    values = np.array([np.interp(bins, signal.bins, signal.values) for signal in signals])
    values = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, keepdims=True)
    smooth = np.array([running_mean(row, max(n_bins // 20, 1)) for row in values])
    weights = np.linalg.eigh(smooth @ smooth.T)[1][:, -_COMPONENTS:]
    components = []
    for column in weights.T:
        heaviest = np.argsort(-abs(column))[: np.count_nonzero(abs(column) >= abs(column).max() / 2)]
        components.append(Signal(tuple(signals[place].measures[0] for place in heaviest), bins, column @ values, True))
    return components
