"""From a table to reference rows, and from a distance to a map of them."""

import numpy as np

from iec_tui.arrays import Floats, Ints
from iec_tui.data.chunk import Chunk
from iec_tui.data.space import Space
from iec_tui.maps.distance import Distance, References
from iec_tui.maps.layout import laid_out
from iec_tui.maps.map import Map
from iec_tui.maps.neighbours import nearest_neighbours

REFERENCE_ROWS = 5000
NEIGHBOURS = 12
# Of the rows' spread. Where rows lie densely, as a sensor's readings do, their very nearest would make only threads.
GRAIN = 0.3
_MOST_CELLS, _FEWEST_ROWS = 2**22, 2000  # A wide table gets fewer rows, but no fewer than this.
_MOSTLY_FILLED = 0.3  # Of a row's features.
_FARTHEST = 1000  # Standard deviations. It keeps a wild value within a float16.


def telling_rows(space: Space, sample: Chunk, most: int) -> tuple[Ints, Floats]:
    """Places in the sample, and (n_features, n) coordinates. Repeats and filled gaps must not pass for groups."""
    most = min(most, max(_MOST_CELLS // len(space), _FEWEST_ROWS))
    few = sample.head(2 * most if len(space) * most <= _MOST_CELLS // 2 else most)
    points, filled = space.standardise(few), space.gaps(few).mean(axis=0)
    usable = np.flatnonzero(filled <= max(_MOSTLY_FILLED, np.quantile(filled, 0.5)))
    keys = np.einsum("i,ij->j", np.random.default_rng(0).standard_normal(len(space)), points)
    rows = usable[np.sort(np.unique(keys[usable], return_index=True)[1])[:most]]
    return rows, points.take(rows, axis=1)


def references_of(space: Space, points: Floats) -> References:
    return References(space, points.clip(-_FARTHEST, _FARTHEST).astype(np.float16))


def map_of(references: References, distance: Distance, rng: np.random.Generator, start: Floats | None = None) -> Map:
    """A child starts from its parent's (2, n) picture of the rows, so that it looks like it."""
    components = distance.components(references.points)
    start = _principal_plane(components) if start is None else start
    layout = laid_out(nearest_neighbours(components, NEIGHBOURS, GRAIN), start, rng)
    layout -= layout.mean(axis=1, keepdims=True)
    return Map(references, distance, (layout / max(abs(layout).max(), 1e-9)).astype(np.float16))


def _principal_plane(components: Floats) -> Floats:
    low, high = np.quantile(components[:, :1000], [0.01, 0.99], axis=1, keepdims=True)
    centred = components.clip(low, high) - components.mean(axis=1, keepdims=True)
    axes = np.linalg.eigh(centred @ centred.T)[1][:, ::-1][:, :2]
    return np.resize(axes.T @ centred, (2, components.shape[1]))
