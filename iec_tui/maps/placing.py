"""Placing any row on a map, among its nearest reference rows. Its place depends on nothing but its own values."""

from typing import NamedTuple

import numpy as np

from iec_tui.arrays import Floats, Int, Ints
from iec_tui.compute.kernel import inner_kernel, kernel
from iec_tui.compute.machine import LANES, add_product, filled, load, store, use_widest_vectors

_CELLS = 64
_CANDIDATES = 256  # For each cell: its own reference rows, and then those nearest its border.
_PLACE_MASK = _CANDIDATES - 1  # A place in a list rides in the lowest bits of its score, which sorts as an integer.
_VOTERS = 4
_AGREEMENT = 0.04  # Of the map's width. Neighbours farther apart than this are in different places, and do not mix.
_CENTRING_ROUNDS = 3
_ROWS_AT_ONCE = 8192  # They are taken cell by cell, so that a list stays in the first-level cache.
_SAME = 1e-12  # The squared distance within which two rows are one.
_FAR = 1e30  # The squared length of what pads a short list.


class Lookup(NamedTuple):
    """An inverted list whose cells overlap, so that one probe is enough.

    A list has a line for each component, times -2, and a last one of squared lengths. Its rows are taken from an
    origin close to them, so that float32 still tells them apart.
    """

    origins: Floats  # (n_cells + 1, n_components): the cells' centres, and lastly the origin of their own list.
    centres: Floats  # The list of the cells' centres, flat.
    candidates: Floats  # Each cell's list, end to end.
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
    lists = [_list_of(references[:, rows], origin, _CANDIDATES) for rows, origin in zip(chosen, origins)]
    places = np.pad(layout.T[chosen].astype(np.float32), ((0, 0), (0, _CANDIDATES - count), (0, 0)), "edge")
    reach = _AGREEMENT * float(np.ptp(layout, axis=1).max())
    return Lookup(origins, _list_of(centres.T, origins[-1], _CELLS), np.concatenate(lists), places, reach)


def placed(points: Floats, lookup: Lookup) -> Floats:
    """(n, 2) for (n_components, n) `points`. A reference row lands where the layout has it."""
    out, scores, votes = np.empty((points.shape[1], 2)), np.empty(_CANDIDATES, np.float32), np.empty((_VOTERS, 3))
    for start in range(0, len(out), _ROWS_AT_ONCE):
        rows = np.array(points[:, start : start + _ROWS_AT_ONCE].T, np.float32, order="C")
        cells = np.empty(len(rows), np.uint8)
        _find_cells(rows, lookup, scores, scores.view(np.int32), cells)
        order = np.argsort(cells, kind="stable")
        _place(rows, order, cells, lookup, scores, scores.view(np.int32), votes, out[start:])
    return out


def _list_of(points: Floats, origin: Floats, length: int) -> Floats:
    offsets, lines = points - origin[:, None], np.zeros((len(points) + 1, length), np.float32)
    lines[-1] = _FAR
    lines[:, : points.shape[1]] = np.vstack([-2 * offsets, (offsets**2).sum(axis=0)])
    return lines.ravel()


@inner_kernel
def _measure(
    rows: Floats, row: Int, lookup: Lookup, cell: Int, lists: Floats, first: Int, length: Int, out: Floats
) -> None:
    """A row's squared distances from the list at `first`, whose origin is that of `cell`."""
    size = rows.shape[1]
    for lane in range(0, length, LANES):
        total, own = load(lists, first + size * length + lane), np.float32(0)
        for part in range(np.uint64(size)):
            offset = rows[np.uint64(row), part] - lookup.origins[np.uint64(cell), part]
            total = add_product(total, offset, load(lists, first + np.int64(part) * length + lane))
            own += offset * offset
        store(out, lane, add_product(total, own, filled(np.float32(1))))


@inner_kernel
def _nearest(bits: Ints, length: Int) -> Int:
    use_widest_vectors()
    least = np.int32(2**31 - 1)
    for place in range(np.uint64(length)):
        least = min(least, np.int32(bits[place] & ~_PLACE_MASK | np.int32(place)))
    return least & _PLACE_MASK


@kernel
def _find_cells(rows: Floats, lookup: Lookup, scores: Floats, bits: Ints, out: Ints) -> None:
    n_cells = len(lookup.places)
    for row in range(len(rows)):
        _measure(rows, row, lookup, n_cells, lookup.centres, np.int64(0), np.int64(_CELLS), scores)
        out[row] = min(_nearest(bits, np.int64(_CELLS)), n_cells - 1)


@kernel
def _place(
    rows: Floats, order: Ints, cells: Ints, lookup: Lookup, scores: Floats, bits: Ints, votes: Floats, out: Floats
) -> None:
    """Of its nearest few, a row joins the one that most others lie beside, and settles among those."""
    length = np.int64(_CANDIDATES)
    for row in order:
        cell = np.int64(cells[row])
        _measure(rows, row, lookup, cell, lookup.candidates, cell * (rows.shape[1] + 1) * length, length, scores)
        for voter in range(_VOTERS):
            place = _nearest(bits, length)
            votes[voter, 0], votes[voter, 1] = lookup.places[cell, place, 0], lookup.places[cell, place, 1]
            votes[voter, 2] = 1 / max(scores[place], _SAME) if scores[place] < _FAR else 1 / _FAR
            scores[place] = np.inf
        most = 0.0
        for voter in range(_VOTERS):
            total = x = y = 0.0
            for other in range(_VOTERS):
                apart = abs(votes[other, 0] - votes[voter, 0]) + abs(votes[other, 1] - votes[voter, 1])
                vote = votes[other, 2] if apart <= lookup.reach else 0.0
                total, x, y = total + vote, x + vote * votes[other, 0], y + vote * votes[other, 1]
            if total > most:
                most, out[row, 0], out[row, 1] = total, x / total, y / total
