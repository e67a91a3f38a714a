"""Gliding from one projection to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from time import monotonic

import numpy as np

from iec_tui.projection import Projection
from iec_tui.search.planes import between

_SECONDS_PER_RADIAN = 2.0
_REST = 0.6  # Seconds at each stop.


@dataclass(frozen=True, eq=False)
class Tour:
    """Where it is depends on the clock alone, so a slow link sees fewer frames and not a slower tour."""

    stops: Sequence[Projection]  # All in one space.
    titles: Sequence[str]
    started: float

    @classmethod
    def from_now(cls, stops: Sequence[Projection], titles: Sequence[str]) -> "Tour":
        return cls(stops, titles, monotonic())

    def now(self) -> tuple[Projection, str, bool]:
        """The frame to show, the title of where it is heading, and whether the tour is over."""
        elapsed = monotonic() - self.started
        for start, end, title in zip(self.stops, self.stops[1:], self.titles[1:]):
            angle = np.arccos(np.clip((start.axes * end.axes).sum(axis=1).min(), -1, 1))
            duration = _SECONDS_PER_RADIAN * angle + 0.1
            if elapsed < duration:
                share = (1 - np.cos(np.pi * elapsed / duration)) / 2
                return Projection(start.space, between(start.axes, end.axes, share)), f"Toward {title}", False
            if (elapsed := elapsed - duration - _REST) < 0 and end is not self.stops[-1]:
                return end, title.capitalize(), False
        return self.stops[-1], self.titles[-1].capitalize(), True
