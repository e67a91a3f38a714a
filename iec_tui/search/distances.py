"""The assisted search for a distance: weights that start from the data and are refined by it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.evolution.breeding import POPULATION, Child, crossovers, elite_places, mutants, randoms
from iec_tui.evolution.genomes import Weights
from iec_tui.partitions.kmeans import Fit, group_means, kmeans, tame
from iec_tui.search.steps import Rated, step_size
from iec_tui.search.views import ViewSearch

_ROWS = 2048
_SEED_VIEWS = slice(0, 12, 3)  # Of the discovered views, best first. Neighbours in that order are often alike.
_VARIED, _VARIED_STEP, _NOVEL_STEP = 6, 0.7, 2.5  # Steps are standard deviations of the log of each weight.
_PARENTS, _CROSSOVERS, _MUTANTS, _STEPS = 3, 3, 2, 5
_TRIAL_STARTS, _TRIAL_ROUNDS = 4, 15
_LEFT_OUT = 24  # The heaviest variables, each of which must tell apart clusters made without it.
_RELEVANT_SHARE, _OWN_GROUPS = 0.1, 0.02  # Of the most telling variable's; and a score of `valleys_along`.
_DIFFERENT = 0.06  # The sum of the differences between two sets of weights.
_BORDER = 0.4  # Of a pair's typical margin: the width of the ground between two clusters.
_UNSEEN_WEIGHT = 0.1  # Of an equal share: what a variable that never had any weight is taken to have had.
_LEAST_VARIANCE = 1e-3  # Within the clusters, so that a variable which is constant in each does not outweigh all.
_MOST_WEIGHTED = 128  # Variables in a starting distance. Refining can bring in any of the others.


@dataclass(frozen=True, eq=False)
class Trial:
    child: Child
    labels: Ints
    score: float


@dataclass(frozen=True, eq=False)
class DistanceSearch:
    views: ViewSearch

    @cached_property
    def points(self) -> Floats:
        sample = self.views.sample
        return tame(np.ascontiguousarray(sample.points[:, :_ROWS]), np.ones(len(sample.space)))

    @property
    def genome(self) -> Weights:
        return Weights(len(self.points))

    @cached_property
    def seeds(self) -> list[Child]:
        """Weights that the data suggests before any clustering."""
        sample, size = self.views.sample, len(self.points)
        best = sorted(self.views.found.views, key=lambda view: -view.score)
        raw = [(np.ones(size), "from equal weights"), (np.sqrt(sample.valleys), "grouped variables")]
        raw += [(((view.plane.T @ sample.colouring) ** 2).sum(axis=0), "from a view") for view in best[_SEED_VIEWS]]
        raw.append(((sample.principal**2).sum(axis=1), "from PCA"))
        if size > _MOST_WEIGHTED:
            raw = [(weights * (weights >= np.sort(weights)[-_MOST_WEIGHTED]), origin) for weights, origin in raw[1:]]
        return [Child(genes, origin) for weights, origin in raw if (genes := self.genome.repair(weights)) is not None]

    def start(self, k: int, rng: np.random.Generator) -> list[Child]:
        refined = self._all_refined(self.seeds, k)
        best = max(refined, key=lambda trial: trial.score).child.genes
        equal = Child(np.full(len(best), 1 / len(best)), "equal weights")
        varied = self._tried([self._jittered(best, _VARIED_STEP, "varied", rng) for _ in range(_VARIED)], k)
        return [*self._picked([*refined, *varied], [equal.genes], POPULATION - 1, rng), equal]

    def novel(self, seen: Sequence[Floats], count: int, k: int, rng: np.random.Generator) -> list[Child]:
        """Refined from the variables that have weighed least so far."""
        neglect = 1 / (np.max(seen, axis=0) * len(self.points) + _UNSEEN_WEIGHT)
        starts = [self._jittered(neglect, _NOVEL_STEP, "new", rng) for _ in range(count)]
        trials = [trials[-1] for trials in self.views.runner.map(lambda start: self._refined(start, k, 1), starts)]
        return self._picked([*trials, *self._tried(starts, k)], list(seen), count, rng)

    def children(self, lineage: Sequence[Rated], k: int, rng: np.random.Generator) -> list[Child]:
        last, step = lineage[-1], step_size(lineage)
        elites = [last.genes[place] for place in elite_places(last.fitness)]
        places = last.ranked
        count = POPULATION - len(elites)
        refined = self._all_refined(
            [Child(last.genes[place], f"{place + 1}, refined") for place in places[:_PARENTS]], k, 1
        )
        chosen = self._picked(refined, elites, min(_PARENTS, count), None)
        # Toward what was rated and away from what was passed over, over all generations, with the last counting most.
        pull = np.zeros(len(self.points))
        for rated in lineage:
            liking = (np.array(rated.fitness) - np.mean(rated.fitness)) / sum(rated.fitness)
            pull = pull / 2 + liking @ np.sqrt(rated.genes)
        learnt = self.genome.repair(np.maximum(np.sqrt(last.favourite) + step * pull, 0) ** 2 * (last.favourite > 0))
        if learnt is not None and _is_new(learnt, elites, chosen):
            chosen.append(Child(learnt, "like those you rated"))
        bred = chain(
            islice(crossovers(last.genes, last.fitness, self.genome, rng), _CROSSOVERS),
            islice(mutants(last.genes, last.fitness, self.genome, rng, step / 3), _MUTANTS),
            (self._jittered(last.favourite, step, f"near {places[0] + 1}", rng) for _ in range(_STEPS)),
        )
        known = [*elites, *(child.genes for child in chosen)]
        return (chosen + self._picked(self._tried(bred, k), known, max(count - len(chosen), 0), rng))[:count]

    def _jittered(self, weights: Floats, step: float, origin: str, rng: np.random.Generator) -> Child:
        moved = weights * np.exp(step * rng.standard_normal(len(weights)))
        return Child(moved / moved.sum(), origin)

    def _tried(self, children: Iterable[Child], k: int) -> list[Trial]:
        return list(self.views.runner.map(lambda child: self._trial(child, k)[0], children))

    def _trial(self, child: Child, k: int) -> tuple[Trial, Fit]:
        fit = kmeans(self.points, child.genes, k, _TRIAL_STARTS, _TRIAL_ROUNDS)
        return Trial(child, fit.labels, _partedness(self._squares(child.genes, fit), fit.labels)), fit

    def _all_refined(self, children: Sequence[Child], k: int, rounds: int = 3) -> list[Trial]:
        found = self.views.runner.map(lambda child: self._refined(child, k, rounds), children)
        return [trial for trials in found for trial in trials]

    def _refined(self, child: Child, k: int, rounds: int) -> list[Trial]:
        """Weigh each variable that tells the clusters apart by how tight they are along it, in two strengths."""
        trial, fit = self._trial(child, k)
        trials = [trial]
        for _ in range(rounds):
            residuals = self.points - fit.centres.T.astype(np.float32)[:, fit.labels]
            within = np.maximum((residuals**2).mean(axis=1), _LEAST_VARIANCE)
            relevant = self._relevant(trial.child.genes, fit)
            between = np.maximum(self.points.var(axis=1) - within, 0)
            options = [self.genome.repair(relevant * weights) for weights in (between / within, 1 / within)]
            tried = [self._trial(Child(genes, child.origin), k) for genes in options if genes is not None]
            if not tried:
                break
            trials, (trial, fit) = [trial for trial, _ in tried], tried[-1]
        return trials

    def _relevant(self, weights: Floats, fit: Fit) -> Floats:
        """1 for variables with groups of their own, or that differ between clusters made without them; else 0.

        Leaving a variable out keeps noise from vouching for itself: k-means will happily cut a uniform column.
        """
        points, k = self.points, len(fit.centres)
        shares = group_means(points - points.mean(axis=1, keepdims=True), fit.labels, k) ** 2
        shares = np.bincount(fit.labels, minlength=k) @ shares / len(fit.labels)
        squares = self._squares(weights, fit)
        for variable in np.argsort(-weights * shares)[: min(np.count_nonzero(weights), _LEFT_OUT)]:
            own = weights[variable] * (points[variable] - fit.centres[:, [variable]]) ** 2
            labels = np.argmin(squares - own, axis=0)
            sizes, sums = np.bincount(labels), np.bincount(labels, points[variable] - points[variable].mean())
            shares[variable] = (sums**2 / np.maximum(sizes, 1)).sum() / len(labels)
        shares /= np.maximum(points.var(axis=1), 1e-9)
        chance = (k + 8 + 3 * np.log(len(points))) / len(fit.labels)  # A chi-squared bound on the best of them.
        tells = shares > max(chance, _RELEVANT_SHARE * shares.max())
        return (tells | (self.views.sample.valleys > _OWN_GROUPS)).astype(float)

    def _squares(self, weights: Floats, fit: Fit) -> Floats:
        """(k, n) squared distances from each centre."""
        used = np.flatnonzero(weights)
        points, centres, weights = self.points[used], fit.centres[:, used], weights[used]
        own, cross = weights.astype(np.float32) @ (points * points), (centres * weights).astype(np.float32) @ points
        return np.maximum(own - 2 * cross + (centres**2 @ weights)[:, None], 0)

    def _picked(
        self, trials: Sequence[Trial], known: list[Floats], count: int, rng: np.random.Generator | None
    ) -> list[Child]:
        """The best scoring that differ from each other. Given an `rng`, random weights make up the `count`."""
        picked: list[Child] = []
        for trial in sorted(trials, key=lambda trial: -trial.score):
            if len(picked) < count and _is_new(trial.child.genes, known, picked):
                picked.append(trial.child)
        return list(islice(chain(picked, randoms(self.genome, rng) if rng else ()), count))


def _is_new(genes: Floats, known: Sequence[Floats], chosen: Sequence[Child]) -> bool:
    return all(abs(genes - other).sum() > _DIFFERENT for other in (*known, *(child.genes for child in chosen)))


def _partedness(squares: Floats, labels: Ints) -> float:
    """How empty the ground between neighbouring clusters is: 1 less the crowding at their borders.

    Unlike a silhouette, this does not reward dropping variables, nor cutting one heap in two.
    """
    if len(squares) < 2:
        return 0.0
    points = np.arange(len(labels))
    others = squares.copy()
    others[labels, points] = np.inf
    rivals = others.argmin(axis=0)
    margins = others[rivals, points] - squares[labels, points]
    pairs = labels * len(squares) + rivals
    typical = np.bincount(pairs, margins) / np.maximum(np.bincount(pairs), 1)
    near_border = np.exp(-((margins / np.maximum(_BORDER * typical[pairs], 1e-12)) ** 2))
    by_cluster = np.bincount(labels, near_border) / np.maximum(np.bincount(labels), 1)
    return float(max(1 - 2 * (by_cluster.mean() + by_cluster.max()), 0.001))
