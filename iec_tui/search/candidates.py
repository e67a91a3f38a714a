"""Judging candidate views, and picking unlike ones."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.search.climbing import climb
from iec_tui.search.indexes import INDEXES, relief_of
from iec_tui.search.planes import overlap, random_plane
from iec_tui.search.terrain import Terrain

JUDGED_ROWS = 10_000
CLIMBED_ROWS = 10_000
GLANCED_ROWS = 3000
_LEAST_BAR = 0.02


@dataclass(frozen=True, eq=False)
class Candidate:
    plane: Floats
    origin: str
    score: float = 0.0  # By the index that likes it best; 0 if noise alone could look like this.
    kind: str = ""  # That index's name.
    axes: Floats | None = None  # Where they matter as they are, rather than just as a plane.


@dataclass(frozen=True, eq=False)
class Judge:
    terrain: Terrain

    @cached_property
    def bars(self) -> dict[str, float]:
        """What each index must beat: the best that climbing reaches in Gaussian noise of the terrain's shape."""
        size, n_points = self.terrain.white.shape
        bars = dict.fromkeys(INDEXES, _LEAST_BAR)
        if n_points < 100 * size:
            rng = np.random.default_rng(0)
            noise = np.linalg.qr(rng.standard_normal((max(min(n_points, CLIMBED_ROWS), size), size)))[0]
            white = np.ascontiguousarray(noise.T * np.sqrt(len(noise)), np.float32)
            for _ in range(int(np.clip(2**18 // white.size, 2, 16))):
                relief = relief_of(white.T @ climb(white, random_plane(size, rng), 16))
                bars = {name: max(bars[name], 1.5 * index(relief) + _LEAST_BAR) for name, index in INDEXES.items()}
        return bars

    def judged(self, plane: Floats, origin: str, axes: Floats | None = None) -> Candidate:
        relief = relief_of(self.terrain.view(plane, JUDGED_ROWS))
        scores = {name: score for name, index in INDEXES.items() if (score := index(relief)) > self.bars[name]}
        kind = max(scores, key=scores.__getitem__, default="")
        return Candidate(plane, origin, scores.get(kind, 0.0), kind, axes)

    def promising(self, planes: Sequence[Floats], count: int) -> list[Floats]:
        """The few most worth climbing, at a glance, and unlike each other."""
        glances = [Candidate(p, "", relief_of(self.terrain.view(p, GLANCED_ROWS)).hollowness + 1e-3) for p in planes]
        return [candidate.plane for candidate in varied(glances, [], count)]

    def climbed(self, plane: Floats, origin: str, rounds: int = 10, longest_step: float = 0.5) -> Candidate:
        return self.judged(climb(self._climbed_points, plane, rounds, longest_step), origin)

    @cached_property
    def _climbed_points(self) -> Floats:
        return np.ascontiguousarray(self.terrain.white[:, :CLIMBED_ROWS])


def likeness(plane: Floats, others: Sequence[Floats]) -> float:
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
