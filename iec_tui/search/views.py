"""The assisted search for projections: breed many candidates, and show the few most worth a look."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.reduction import Runner
from iec_tui.evolution.breeding import POPULATION, Child, crossovers, elite_places, mutants
from iec_tui.evolution.genomes import Axes
from iec_tui.partitions.clumps import clump_grid, labels_at
from iec_tui.projection import unit_rows, window_around
from iec_tui.search.candidates import GLANCED_ROWS, JUDGED_ROWS, Candidate, Judge, likeness, varied
from iec_tui.search.discovery import Discoveries, discover, outlier_view
from iec_tui.search.planes import aligned, mean_plane, orthonormal, overlap, random_plane, tilted
from iec_tui.search.preference import Verdict, probes, wanted_planes
from iec_tui.search.separating import Separation, regrouped, separating_plane, separation
from iec_tui.search.steps import Rated, step_size
from iec_tui.search.terrain import Terrain

_LATELY = 2  # Generations from which alone one guess is made, in case the wish has changed.
_PARENTS = 3  # How many of the best rated get guided children.


@dataclass(frozen=True, eq=False)
class ViewSearch:
    terrain: Terrain
    runner: Runner
    seed: int

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.terrain)

    @cached_property
    def found(self) -> Discoveries:
        return discover(self.judge, self.runner, np.random.default_rng(self.seed))

    @property
    def principal_axes(self) -> Floats:
        return unit_rows(self.terrain.components[:, :2].T / self.terrain.space.spreads)

    def separate(self, labels: Ints) -> Separation | None:
        """For a label on each row of the sample."""
        return separation(self.terrain.centred, labels[self.terrain.rows])

    def start(self, given: Sequence[Child], rng: np.random.Generator) -> list[Child]:
        """The PCA view, any `given` ones, and then the clearest unlike views of whatever is there."""
        picks = [self._of(Child(self.principal_axes.ravel(), "PCA")), *map(self._of, given)]
        if len(self.terrain.space) == 2:
            picks.append(self._of(Child(np.eye(2).ravel(), "two variables")))
        ranked = sorted(self.found.views, key=lambda view: view.score)
        for best in sorted({view.kind: view for view in ranked}.values(), key=lambda view: -view.score):
            picks += varied([best], _planes(picks), 1, 0.98)
        picks += varied(self.found.wholes, _planes(picks), 4)
        if outliers := outlier_view(self.terrain):
            picks.append(outliers)
        picks += varied(self.found.views, _planes(picks), POPULATION - len(picks))
        return self._completed(picks, [], POPULATION, rng)

    def novel(self, seen: Sequence[Floats], count: int, rng: np.random.Generator) -> list[Child]:
        """Views unlike all that were `seen`, with structure where any is left."""
        planes = [self._plane(genes) for genes in seen]
        starts = self._unlike(planes, 8, rng)
        climbed = [replace(c, origin=c.kind) for c in self.runner.map(lambda p: self.judge.climbed(p, ""), starts)]
        return self._completed(varied([*self.found.views, *climbed], planes, count, 0.7), planes, count, rng)

    def children(self, lineage: Sequence[Rated], seen: Sequence[Floats], rng: np.random.Generator) -> list[Child]:
        """The panels that join the elites of the last generation in `lineage`."""
        last, elites = lineage[-1], elite_places(lineage[-1].fitness)
        verdicts = [Verdict(np.array([*map(self._plane, rated.genes)]), np.array(rated.fitness)) for rated in lineage]
        planes, count = verdicts[-1].planes, POPULATION - len(elites)
        places = [int(place) for place in np.argsort(-verdicts[-1].fitness, kind="stable") if last.fitness[place]]
        parents = {place: self.judge.judged(planes[place], "") for place in places[:_PARENTS]}
        streams = rng.spawn(len(parents) + 1)
        jobs = [lambda: self._from_ratings(verdicts, step_size(lineage), streams[0])]
        jobs += [
            lambda place=place, stream=stream: self._guided(place, parents, last, step_size(lineage), stream)
            for place, stream in zip(parents, streams[1:])
        ]
        assert self.found  # Worked out before the threads ask for it.
        learnt, *families = self.runner.map(lambda job: job(), jobs)

        picks: list[Candidate] = []

        def shown() -> list[Floats]:
            return [*planes[elites], *_planes(picks)]

        follows_structure = _follows_structure(self.judge, verdicts[-1], parents[places[0]])
        for parent, family in zip(parents.values(), families if follows_structure else families[:1]):
            kin = [child for child in family if overlap(child.plane, parent.plane) > 0.6]
            best = max(kin, key=lambda child: child.score, default=None)
            if best and best.score > 1.02 * parent.score and likeness(best.plane, _planes(picks)) < 0.97:
                picks.append(best)
        if follows_structure:
            wholes = [whole for whole in self.found.wholes if likeness(whole.plane, planes[places]) > 0.3]
            picks += varied([replace(whole, origin=f"whole: {whole.kind}") for whole in wholes], [*planes, *shown()], 2)
            picks += varied(families[0], shown(), 3, 0.95)
            picks += varied(chain(*families), shown(), count - 3 - len(picks))
            if (climbed := self.judge.climbed(learnt[0].plane, learnt[0].origin, 6)).score:
                learnt[0] = climbed
        # Something else is always on offer, or a user could never show a change of mind.
        room, never_seen = 1 + follows_structure, [*map(self._plane, seen), *shown()]
        explorers = varied(self.found.views, never_seen, 1, 0.8)
        explorers += varied(self.found.wholes, [*planes, *shown(), *_planes(explorers)], room - len(explorers), 0.6)
        explorers += varied(self.found.views, [*planes, *shown(), *_planes(explorers)], room - len(explorers), 0.7)
        if follows_structure and not explorers:
            explorers = [Candidate(plane, "random") for plane in self._unlike(shown(), 1, rng)]
        for candidate in learnt:
            if len(picks) < count - len(explorers) and likeness(candidate.plane, shown()) < (
                0.95 if follows_structure else 0.998
            ):
                picks.append(candidate)
        picks = [self._like_a_parent(pick, planes[places]) for pick in [*picks, *explorers][:count]]
        return self._completed(picks, list(planes[elites]), count, rng)

    def around(self, genes: Floats, origin: str, count: int, rng: np.random.Generator) -> list[Child]:
        """Variations on one view that keep its x axis, with the best that the data offers for y."""
        axes = genes.reshape(2, -1)
        kept = unit_rows((axes[0] * self.terrain.space.spreads) @ self.terrain.colouring.T)
        others = [*self.found.directions, *unit_rows(rng.standard_normal((4 * count, self.terrain.size)))]
        planes = [np.c_[kept, unit_rows(other - kept * (kept @ other))] for other in others if abs(kept @ other) < 0.9]
        views = [self.judge.judged(plane, origin) for plane in planes]
        picks = varied([replace(view, score=view.score + 0.01) for view in views], [self._plane(genes)], count, 0.999)
        return self._completed(picks, [], count, rng)

    def _guided(
        self, place: int, parents: dict[int, Candidate], last: Rated, step: float, rng: np.random.Generator
    ) -> list[Candidate]:
        """One parent's family: itself sharpened, its axes with new partners, and the published operators' children."""
        judge, plane, key = self.judge, parents[place].plane, place + 1
        family = [judge.climbed(plane, f"sharper {key}", rounds, step / 2) for rounds in (3, 10)]
        points = self.terrain.view(plane, JUDGED_ROWS)
        labels = labels_at(points, window := window_around(points), clump_grid(points, window))
        if (parted := separating_plane(self.terrain.white[:, :JUDGED_ROWS], labels)) is not None:
            family += [judge.judged(parted, f"parted {key}"), judge.climbed(parted, f"parted {key}", 4, step / 2)]
        if parents[place].score:
            for k in rng.choice(np.arange(3, 8), 2, replace=False):
                family.append(judge.judged(regrouped(self.terrain.white[:, :GLANCED_ROWS], plane, k), f"parted {key}"))
        family += [replace(v, origin=f"like {key}") for v in self.found.views if overlap(v.plane, plane) > 0.45]

        turns = np.linspace(0, np.pi, 3, endpoint=False) + rng.uniform(0, np.pi)
        axes = np.c_[np.cos(turns), np.sin(turns)] @ plane.T
        partners = [*self.found.directions[:8], *(a for other in parents.values() for a in other.plane.T)]
        swapped = [orthonormal(np.c_[axis, b]) for axis in axes for b in partners if np.linalg.norm(b @ plane) < 0.9]
        family += [judge.climbed(start, f"half of {key}", 6, step / 2) for start in judge.promising(swapped, 2)]

        genome, fitness = Axes(len(self.terrain.space)), last.fitness
        bred = chain(
            islice(crossovers(last.genes, fitness, genome, rng), 2),
            islice(mutants(last.genes, fitness, genome, rng, step / 2), 3),
        )
        return family + [judge.judged(self._plane(child.genes), child.origin) for child in bred]

    def _from_ratings(self, verdicts: Sequence[Verdict], step: float, rng: np.random.Generator) -> list[Candidate]:
        """The best guess at the wanted plane, then other planes that it could well be."""
        draws = wanted_planes(verdicts, rng)
        guess = mean_plane(draws)
        others = probes(draws, guess, len(verdicts), rng)
        if len(verdicts) > 2 * _LATELY:
            others.insert(1, mean_plane(wanted_planes(verdicts[-_LATELY:], rng)))
        steps = [tilted(verdicts[-1].favourite, step / 2, rng) for _ in range(8)]
        key = np.argmax(verdicts[-1].fitness) + 1
        return [Candidate(p, "your ratings") for p in (guess, *others)] + [
            Candidate(p, f"step from {key}") for p in steps
        ]

    def _unlike(self, seen: Sequence[Floats], count: int, rng: np.random.Generator) -> list[Floats]:
        pool = [Candidate(random_plane(self.terrain.size, rng), "", 1.0) for _ in range(20 * count)]
        return _planes(varied(pool, seen, count, 0.99))

    def _completed(
        self, picks: Sequence[Candidate], seen: Sequence[Floats], count: int, rng: np.random.Generator
    ) -> list[Child]:
        """`picks` as children, with random views to make up the `count`."""
        others = self._unlike([*seen, *_planes(picks)], max(count - len(picks), 0), rng)
        while len(picks) + len(others) < count:  # Two variables have only one plane, which can still be turned.
            others.append(random_plane(self.terrain.size, rng))
        return [
            Child((self.terrain.axes(pick.plane) if pick.axes is None else pick.axes).ravel(), pick.origin)
            for pick in [*picks, *(Candidate(plane, "random") for plane in others)][:count]
        ]

    def _like_a_parent(self, child: Candidate, parents: Floats) -> Candidate:
        """Turned to face the way that its closest parent does."""
        return replace(child, plane=aligned(child.plane, parents[np.argmax(overlap(child.plane, parents))]), axes=None)

    def _plane(self, genes: Floats) -> Floats:
        return self.terrain.plane(genes.reshape(2, -1))

    def _of(self, child: Child) -> Candidate:
        return Candidate(self._plane(child.genes), child.origin, axes=child.genes.reshape(2, -1))


def _planes(candidates: Iterable[Candidate]) -> list[Floats]:
    return [candidate.plane for candidate in candidates]


def _follows_structure(judge: Judge, verdict: Verdict, favourite: Candidate) -> bool:
    """Whether the favourite was plausibly chosen for structure that an index sees, and not in spite of it."""
    passed_over = [judge.judged(plane, "").score for plane in verdict.planes[verdict.fitness == 0]]
    return favourite.score > 0.1 * max(passed_over, default=0)
