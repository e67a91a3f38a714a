"""Two Dask workers on this machine, beside two threads."""

import tempfile

import iec_tui
from benchmarks.programs import precompile, sorted_folder
from benchmarks.timing import once, shape, sized, span, table
from iec_tui.data import cache
from tests.dask_cluster import DaskCluster


def measure(source, folder, **how):
    cache.clear()
    times = {}
    times["read"], data = once(lambda: iec_tui.load(source, label="group", threads=2, **how))
    run = iec_tui.Exploration(data, views="planes")
    times["nine planes"] = once(lambda: run.densities(102, 52))[0]
    times["`describe`"], records = once(lambda: iec_tui.describe(data).records())
    times["`export` to Parquet"] = once(lambda: iec_tui.export(run, f"{folder}/out.parquet", overwrite=True))[0]
    return times | {"all of these": sum(times.values())}, records


def main():
    precompile()
    rows = sized(30_000_000, 10_000_000)
    with tempfile.TemporaryDirectory() as folder, DaskCluster(folder) as cluster:
        few, source = sorted_folder(f"{folder}/few", 2_000_000, 16), sorted_folder(f"{folder}/parts", rows, 16)
        ways = {}, {"scheduler": cluster.address}
        for how in ways:  # Every process imports the package, and loads its kernels.
            measure(few, folder, **how)
        (local, expected), (remote, records) = (measure(source, folder, **how) for how in ways)
        assert records == expected
        cache.clear()
    lines = ((job, span(local[job]), span(remote[job]), f"**{remote[job] / local[job]:.2f}x**") for job in local)
    table(f"Dask, on {shape(rows, 16)}", ["job", "two threads", "two workers", "as long (goal 1.5x)"], lines)
