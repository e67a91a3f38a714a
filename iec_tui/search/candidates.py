"""Judging candidate views, and picking unlike ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.projection import unit_rows
from iec_tui.search.climbing import climb
from iec_tui.search.indexes import INDEXES, density_of
from iec_tui.search.planes import overlap
from iec_tui.search.simplifying import simplified
from iec_tui.search.whitening import WhitenedSample

JUDGED_ROWS = 10_000
CLIMBED_ROWS = 10_000
GLANCED_ROWS = 3000
PLAIN_TO_SEE = 0.1  # A score. Below it, an index may be answering to no more than a lopsided tail.

# Overlaps of two planes, by how their pictures compare. Two that share one axis and no more overlap by 0.5.
SAME, NEARLY_SAME, VERY_CLOSE, CLOSE, DIFFERENT, RELATED = 0.998, 0.98, 0.95, 0.9, 0.7, 0.45

_LUCK, _LUCK_PER_DIMENSION = 0.02, 2  # The second is also per row. Measured on noise from 20 x 5 to 6,000 x 200.
_TIDY_VARIANCE, _TIDY_SCORE = 0.99, 0.8  # The shares that a view must keep when variables are dropped from it.
_FLOOR = 1e-3  # Under a glance's score, so that planes with nothing to show can still be tried.


@dataclass(frozen=True, eq=False)
class Candidate:
    plane: Floats
    origin: str
    score: float = 0.0  # By the index that likes it best; 0 if noise alone could look like this.
    kind: str = ""  # That index's name.
    axes: Floats | None = None  # Where they matter as they are, rather than just as a plane.

    def named_by_kind(self) -> "Candidate":
        return replace(self, origin=self.kind if self.score >= PLAIN_TO_SEE else f"{self.kind}?")


@dataclass(frozen=True, eq=False)
class Judge:
    sample: WhitenedSample

    @property
    def luck(self) -> float:
        """A bound on what searches of Gaussian noise reach."""
        size, n_points = self.sample.white.shape
        return _LUCK + _LUCK_PER_DIMENSION * size / min(n_points, CLIMBED_ROWS)

    def judged(self, plane: Floats, origin: str, axes: Floats | None = None) -> Candidate:
        return self.judged_as(self.sample.view(plane, JUDGED_ROWS), Candidate(plane, origin, axes=axes))

    def judged_as(self, points: Floats, view: Candidate) -> Candidate:
        density = density_of(self.sample.without_lattice(points, view.plane), self.luck)
        scores = {name: index(density) for name, index in INDEXES.items()}
        kind = max(scores, key=scores.__getitem__)
        return replace(view, score=scores[kind], kind=kind)

    def promising(self, planes: Sequence[Floats], count: int) -> list[Floats]:
        """The few most worth climbing, at a glance, and unlike each other."""
        views = (self.sample.without_lattice(self.sample.view(plane, GLANCED_ROWS), plane) for plane in planes)
        glances = [Candidate(plane, "", density_of(view).hollowness + _FLOOR) for plane, view in zip(planes, views)]
        return [candidate.plane for candidate in varied(glances, [], count)]

    def climbed(self, plane: Floats, origin: str, rounds: int = 10, longest_step: float = 0.5) -> Candidate:
        return self.judged(climb(self._climbed_points, plane, rounds, longest_step), origin)

    def tidied(self, view: Candidate) -> Candidate:
        """Without the variables that do next to nothing for its structure.

        Whitening can give two near-duplicates huge weights that cancel, and those would be named as the heaviest.
        """
        if not view.score or view.axes is not None:
            return view
        sample, spreads = self.sample, self.sample.space.spreads
        loadings = simplified(sample.loosened[:, :GLANCED_ROWS], sample.axes(view.plane) * spreads, _TIDY_VARIANCE)
        axes = unit_rows(loadings / spreads)
        tidy = self.judged(sample.plane(axes), view.origin, axes)
        return tidy if tidy.score > _TIDY_SCORE * view.score else view

    @cached_property
    def _climbed_points(self) -> Floats:
        return np.ascontiguousarray(self.sample.white[:, :CLIMBED_ROWS])


def likeness(plane: Floats, others: Sequence[Floats] | Floats) -> float:
    """The overlap with the most similar of `others`."""
    return float(overlap(plane, np.array(others)).max()) if len(others) else 0.0


def varied(
    candidates: Iterable[Candidate], shown: Sequence[Floats], count: int, most_alike: float = CLOSE
) -> list[Candidate]:
    """Up to `count` that score, picked in turn for their score and for being unlike `shown` and each other."""
    pool = [candidate for candidate in candidates if candidate.score > 0]
    if not pool:
        return []
    planes, scores = np.array([c.plane for c in pool]), np.array([c.score for c in pool])
    alike = np.max([overlap(plane, planes) for plane in shown], axis=0) if len(shown) else np.zeros(len(pool))
    picked: list[Candidate] = []
    while len(picked) < count and alike.min() < most_alike:
        best = int(np.argmax(np.sqrt(scores) * (1 + _FLOOR - alike) * (alike < most_alike)))
        picked.append(pool[best])
        alike = np.maximum(alike, overlap(planes[best], planes))
    return picked
