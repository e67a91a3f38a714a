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
from iec_tui.search.planes import LEADING, orthonormal, random_plane
from iec_tui.search.separating import separating_plane
from iec_tui.search.whitening import WhitenedSample

_DIRECTIONS = 14
_BEST_DIRECTIONS = 8  # Of those: the few that are also climbed alone, and clustered in.
_CLIMBS = 12  # From the most promising pairs of directions, and as many from random planes of a narrow table.
_ICA_ROUNDS = 20
_INVARIANT_ENDS = (20, 12)  # Of many invariant coordinates: those with the lightest tails, and the heaviest.
_ROWS_PER_DIMENSION, _FEW_DIMENSIONS, _NARROWING = 150, 16, 0.4  # With fewer rows, leading components are tried too.
_SAME_DIRECTION, _SQUARE_ON = 0.85, 0.3  # Cosines.
_VALLEY_WEIGHT, _SHAPE_CAP, _HAS_GROUPS = 10, 0.05, 0.005  # A valley counts for more than any skew or kurtosis.
_PAIR_ROWS, _CLUSTERED_ROWS = 8000, 6000
_CLUSTER_KS = (3, 4, 5, 6, 8)
_PLAIN_VARIABLES, _PLAIN_PAIRS = 10, 3
_OUTLIER_ODDS, _OUTLIER_MARGIN = 100, 1.3  # Against noise having a row so far out, and a margin for heavier tails.
OUTLIERS = "outliers"
_BROAD_KS, _BROAD_COMPONENTS = (3, 4, 5, 7, 10), 40


@dataclass(frozen=True, eq=False)
class Discoveries:
    directions: Floats  # (k, m) unit vectors along which the data is least Gaussian, those with groups first.
    views: list[Candidate]
    wholes: list[Candidate]  # Those of the views whose two axes belong together, and are not two halves of others.
    broad: list[Candidate]  # Those that k-means found.


def discover(judge: Judge, runner: Runner, rng: np.random.Generator) -> Discoveries:
    sample = judge.sample
    directions, n_grouped = _telling_directions(sample, runner, rng)
    pairs = [orthonormal(np.c_[first, second]) for first, second in combinations(directions, 2)]
    starts = judge.promising(pairs, _CLIMBS)
    # A direction with no groups may still be half of a curve, or hold a group too rare to show at a glance.
    starts += [
        orthonormal(np.c_[direction, rng.standard_normal(sample.size)]) for direction in directions[:_BEST_DIRECTIONS]
    ]
    starts += [random_plane(sample.size, rng) for _ in range(_CLIMBS if sample.size <= LEADING else 0)]
    starts += _cluster_planes(sample, directions[: min(n_grouped, _BEST_DIRECTIONS)])

    def explored(plane: Floats) -> list[Candidate]:
        return [judge.judged(plane, ""), judge.climbed(plane, "")]

    views = [view.named_by_kind() for views in runner.map(explored, starts) for view in views]
    wholes = [judge.climbed(plane, "") for plane in _dependent_pairs(sample, directions)]
    wholes = [view.named_by_kind() for view in wholes if view.score]
    broad = _broad_groups(judge, runner)
    views = [view for view in (*wholes, *views, *broad, *_variable_pairs(judge)) if view.score]
    return Discoveries(directions, views, wholes, broad)


def outlier_view(sample: WhitenedSample) -> Candidate | None:
    """The plane through the two most outlying rows, if they lie much farther out than noise would put any."""
    offsets = sample.whitening.T.astype(np.float32) @ np.clip(sample.points, -1e3, 1e3)
    squares, tail = (offsets * offsets).sum(axis=0), np.log(_OUTLIER_ODDS * offsets.shape[1])
    bound = sample.size + 2 * np.sqrt(sample.size * tail) + 2 * tail  # On a chi-squared, by Laurent and Massart.
    if squares.max() < _OUTLIER_MARGIN * bound:
        return None
    first = unit_rows(offsets[:, np.argmax(squares)])
    second = unit_rows(offsets[:, np.argmax(squares - (first @ offsets) ** 2)])
    return Candidate(orthonormal(np.c_[first, second]), OUTLIERS)


def _telling_directions(sample: WhitenedSample, runner: Runner, rng: np.random.Generator) -> tuple[Floats, int]:
    white, size = sample.white, sample.size
    depths = [size]
    while depths[-1] > _FEW_DIMENSIONS and white.shape[1] < _ROWS_PER_DIMENSION * depths[-1]:
        depths.append(int(depths[-1] * _NARROWING))
    searches, (light, heavy) = [], _INVARIANT_ENDS
    for depth in depths:
        invariant = kurtosis_directions(white[:depth])
        ends = invariant[:, np.r_[:light, -heavy:0]] if depth > light + heavy else invariant
        anywhere = orthonormal(rng.standard_normal(ends.shape))
        searches += [(ends, bumps, 0), (ends, bumps, _ICA_ROUNDS), (anywhere, skew, _ICA_ROUNDS)]
    found = runner.map(lambda search: independent_directions(white[: len(search[0])], *search), searches)
    own = unit_rows(sample.colouring.T[np.argsort(-sample.valleys)[:_BEST_DIRECTIONS]])
    pool = np.vstack([*(np.pad(some.T, ((0, 0), (0, size - len(some)))) for some in found), own])
    values = pool.astype(np.float32) @ white
    valleys = valleys_along(values)
    shape = _negentropy(values)
    kept: list[int] = []
    for place in np.argsort(-(_VALLEY_WEIGHT * valleys + np.minimum(shape, _SHAPE_CAP) + shape / 100)):
        if len(kept) < _DIRECTIONS and all(abs(pool[place] @ pool[other]) < _SAME_DIRECTION for other in kept):
            kept.append(place)
    return pool[kept], int(np.count_nonzero(valleys[kept] > _HAS_GROUPS))


def _negentropy(values: Floats) -> Floats:
    """For each line of standardised values, approximated from its skew and its weight near the centre."""
    skews, bells = (values * values * values).mean(axis=1), np.exp(-values * values / 2).mean(axis=1)
    return skews**2 / 12 + 30 * (bells - 0.5**0.5) ** 2


def _dependent_pairs(sample: WhitenedSample, directions: Floats) -> Iterator[Floats]:
    """Planes of two directions that tell much about each other, with no direction used twice."""
    values = directions.astype(np.float32) @ sample.white[:, :_PAIR_ROWS]
    bins = int(np.clip(values.shape[1] ** 0.5 / 6, 3, 10))
    ranks = values.argsort(axis=1).argsort(axis=1) * bins // values.shape[1]
    expected, freedom = values.shape[1] / bins**2, (bins - 1) ** 2
    chi_squared = {
        (a, b): ((np.bincount(ranks[a] * bins + ranks[b], minlength=bins**2) - expected) ** 2).sum() / expected
        for a, b in combinations(range(len(values)), 2)
        if abs(directions[a] @ directions[b]) < _SQUARE_ON
    }
    beyond_chance = 3 * freedom + 20  # Far more than the best of so many pairs gets in noise.
    used: set[int] = set()
    for pair in sorted(chi_squared, key=lambda pair: -chi_squared[pair]):
        if used.isdisjoint(pair) and chi_squared[pair] > beyond_chance:
            used.update(pair)
            yield orthonormal(directions[list(pair)].T)


def _cluster_planes(sample: WhitenedSample, directions: Floats) -> Iterator[Floats]:
    """Cluster in all the directions that have groups, then find the one plane that best keeps the clusters apart."""
    if len(directions) >= 2:
        white = sample.white[:, :_CLUSTERED_ROWS]
        points = directions.astype(np.float32) @ white
        for k in _CLUSTER_KS:
            labels = kmeans(points, np.ones(len(points)), k, starts=3).labels
            if (plane := separating_plane(white, labels)) is not None:
                yield plane


def _broad_groups(judge: Judge, runner: Runner) -> list[Candidate]:
    """Groups that differ a little in many variables stand out in no one direction, but k-means still finds them."""
    sample = judge.sample
    components = sample.components[:, :_BROAD_COMPONENTS]
    scores = components.T.astype(np.float32) @ sample.centred[:, :GLANCED_ROWS]

    def parted(k: int) -> Candidate | None:
        labels = kmeans(scores, np.ones(len(scores)), k, starts=3).labels
        if (within := separating_plane(scores, labels)) is None:
            return None
        plane = sample.plane((components @ within).T / sample.space.spreads)
        # No pile can have lured this search, so it is judged on the values as they are.
        view = (sample.whitening @ plane).T.astype(np.float32) @ sample.centred[:, :JUDGED_ROWS]
        return judge.judged_as(view.T, Candidate(plane, f"k-means, K={k}"))

    return [view for view in runner.map(parted, _BROAD_KS) if view]


def _variable_pairs(judge: Judge) -> Iterator[Candidate]:
    """Plain scatter plots, which are the easiest views to explain."""
    sample = judge.sample
    order = np.argsort(-sample.valleys, kind="stable")
    best = np.sort(order[np.isinf(sample.n_levels[order])][:_PLAIN_VARIABLES])  # Discrete ones draw only a lattice.
    identity = best[:, None] == np.arange(len(sample.space))
    pairs = [np.array(pair, float) for pair in combinations(identity, 2)]
    planes = [sample.plane(axes) for axes in pairs]
    for plane in judge.promising(planes, _PLAIN_PAIRS):
        yield judge.judged(plane, "two variables", next(a for a, p in zip(pairs, planes) if p is plane))
