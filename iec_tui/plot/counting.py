"""Counting rows into dots: the one kernel behind every scatter plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import cast

import numpy as np

from iec_tui.arrays import Codes, Floats, Ints
from iec_tui.compute.kernel import kernel
from iec_tui.data.blocks import BLOCK, Recipe, combine, fetch_ahead, new_block, padded, standardise
from iec_tui.data.chunk import Chunk
from iec_tui.data.space import Space
from iec_tui.maps.map import Map
from iec_tui.partitions.partitioning import Partitioning, codes_of_all
from iec_tui.projection import Projection, Window


@dataclass(frozen=True, eq=False)
class View:
    projection: Projection | Map
    window: Window
    partitioning: Partitioning | None = None
    layers: tuple[int, ...] = (0,)  # The layer that each partition is counted in, and lastly the unassigned.


@dataclass(frozen=True, eq=False)
class CountDots:
    """The reduction that counts rows per dot for several views in one pass.

    It gives (n_views, n_layers, height + 2, width + 2), top row first: the outer frame holds the rows off view.
    """

    views: Sequence[View]
    width: int
    height: int

    def of(self, chunk: Chunk) -> Ints:
        n_layers = 1 + max(max(view.layers) for view in self.views)
        counts = np.zeros((len(self.views), n_layers * (self.height + 2) * (self.width + 2)), np.uint32)
        layers, layers_of = self._layers(chunk)
        for space, places, frame in self._frames:
            _count(space.recipe(chunk), frame, places, layers, layers_of, counts)
        for place, view in enumerate(self.views):
            if view.projection.kind == "map":
                layer = layers[layers_of[place]] if layers_of[place] >= 0 else 0
                counts[place] = np.bincount(self._places_on_map(view, chunk, layer), minlength=counts.shape[1])
        return counts.reshape(len(self.views), n_layers, self.height + 2, self.width + 2)

    @cached_property
    def _frames(self) -> list[tuple[Space, Ints, tuple[Floats, Floats, int, int]]]:
        """For each space: which views are in it, and the weights and offsets that take it to their dots."""
        frames, planes = [], {at: v.projection for at, v in enumerate(self.views) if v.projection.kind == "plane"}
        for space in dict.fromkeys(plane.space for plane in planes.values()):
            places = np.array([place for place, plane in planes.items() if plane.space is space])
            weights, offsets = map(np.concatenate, zip(*(self._to_dots(self.views[place]) for place in places)))
            frames.append(
                (space, places, (padded(weights), offsets.astype(np.float32), self.width + 2, self.height + 2))
            )
        return frames

    def merge(self, earlier: Ints, later: Ints) -> Ints:
        return np.add(earlier, later, out=earlier)

    def _layers(self, chunk: Chunk) -> tuple[Codes, Ints]:
        """Each row's layer under each different colouring, and which of those each view has, or -1."""
        kinds = list(dict.fromkeys((view.partitioning, view.layers) for view in self.views if view.partitioning))
        layers = np.empty((len(kinds), len(chunk)), np.int16)
        for place, codes in enumerate(codes_of_all([partitioning for partitioning, _ in kinds], chunk)):
            _translate(np.array(codes), np.array(kinds[place][1], np.int16), layers[place])
        return layers, np.array([kinds.index((v.partitioning, v.layers)) if v.partitioning else -1 for v in self.views])

    def _scaling(self, window: Window) -> tuple[Floats, Floats]:
        """The factors and offsets that take a view's coordinates to dots."""
        factors = np.array([self.width, -self.height]) / window.size
        return factors, 1 - factors * [window.left, window.top]

    def _to_dots(self, view: View) -> tuple[Floats, Floats]:
        factors, offsets = self._scaling(view.window)
        return cast(Projection, view.projection).axes * factors[:, None], offsets

    def _places_on_map(self, view: View, chunk: Chunk, layers: Codes | int) -> Ints:
        """Placing the rows takes far longer than counting them, so a map needs no kernel here."""
        factors, offsets = self._scaling(view.window)
        dots = np.nan_to_num(view.projection.coordinates(chunk) * factors + offsets)
        x, y = np.clip(dots, 0, [self.width + 1, self.height + 1]).astype(np.int64).T
        return (np.asarray(layers, np.int64) * (self.height + 2) + y) * (self.width + 2) + x


def in_view(counts: Ints) -> Ints:
    return counts[..., 1:-1, 1:-1]


@kernel
def _translate(codes: Codes, layers: Codes, out: Codes) -> None:
    for row in range(len(codes)):
        out[row] = layers[codes[row]]


@kernel
def _count(
    recipe: Recipe,
    frame: tuple[Floats, Floats, int, int],
    places: Ints,
    layers: Codes,
    layers_of: Ints,
    counts: Ints,
) -> None:
    weights, offsets, width, height = frame
    block, sums, dots = new_block(weights.shape[1]), new_block(weights.shape[0]), np.empty(BLOCK, np.uint32)
    wide = np.empty(BLOCK)
    for start in range(0, recipe.n_rows, BLOCK):
        count = standardise(recipe, start, block, wide)
        combine(block, weights, offsets, sums)
        for view in range(len(places)):
            fetch_ahead(recipe.sources, start, view, len(places))
            place = np.uint64(places[view])
            _dots(sums, np.uint64(2 * view * BLOCK), width, height, dots)
            if layers_of[place] >= 0:
                kind, first = np.uint64(layers_of[place]), np.uint64(start)
                for row in range(np.uint64(count)):
                    dots[row] += np.uint32(layers[kind, first + row] * width * height)
            for row in range(np.uint64(count)):
                counts[place, dots[row]] += np.uint32(1)


@kernel
def _dots(sums: Floats, first: np.uint64, width: int, height: int, out: Ints) -> None:
    """Each row's place in a layer, for the x at `first` and the y after it. Even a NaN lands in the frame."""
    zero, right, bottom = np.float32(0), np.float32(width - 1), np.float32(height - 1)
    for row in range(np.uint64(BLOCK)):
        x, y = sums[first + row], sums[first + np.uint64(BLOCK) + row]
        x, y = (x if x > zero else zero), (y if y > zero else zero)
        x, y = (x if x < right else right), (y if y < bottom else bottom)
        out[row] = np.int32(y) * np.int32(width) + np.int32(x)
