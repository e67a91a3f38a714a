"""The first paper's two kinds of panel, planes and clusterings: how each becomes genes, is proposed, and comes back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.evolution.breeding import POPULATION, Child, elite_places, offspring, randoms
from iec_tui.evolution.genomes import Axes, Genome, Weights
from iec_tui.exploration.analysis import Analysis
from iec_tui.exploration.state import Generation, Member
from iec_tui.maps.map import Map
from iec_tui.partitions.centres import Centres
from iec_tui.partitions.kmeans import kmeans, matched_order
from iec_tui.partitions.making import by_column
from iec_tui.projection import Projection
from iec_tui.search.ordering import best_first
from iec_tui.search.steps import Rated

Early = Callable[[Sequence[Member]], None]  # Hears the last of the members being made, as soon as those are settled.

_MATCHED_ROWS = 4000  # On which the clusters of two panels are paired, for their colours.


class Genetic(ABC):
    """Panels that are bred as flat vectors of genes."""

    @property
    @abstractmethod
    def genome(self) -> Genome: ...

    @abstractmethod
    def genes(self, member: Member) -> Floats: ...

    @abstractmethod
    def members(self, children: Sequence[Child], like: Member | None) -> list[Member]: ...

    def randoms(self, count: int, origin: str, like: Member | None, rng: np.random.Generator) -> list[Member]:
        return self.members(list(islice(randoms(self.genome, rng, origin), count)), like)

    def rated(self, lineage: Sequence[Generation]) -> list[Rated]:
        return [Rated([*map(self.genes, old.members)], old.fitness) for old in lineage]


@dataclass(frozen=True)
class Published:
    """Section 3.2 of the first paper, unassisted."""

    species: Genetic

    def start(self, rng: np.random.Generator, early: Early) -> list[Member]:
        return self.randoms(POPULATION, "random", None, rng)

    def novel(self, seen: Sequence[Member], count: int, rng: np.random.Generator, early: Early) -> list[Member]:
        return self.randoms(count, "random", seen[-1], rng)

    def randoms(self, count: int, origin: str, like: Member | None, rng: np.random.Generator) -> list[Member]:
        return self.species.randoms(count, origin, like, rng)

    def children(
        self, lineage: Sequence[Generation], seen: Sequence[Member], rng: np.random.Generator, early: Early
    ) -> list[Member]:
        [last] = self.species.rated(lineage[-1:])
        return self.species.members(offspring(last.genes, last.fitness, self.species.genome, rng), _elite(lineage[-1]))


@dataclass(frozen=True)
class Projections(Genetic):
    analysis: Analysis

    @property
    def genome(self) -> Genome:
        return Axes(len(self.analysis.space))

    def genes(self, member: Member) -> Floats:
        """A map stands for the plane that shows its groups best."""
        if isinstance(member.rule, Map):
            return self.analysis.axes_like(member.rule).ravel()
        assert isinstance(member.rule, Projection)
        axes = member.rule.carried_to(self.analysis.space)
        return (self.analysis.views.principal_axes if axes is None else axes).ravel()

    def members(self, children: Sequence[Child], like: Member | None = None) -> list[Member]:
        return [Member(Projection(self.analysis.space, child.genes.reshape(2, -1)), child.origin) for child in children]

    def start(self, rng: np.random.Generator, early: Early) -> list[Member]:
        table, given = self.analysis.table, []
        if label := table.choices.label:
            found = self.analysis.views.separate(by_column(table, label).codes(table.sample))
            if found and found.is_real:
                origin = f"label {found.accuracy:.0%}, chance {found.chance:.0%}"
                given.append(Child(self.analysis.projection(found).axes.ravel(), origin))
        return self._led_by_best(self.members(self.analysis.views.start(given, rng)))

    def novel(self, seen: Sequence[Member], count: int, rng: np.random.Generator, early: Early) -> list[Member]:
        return self._led_by_best(self.members(self.analysis.views.novel(self._planes_among(seen), count, rng)))

    def children(
        self, lineage: Sequence[Generation], seen: Sequence[Member], rng: np.random.Generator, early: Early
    ) -> list[Member]:
        return self.members(self.analysis.views.children(self.rated(lineage), self._planes_among(seen), rng))

    def suggested_by(self, member: Member, origin: str, seen: Sequence[Member]) -> list[Member]:
        """The plane that a map stands for, unless that has been seen."""
        child = Child(self.genes(member), origin)
        return self.members([child]) if self.analysis.views.is_unseen(child.genes, self._planes_among(seen)) else []

    def _led_by_best(self, members: list[Member]) -> list[Member]:
        if members:
            members.insert(0, members.pop(best_first([member.view for member in members], self.analysis.finder)[0]))
        return members

    def _planes_among(self, members: Sequence[Member]) -> list[Floats]:
        return [self.genes(member) for member in members if isinstance(member.rule, Projection)]


@dataclass(frozen=True)
class Clusterings(Genetic):
    analysis: Analysis
    k: int

    @property
    def genome(self) -> Genome:
        return Weights(len(self.analysis.space))

    def genes(self, member: Member) -> Floats:
        assert isinstance(member.rule, Centres)
        weights = self.analysis.space.carry(member.rule.weights, member.rule.space, power=2)
        weights = weights if weights.any() else np.ones(len(weights))
        return weights / weights.sum()

    def members(self, children: Sequence[Child], like: Member | None) -> list[Member]:
        """Clusters are numbered after those of `like`, or of the first child, so that each keeps its colour."""
        analysis, points = self.analysis, self.analysis.points
        fits = analysis.table.origin.threads.map(lambda child: kmeans(points, child.genes, self.k), children)
        few = analysis.table.sample.head(_MATCHED_ROWS)
        reference: Ints | None = like.rule.groups(few) if like and isinstance(like.rule, Centres) else None
        members = []
        for child, fit in zip(children, fits):
            labels = Centres(analysis.space, child.genes, fit.centres).groups(few)
            if reference is None:
                by_size = np.argsort(-np.bincount(labels, minlength=len(fit.centres)), kind="stable")
                reference = np.argsort(by_size)[labels]
            order = matched_order(labels, reference, len(fit.centres))
            members.append(Member(Centres(analysis.space, child.genes, fit.centres[order]), child.origin))
        return members

    def refitted(self, members: Sequence[Member], like: Member) -> tuple[Member, ...]:
        """The same distances, clustered at this K."""
        return tuple(self.members([Child(self.genes(member), member.origin) for member in members], like))

    def start(self, rng: np.random.Generator, early: Early) -> list[Member]:
        return self.members(self.analysis.distances.start(self.k, rng), None)

    def novel(self, seen: Sequence[Member], count: int, rng: np.random.Generator, early: Early) -> list[Member]:
        return self.members(self.analysis.distances.novel([*map(self.genes, seen)], count, self.k, rng), seen[-1])

    def children(
        self, lineage: Sequence[Generation], seen: Sequence[Member], rng: np.random.Generator, early: Early
    ) -> list[Member]:
        return self.members(self.analysis.distances.children(self.rated(lineage), self.k, rng), _elite(lineage[-1]))


def _elite(generation: Generation) -> Member:
    return generation.members[elite_places(generation.fitness)[0]]
