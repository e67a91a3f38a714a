"""Cutting a series where the evidence for a change is strongest, again and again."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from iec_tui.partitions.changes.likelihood import evidence_of
from iec_tui.partitions.changes.signals import Signal, running_mean

MOST_PERIODS = 12
_ENOUGH = 7.0  # Beyond twice the log of the number of places looked at. Drift gives that once in a hundred tables.
_FEWEST_PLACES = 100  # A shorter series is no easier to judge, since its model is less sure.
_BURST_DISCOUNT = 6.0  # A burst's other end is chosen as well.
_WORTH_ADDING = 0.5  # Of enough evidence. Signals with less have no say in where a cut goes.
_SIGNALS_FOR_SLICES = 16  # Cuts past the evidence are most of the search, and few users ask for them.
_BURST_WIDTHS = (1, 2, 4, 8, 12, 16, 24, 32, 48, 64)


@dataclass(frozen=True)
class Cut:
    bin: int  # The first of the later period.
    strength: float  # The best signal's evidence, over what is enough.
    weight: float  # All the signals' evidence together.
    measures: tuple[int, ...]  # Those that changed.

    @property
    def is_supported(self) -> bool:
        return self.strength >= 1


@dataclass(frozen=True, eq=False)
class Cutter:
    signals: Sequence[Signal]
    n_bins: int
    shortest: int  # Bins in a period.

    def cuts(self) -> list[Cut]:
        """Those that the evidence supports, weightiest first, and then the best of the rest."""
        supported = self._settled(self._added([], only_supported=True))
        return self._narrowed()._added(sorted(supported, key=lambda cut: -cut.weight), only_supported=False)

    def best(self, start: int, stop: int, among: range | None = None, discount: float = 0.0) -> Cut | None:
        """The best cut of the bins from `start` to `stop`."""
        among = range(start + self.shortest, stop - self.shortest + 1) if among is None else among
        if not among or not self.signals:
            return None
        enough = _ENOUGH + 2 * np.log(len(self.signals) * max(self.n_bins, _FEWEST_PLACES))
        evidence = np.array([evidence_of(signal.within(start, stop), among, self.shortest) for signal in self.signals])
        evidence -= discount
        # Enough evidence in one signal is not outvoted by hints in others.
        floor = _WORTH_ADDING * min(enough, evidence.max())
        weights = np.maximum(evidence - floor, 0).sum(axis=0)
        place = int(np.argmax(weights * (evidence.max(axis=0) >= min(enough, evidence.max()))))
        if weights[place] <= 0:
            return None
        strongest = np.argsort(-evidence[:, place], kind="stable")[: np.count_nonzero(evidence[:, place] > floor)]
        measures = tuple(dict.fromkeys(measure for signal in strongest for measure in self.signals[signal].measures))
        return Cut(among[place], evidence[:, place].max() / enough, weights[place], measures)

    def _narrowed(self) -> "Cutter":
        """With just the signals that come nearest to a change."""
        among = range(self.shortest, self.n_bins - self.shortest + 1)
        if len(self.signals) <= _SIGNALS_FOR_SLICES or not among:
            return self
        ranked = sorted(self.signals, key=lambda signal: -evidence_of(signal, among, self.shortest).max())
        return replace(self, signals=ranked[:_SIGNALS_FOR_SLICES])

    def _added(self, cuts: list[Cut], only_supported: bool) -> list[Cut]:
        found: dict[tuple[int, int], Cut | None] = {}
        while len(cuts) < MOST_PERIODS - 1:
            edges = [0, *sorted(cut.bin for cut in cuts), self.n_bins]
            for span in pairwise(edges):
                if span not in found:
                    found[span] = self._supported(*span) if only_supported else self.best(*span)
            if not (offers := [cut for span in pairwise(edges) if (cut := found[span])]):
                break
            cut = max(offers, key=lambda cut: cut.weight)
            cuts = [*cuts, cut if only_supported else Cut(cut.bin, min(cut.strength, 0.99), cut.weight, cut.measures)]
        return cuts

    def _supported(self, start: int, stop: int) -> Cut | None:
        """A burst is lost in the calm on both sides of it, so each of its ends is also tried without one side."""
        if (cut := self.best(start, stop)) and cut.is_supported:
            return cut
        bursts = [_burst(signal.within(start, stop), self.shortest) for signal in self.signals]
        _, first, last = max(bursts, default=(0, 1, 0))
        for span in ((start, last + 1), (first, stop)) if first <= last else ():
            if (cut := self.best(*span, discount=_BURST_DISCOUNT)) and cut.is_supported:
                return cut
        return None

    def _settled(self, cuts: list[Cut]) -> list[Cut]:
        """Each cut placed again between its neighbours, which were unknown when it was made, or dropped."""
        later, settled = sorted(cuts, key=lambda cut: cut.bin), list[Cut]()
        for place in range(len(later) if len(later) > 1 else 0):
            stop = later[place + 1].bin if place + 1 < len(later) else self.n_bins
            if (cut := self.best(settled[-1].bin if settled else 0, stop)) and cut.is_supported:
                settled.append(cut)
        return settled if len(later) > 1 else later


def _burst(signal: Signal, shortest: int) -> tuple[float, int, int]:
    """How far the most unusual short stretch stands out, in level or in movement, with its first and last bins."""
    best, values = (0.0, 1, 0), signal.values
    for width in _BURST_WIDTHS:
        if shortest <= width <= len(values) // 8:
            for course in (values, abs(np.diff(values, prepend=values[1]))):
                contrast = running_mean(course, width) - running_mean(course, 5 * width)
                middle = int(abs(contrast).argmax())
                first = min(max(middle - width // 2, 0), len(values) - width)
                height = abs(contrast[middle]) / (abs(contrast).mean() + 1e-12)
                best = max(best, (height, int(signal.bins[first]), int(signal.bins[first + width - 1])))
    return best
