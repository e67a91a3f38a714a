"""Finding the tree of groups of a view."""

from iec_tui.data.table import Table
from iec_tui.partitions.hills import clump_grid
from iec_tui.partitions.regions import Regions
from iec_tui.partitions.trees import Split
from iec_tui.view import View


def regions_of(view: View, table: Table) -> Regions:
    window = view.window(table.sample)
    grid = clump_grid(view.coordinates(table.sample), window).clip(0)
    return Regions(view, window, grid, tuple(Split(leaf, 0, 0.5, True) for leaf in range(1, grid.max() + 1)))
