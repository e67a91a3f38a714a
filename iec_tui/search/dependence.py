"""Which features have to do with which. Unrelated structures, and clutter, come apart by variable."""

from dataclasses import dataclass

import numpy as np

from iec_tui.arrays import Floats, Mask
from iec_tui.maps.distance import References

_ROWS = 3000
_MOST_FEATURES = 2500
_CLIP = 4  # Standard deviations.
_MARGIN = 8.0  # On top of what the best of a feature's many pairs reaches by chance, as a chi-squared.
_LEAKS = (0.03, 0.15)  # The share of its links' strength that may leave a block: tried in turn, until there are two.
_MOST_BLOCKS, _FEWEST_COLUMNS = 3, 4


@dataclass(frozen=True, eq=False)
class Dependence:
    is_linked: Mask  # For each feature: it is correlated with some other column, beyond chance.
    blocks: list[Mask]  # Sets of features that have little to do with each other, largest first; or none.


def dependence_of(references: References) -> Dependence:
    size = len(references.space)
    if size > _MOST_FEATURES or references.points.shape[1] < 3:
        return Dependence(np.ones(size, bool), [])
    points = references.points[:, :_ROWS].clip(-_CLIP, _CLIP)
    points = points - points.mean(axis=1, keepdims=True)
    points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-9
    columns = np.unique(references.space.names, return_inverse=True)[1]
    is_same_column, squares = columns[:, None] == columns, (points @ points.T) ** 2
    links = np.where(is_same_column, 0, squares - (2 * np.log(size) + _MARGIN) / points.shape[1]).clip(0)
    is_linked = np.bincount(columns, links.any(axis=1))[columns] > 0
    links += is_same_column * links.max(axis=1).mean()  # The levels of a category stay together.
    for leak in _LEAKS:
        blocks = [block for block in _blocks(links, is_linked, leak) if len(set(columns[block])) >= _FEWEST_COLUMNS]
        if len(blocks) > 1:
            return Dependence(is_linked, sorted(blocks, key=lambda block: -np.count_nonzero(block))[:_MOST_BLOCKS])
    return Dependence(is_linked, [])


def _blocks(links: Floats, members: Mask, leak: float) -> list[Mask]:
    """Split in two by the Fiedler vector for as long as little is cut."""
    places = np.flatnonzero(members)
    if len(places) < 4:
        return [members]
    inside = links[np.ix_(places, places)]
    degrees = inside.sum(axis=1) + 1e-9
    order = np.argsort(_fiedler(inside, degrees))
    ordered, degrees = inside[np.ix_(order, order)], degrees[order]
    volumes = np.cumsum(degrees)[:-1]
    cuts = volumes - np.cumsum(2 * np.tril(ordered, -1).sum(axis=1) + np.diag(ordered))[:-1]
    leaks = cuts / np.minimum(volumes, degrees.sum() - volumes + 1e-9)
    if leaks.min() > leak:
        return [members]
    one_side = np.isin(np.arange(len(links)), places[order[: np.argmin(leaks) + 1]])
    return _blocks(links, one_side, leak) + _blocks(links, members & ~one_side, leak)


def _fiedler(links: Floats, degrees: Floats, rounds: int = 60) -> Floats:
    """By a lazy random walk, which is far quicker than a decomposition of a wide table."""
    vector: Floats = np.random.default_rng(0).standard_normal(len(links)).astype(np.float32)
    for _ in range(rounds):
        vector = vector + links @ vector / degrees
        vector -= degrees @ vector / degrees.sum()
        vector /= np.linalg.norm(vector) + 1e-30
    return vector
