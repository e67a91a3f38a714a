"""Views made on request: of one partition against the others, of its inside, and of a view made simpler."""

from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import UNASSIGNED
from iec_tui.errors import IecError
from iec_tui.evolution.breeding import POPULATION, Child
from iec_tui.exploration.modes import Workbench
from iec_tui.partitions.partitioning import Partition
from iec_tui.projection import Projection, unit_rows
from iec_tui.search.simplifying import simplified
from iec_tui.search.terrain import terrain_of
from iec_tui.search.views import ViewSearch


@dataclass(frozen=True, eq=False)
class Parting:
    projection: Projection
    verdict: str


def principal_view(bench: Workbench) -> Projection:
    return Projection(bench.space, bench.views.principal_axes)


def parting_view(bench: Workbench, partition: Partition, against: str | None) -> Parting:
    """The view that best separates a partition from another, or from the rest, if any does better than chance."""
    partitioning = partition.partitioning
    codes, own = partitioning.codes(bench.table.sample), partitioning.index(partition.name)
    others = codes != UNASSIGNED if against is None else codes == partitioning.index(against)
    found = bench.views.separate(np.where(codes == own, 1, np.where(others, 0, UNASSIGNED)))
    if found is None:
        raise IecError(f"'{partition.name}' or the other side has too few rows to fit a view to", "Choose larger ones")
    if not found.is_real:
        raise IecError(f"No view separates them better than luck: {found}", "Any picture of it would mislead")
    return Parting(bench.projection(found), str(found))


def pulling_apart(bench: Workbench, partition: Partition, against: str | None, rng: np.random.Generator) -> list[Child]:
    parting = parting_view(bench, partition, against)
    best = Child(parting.projection.axes.ravel(), f"apart: {parting.verdict.replace('held-out accuracy ', '')}")
    return [best, *bench.views.around(best.genes, f"{partition.name} apart", POPULATION - 1, rng)]


def looking_inside(bench: Workbench, partition: Partition, rng: np.random.Generator) -> list[Child]:
    """Views of whatever structure the partition's own rows have."""
    inside = ViewSearch(terrain_of(bench.table.where(partition), bench.space), bench.views.runner, bench.seed)
    return [Child(child.genes, f"inside: {child.origin}") for child in inside.start([], rng)]


def simpler(bench: Workbench, projection: Projection) -> Projection:
    axes, spreads = projection.carried_to(bench.space), bench.space.spreads
    if axes is None:
        raise IecError("This view's variables are turned off", "Turn them on, or breed")
    loadings = simplified(bench.views.terrain.centred[:, :8000], axes * spreads)
    return Projection(bench.space, unit_rows(loadings / spreads))
