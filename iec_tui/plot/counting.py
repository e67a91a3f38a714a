"""Counting rows into dots: the one kernel behind every scatter plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from iec_tui.arrays import UNASSIGNED, Codes, Floats, Ints
from iec_tui.compute.kernel import inner_kernel, kernel
from iec_tui.compute.machine import pointer, use_widest_vectors
from iec_tui.data.blocks import BLOCK, Recipe, combine, fetch_ahead, new_block, padded, standardise
from iec_tui.data.chunk import Chunk
from iec_tui.data.space import Space
from iec_tui.partitions.partitioning import Partitioning, codes_of_all
from iec_tui.partitions.regions import Regions
from iec_tui.projection import Projection, Window
from iec_tui.view import View


@dataclass(frozen=True, eq=False)
class FramedView:
    view: View
    window: Window
    partitioning: Partitioning | None = None
    layers: tuple[int, ...] = (0,)  # The layer that each partition is counted in, and lastly the unassigned.

    @property
    def own_regions(self) -> Regions | None:
        """Its colouring's rule, if that needs no more than a row's place in this plane."""
        rule = self.partitioning and self.partitioning.rule
        return rule if isinstance(rule, Regions) and rule.view is self.view and rule.view.kind == "plane" else None


class _Planes(NamedTuple):
    """The planes of one space. Each has two sums that give its dot, and with regions, two that give their cell."""

    weights: Floats
    plans: Ints  # (n_planes, 4): its place among the views, its first sum, and its regions' first cell and side or 0.
    region_layers: Codes  # Of each cell of all their regions, each grid in a frame.
    width: int
    height: int


@dataclass(frozen=True, eq=False)
class CountDots:
    """The reduction that counts rows per dot for several views in one pass.

    It gives (n_views, n_layers, height + 2, width + 2), top row first: the outer frame holds the rows off view.
    """

    views: Sequence[FramedView]
    width: int
    height: int

    def of(self, chunk: Chunk) -> Ints:
        n_layers = 1 + max(max(framed.layers) for framed in self.views)
        counts = np.zeros((len(self.views), n_layers * (self.height + 2) * (self.width + 2)), np.uint32)
        layers, layers_of = self._layers(chunk)
        for space, planes in self._planes.items():
            sums, room = new_block(len(planes.weights)), new_block(2).view(np.uint32)
            _count(space.recipe(chunk), planes, layers, layers_of, sums, room[:BLOCK], room[BLOCK:], counts)
        for place, framed in enumerate(self.views):
            if framed.view.kind == "map":
                layer = layers[layers_of[place]] if layers_of[place] >= 0 else 0
                counts[place] = np.bincount(self._places_on_map(framed, chunk, layer), minlength=counts.shape[1])
        return counts.reshape(len(self.views), n_layers, self.height + 2, self.width + 2)

    def merge(self, earlier: Ints, later: Ints) -> Ints:
        return np.add(earlier, later, out=earlier)

    def _layers(self, chunk: Chunk) -> tuple[Codes, Ints]:
        """Each row's layer under each different colouring, and which of those each view has, or -1."""
        kinds = [(v.partitioning, v.layers) if v.partitioning and not v.own_regions else None for v in self.views]
        distinct = list(dict.fromkeys(filter(None, kinds)))
        layers = np.empty((len(distinct), len(chunk)), np.int16)
        for place, codes in enumerate(codes_of_all([partitioning for partitioning, _ in distinct], chunk)):
            np.array(distinct[place][1], np.int16).take(codes, out=layers[place], mode="wrap")
        return layers, np.array([distinct.index(kind) if kind else -1 for kind in kinds])

    @cached_property
    def _planes(self) -> dict[Space, _Planes]:
        spaces = dict.fromkeys(framed.view.space for framed in self.views if framed.view.kind == "plane")
        return {space: self._planes_in(space) for space in spaces}

    def _planes_in(self, space: Space) -> _Planes:
        weights, offsets, plans, grids = list[Floats](), list[Floats](), [], [np.empty(0, np.int16)]
        for place, framed in enumerate(self.views):
            if not isinstance(plane := framed.view, Projection) or plane.space is not space:
                continue
            scalings, regions = [_scaling(framed.window, self.width, self.height)], framed.own_regions
            side = len(regions.grid) + 2 if regions else 0
            plans.append((place, 2 * len(weights), sum(map(len, grids)), side))
            if regions and framed.partitioning:
                scalings.append(_scaling(regions.window, side - 2, side - 2))
                grid = regions.grid.T[::-1].astype(np.int16)  # Top row first, as the dots are.
                grid = np.pad(grid, 1, constant_values=UNASSIGNED) if regions.is_bounded else np.pad(grid, 1, "edge")
                grids.append(np.array(framed.layers, np.int16)[framed.partitioning.merged(grid.ravel())])
            weights += [plane.axes * factors[:, None] for factors, _ in scalings]
            offsets += [shift for _, shift in scalings]
        sums = padded(np.concatenate(weights), np.concatenate(offsets))
        return _Planes(sums, np.array(plans), np.concatenate(grids), self.width + 2, self.height + 2)

    def _places_on_map(self, framed: FramedView, chunk: Chunk, layers: Codes | int) -> Ints:
        """Placing the rows takes far longer than counting them, so a map needs no kernel here."""
        factors, offsets = _scaling(framed.window, self.width, self.height)
        dots = np.nan_to_num(framed.view.coordinates(chunk) * factors + offsets)
        x, y = np.clip(dots, 0, [self.width + 1, self.height + 1]).astype(np.int64).T
        return (np.asarray(layers, np.int64) * (self.height + 2) + y) * (self.width + 2) + x


def in_view(counts: Ints) -> Ints:
    return counts[..., 1:-1, 1:-1]


def _scaling(window: Window, width: int, height: int) -> tuple[Floats, Floats]:
    """The factors and offsets that take coordinates to the cells of a framed grid over `window`."""
    factors = np.array([width, -height]) / window.size
    return factors, 1 - factors * [window.left, window.top]


@kernel
def _count(
    recipe: Recipe, planes: _Planes, layers: Codes, layers_of: Ints, sums: Floats, dots: Ints, cells: Ints, counts: Ints
) -> None:
    area, n_planes = np.uint32(planes.width * planes.height), len(planes.plans)
    for start in range(0, recipe.n_rows, BLOCK):
        count = standardise(recipe, start)
        combine(recipe.block, planes.weights, sums)
        for plane in range(n_planes):
            fetch_ahead(recipe.sources, start, plane, n_planes)
            place, first, side = planes.plans[plane, 0], planes.plans[plane, 1], planes.plans[plane, 3]
            _cells(sums, first, planes.width, planes.height, dots)
            totals = pointer(counts.ctypes.data + place * counts.strides[0], np.uint32)
            if side:
                _cells(sums, first + 2, side, side, cells)
                layer_of = pointer(planes.region_layers.ctypes.data + 2 * planes.plans[plane, 2], np.uint16)
                for row in range(count):
                    totals[dots[row] + layer_of[cells[row]] * area] += np.uint32(1)
                continue
            if layers_of[place] >= 0:
                layer_of = pointer(layers.ctypes.data + 2 * (layers_of[place] * recipe.n_rows + start), np.uint16)
                for row in range(count):
                    dots[row] += layer_of[row] * area
            for row in range(count):
                totals[dots[row]] += np.uint32(1)


@inner_kernel
def _cells(sums: Floats, first: int, width: int, height: int, out: Ints) -> None:
    """Each row's cell of a grid, for the x in sum `first` and the y after it. Even a NaN lands in the frame."""
    use_widest_vectors()
    zero, right, bottom = np.float32(0), np.float32(width - 1), np.float32(height - 1)
    values = pointer(sums.ctypes.data + 4 * BLOCK * first, np.float32)
    for row in range(BLOCK):
        x, y = values[row], values[BLOCK + row]
        x, y = (x if x > zero else zero), (y if y > zero else zero)
        x, y = (x if x < right else right), (y if y < bottom else bottom)
        out[row] = np.int32(y) * np.int32(width) + np.int32(x)
