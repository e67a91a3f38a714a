"""A real Dask scheduler and its worker processes, all on loopback."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import distributed


class DaskCluster:
    def __init__(self, folder, workers=2):
        self.contact, self.n_workers, self.processes = Path(folder) / "scheduler.json", workers, []

    def __enter__(self):
        try:
            self.scheduler = self._start("dask_scheduler", "--port", "0")
            self.workers = [self.add_worker() for _ in range(self.n_workers)]
            self.address = self._announced_address()
            with distributed.Client(self.address, timeout=60, set_as_default=False) as client:
                client.wait_for_workers(self.n_workers, timeout=60)
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()

    def add_worker(self):
        return self._start("dask_worker", "--no-nanny", "--nthreads", "1")

    def _start(self, role, *words):
        command = [sys.executable, "-m", f"distributed.cli.{role}", *words, "--scheduler-file", self.contact]
        command += ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        settings = os.environ | {"PYTHONPATH": str(Path(__file__).parent.parent)}
        self.processes.append(subprocess.Popen(command, env=settings, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def _announced_address(self):
        while not (self.contact.exists() and self.contact.read_text().endswith("}")):
            assert self.scheduler.poll() is None, "The scheduler did not start"
            time.sleep(0.05)
        return json.loads(self.contact.read_text())["address"]
