"""Placing any row on a map, among its nearest reference rows. Its place depends on nothing but its own values."""

from typing import NamedTuple

import numpy as np

from iec_tui.arrays import Floats, Int, Ints
from iec_tui.compute.kernel import inner_kernel, kernel
from iec_tui.compute.machine import pointer, use_widest_vectors
from iec_tui.data.blocks import BLOCK, SUMS_AT_ONCE, best_of, combine, new_block, padded

_CELLS = 64
_CANDIDATES = BLOCK  # For each cell: its own reference rows, and then those nearest its border.
_PLACE_MASK = _CANDIDATES - 1  # A place in a list rides in the lowest bits of its score, which sorts as an integer.
_SCORE_MASK = np.uint32(2**31 - _CANDIDATES)  # Without its sign, which only rounding sets.
_VOTERS = 4
_AGREEMENT = 0.04  # Of the map's width. Neighbours farther apart than this are in different places, and do not mix.
_CENTRING_ROUNDS = 3
_ROWS_AT_ONCE = 4096  # They are taken cell by cell, so that a list is fetched once for dozens of rows.
_SAME = 1e-12  # The squared distance within which two rows are one.
_FAR = 1e30  # The squared length of what pads a short list.


class Lookup(NamedTuple):
    """An inverted list whose cells overlap, so that one probe is enough.

    A list is a block, with a line for each component, times -2, and a last one of squared lengths. Its rows are taken
    from an origin close to them, so that float32 still tells them apart.
    """

    origins: Floats  # (n_cells + 1, n_components): the cells' centres, and lastly the middle of those.
    scoring: Floats  # `padded` weights under which the nearest centre scores most, for a row taken from that middle.
    lists: Floats  # (n_cells, (n_components + 1) * BLOCK)
    places: Floats  # (n_cells, n_candidates, 2): where those lie on the map.
    reach: float


def lookup_for(references: Floats, layout: Floats) -> Lookup:
    """For the (n_components, n) reference rows, in random order, and their (2, n) layout."""
    references = references.astype(float)
    centres = references[:, : _CELLS if references.shape[1] > _CANDIDATES else 1].T
    for turn in range(_CENTRING_ROUNDS + 1):
        scores = 0.5 * (centres**2).sum(axis=1, keepdims=True) - centres @ references
        scores -= scores.min(axis=0)
        if turn < _CENTRING_ROUNDS:
            members = (scores == 0).astype(float)
            centres = (members @ references.T + 1e-3 * centres) / (members.sum(axis=1, keepdims=True) + 1e-3)
    count = min(_CANDIDATES, references.shape[1])
    chosen = np.sort(np.argpartition(scores, count - 1, axis=1)[:, :count], axis=1)
    origins = np.vstack([centres, np.median(centres, axis=0)]).astype(np.float32)

    lists = new_block(len(centres) * (len(references) + 1)).reshape(len(centres), -1, _CANDIDATES)
    offsets = references[:, chosen].swapaxes(0, 1) - origins[:-1, :, None]
    lists[:, -1] = _FAR
    lists[:, :-1, :count], lists[:, -1, :count] = -2 * offsets, (offsets**2).sum(axis=1)
    places = np.pad(layout.T[chosen].astype(np.float32), ((0, 0), (0, _CANDIDATES - count), (0, 0)), "edge")
    scoring = padded(centres - origins[-1], -0.5 * ((centres - origins[-1]) ** 2).sum(axis=1))
    reach = _AGREEMENT * float(np.ptp(layout, axis=1).max())
    return Lookup(origins, scoring, lists.reshape(len(centres), -1), places, reach)


def placed(points: Floats, lookup: Lookup) -> Floats:
    """(n, 2) for (n_components, n) `points`. A reference row lands where the layout has it."""
    size, out = len(points), np.empty((points.shape[1], 2))
    block, sums, best = new_block(size), new_block(len(lookup.scoring)), np.empty(BLOCK, np.int32)
    weights, votes = padded(np.ones((SUMS_AT_ONCE, size + 1))), np.empty((_VOTERS, 3))
    for start in range(0, len(out), _ROWS_AT_ONCE):
        some = np.array(points[:, start : start + _ROWS_AT_ONCE], np.float32, order="C")
        cells = np.empty(some.shape[1], np.uint8)
        _find_cells(some, lookup, block, sums, best, cells)
        order, ends = np.argsort(cells, kind="stable"), np.cumsum(np.bincount(cells))
        _place(some.T.copy(), order, ends, lookup, weights, sums, votes, out[start:])
    return out


@kernel
def _find_cells(points: Floats, lookup: Lookup, block: Floats, sums: Floats, best: Ints, out: Ints) -> None:
    for start in range(0, len(out), BLOCK):
        count = min(BLOCK, len(out) - start)
        for part in range(len(points)):
            source = pointer(points.ctypes.data + 4 * (part * len(out) + start), np.float32)
            target, middle = pointer(block.ctypes.data + 4 * BLOCK * part, np.float32), lookup.origins[-1, part]
            for row in range(count):
                target[row] = source[row] - middle
        combine(block, lookup.scoring, sums)
        best_of(sums, np.int64(0), len(lookup.lists), best)
        for row in range(count):
            out[start + row] = best[row]


@kernel
def _place(
    rows: Floats, order: Ints, ends: Ints, lookup: Lookup, weights: Floats, squares: Floats, votes: Floats, out: Floats
) -> None:
    """`order` has the rows cell by cell. A few at a time are the `weights` that turn a list into squared distances."""
    size = rows.shape[1]
    for cell in range(len(ends)):
        for first in range(ends[cell - 1] if cell else 0, ends[cell], SUMS_AT_ONCE):
            count = min(SUMS_AT_ONCE, ends[cell] - first)
            for line in range(count):
                row, own = np.uint64(order[first + line]), np.float32(0)
                for part in range(np.uint64(size)):
                    weights[line, part] = offset = rows[row, part] - lookup.origins[cell, part]
                    own += offset * offset
                weights[line, size + 1] = own
            combine(lookup.lists[cell], weights, squares)
            for line in range(count):
                _find_voters(squares, np.int64(line), lookup.places, np.int64(cell), votes)
                out[order[first + line], 0], out[order[first + line], 1] = _agreed_place(votes, lookup.reach)


@inner_kernel
def _find_voters(squares: Floats, line: Int, places: Floats, cell: Int, votes: Floats) -> None:
    """The x, y and weight of each of the nearest few."""
    use_widest_vectors()
    address = squares.ctypes.data + 4 * BLOCK * line
    values, bits, floor = pointer(address, np.float32), pointer(address, np.uint32), np.uint32(0)
    for candidate in range(_CANDIDATES):
        bits[candidate] = bits[candidate] & _SCORE_MASK | np.uint32(candidate)
    for voter in range(_VOTERS):
        least = np.uint32(2**32 - 1)
        for candidate in range(_CANDIDATES):  # Those below the floor wrap round, and come last.
            least = min(least, np.uint32(bits[candidate] - floor))
        place, floor = (floor + least) & _PLACE_MASK, np.uint32(floor + least + 1)
        votes[voter, 0], votes[voter, 1] = places[cell, place, 0], places[cell, place, 1]
        votes[voter, 2] = 1 / max(values[place], _SAME) if values[place] < _FAR else 1 / _FAR


@inner_kernel
def _agreed_place(votes: Floats, reach: float) -> tuple[float, float]:
    """A row joins the voter that most others lie beside, and settles among those."""
    most = across = up = 0.0
    for voter in range(_VOTERS):
        total = x = y = 0.0
        for other in range(_VOTERS):
            apart = abs(votes[other, 0] - votes[voter, 0]) + abs(votes[other, 1] - votes[voter, 1])
            vote = votes[other, 2] * (apart <= reach)
            total, x, y = total + vote, x + vote * votes[other, 0], y + vote * votes[other, 1]
        most, across, up = (total, x, y) if total > most else (most, across, up)
    return across / most, up / most
