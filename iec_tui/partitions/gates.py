"""Gates: shapes drawn on a view."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from iec_tui.arrays import Codes, Floats, Mask
from iec_tui.data.chunk import Chunk
from iec_tui.errors import IecError
from iec_tui.view import View


@dataclass(frozen=True, eq=False)
class Gate:
    view: View
    corners: Floats  # (n, 2), in the view's coordinates.

    def __post_init__(self) -> None:
        if self.corners.ndim != 2 or self.corners.shape[1] != 2 or len(self.corners) < 3:
            raise ValueError("a gate needs three or more corners")

    def holds(self, chunk: Chunk) -> Mask:
        """By the even-odd rule: a ray to the right of a point inside crosses an odd number of edges."""
        x, y = self.view.coordinates(chunk).T
        inside = np.zeros(len(chunk), bool)
        for (x1, y1), (x2, y2) in zip(self.corners, np.roll(self.corners, 1, axis=0)):
            if y1 != y2:
                inside ^= ((y1 > y) != (y2 > y)) & (x < x1 + (y - y1) * ((x2 - x1) / (y2 - y1)))
        return inside


@dataclass(frozen=True, eq=False)
class Gates:
    """A group for each gate, where the first drawn wins, and a last one for the rows outside them all."""

    TYPE: ClassVar[str] = "gates"
    gates: tuple[Gate, ...]

    @property
    def n_groups(self) -> int:
        return len(self.gates) + 1

    @property
    def variables(self) -> tuple[str, ...]:
        return tuple({name: None for gate in self.gates for name in gate.view.space.columns})

    def groups(self, chunk: Chunk) -> Codes:
        groups = np.full(len(chunk), len(self.gates), np.int16)
        for group, gate in reversed(list(enumerate(self.gates))):
            groups[gate.holds(chunk)] = group
        return groups


def gate_of(view: View, drawn: Floats | Sequence[Sequence[float]]) -> Gate:
    """The polygon that drawn corners stand for: two are opposite corners of a box."""
    try:
        corners = np.array(drawn, float)
    except (TypeError, ValueError):
        corners = np.empty(0)
    if corners.ndim != 2 or corners.shape[1] != 2 or not np.isfinite(corners).all():
        raise IecError("A gate's corners must be pairs of finite numbers", "Give each as (x, y)")
    corners = outline(corners)
    if len(corners) < 3 or not np.ptp(corners, axis=0).all():
        raise IecError("That gate has no area", "Mark two opposite corners, or three or more around it")
    return Gate(view, corners)


def outline(corners: Floats) -> Floats:
    if len(corners) != 2:
        return corners
    (x1, y1), (x2, y2) = corners
    return np.array([[x1, y1], [x2, y1], [x2, y2], [x1, y2]])
