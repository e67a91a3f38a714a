"""The assisted search for projections: breed many candidates, and show the few most worth a look."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.reduction import Runner
from iec_tui.evolution.breeding import POPULATION, Child, elite_places
from iec_tui.projection import unit_rows
from iec_tui.search.candidates import Candidate, Judge, likeness
from iec_tui.search.discovery import Discoveries, discover, outlier_view
from iec_tui.search.families import family_of, from_ratings, published_children
from iec_tui.search.planes import aligned, orthonormal, overlap
from iec_tui.search.preference import Verdict
from iec_tui.search.separating import Separation, separating_plane, separation
from iec_tui.search.slate import NEARLY_SAME, Slate
from iec_tui.search.steps import Rated, step_size
from iec_tui.search.terrain import Terrain

_LEADING = 50  # Components in which a plane is fitted to a map.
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
        return unit_rows(self.terrain.principal.T / self.terrain.space.spreads)

    def separate(self, labels: Ints) -> Separation | None:
        """For a label on each row of the sample."""
        return separation(self.terrain.centred, labels[self.terrain.rows])

    def plane_like(self, places: Floats, labels: Ints) -> Floats:
        """The axes that best part groups of the first rows, or else best give their (n, 2) places in a picture."""
        white = self.terrain.white[: _LEADING if self.terrain.size > _LEADING else None, : len(places)]
        fitted = orthonormal(white @ (places - places.mean(axis=0)))
        parting = separating_plane(white, labels)
        plane = fitted if parting is None else aligned(parting, fitted)
        return self.terrain.axes(np.pad(plane, ((0, self.terrain.size - len(plane)), (0, 0))))

    def is_unseen(self, genes: Floats, seen: Sequence[Floats]) -> bool:
        return likeness(self.terrain.plane(genes), [*map(self.terrain.plane, seen)]) < NEARLY_SAME

    def start(self, given: Sequence[Child], rng: np.random.Generator) -> list[Child]:
        """The PCA view, any `given` ones, and then the clearest unlike views of whatever is there."""
        plain = [Child(np.eye(2).ravel(), "two variables")] * (len(self.terrain.space) == 2)
        fixed = [Child(self.principal_axes.ravel(), "PCA"), *given, *plain]
        slate = Slate(self.terrain, POPULATION)
        slate.picks += [Candidate(self.terrain.plane(child.genes), child.origin, axes=child.genes) for child in fixed]
        best_of_each_kind = {view.kind: view for view in sorted(self.found.views, key=lambda view: view.score)}
        for best in sorted(best_of_each_kind.values(), key=lambda view: -view.score):
            slate.add(best, 0.98)
        if outliers := outlier_view(self.terrain):
            slate.add(outliers)
        slate.add_best(self.found.wholes, 4)
        slate.add_best(self.found.broad, 2)
        slate.add_best(self.found.views, slate.room)
        return self._children(slate, rng)

    def novel(self, seen: Sequence[Floats], count: int, rng: np.random.Generator) -> list[Child]:
        """Views unlike all that were `seen`, with structure where any is left."""
        starts, slate = (Slate(self.terrain, count, [*map(self.terrain.plane, seen)]) for _ in range(2))
        starts.add_random(count, rng)
        climbed = self.runner.map(lambda start: self.judge.climbed(start.plane, ""), starts.picks)
        slate.add_best([*self.found.views, *(view.named_by_kind() for view in climbed)], count, 0.7)
        return self._children(slate, rng)

    def children(self, lineage: Sequence[Rated], seen: Sequence[Floats], rng: np.random.Generator) -> list[Child]:
        """The panels that join the elites of the last generation in `lineage`. `seen` ends with those on screen."""
        judge, found, last, step = self.judge, self.found, lineage[-1], step_size(lineage)
        verdicts = [Verdict(np.array([*map(self.terrain.plane, old.genes)]), np.array(old.fitness)) for old in lineage]
        planes, elites, seen = verdicts[-1].planes, elite_places(last.fitness), [*map(self.terrain.plane, seen)]
        judged = [judge.judged(plane, "") for plane in planes]
        parents = {place: judged[place] for place in last.ranked[:_PARENTS]}
        # Was the favourite plausibly chosen for structure that an index sees, and not in spite of it?
        passed_over = [view.score for view, rating in zip(judged, last.fitness) if not rating]
        by_structure = judged[last.ranked[0]].score > 0.1 * max(passed_over, default=0)

        jobs = [partial(from_ratings, verdicts), partial(published_children, last, judge)]
        jobs += [
            partial(family_of, place, parents, judge, found) for place in list(parents)[: None if by_structure else 1]
        ]
        learnt, published, *families = self.runner.map(
            lambda job: job[0](step, job[1]), zip(jobs, rng.spawn(len(jobs)))
        )

        slate = Slate(self.terrain, POPULATION - len(elites), list(planes[elites]), [*planes, *seen[-POPULATION:]])
        for parent, family in zip(parents.values(), families):
            kin = [child for child in family if overlap(child.plane, parent.plane) > 0.75 and slate.is_fresh(child)]
            best = max(kin, key=lambda child: child.score, default=parent)
            if best.score > 1.02 * parent.score and likeness(best.plane, [pick.plane for pick in slate.picks]) < 0.97:
                slate.add(best)
        if by_structure:
            close = [child for child in families[0] if 0.93 < overlap(child.plane, planes[last.ranked[0]]) < 0.995]
            for child in sorted(close, key=lambda child: -child.score)[:2]:
                slate.add(child, 0.995, keep_free=2)
            related = [
                view for view in found.wholes if view.score > 0.1 and likeness(view.plane, planes[last.ranked]) > 0.3
            ]
            slate.add_best(related, 2, unlike=list(planes))
            slate.add_best(families[0], min(2, slate.room - 2), 0.95)
            slate.add_best(chain(published, *families), slate.room - 3)
            if (guess := judge.climbed(learnt[0].plane, learnt[0].origin, 6)).score:
                learnt[0] = guess
        others = self._something_else(slate, seen, 1 + by_structure, by_structure, rng)
        for candidate in learnt:
            slate.add(candidate, 0.95 if by_structure else 0.998, keep_free=len(others))
        slate.face(planes[last.ranked])
        slate.picks += others[: slate.room]
        return self._children(slate, rng)

    def around(self, genes: Floats, origin: str, count: int, rng: np.random.Generator) -> list[Child]:
        """Variations on one view that keep its x axis, with the best that the data offers for y."""
        kept = unit_rows((genes.reshape(2, -1)[0] * self.terrain.space.spreads) @ self.terrain.colouring.T)
        others = [*self.found.directions, *unit_rows(rng.standard_normal((4 * count, self.terrain.size)))]
        planes = [np.c_[kept, unit_rows(other - kept * (kept @ other))] for other in others if abs(kept @ other) < 0.9]
        views = [self.judge.judged(plane, origin) for plane in planes]
        slate = Slate(self.terrain, count, [self.terrain.plane(genes)])
        slate.add_best([replace(view, score=view.score + 0.01) for view in views], count, 0.999)
        return self._children(slate, rng)

    def _children(self, slate: Slate, rng: np.random.Generator) -> list[Child]:
        tidied = self.runner.map(self.judge.tidied, slate.picks)
        slate.picks = [tidy if slate.is_fresh(tidy) else pick for pick, tidy in zip(slate.picks, tidied)]
        return slate.children(rng)

    def _something_else(
        self, slate: Slate, seen: Sequence[Floats], count: int, or_random: bool, rng: np.random.Generator
    ) -> list[Candidate]:
        """Views unlike this generation and the last, without which a user could never show a change of mind."""
        others = Slate(self.terrain, count, [*slate.planes, *slate.stale])
        others.add_best(self.found.views, 1, 0.8, unlike=seen)
        others.add_best(self.found.wholes, count, 0.6)
        others.add_best(self.found.views, count, 0.7)
        others.add_random(int(or_random and not others.picks), rng)
        return others.picks
