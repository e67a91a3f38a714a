"""Views made on request: of one partition against the others, of its inside, and of a view made simpler."""

from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import UNASSIGNED
from iec_tui.data.features import ROW_NUMBER, Feature, value_of
from iec_tui.data.space import space_over
from iec_tui.data.table import Table
from iec_tui.errors import IecError
from iec_tui.evolution.breeding import POPULATION, Child
from iec_tui.exploration.analysis import Analysis
from iec_tui.partitions.partitioning import Partition
from iec_tui.projection import Projection, unit_rows
from iec_tui.search.simplifying import simplified
from iec_tui.search.views import ViewSearch
from iec_tui.search.whitening import whitened_sample_of
from iec_tui.view import View

_SIMPLIFIED_ROWS = 8000  # Of the sample: enough to tell whether a picture has changed.


@dataclass(frozen=True, eq=False)
class Parting:
    projection: Projection
    verdict: str


def principal_view(analysis: Analysis) -> Projection:
    return Projection(analysis.space, analysis.views.principal_axes)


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


def parting_view(analysis: Analysis, partition: Partition, against: str | None) -> Parting:
    """The view that best separates a partition from another, or from the rest, if any does better than chance."""
    partitioning = partition.partitioning
    codes, own = partitioning.codes(analysis.table.sample), partitioning.index(partition.name)
    others = codes != UNASSIGNED if against is None else codes == partitioning.index(against)
    found = analysis.views.separate(np.where(codes == own, 1, np.where(others, 0, UNASSIGNED)))
    if found is None:
        raise IecError(f"'{partition.name}' or the other side has too few rows to fit a view to", "Choose larger ones")
    if not found.is_real:
        raise IecError(f"No view separates them better than luck: {found}", "Any picture of it would mislead")
    return Parting(analysis.projection(found), str(found))


def pulling_apart(
    analysis: Analysis, partition: Partition, against: str | None, rng: np.random.Generator
) -> list[Child]:
    parting = parting_view(analysis, partition, against)
    best = Child(parting.projection.axes.ravel(), f"apart: {parting.verdict.replace('held-out accuracy ', '')}")
    return [best, *analysis.views.around(best.genes, f"{partition.name} apart", POPULATION - 1, rng)]


def looking_inside(analysis: Analysis, partition: Partition, rng: np.random.Generator) -> list[Child]:
    """Views of whatever structure the partition's own rows have."""
    sample = whitened_sample_of(analysis.table.where(partition), analysis.space)
    inside = ViewSearch(sample, analysis.views.runner, analysis.seed)
    return [Child(child.genes, f"inside: {child.origin}") for child in inside.start([], rng)]


def simpler(analysis: Analysis, view: View, rng: np.random.Generator) -> View:
    if not isinstance(view, Projection):
        return analysis.maps.simplified(view, rng)
    axes, spreads = view.carried_to(analysis.space), analysis.space.spreads
    if axes is None:
        raise IecError("This view's variables are turned off", "Turn them on, or breed")
    loadings = simplified(analysis.views.sample.centred[:, :_SIMPLIFIED_ROWS], unit_rows(axes * spreads))
    return Projection(analysis.space, unit_rows(loadings / spreads))
