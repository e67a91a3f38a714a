"""Judging candidate views, and picking unlike ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.projection import unit_rows
from iec_tui.search.climbing import climb
from iec_tui.search.indexes import INDEXES, relief_of
from iec_tui.search.planes import overlap
from iec_tui.search.simplifying import simplified
from iec_tui.search.terrain import Terrain

JUDGED_ROWS = 10_000
CLIMBED_ROWS = 10_000
GLANCED_ROWS = 3000
_PLAIN_TO_SEE = 0.1  # A score. Below it, an index may be answering to no more than a lopsided tail.


@dataclass(frozen=True, eq=False)
class Candidate:
    plane: Floats
    origin: str
    score: float = 0.0  # By the index that likes it best; 0 if noise alone could look like this.
    kind: str = ""  # That index's name.
    axes: Floats | None = None  # Where they matter as they are, rather than just as a plane.

    def named_by_kind(self) -> "Candidate":
        return replace(self, origin=self.kind + "?" * (self.score < _PLAIN_TO_SEE))


@dataclass(frozen=True, eq=False)
class Judge:
    terrain: Terrain

    @property
    def luck(self) -> float:
        """A bound on what searches of Gaussian noise reached, from 20 x 5 to 6,000 x 200."""
        size, n_points = self.terrain.white.shape
        return 0.02 + 2 * size / min(n_points, CLIMBED_ROWS)

    def judged(self, plane: Floats, origin: str, axes: Floats | None = None) -> Candidate:
        return self.judged_as(self.terrain.view(plane, JUDGED_ROWS), Candidate(plane, origin, axes=axes))

    def judged_as(self, points: Floats, view: Candidate) -> Candidate:
        relief = relief_of(points, self.luck)
        scores = {name: index(relief) for name, index in INDEXES.items()}
        kind = max(scores, key=scores.__getitem__)
        return replace(view, score=scores[kind], kind=kind)

    def promising(self, planes: Sequence[Floats], count: int) -> list[Floats]:
        """The few most worth climbing, at a glance, and unlike each other."""
        glances = [Candidate(p, "", relief_of(self.terrain.view(p, GLANCED_ROWS)).hollowness + 1e-3) for p in planes]
        return [candidate.plane for candidate in varied(glances, [], count)]

    def climbed(self, plane: Floats, origin: str, rounds: int = 10, longest_step: float = 0.5) -> Candidate:
        return self.judged(climb(self._climbed_points, plane, rounds, longest_step), origin)

    def tidied(self, view: Candidate) -> Candidate:
        """Without the variables that do next to nothing for its structure.

        Whitening can give two near-duplicates huge weights that cancel, and those would be named as the heaviest.
        """
        if not view.score or view.axes is not None:
            return view
        terrain, spreads = self.terrain, self.terrain.space.spreads
        loadings = simplified(terrain.loosened[:, :GLANCED_ROWS], terrain.axes(view.plane) * spreads, 0.99)
        axes = unit_rows(loadings / spreads)
        tidy = self.judged(terrain.plane(axes), view.origin, axes)
        return tidy if tidy.score > 0.8 * view.score else view

    @cached_property
    def _climbed_points(self) -> Floats:
        return np.ascontiguousarray(self.terrain.white[:, :CLIMBED_ROWS])


def likeness(plane: Floats, others: Sequence[Floats] | Floats) -> float:
    """The overlap with the most similar of `others`."""
    return float(overlap(plane, np.array(others)).max()) if len(others) else 0.0


def varied(
    candidates: Iterable[Candidate], shown: Sequence[Floats], count: int, most_alike: float = 0.9
) -> list[Candidate]:
    """Up to `count` that score, picked in turn for their score and for being unlike `shown` and each other."""
    pool = [candidate for candidate in candidates if candidate.score > 0]
    if not pool:
        return []
    planes, scores = np.array([c.plane for c in pool]), np.array([c.score for c in pool])
    alike = np.max([overlap(plane, planes) for plane in shown], axis=0) if len(shown) else np.zeros(len(pool))
    picked: list[Candidate] = []
    while len(picked) < count and alike.min() < most_alike:
        best = int(np.argmax(np.sqrt(scores) * (1.01 - alike) * (alike < most_alike)))
        picked.append(pool[best])
        alike = np.maximum(alike, overlap(planes[best], planes))
    return picked
