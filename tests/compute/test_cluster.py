import os
import signal
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil
import pytest

import iec_tui
from iec_tui import IecError
from iec_tui.compute.cluster import Cluster
from iec_tui.data import cache
from tests.dask_cluster import DaskCluster
from tests.tables import blob_frame, written


@dataclass
class SumKillingOneWorker:
    marker: Path

    def of(self, chunk):
        if chunk.start:
            with suppress(FileExistsError):  # Creating is atomic, so two workers cannot both be the one.
                self.marker.touch(exist_ok=False)
                die(os.getpid())
        return [float(chunk["a"].sum())]

    def merge(self, earlier, later):
        return earlier + later


class SlowToSend:
    def __init__(self, value):
        self.value = value

    def __reduce__(self):
        time.sleep(0.6)
        return int, (self.value,)


def die(process):
    os.kill(process, signal.SIGKILL)


@pytest.fixture
def dask(home):
    with DaskCluster(home) as cluster:
        yield cluster


def test_a_cluster_gives_the_local_results_even_when_a_worker_is_killed(dask, rng, home):
    files = [written(blob_frame(rng, 3000), f"part{place}.csv") for place in range(5)]
    remote, local = (
        iec_tui.load(files, label="group", **how) for how in ({"scheduler": dask.address}, {"cache": False})
    )
    assert remote.runner is remote.origin.cluster
    assert not [link for link in psutil.Process().net_connections() if link.status == psutil.CONN_LISTEN]
    np.testing.assert_array_equal(*(iec_tui.Exploration(table).densities(30, 20) for table in (remote, local)))

    killing = SumKillingOneWorker(home / "killed")
    assert remote.reduce(killing) == local.reduce(SumKillingOneWorker(marker=home))  # It exists, so none is killed.
    assert killing.marker.exists()
    descriptions = [iec_tui.describe(table, where="a > c") for table in (remote, local)]
    assert descriptions[0].records() == descriptions[1].records()
    assert descriptions[0].rules() == descriptions[1].rules()


def test_a_result_that_is_slow_to_arrive_still_does(dask):
    assert list(Cluster(dask.address).map(SlowToSend, [1, 2])) == [1, 2]


def test_losing_every_worker_is_an_error_until_one_comes_back(dask, monkeypatch):
    cluster = Cluster(dask.address)
    with monkeypatch.context() as patch, pytest.raises(IecError, match="has no workers"):
        patch.setattr("iec_tui.compute.cluster.PATIENCE_SECONDS", 0.5)
        list(cluster.map(lambda _: die(os.getpid()), range(2)))
    monkeypatch.setattr("iec_tui.compute.cluster.PATIENCE_SECONDS", 60)
    dask.add_worker()
    assert list(cluster.map(abs, [-1, -2])) == [1, 2]


def test_losing_the_scheduler_is_an_error_then_and_afterwards(dask, monkeypatch):
    monkeypatch.setattr("iec_tui.compute.cluster.PATIENCE_SECONDS", 5)
    cluster = Cluster(dask.address)
    for function, item in ((die, dask.scheduler.pid), (abs, 1)):
        with pytest.raises(IecError, match="without --scheduler"):
            list(cluster.map(function, [item]))


def test_a_bad_scheduler_address_is_named():
    with pytest.raises(IecError, match="No Dask scheduler"):
        iec_tui.load(demo="iris", scheduler="nonsense://127.0.0.1:1")


def test_workers_read_a_folder_of_parquet_and_its_damaged_copy_is_mended(dask, rng):
    Path("parts").mkdir()
    for place in range(3):
        written(blob_frame(rng, 3000), f"parts/{place}.parquet")
    remote = iec_tui.load("parts", label="group", scheduler=dask.address)
    expected = iec_tui.describe(iec_tui.load("parts", label="group", cache=False)).records()
    for pack in cache.root().glob("*/*.pack"):
        os.truncate(pack, 1000)
    assert iec_tui.describe(remote).records() == expected
