"""Placing any row on a map, among its nearest reference rows. Its place depends on nothing but its own values."""

from typing import NamedTuple

import numpy as np

from iec_tui.arrays import Floats
from iec_tui.compute.kernel import kernel, vector_kernel
from iec_tui.maps.neighbours import keep_if_lower

_CELLS = 96
_CANDIDATES = 224  # For each cell: its own reference rows, and then those nearest its border.
_VOTERS = 4
_AGREEMENT = 0.04  # Of the map's width. Neighbours farther apart than this are in different places, and do not mix.
_CENTRING_ROUNDS = 3


class Lookup(NamedTuple):
    """An inverted list whose cells overlap, so that one probe is enough."""

    centres: Floats  # (1, n_components, n_cells)
    candidates: Floats  # (n_cells, n_components, n_candidates)
    places: Floats  # (n_cells, n_candidates, 2): where those lie on the map.
    reach: float


def lookup_for(references: Floats, layout: Floats) -> Lookup:
    """For the (n_components, n) reference rows, in random order, and their (2, n) layout."""
    references = _padded(references)
    centres = references[:, : _CELLS if references.shape[1] > _CANDIDATES else 1].T.astype(float)
    for turn in range(_CENTRING_ROUNDS + 1):
        scores = 0.5 * (centres**2).sum(axis=1, keepdims=True) - centres @ references
        members = (scores == scores.min(axis=0)).astype(np.float32)
        if turn < _CENTRING_ROUNDS:
            centres = (members @ references.T + 1e-3 * centres) / (members.sum(axis=1, keepdims=True) + 1e-3)
    count = min(_CANDIDATES, references.shape[1])
    lists = np.sort(np.argpartition(scores - scores.min(axis=0), count - 1, axis=1)[:, :count], axis=1)
    parts = (centres.T[None], references[:, lists].swapaxes(0, 1), layout.T[lists])
    centres, candidates, places = (np.ascontiguousarray(part, np.float32) for part in parts)
    return Lookup(centres, candidates, places, _AGREEMENT * float(np.ptp(layout, axis=1).max()))


def placed(points: Floats, lookup: Lookup) -> Floats:
    """(n, 2) for (n_components, n) `points`. A reference row lands where the layout has it."""
    out = np.empty((points.shape[1], 2))
    _place(_padded(points), lookup, out)
    return out


def _padded(points: Floats) -> Floats:
    extra = -len(points) % 4
    return np.ascontiguousarray(np.pad(points, ((0, extra), (0, 0))) if extra else points, np.float32)


@vector_kernel
def _squared_distances(points: Floats, row: int, lists: Floats, cell: int, out: Floats) -> None:
    for other in range(np.uint64(lists.shape[2])):
        out[other] = 0
    for first in range(0, len(points), 4):
        p0, p1, p2, p3 = points[first, row], points[first + 1, row], points[first + 2, row], points[first + 3, row]
        i0, i1, i2, i3, at = np.uint64(first), np.uint64(first + 1), np.uint64(first + 2), np.uint64(first + 3), cell
        for other in range(np.uint64(lists.shape[2])):
            d0, d1 = lists[at, i0, other] - p0, lists[at, i1, other] - p1
            d2, d3 = lists[at, i2, other] - p2, lists[at, i3, other] - p3
            out[other] += d0 * d0 + d1 * d1 + d2 * d2 + d3 * d3


@kernel
def _place(points: Floats, lookup: Lookup, out: Floats) -> None:
    """Of its nearest few, a row joins the one that most others lie beside, and settles among those."""
    centres, candidates, places, reach = lookup
    squares = np.empty(max(centres.shape[2], candidates.shape[2]), np.float32)
    nearest, voters = np.empty(_VOTERS, np.float32), np.zeros(_VOTERS, np.int32)
    for row in range(points.shape[1]):
        _squared_distances(points, row, centres, np.uint64(0), squares)
        cell, least = np.uint64(0), squares[0]
        for other in range(np.uint64(centres.shape[2])):
            cell, least = (other if squares[other] < least else cell), min(least, squares[other])
        _squared_distances(points, row, candidates, cell, squares)
        for rank in range(_VOTERS):
            nearest[rank], voters[rank] = np.inf, 0
        for other in range(np.uint64(candidates.shape[2])):
            if squares[other] < nearest[-1]:
                keep_if_lower(squares[other], np.int64(other), nearest, voters)
        for rank in range(_VOTERS):
            nearest[rank] = 1 / (min(nearest[rank], np.float32(1e30)) + np.float32(1e-12))  # Now its vote.
        most = 0.0
        for rank in range(_VOTERS):
            votes = x = y = 0.0
            for other_rank in range(_VOTERS):
                other_x, other_y = places[cell, voters[other_rank], 0], places[cell, voters[other_rank], 1]
                apart = abs(other_x - places[cell, voters[rank], 0]) + abs(other_y - places[cell, voters[rank], 1])
                vote = nearest[other_rank] * np.float64(apart <= reach)
                votes, x, y = votes + vote, x + vote * other_x, y + vote * other_y
            if votes > most:
                most, out[row, 0], out[row, 1] = votes, x / votes, y / votes
