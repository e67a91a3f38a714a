import re

import numpy as np
import pytest

import iec_tui
from iec_tui.data.space import space_of
from iec_tui.plot.inks import Inks
from iec_tui.plot.scatter import Colouring, Scatter, render
from iec_tui.projection import plane_of


def test_densities_match_numpys_histogram(large, rng):
    values = rng.standard_t(4, size=(7000, 5))
    run = iec_tui.Exploration(iec_tui.load(values))
    for panel, counts in zip(run.panels, run.densities(31, 17)):
        space, window = panel.projection.space, panel.projection.window(run.table.sample)
        x, y = panel.projection.axes @ ((values - space.centres) / space.scales).T
        expected = np.histogram2d(y, x, (17, 31), [[window.bottom, window.top], [window.left, window.right]])[0][::-1]
        assert abs(counts - expected).sum() <= 2  # A row on an edge may round either way in float32.
        assert counts.sum() >= 0.98 * len(values)


def lines_of(values, width=40, height=12):
    table = iec_tui.load(values)
    [drawn] = render(table, [Scatter(plane_of(space_of(table), 0, 1))], width, height, Inks())
    return ["".join(segment.text for segment in line) for line in drawn.picture.lines()]


def dots(text):
    return sum((ord(character) - 0x2800).bit_count() for character in text if character > "\u2800")


def test_a_small_table_gets_a_dot_for_each_row():
    assert dots("".join(lines_of(np.c_[np.arange(15), np.arange(15) % 4] * 1.5))) == 15


def test_a_tight_group_is_more_than_one_dot_and_its_number_stands_beside_it(rng):
    table = iec_tui.load(np.vstack([rng.normal(size=(500, 2)), rng.normal((9, 0), 1e-3, (20, 2))]))
    colouring = Colouring(iec_tui.partition(table, where=["x1 < 6", "x1 >= 6"]))
    [drawn] = render(table, [Scatter(plane_of(space_of(table), 0, 1), colouring, numbered=True)], 40, 12, Inks())
    right = "".join("".join(segment.text for segment in line)[30:] for line in drawn.picture.lines())
    assert "2" in right and dots(right) >= 4


def test_a_large_table_is_shaded_and_no_slab(rng):
    middle = lines_of(rng.normal(size=(300_000, 2)))[6]
    assert dots(middle[18:22]) > 28
    assert 0 < dots(middle[10:14]) < 16


@pytest.mark.parametrize(("distance", "sign"), [(1.3, "[\u2801-\u28ff]"), (1000, ">")])
def test_a_lone_outlier_stays_visible_or_is_pointed_at(rng, distance, sign):
    values = rng.random((20_000, 2))
    values[0] = distance, 0.5
    assert re.search(sign, "".join(line[-3:] for line in lines_of(values)))
