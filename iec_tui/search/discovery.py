"""What the data shows before anyone has rated anything."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.compute.reduction import Runner
from iec_tui.partitions.kmeans import kmeans
from iec_tui.projection import unit_rows
from iec_tui.search.candidates import GLANCED_ROWS, JUDGED_ROWS, Candidate, Judge
from iec_tui.search.climbing import bumps, independent_directions, kurtosis_directions, skew
from iec_tui.search.indexes import valleys_along
from iec_tui.search.planes import orthonormal, random_plane
from iec_tui.search.separating import separating_plane
from iec_tui.search.terrain import Terrain

_DIRECTIONS = 14
_CLIMBS = 12
_BROAD_KS, _BROAD_COMPONENTS = (3, 4, 5, 7, 10), 40


@dataclass(frozen=True, eq=False)
class Discoveries:
    directions: Floats  # (k, m) unit vectors along which the data is least Gaussian, those with groups first.
    views: list[Candidate]
    wholes: list[Candidate]  # Those of the views whose two axes belong together, and are not two halves of others.
    broad: list[Candidate]  # Those that k-means found.


def discover(judge: Judge, runner: Runner, rng: np.random.Generator) -> Discoveries:
    terrain = judge.terrain
    directions, n_grouped = _telling_directions(terrain, runner, rng)
    pairs = [orthonormal(np.c_[first, second]) for first, second in combinations(directions, 2)]
    starts = judge.promising(pairs, _CLIMBS)
    # A direction with no groups may still be half of a curve, or hold a group too rare to show at a glance.
    starts += [orthonormal(np.c_[direction, rng.standard_normal(terrain.size)]) for direction in directions[:8]]
    starts += [random_plane(terrain.size, rng) for _ in range(12 if terrain.size <= 12 else 0)]
    starts += _cluster_planes(terrain, directions[: min(n_grouped, 8)])

    def explored(plane: Floats) -> list[Candidate]:
        return [judge.judged(plane, ""), judge.climbed(plane, "")]

    views = [view.named_by_kind() for views in runner.map(explored, starts) for view in views]
    wholes = [judge.climbed(plane, "") for plane in _dependent_pairs(terrain, directions)]
    wholes = [view.named_by_kind() for view in wholes if view.score]
    broad = _broad_groups(judge, runner)
    views = [view for view in (*wholes, *views, *broad, *_variable_pairs(judge)) if view.score]
    return Discoveries(directions, views, wholes, broad)


def outlier_view(terrain: Terrain) -> Candidate | None:
    """The plane through the two most outlying rows, if they lie much farther out than noise would put any."""
    offsets = terrain.whitening.T.astype(np.float32) @ np.clip(terrain.points, -1e3, 1e3)
    squares, tail = (offsets * offsets).sum(axis=0), np.log(100 * offsets.shape[1])
    if squares.max() < 1.3 * (terrain.size + 2 * np.sqrt(terrain.size * tail) + 2 * tail):  # Laurent and Massart.
        return None
    first = unit_rows(offsets[:, np.argmax(squares)])
    second = unit_rows(offsets[:, np.argmax(squares - (first @ offsets) ** 2)])
    return Candidate(orthonormal(np.c_[first, second]), "outliers")


def _telling_directions(terrain: Terrain, runner: Runner, rng: np.random.Generator) -> tuple[Floats, int]:
    white, size = terrain.white, terrain.size
    depths = [size]
    while depths[-1] > 16 and white.shape[1] < 150 * depths[-1]:  # Few rows: look among the leading components too.
        depths.append(depths[-1] * 2 // 5)
    searches = []
    for depth in depths:
        invariant = kurtosis_directions(white[:depth])
        ends = invariant[:, np.r_[:20, -12:0]] if depth > 32 else invariant
        searches += [(ends, bumps, 0), (ends, bumps, 20), (orthonormal(rng.standard_normal(ends.shape)), skew, 20)]
    found = runner.map(lambda search: independent_directions(white[: len(search[0])], *search), searches)
    own = unit_rows(terrain.colouring.T[np.argsort(-terrain.valleys)[:8]])
    pool = np.vstack([*(np.pad(some.T, ((0, 0), (0, size - len(some)))) for some in found), own])
    values = pool.astype(np.float32) @ white
    valleys = valleys_along(values)
    oddness = (values * values * values).mean(axis=1) ** 2 / 12 + 30 * (
        np.exp(-values * values / 2).mean(1) - 0.5**0.5
    ) ** 2
    kept: list[int] = []
    for place in np.argsort(-(10 * valleys + np.minimum(oddness, 0.05) + oddness / 100)):
        if len(kept) < _DIRECTIONS and all(abs(pool[place] @ pool[other]) < 0.85 for other in kept):
            kept.append(place)
    return pool[kept], int(np.count_nonzero(valleys[kept] > 0.005))


def _dependent_pairs(terrain: Terrain, directions: Floats) -> Iterator[Floats]:
    """Planes of two directions that tell much about each other, with no direction used twice."""
    values = directions.astype(np.float32) @ terrain.white[:, :8000]
    bins = int(np.clip(values.shape[1] ** 0.5 / 6, 3, 10))
    ranks = values.argsort(axis=1).argsort(axis=1) * bins // values.shape[1]
    expected, freedom = values.shape[1] / bins**2, (bins - 1) ** 2
    chi_squared = {
        (a, b): ((np.bincount(ranks[a] * bins + ranks[b], minlength=bins**2) - expected) ** 2).sum() / expected
        for a, b in combinations(range(len(values)), 2)
        if abs(directions[a] @ directions[b]) < 0.3
    }
    used: set[int] = set()
    for pair in sorted(chi_squared, key=lambda pair: -chi_squared[pair]):
        if used.isdisjoint(pair) and chi_squared[pair] > 3 * freedom + 20:
            used.update(pair)
            yield orthonormal(directions[list(pair)].T)


def _cluster_planes(terrain: Terrain, directions: Floats) -> Iterator[Floats]:
    """Cluster in all the directions that have groups, then find the one plane that best keeps the clusters apart."""
    if len(directions) >= 2:
        white = terrain.white[:, :6000]
        points = directions.astype(np.float32) @ white
        for k in (3, 4, 5, 6, 8):
            labels = kmeans(points, np.ones(len(points)), k, starts=3).labels
            if (plane := separating_plane(white, labels)) is not None:
                yield plane


def _broad_groups(judge: Judge, runner: Runner) -> list[Candidate]:
    """Groups that differ a little in many variables stand out in no one direction, but k-means still finds them."""
    terrain = judge.terrain
    components = terrain.components[:, :_BROAD_COMPONENTS]
    scores = components.T.astype(np.float32) @ terrain.centred[:, :GLANCED_ROWS]

    def parted(k: int) -> Candidate | None:
        labels = kmeans(scores, np.ones(len(scores)), k, starts=3).labels
        if (within := separating_plane(scores, labels)) is None:
            return None
        plane = terrain.plane((components @ within).T / terrain.space.spreads)
        # No pile can have lured this search, so it is judged on the values as they are.
        view = (terrain.whitening @ plane).T.astype(np.float32) @ terrain.centred[:, :JUDGED_ROWS]
        return judge.judged_as(view.T, Candidate(plane, f"k-means, K={k}"))

    return [view for view in runner.map(parted, _BROAD_KS) if view]


def _variable_pairs(judge: Judge) -> Iterator[Candidate]:
    """Plain scatter plots, which are the easiest views to explain."""
    terrain = judge.terrain
    order = np.argsort(-terrain.valleys, kind="stable")
    best = np.sort(order[np.isinf(terrain.n_levels[order])][:10])  # Two discrete variables draw only a lattice.
    identity = best[:, None] == np.arange(len(terrain.space))
    pairs = [np.array(pair, float) for pair in combinations(identity, 2)]
    planes = [terrain.plane(axes) for axes in pairs]
    for plane in judge.promising(planes, 3):
        yield judge.judged(plane, "two variables", next(a for a, p in zip(pairs, planes) if p is plane))
