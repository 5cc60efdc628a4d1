"""A Dask scheduler and its workers as separate processes on loopback, started as an operator would start them."""

import json
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from distributed import Client

from benchmarks.live_site import wait_until

# Told nothing, Dask finds its address by routing to an outside host, and listens on all of them.
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class LoopbackCluster(ExitStack):
    def __init__(self, workers, environment=None):
        super().__init__()
        self.first_workers, self.environment, self.workers = workers, environment, []

    def __enter__(self):
        with ExitStack() as undo:
            undo.push(self)
            self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="moviesite-")))
            notice = self.folder / "scheduler.json"
            self.scheduler = self.start("scheduler", "--port", "0", "--scheduler-file", notice)
            wait_until(lambda: notice.exists() and notice.read_text().rstrip().endswith("}"), "the scheduler")
            self.address = json.loads(notice.read_text())["address"]
            self.keep_workers(self.first_workers)
            undo.pop_all()
        return self

    def start(self, *arguments):
        command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
        process = subprocess.Popen(
            command, cwd=Path(__file__).parents[1], env=self.environment, stderr=subprocess.DEVNULL
        )
        self.callback(kill, process)
        return process

    def keep_workers(self, count):
        """Replaces those that were killed."""
        self.workers = [worker for worker in self.workers if worker.poll() is None]
        options = ["--nthreads", "1", "--no-nanny", "--memory-limit", "0", "--local-directory", self.folder]
        self.workers += [self.start("worker", self.address, *options) for _ in range(count - len(self.workers))]
        with Client(self.address, set_as_default=False) as client:
            wait_until(lambda: len(client.nthreads()) == count, "the workers")

    def seconds_by_task(self):
        """The longest first, down to a tenth of a second."""

        def read(dask_scheduler):
            spent = dask_scheduler.cumulative_worker_metrics
            return [(key[1], seconds) for key, seconds in spent.items() if key[-2:] == ("thread-cpu", "seconds")]

        with Client(self.address, set_as_default=False) as client:
            return sorted((task for task in client.run_on_scheduler(read) if task[1] >= 0.1), key=lambda task: -task[1])


def kill(process):
    process.kill()
    process.wait()
