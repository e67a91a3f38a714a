"""The one place that knows projections from clusters: how each becomes genes, is proposed, and comes back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.evolution.breeding import Child
from iec_tui.evolution.genomes import Axes, Genome, Weights
from iec_tui.exploration.state import Member, State
from iec_tui.exploration.workbench import Workbench
from iec_tui.partitions.centres import Centres
from iec_tui.partitions.kmeans import kmeans, matched_order
from iec_tui.partitions.making import by_column
from iec_tui.projection import Projection
from iec_tui.search.steps import Rated


class Species(Protocol):
    """A mode, as breeding sees it. The last three are the assisted search."""

    @property
    def genome(self) -> Genome: ...

    def genes(self, member: Member) -> Floats: ...

    def members(self, children: Sequence[Child], like: Member | None) -> list[Member]: ...

    def start(self, rng: np.random.Generator) -> list[Child]: ...

    def novel(self, seen: Sequence[Floats], count: int, rng: np.random.Generator) -> list[Child]: ...

    def children(self, lineage: Sequence[Rated], seen: Sequence[Floats], rng: np.random.Generator) -> list[Child]: ...


def species_of(state: State, bench: Workbench) -> Species:
    return Projections(bench) if state.mode == "projections" else Clusterings(bench, state.k or 2)


@dataclass(frozen=True)
class Projections:
    bench: Workbench

    @property
    def genome(self) -> Genome:
        return Axes(len(self.bench.space))

    def genes(self, member: Member) -> Floats:
        assert isinstance(member.rule, Projection)
        axes = member.rule.carried_to(self.bench.space)
        return (self.bench.views.principal_axes if axes is None else axes).ravel()

    def members(self, children: Sequence[Child], like: Member | None) -> list[Member]:
        return [Member(Projection(self.bench.space, child.genes.reshape(2, -1)), child.origin) for child in children]

    def start(self, rng: np.random.Generator) -> list[Child]:
        table, given = self.bench.table, []
        if label := table.choices.label:
            found = self.bench.views.separate(by_column(table, label).codes(table.sample))
            if found and found.is_real:
                origin = f"label {found.accuracy:.0%}, chance {found.chance:.0%}"
                given.append(Child(self.bench.projection(found).axes.ravel(), origin))
        return self.bench.views.start(given, rng)

    def novel(self, seen: Sequence[Floats], count: int, rng: np.random.Generator) -> list[Child]:
        return self.bench.views.novel(seen, count, rng)

    def children(self, lineage: Sequence[Rated], seen: Sequence[Floats], rng: np.random.Generator) -> list[Child]:
        return self.bench.views.children(lineage, seen, rng)


@dataclass(frozen=True)
class Clusterings:
    bench: Workbench
    k: int

    @property
    def genome(self) -> Genome:
        return Weights(len(self.bench.space))

    def genes(self, member: Member) -> Floats:
        assert isinstance(member.rule, Centres)
        weights = self.bench.space.carry(member.rule.weights, member.rule.space, power=2)
        weights = weights if weights.any() else np.ones(len(weights))
        return weights / weights.sum()

    def members(self, children: Sequence[Child], like: Member | None) -> list[Member]:
        """Clusters are numbered after those of `like`, or of the first child, so that each keeps its colour."""
        bench, points = self.bench, self.bench.points
        fits = bench.table.origin.threads.map(lambda child: kmeans(points, child.genes, self.k), children)
        few = bench.table.sample.head(4000)
        reference: Ints | None = like.rule.groups(few) if like and isinstance(like.rule, Centres) else None
        members = []
        for child, fit in zip(children, fits):
            labels = Centres(bench.space, child.genes, fit.centres).groups(few)
            if reference is None:
                by_size = np.argsort(-np.bincount(labels, minlength=len(fit.centres)), kind="stable")
                reference = np.argsort(by_size)[labels]
            order = matched_order(labels, reference, len(fit.centres))
            members.append(Member(Centres(bench.space, child.genes, fit.centres[order]), child.origin))
        return members

    def start(self, rng: np.random.Generator) -> list[Child]:
        return self.bench.distances.start(self.k, rng)

    def novel(self, seen: Sequence[Floats], count: int, rng: np.random.Generator) -> list[Child]:
        return self.bench.distances.novel(seen, count, self.k, rng)

    def children(self, lineage: Sequence[Rated], seen: Sequence[Floats], rng: np.random.Generator) -> list[Child]:
        return self.bench.distances.children(lineage, self.k, rng)
