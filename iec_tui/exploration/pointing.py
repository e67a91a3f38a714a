"""Views made on request: of one partition against the others, of its inside, and of a view made simpler."""

from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import UNASSIGNED
from iec_tui.data.features import ROW_NUMBER, Feature, value_of
from iec_tui.data.space import space_over
from iec_tui.data.table import Table
from iec_tui.errors import IecError
from iec_tui.evolution.breeding import POPULATION, Child
from iec_tui.exploration.workbench import Workbench
from iec_tui.partitions.partitioning import Partition
from iec_tui.projection import Projection, unit_rows
from iec_tui.search.simplifying import simplified
from iec_tui.search.views import ViewSearch
from iec_tui.search.whitening import whitened_sample_of
from iec_tui.view import View


@dataclass(frozen=True, eq=False)
class Parting:
    projection: Projection
    verdict: str


def principal_view(bench: Workbench) -> Projection:
    return Projection(bench.space, bench.views.principal_axes)


def plane_of_columns(table: Table, x: str, y: str) -> Projection:
    """The plain scatter plot of any two numbers or times, drawn or not. "row" is the row's number."""
    if x == y:
        raise IecError(f"Both axes would be '{x}'", "Choose two different variables")
    return Projection(space_over(table, [_axis(table, x), _axis(table, y)]), np.eye(2))


def _axis(table: Table, name: str) -> Feature:
    if name == ROW_NUMBER.column and name not in table.columns:
        return ROW_NUMBER
    variable = table.variable(name)
    if variable.form == "string" or not variable.facts.low <= variable.facts.high:
        raise IecError(f"'{name}' holds no numbers or times", "Choose another variable, or colour by this one")
    return value_of(variable)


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
    inside = ViewSearch(whitened_sample_of(bench.table.where(partition), bench.space), bench.views.runner, bench.seed)
    return [Child(child.genes, f"inside: {child.origin}") for child in inside.start([], rng)]


def simpler(bench: Workbench, projection: View, rng: np.random.Generator) -> View:
    if not isinstance(projection, Projection):
        return bench.maps.simplified(projection, rng)
    axes, spreads = projection.carried_to(bench.space), bench.space.spreads
    if axes is None:
        raise IecError("This view's variables are turned off", "Turn them on, or breed")
    loadings = simplified(bench.views.sample.centred[:, :8000], unit_rows(axes * spreads))
    return Projection(bench.space, unit_rows(loadings / spreads))
