import pytest

import iec_tui
from iec_tui.compute.threads import quota_cores
from iec_tui.compute.watch import Cancelled, Watch, watching
from tests.tables import written


def test_a_cancelled_pass_stops_early(large, rng):
    table, watch, seen = iec_tui.load(rng.normal(size=(50_000, 2)), threads=2), Watch(), []

    class Job:
        def of(self, chunk):
            seen.append(chunk.start)
            watch.cancelled = True

    with watching(watch), pytest.raises(Cancelled):
        table.reduce(Job())
    assert len(seen) <= 5 < len(table.pieces)


def test_the_tightest_quota_above_the_process_counts(home):
    (home / "outer/inner").mkdir(parents=True)
    (home / "outer/inner/cpu.max").write_text("max 100000\n")
    membership = written("0::/outer/inner\n", "membership")
    assert quota_cores(home, membership) is None
    (home / "outer/cpu.max").write_text("250000 100000\n")
    assert quota_cores(home, membership) == 3
