import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import distributed
import numpy as np
import psutil
import pytest

import iec_tui
from iec_tui import IecError
from iec_tui.compute.threads import quota_cores
from iec_tui.compute.watch import Cancelled, Watch, watching
from tests.tables import blob_frame, written


@dataclass
class SumKillingOneWorker:
    marker: Path

    def of(self, chunk):
        if chunk.start and not self.marker.exists():
            self.marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return [float(chunk["a"].sum())]

    def merge(self, earlier, later):
        return earlier + later


@pytest.fixture
def scheduler(home):
    """A real scheduler and two worker processes, all on loopback."""
    details = ["--scheduler-file", str(home / "scheduler.json"), "--host", "127.0.0.1", "--no-dashboard"]
    details += ["--dashboard-address", "127.0.0.1:0"]
    roles = [
        ["distributed.cli.dask_scheduler", "--port", "0"],
        *[["distributed.cli.dask_worker", "--no-nanny", "--nthreads", "1"]] * 2,
    ]
    settings = os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])}
    processes = [
        subprocess.Popen([sys.executable, "-m", *role, *details], env=settings, stderr=subprocess.DEVNULL)
        for role in roles
    ]
    try:
        with distributed.Client(scheduler_file=details[1], timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_results_even_when_a_worker_is_killed(scheduler, rng, home):
    files = [written(blob_frame(rng, 3000), f"part{place}.csv") for place in range(5)]
    remote, local = (iec_tui.load(files, label="group", **how) for how in ({"scheduler": scheduler}, {"cache": False}))
    assert remote.runner is remote.origin.cluster
    assert not [link for link in psutil.Process().net_connections() if link.status == psutil.CONN_LISTEN]
    np.testing.assert_array_equal(*(iec_tui.Exploration(table).densities(30, 20) for table in (remote, local)))

    job = SumKillingOneWorker(home / "killed")
    assert remote.reduce(job) == local.reduce(job)
    assert job.marker.exists()
    descriptions = [iec_tui.describe(table, where="a > c") for table in (remote, local)]
    assert descriptions[0].records() == descriptions[1].records()
    assert descriptions[0].rules() == descriptions[1].rules()


def test_a_bad_scheduler_address_is_named():
    with pytest.raises(IecError, match="No Dask scheduler"):
        iec_tui.load(demo="iris", scheduler="nonsense://127.0.0.1:1")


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
