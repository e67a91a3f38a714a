"""The two steps that every fast pass starts with, on blocks of rows small enough to stay in the first-level cache.

`standardise` takes source values into a space, and `combine` takes weighted sums. Blocks are flat float32
arrays with BLOCK entries for each variable: a stride known at compile time is what lets the loops vectorise.
numba's cache does not see edits here from the kernels that call these; delete the `__pycache__` folders.
"""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.compute.kernel import kernel, pointer, prefetch, vector_kernel

BLOCK = 256
LIMIT = 1e15  # Infinite and absurd values stop here, where their squares still fit a float32.
TRANSFORMS = ("none", "log", "asinh", "level", "row")
_LOG, _ASINH, _LEVEL, _ROW = range(1, 5)
NORMAL_QUANTILES = np.array([NormalDist().inv_cdf((rank + 0.5) / 1024) for rank in range(1024)])
_MIX = 0x9E3779B97F4A7C15


class Recipe(NamedTuple):
    """A space, bound to a chunk, which must outlive it."""

    n_rows: int
    sources: Ints  # (n_features, 2): the address of the values that each is made from, and the bytes in one.
    transforms: Ints  # Places in TRANSFORMS.
    arguments: Floats  # An asinh's scale, or a level's key.
    centres: Floats
    factors: Floats  # 1 / scale.
    helpers: Ints
    slopes: Floats
    noise: Floats
    rows: Ints  # Their places in the file, or just the first if they are consecutive.


def padded(weights: Floats) -> Floats:
    """(n_sums, n_variables) weights as `combine` needs them: float32, in twos by fours."""
    height, width = weights.shape
    out = np.zeros((height + height % 2, width + -width % 4), np.float32)
    out[:height, :width] = weights
    return out


@kernel
def new_block(size: int) -> Floats:
    """Room for `size` variables, starting on a cache line."""
    room = np.zeros(size * BLOCK + 16, np.float32)
    skip = (-np.int64(room.ctypes.data) % 64) // 4
    return room[skip : skip + size * BLOCK]


@kernel
def standardise(recipe: Recipe, start: int, block: Floats, wide: Floats) -> int:
    """Fill `block` from the rows at `start` onward, and return how many there were. `wide` is float64 to work in."""
    count, gaps = min(BLOCK, recipe.n_rows - start), False
    for feature in range(len(recipe.sources)):
        out = pointer(block.ctypes.data + 4 * BLOCK * feature, np.float32)
        centre, factor, transform = recipe.centres[feature], recipe.factors[feature], recipe.transforms[feature]
        address, size = recipe.sources[feature, 0], recipe.sources[feature, 1]
        address += size * start
        if transform:
            _transform(recipe, feature, start, count, wide)
            address, size = np.int64(wide.ctypes.data), 8
        if size == 4:
            singles = pointer(address, np.float32)
            for row in range(count):
                out[row] = narrow = _narrowed(singles[row], centre, factor)
                gaps |= narrow != narrow
        else:
            doubles = pointer(address, np.float64)
            for row in range(count):
                out[row] = narrow = _narrowed(doubles[row], centre, factor)
                gaps |= narrow != narrow
    if gaps:
        _fill(recipe, start, count, block)
    return count


@kernel
def fetch_ahead(sources: Ints, start: int, part: int, n_parts: int) -> None:
    """Ask for one part of the block after `start`. Spread through a block's work, this hides the wait for memory."""
    for feature in range(part, len(sources), n_parts):
        address, size = sources[feature, 0], sources[feature, 1]
        for line in range(size * BLOCK // 64):
            prefetch(address + size * (start + BLOCK) + 64 * line)


@kernel
def _value(sources: Ints, feature: int, row: int) -> float:
    address = sources[feature, 0]
    return pointer(address, np.float32)[row] if sources[feature, 1] == 4 else pointer(address, np.float64)[row]


@kernel
def _transform(recipe: Recipe, feature: int, start: int, count: int, wide: Floats) -> None:
    transform, argument, centre = recipe.transforms[feature], recipe.arguments[feature], recipe.centres[feature]
    for row in range(count):
        wide[row] = _value(recipe.sources, feature, start + row)
    if transform == _LEVEL:
        for row in range(count):  # A gap is no level of its own: it takes the level's share.
            wide[row] = centre if np.isnan(wide[row]) else np.float64(wide[row] == argument)
    elif transform == _ROW:
        for row in range(count):
            wide[row] = _row_number(recipe, start + row) + 1
    elif transform == _LOG:
        for row in range(count):
            wide[row] = np.log(1e-300 if wide[row] <= 0 else wide[row])
    else:
        for row in range(count):
            wide[row] = np.arcsinh(wide[row] / argument)


@kernel
def _row_number(recipe: Recipe, place: int) -> int:
    return recipe.rows[place] if len(recipe.rows) > 1 else recipe.rows[0] + place


@kernel
def _narrowed(value: float, centre: float, factor: float) -> np.float32:
    """Centred before it is narrowed: a minute of epoch seconds can be a single float32. NaN passes through."""
    narrow = np.float32((value - centre) * factor)
    narrow = np.float32(LIMIT) if narrow > np.float32(LIMIT) else narrow
    return np.float32(-LIMIT) if narrow < np.float32(-LIMIT) else narrow


@kernel
def _fill(recipe: Recipe, start: int, count: int, block: Floats) -> None:
    """Give each gap its best observed helper's prediction, plus the scatter that real values have about it.

    The scatter is drawn by a hash of the row's observed values, so a row lands in the same place in any file.
    A row with none goes by its place in the file.
    """
    sums, seen = np.zeros(count, np.uint64), np.zeros(count, np.uint64)
    for variable in range(len(recipe.sources)):
        for row in range(count if recipe.transforms[variable] < _LEVEL else 0):
            value = np.float64(_value(recipe.sources, variable, start + row))
            observed = np.uint64(value == value)
            sums[row] += value.view(np.uint64) * observed
            seen[row] += observed
    for row in range(count):
        mixed = (sums[row] if seen[row] else np.uint64(_row_number(recipe, start + row))) * np.uint64(_MIX)
        sums[row] = mixed ^ (mixed >> np.uint64(32))
    n_helpers = recipe.helpers.shape[1]
    for variable in range(len(recipe.sources)):
        out = block[variable * BLOCK :]
        for row in range(count):
            if out[row] == out[row]:
                continue
            mixed = (sums[row] + np.uint64(variable)) * np.uint64(_MIX)
            draw = NORMAL_QUANTILES[((mixed ^ (mixed >> np.uint64(32))) * np.uint64(_MIX)) >> np.uint64(54)]
            chosen = n_helpers
            for rank in range(n_helpers):
                helper = recipe.helpers[variable, rank]
                if helper >= 0 and not np.isnan(_value(recipe.sources, helper, start + row)):
                    chosen = rank
                    break
                if 0 <= helper < variable and chosen == n_helpers:
                    chosen = rank  # Already filled: it tells nothing, but gaps that come together stay in step.
            out[row] = draw * recipe.noise[variable, chosen]
            if chosen < n_helpers:
                out[row] += recipe.slopes[variable, chosen] * block[recipe.helpers[variable, chosen] * BLOCK + row]


@vector_kernel
def combine(block: Floats, weights: Floats, offsets: Floats, sums: Floats) -> None:
    """sums = weights @ block + offsets, for `padded` weights."""
    for first in range(0, weights.shape[0], 2):
        x = np.uint64(first * BLOCK)
        for variable in range(0, weights.shape[1], 4):
            a0, a1, a2, a3 = _four(weights, first, variable)
            b0, b1, b2, b3 = _four(weights, first + 1, variable)
            v, step, a, b = np.uint64(variable * BLOCK), np.uint64(BLOCK), offsets[first], offsets[first + 1]
            for row in range(step):
                v0, v1 = block[v + row], block[v + step + row]
                v2, v3 = block[v + step + step + row], block[v + step + step + step + row]
                so_far_a, so_far_b = (sums[x + row], sums[x + step + row]) if variable else (a, b)
                sums[x + row] = so_far_a + a0 * v0 + a1 * v1 + a2 * v2 + a3 * v3
                sums[x + step + row] = so_far_b + b0 * v0 + b1 * v1 + b2 * v2 + b3 * v3


@kernel
def _four(weights: Floats, line: int, start: int) -> tuple[float, float, float, float]:
    return weights[line, start], weights[line, start + 1], weights[line, start + 2], weights[line, start + 3]


@kernel
def standardise_all(recipe: Recipe, out: Floats) -> None:
    block, wide = new_block(len(out)), np.empty(BLOCK)
    for start in range(0, recipe.n_rows, BLOCK):
        count = standardise(recipe, start, block, wide)
        _copy_out(block, out, start, count)


@kernel
def combine_all(recipe: Recipe, weights: Floats, out: Floats) -> None:
    block, sums = new_block(weights.shape[1]), new_block(weights.shape[0])
    offsets, wide = np.zeros(len(weights), np.float32), np.empty(BLOCK)
    for start in range(0, recipe.n_rows, BLOCK):
        count = standardise(recipe, start, block, wide)
        combine(block, weights, offsets, sums)
        _copy_out(sums, out, start, count)


@kernel
def _copy_out(block: Floats, out: Floats, start: int, count: int) -> None:
    for line in range(len(out)):
        source, target = block[line * BLOCK :], out[line, start:]
        for row in range(count):
            target[row] = source[row]
