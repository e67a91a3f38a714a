import numpy as np
import pytest

import iec_tui
from iec_tui.data.chunk import join
from iec_tui.data.space import space_of
from iec_tui.partitions.partitioning import Partitioning
from iec_tui.partitions.regions import Regions
from iec_tui.plot.counting import CountDots, FramedView, in_view
from iec_tui.projection import Projection, Window
from tests.tables import blobs

WIDTH, HEIGHT = 31, 17


def assert_counts_match_numpy(table, views):
    chunk = join([piece() for piece in table.pieces])
    for view, counts in zip(views, table.reduce(CountDots(views, WIDTH, HEIGHT))):
        (x, y), window = view.view.coordinates(chunk).T, view.window
        layers = np.array(view.layers)[view.partitioning.codes(chunk)] if view.partitioning else np.zeros(len(x))
        limits = [[-0.5, len(counts) - 0.5], [window.bottom, window.top], [window.left, window.right]]
        expected = np.histogramdd([layers, y, x], (len(counts), HEIGHT, WIDTH), limits)[0][:, ::-1]
        assert abs(in_view(counts) - expected).sum() <= 4  # A row on an edge may round either way in float32.
        assert counts.sum() == table.n_rows


@pytest.mark.parametrize("is_bounded", [False, True])
def test_planes_are_counted_by_their_own_regions_or_by_anothers(large, rng, is_bounded):
    table = iec_tui.load(rng.standard_t(4, size=(7000, 5)))
    planes = [Projection(space_of(table), axes) for axes in rng.normal(size=(3, 2, 5))]
    regions = Regions(planes[1], Window(-2, 3, -1, 2), rng.integers(3, size=(8, 8)), is_bounded=is_bounded)
    groups, window = Partitioning("regions", regions, ("b", "a", "b")), Window(-4, 5, -6, 3)
    views = [FramedView(planes[0], window), *(FramedView(plane, window, groups, (2, 0, 1)) for plane in planes[1:])]
    assert_counts_match_numpy(table, views)


def test_maps_are_counted_beside_planes(large, rng):
    run = iec_tui.Exploration(iec_tui.load(blobs(rng, 2000)[0]))
    assert {panel.kind for panel in run.panels} == {"map", "plane"}
    groups = iec_tui.partition(run.table, where="x1 > 0")
    views = [FramedView(panel.view, panel.view.window(run.table.sample), groups, (0, 1, 2)) for panel in run.panels]
    assert_counts_match_numpy(run.table, views)
