"""The assisted search for planes: breed many candidates, and show the few most worth a look."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.reduction import Runner
from iec_tui.evolution.breeding import POPULATION, Child
from iec_tui.projection import unit_rows
from iec_tui.search.candidates import CLOSE, DIFFERENT, NEARLY_SAME, SAME, Candidate, Judge, likeness
from iec_tui.search.choosing import chosen_children
from iec_tui.search.discovery import Discoveries, discover, outlier_view
from iec_tui.search.planes import aligned, orthonormal
from iec_tui.search.separating import Separation, separating_plane, separation
from iec_tui.search.shortlist import Shortlist
from iec_tui.search.steps import Rated
from iec_tui.search.whitening import WhitenedSample

_FITTED_COMPONENTS = 50  # In which a plane is fitted to a map.
_FIRST_WHOLES, _FIRST_BROAD = 4, 2  # Places in a start for each of those kinds of discovery.
_TRIES = 4  # Random partners for an axis, for each place.
_FAINT = 0.01  # A score that lets a view with no structure be picked, after those with some.


@dataclass(frozen=True, eq=False)
class ViewSearch:
    sample: WhitenedSample
    runner: Runner
    seed: int

    @cached_property
    def judge(self) -> Judge:
        return Judge(self.sample)

    @cached_property
    def found(self) -> Discoveries:
        return discover(self.judge, self.runner, np.random.default_rng(self.seed))

    @property
    def principal_axes(self) -> Floats:
        return unit_rows(self.sample.principal.T / self.sample.space.spreads)

    def separate(self, labels: Ints) -> Separation | None:
        """For a label on each row of the table's sample."""
        return separation(self.sample.centred, labels[self.sample.rows])

    def plane_like(self, places: Floats, labels: Ints) -> Floats:
        """The axes that best part groups of the first rows, or else best give their (n, 2) places in a picture."""
        white = self.sample.white[:_FITTED_COMPONENTS, : len(places)]
        fitted = orthonormal(white @ (places - places.mean(axis=0)))
        parting = separating_plane(white, labels)
        plane = fitted if parting is None else aligned(parting, fitted)
        return self.sample.axes(np.pad(plane, ((0, self.sample.size - len(plane)), (0, 0))))

    def is_unseen(self, genes: Floats, seen: Sequence[Floats]) -> bool:
        return likeness(self.sample.plane(genes), [*map(self.sample.plane, seen)]) < NEARLY_SAME

    def start(self, given: Sequence[Child], rng: np.random.Generator) -> list[Child]:
        """The PCA view, any `given` ones, and then the clearest unlike views of whatever is there."""
        fixed = [Child(self.principal_axes.ravel(), "PCA"), *given]
        if len(self.sample.space) == 2:
            fixed.append(Child(np.eye(2).ravel(), "two variables"))
        shortlist = Shortlist(self.sample, POPULATION)
        shortlist.picks += [Candidate(self.sample.plane(c.genes), c.origin, axes=c.genes) for c in fixed]
        best_of_each_kind = {view.kind: view for view in sorted(self.found.views, key=lambda view: view.score)}
        for best in sorted(best_of_each_kind.values(), key=lambda view: -view.score):
            shortlist.add(best, NEARLY_SAME)
        if outliers := outlier_view(self.sample):
            shortlist.add(outliers)
        shortlist.add_best(self.found.wholes, _FIRST_WHOLES)
        shortlist.add_best(self.found.broad, _FIRST_BROAD)
        shortlist.add_best(self.found.views, shortlist.room)
        return self._finished(shortlist, rng)

    def novel(self, seen: Sequence[Floats], count: int, rng: np.random.Generator) -> list[Child]:
        """Views unlike all that were `seen`, with structure where any is left."""
        starts, shortlist = (Shortlist(self.sample, count, [*map(self.sample.plane, seen)]) for _ in range(2))
        starts.add_random(count, rng)
        climbed = self.runner.map(lambda start: self.judge.climbed(start.plane, ""), starts.picks)
        shortlist.add_best([*self.found.views, *(view.named_by_kind() for view in climbed)], count, DIFFERENT)
        return self._finished(shortlist, rng)

    def children(self, lineage: Sequence[Rated], seen: Sequence[Floats], rng: np.random.Generator) -> list[Child]:
        """The panels that join the elites of the last generation in `lineage`. `seen` ends with those on screen."""
        planes = [*map(self.sample.plane, seen)]
        return self._finished(chosen_children(self.judge, self.found, lineage, planes, self.runner, rng), rng)

    def around(self, genes: Floats, origin: str, count: int, rng: np.random.Generator) -> list[Child]:
        """Variations on one view that keep its x axis, with the best that the data offers for y."""
        kept = unit_rows((genes.reshape(2, -1)[0] * self.sample.space.spreads) @ self.sample.colouring.T)
        others = [*self.found.directions, *unit_rows(rng.standard_normal((_TRIES * count, self.sample.size)))]
        planes = [np.c_[kept, unit_rows(y - kept * (kept @ y))] for y in others if abs(kept @ y) < CLOSE]
        views = [self.judge.judged(plane, origin) for plane in planes]
        shortlist = Shortlist(self.sample, count, [self.sample.plane(genes)])
        shortlist.add_best([replace(view, score=view.score + _FAINT) for view in views], count, SAME)
        return self._finished(shortlist, rng)

    def _finished(self, shortlist: Shortlist, rng: np.random.Generator) -> list[Child]:
        tidied = self.runner.map(self.judge.tidied, shortlist.picks)
        shortlist.picks = [tidy if shortlist.is_fresh(tidy) else pick for pick, tidy in zip(shortlist.picks, tidied)]
        return shortlist.children(rng)
