"""Compiling in a second process, so that the first run after installing waits less, and never again later.

The two share the kernels' cache. This one starts with those that need no table, while the first compiles reading one.
"""

import atexit
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache

_NICENESS = 10
_FEW_ROWS, _MANY_ROWS = 300, 800_000  # Some kernels serve only small tables, and some only large.


@cache
def start() -> None:
    """Unless every kernel is compiled already. The process ends when it has finished, or with this one."""
    from iec_tui.compute.kernel import completion_mark

    if (mark := completion_mark()) is None or mark.exists():
        return
    settings = {"PYTHONPATH": os.pathsep.join(map(os.fspath, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
    with suppress(OSError):
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | settings,
            start_new_session=True,  # Ctrl+C and Ctrl+Z are not for it.
        )
        atexit.register(process.kill)


def compile_everything() -> None:
    """By doing everything once, on made-up rows."""
    _compile_for_arrays()
    _compile_for_tables()


def _compile_for_arrays() -> None:
    """In the order in which the first nine panels need them."""
    import numpy as np

    from iec_tui.data.widening import widened
    from iec_tui.maps.layout import laid_out
    from iec_tui.maps.neighbours import nearest_neighbours
    from iec_tui.maps.placing import lookup_for, placed
    from iec_tui.partitions.kmeans import kmeans
    from iec_tui.search.indexes import INDEXES, density_of

    rng = np.random.default_rng(0)
    points = rng.standard_normal((4, 300), np.float32)
    for index in INDEXES.values():
        index(density_of(points[:2].T))
    kmeans(points, np.ones(4), 2)
    placed(points, lookup_for(points, laid_out(nearest_neighbours(points, 4), points[:2], rng)))
    widened(points[0])


def _compile_for_tables() -> None:
    import numpy as np

    from iec_tui.compare.ks import curves_of
    from iec_tui.compare.ranking import Comparison, rank
    from iec_tui.data.asking import inputs_of, origin_of, reading_of
    from iec_tui.data.load import read_table
    from iec_tui.data.space import space_of
    from iec_tui.data.table import Table
    from iec_tui.exploration.division import Division
    from iec_tui.exploration.exploration import Exploration
    from iec_tui.plot.counting import CountDots, FramedView
    from iec_tui.projection import plane_of

    def made_up(n_rows: int) -> Table:
        group = 3 * np.arange(n_rows) // n_rows
        a, b, c = np.random.default_rng(0).normal(size=(3, n_rows)) + 5 * group
        frame = {"a": a, "b": b.astype(np.float32), "c": c.round(1), "group": group}
        return read_table(origin_of(inputs_of(frame), reading_of(), 1, None, False))

    small = made_up(_FEW_ROWS)
    plane = plane_of(space_of(small), 0, 1)
    small.reduce(CountDots([FramedView(plane, plane.window(small.sample))], 10, 10))
    groups = Division(label="group").directly(small)
    rank(small, groups)["0"]
    curves_of(made_up(_MANY_ROWS), Comparison(groups), ["a", "b"], budget=_FEW_ROWS // 10)
    for mode in ("projections", "clusters"):
        run = Exploration(small, mode=mode)
        for place in range(len(run.panels)):
            run.rate(place, place)
        run.breed()
        run.densities(10, 10)
    for division in (Division(periods="row"), Division(odd=True)):
        rank(small, division.directly(small))


if __name__ == "__main__":
    from iec_tui.compute.kernel import completion_mark

    os.nice(_NICENESS)
    compile_everything()
    if finished := completion_mark():
        finished.touch()
