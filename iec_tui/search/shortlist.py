"""Filling the places of a generation with views that differ from each other."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.evolution.breeding import Child
from iec_tui.search.candidates import CLOSE, NEARLY_SAME, SAME, Candidate, likeness, varied
from iec_tui.search.planes import aligned, overlap, random_plane
from iec_tui.search.whitening import WhitenedSample

RANDOM = "random"
_RANDOM_DRAWS = 20  # For each place, from which the least alike are taken.


@dataclass
class Shortlist:
    sample: WhitenedSample
    count: int
    beside: Sequence[Floats] = ()  # Planes that will be on screen too, or that must be steered clear of.
    stale: Sequence[Floats] = ()  # Planes that were just on screen, and must not simply come again.
    picks: list[Candidate] = field(default_factory=list)

    @property
    def room(self) -> int:
        return self.count - len(self.picks)

    @property
    def planes(self) -> list[Floats]:
        return [*self.beside, *(pick.plane for pick in self.picks)]

    def add(self, candidate: Candidate, most_alike: float = SAME, keep_free: int = 0) -> None:
        if self.room > keep_free and self.is_fresh(candidate) and likeness(candidate.plane, self.planes) < most_alike:
            self.picks.append(candidate)

    def add_best(
        self, candidates: Iterable[Candidate], count: int, most_alike: float = CLOSE, unlike: Sequence[Floats] = ()
    ) -> None:
        """Up to `count` that score well, and are unlike each other, the picks so far and the planes `unlike`."""
        fresh = (candidate for candidate in candidates if likeness(candidate.plane, self.stale) < NEARLY_SAME)
        self.picks += varied(fresh, [*self.planes, *unlike], min(count, self.room), most_alike)

    def add_random(self, count: int, rng: np.random.Generator) -> None:
        pool = [Candidate(random_plane(self.sample.size, rng), RANDOM, 1.0) for _ in range(_RANDOM_DRAWS * count)]
        wanted = len(self.picks) + min(count, self.room)
        self.add_best(pool, count, NEARLY_SAME)
        self.picks += pool[: wanted - len(self.picks)]  # Two variables have only one plane, which can still be turned.

    def is_fresh(self, candidate: Candidate) -> bool:
        return likeness(candidate.plane, self.stale) < SAME

    def face(self, parents: Floats) -> None:
        """Turn each pick to face the way that its closest parent does."""
        closest = [parents[np.argmax(overlap(pick.plane, parents))] for pick in self.picks]
        self.picks = [replace(p, plane=aligned(p.plane, parent), axes=None) for p, parent in zip(self.picks, closest)]

    def children(self, rng: np.random.Generator) -> list[Child]:
        """The picks, with random views in any places left."""
        self.add_random(self.room, rng)
        return [Child((self.sample.axes(p.plane) if p.axes is None else p.axes).ravel(), p.origin) for p in self.picks]
