"""The two steps that every fast pass starts with, on blocks of rows small enough to stay in the first-level cache.

`standardise` takes a chunk's values into a space, and `combine` takes weighted sums. Blocks are flat float32 arrays
with BLOCK entries for each feature or sum.
"""

from statistics import NormalDist
from typing import Any, NamedTuple

import numpy as np

from iec_tui.arrays import Floats, Int, Ints
from iec_tui.compute.kernel import inner_kernel, kernel
from iec_tui.compute.machine import (
    CACHE_LINE,
    LANES,
    add_product,
    filled,
    load,
    pointer,
    prefetch,
    store,
    use_widest_vectors,
)

BLOCK = 256
SUMS_AT_ONCE = 6
LIMIT = 1e15  # Infinite and absurd values stop here, where their squares still fit a float32.
TRANSFORMS = ("none", "log", "asinh", "level", "row")
_LOG, _ASINH, _LEVEL, _ROW = range(1, 5)
NORMAL_QUANTILES = np.array([NormalDist().inv_cdf((rank + 0.5) / 1024) for rank in range(1024)])
_MIX = np.uint64(0x9E3779B97F4A7C15)
_ROOT_OF_HALF = int(np.sqrt(0.5).view(np.int64))  # Its bits.
_LOG_SERIES = tuple(2 / power for power in range(19, 0, -2))


class Recipe(NamedTuple):
    """A space, bound to a chunk, which must outlive it. It serves one thread."""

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
    block: Floats  # Where `standardise` leaves its result, with room for three more features to work in.


def new_block(size: int) -> Floats:
    """Room for `size` features or sums, starting on a cache line."""
    room = np.zeros(size * BLOCK + CACHE_LINE // 4, np.float32)
    skip = -room.ctypes.data % CACHE_LINE // 4
    return room[skip : skip + size * BLOCK]


def padded(weights: Floats, offsets: Floats | float = 0.0) -> Floats:
    """(n_sums, n_features) weights as `combine` needs them: float32, in sixes, and each sum's offset last."""
    height, width = weights.shape
    out = np.zeros((height + -height % SUMS_AT_ONCE, width + 1), np.float32)
    out[:height, :width], out[:height, width] = weights, offsets
    return out


def standardised(recipe: Recipe) -> Floats:
    """(n_features, n_rows)"""
    out = np.empty((len(recipe.sources), recipe.n_rows), np.float32)
    _combine_all(recipe, padded(np.empty((0, 0))), recipe.block, out)
    return out


def combined(recipe: Recipe, weights: Floats) -> Floats:
    """`weights @ standardised(recipe)`, without the array in between."""
    out, weights = np.empty((len(weights), recipe.n_rows), np.float32), padded(weights)
    _combine_all(recipe, weights, new_block(len(weights)), out)
    return out


@kernel
def _combine_all(recipe: Recipe, weights: Floats, sums: Floats, out: Floats) -> None:
    for start in range(0, recipe.n_rows, BLOCK):
        count = standardise(recipe, start)
        combine(recipe.block, weights, sums)
        for line in range(len(out)):
            target = pointer(out.ctypes.data + 4 * (line * recipe.n_rows + start), np.float32)
            for row in range(count):
                target[row] = sums[np.uint64(line * BLOCK + row)]


@inner_kernel
def combine(block: Floats, weights: Floats, sums: Floats) -> None:
    """sums = weights @ block + offsets, for `padded` weights. A row is rounded the same way in any block."""
    width = weights.shape[1] - 1
    for first in range(0, len(weights), SUMS_AT_ONCE):
        w = pointer(weights.ctypes.data + first * weights.strides[0], np.float32)
        a, b, c, d, e, f = 0, width + 1, 2 * (width + 1), 3 * (width + 1), 4 * (width + 1), 5 * (width + 1)
        for row in range(0, BLOCK, LANES):
            s0, s1, s2 = filled(w[a + width]), filled(w[b + width]), filled(w[c + width])
            s3, s4, s5 = filled(w[d + width]), filled(w[e + width]), filled(w[f + width])
            for feature in range(width):
                values = load(block, feature * BLOCK + row)
                s0, s1 = add_product(s0, w[a + feature], values), add_product(s1, w[b + feature], values)
                s2, s3 = add_product(s2, w[c + feature], values), add_product(s3, w[d + feature], values)
                s4, s5 = add_product(s4, w[e + feature], values), add_product(s5, w[f + feature], values)
            at = first * BLOCK + row
            store(sums, at, s0)
            store(sums, at + BLOCK, s1)
            store(sums, at + 2 * BLOCK, s2)
            store(sums, at + 3 * BLOCK, s3)
            store(sums, at + 4 * BLOCK, s4)
            store(sums, at + 5 * BLOCK, s5)


@inner_kernel
def best_of(sums: Floats, first: Int, count: Int, best: Ints) -> None:
    """For each row of a block, which of `count` sums from `first` onward is largest. Spoils sum `first`."""
    use_widest_vectors()
    top = pointer(sums.ctypes.data + 4 * BLOCK * first, np.float32)
    for row in range(BLOCK):
        best[row] = 0
    for centre in range(1, count):
        for row in range(BLOCK):
            score, record = top[centre * BLOCK + row], top[row]
            # A maximum, since keeping the old value would become a masked store, which is slow on AMD's processors.
            best[row] = max(best[row], np.int32(centre) if score > record else np.int32(0))
            top[row] = score if score > record else record


@inner_kernel
def standardise(recipe: Recipe, start: int) -> int:
    """Fill the recipe's block from the rows at `start` onward, and return how many there were.

    Values are centred before they are narrowed, since a minute of epoch seconds can be a single float32.
    """
    use_widest_vectors()
    count, is_irregular = min(BLOCK, recipe.n_rows - start), False
    room: Any = np.int64(recipe.block.ctypes.data) + 4 * BLOCK * len(recipe.sources)  # Signed, like `sources`.
    for feature in range(len(recipe.sources)):
        out = pointer(recipe.block.ctypes.data + 4 * BLOCK * feature, np.float32)
        centre, factor, size = recipe.centres[feature], recipe.factors[feature], recipe.sources[feature, 1]
        address = recipe.sources[feature, 0] + size * start
        if recipe.transforms[feature]:
            _transform(recipe, feature, start, count, room)
            address, size = room, 8
        for row in range(count):
            out[row] = narrow = np.float32((_value(address, size, row) - centre) * factor)
            is_irregular |= not abs(narrow) <= np.float32(LIMIT)
    if is_irregular:
        _mend(recipe, start, count, room)
    return count


@inner_kernel
def fetch_ahead(sources: Ints, start: int, part: int, n_parts: int) -> None:
    """Ask for one part of the block after `start`. Spread through a block's work, this hides the wait for memory."""
    for feature in range(part, len(sources), n_parts):
        address, size = sources[feature, 0], sources[feature, 1]
        for line in range(size * BLOCK // CACHE_LINE):
            prefetch(address + size * (start + BLOCK) + CACHE_LINE * line)


@inner_kernel
def _value(address: int, size: int, row: int) -> float:
    return pointer(address, np.float32)[row] if size == 4 else pointer(address, np.float64)[row]


@inner_kernel
def _row_number(rows: Ints, place: int) -> int:
    return rows[place] if len(rows) > 1 else rows[0] + place


@inner_kernel
def _transform(recipe: Recipe, feature: int, start: int, count: int, room: int) -> None:
    """Leave a feature's values as float64 at the address `room`."""
    use_widest_vectors()
    transform, argument, out = recipe.transforms[feature], recipe.arguments[feature], pointer(room, np.float64)
    address, size, centre = recipe.sources[feature, 0], recipe.sources[feature, 1], recipe.centres[feature]
    for row in range(count):
        out[row] = _value(address, size, start + row)
    if transform == _LEVEL:
        for row in range(count):  # A gap is no level of its own: it takes the level's share.
            out[row] = np.float64(out[row] == argument) if out[row] == out[row] else centre
    elif transform == _ROW:
        for row in range(count):
            out[row] = _row_number(recipe.rows, start + row) + 1
    elif transform == _LOG:
        for row in range(count):
            out[row] = _log(1e-300 if out[row] <= 1e-300 else out[row])
    else:
        for row in range(count):
            value = out[row] * (1 / argument)
            far = abs(value)
            asinh = _log(far + (np.sqrt(far * far + 1) if far < 1e150 else far))
            out[row] = value if far < 1e-5 else asinh if value > 0 else -asinh


@inner_kernel
def _log(value: float) -> float:
    """To the last bit or two, from the series of atanh. The library's would not vectorise."""
    bits = np.float64(value).view(np.int64)
    power = (bits - _ROOT_OF_HALF) >> 52
    near_one = np.int64(bits - (power << 52)).view(np.float64)
    ratio, total = (near_one - 1) / (near_one + 1), 0.0
    for coefficient in _LOG_SERIES:
        total = total * (ratio * ratio) + coefficient
    return np.int32(power) * 0.6931471805599453 + ratio * total if value < np.inf else value


@inner_kernel
def _mend(recipe: Recipe, start: int, count: int, room: int) -> None:
    """Pull in what is beyond the limit, and give each gap its best observed helper's prediction, plus scatter.

    The scatter is what real values have about that prediction. It is drawn by a hash of the row's observed values, as
    float64, so a row lands in the same place in any file. A row with none goes by its place in the file.
    """
    sources, block, n_helpers = recipe.sources, recipe.block, recipe.helpers.shape[1]
    for place in range(np.uint64(len(sources) * BLOCK)):
        narrow = np.float32(LIMIT) if block[place] > np.float32(LIMIT) else block[place]
        block[place] = np.float32(-LIMIT) if narrow < np.float32(-LIMIT) else narrow
    sums, seen = pointer(room, np.uint64), pointer(room + 8 * BLOCK, np.uint32)
    for row in range(count):
        sums[row] = seen[row] = 0
    for feature in range(len(sources)):
        address, size = sources[feature, 0], sources[feature, 1]
        for row in range(count if recipe.transforms[feature] < _LEVEL else 0):
            value = np.float64(_value(address, size, start + row))
            sums[row] += value.view(np.uint64) if value == value else np.uint64(0)
            seen[row] |= np.uint32(value == value)
    for feature in range(len(sources)):
        out = pointer(block.ctypes.data + 4 * BLOCK * feature, np.float32)
        for row in range(count):
            if out[row] == out[row]:
                continue
            mixed = _mixed(sums[row] if seen[row] else np.uint64(_row_number(recipe.rows, start + row)))
            draw = NORMAL_QUANTILES[(_mixed(mixed + np.uint64(feature)) * _MIX) >> np.uint64(54)]
            chosen = n_helpers
            for rank in range(n_helpers):
                helper = recipe.helpers[feature, rank]
                if helper >= 0 and not np.isnan(_value(sources[helper, 0], sources[helper, 1], start + row)):
                    chosen = rank
                    break
                if 0 <= helper < feature and chosen == n_helpers:
                    chosen = rank  # Already filled: it tells nothing, but gaps that come together stay in step.
            out[row] = draw * recipe.noise[feature, chosen]
            if chosen < n_helpers:
                out[row] += recipe.slopes[feature, chosen] * block[recipe.helpers[feature, chosen] * BLOCK + row]


@inner_kernel
def _mixed(bits: np.uint64) -> np.uint64:
    product = bits * _MIX
    return product ^ (product >> np.uint64(32))
