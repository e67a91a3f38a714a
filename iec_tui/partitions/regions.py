"""Regions of a view as a rule: a grid over a window says which one each place belongs to."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from iec_tui.arrays import UNASSIGNED, Codes, Floats, Ints
from iec_tui.data.chunk import Chunk
from iec_tui.partitions.density import grid_cells
from iec_tui.partitions.trees import Tree, check_tree
from iec_tui.projection import Window
from iec_tui.view import View


@dataclass(frozen=True, eq=False)
class Regions:
    TYPE: ClassVar[str] = "regions"
    view: View
    window: Window
    grid: Ints  # (columns from the left, rows from the bottom)
    tree: Tree = ()
    is_bounded: bool = False  # Rows beyond the window are unassigned, and do not go by the nearest cell.

    def __post_init__(self) -> None:
        if self.grid.shape != (len(self.grid),) * 2 or not UNASSIGNED <= self.grid.min() <= self.grid.max() < 2**15:
            raise ValueError("the grid of regions is malformed")
        check_tree(self.tree, self.n_groups)

    @property
    def n_groups(self) -> int:
        return max(int(self.grid.max()) + 1, 1)

    @property
    def variables(self) -> tuple[str, ...]:
        return self.view.space.columns

    def groups(self, chunk: Chunk) -> Codes:
        return self.groups_at(self.view.coordinates(chunk))

    def groups_at(self, points: Floats) -> Codes:
        cells = grid_cells(points, self.window, len(self.grid), clamped=not self.is_bounded)
        return np.append(self.grid, UNASSIGNED).astype(np.int16)[cells]
