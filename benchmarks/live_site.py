"""A generated site under `serve` on loopback, which is thrown away afterwards.

With DATABASE_URL it makes a database of its own on that server, and leaves the named one alone.
"""

import json
import os
import re
import secrets
import signal
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from urllib.parse import urlsplit

import django

MOVIESITE = [sys.executable, "-m", "moviesite"]
KERNELS = Path(__file__).resolve().parent.parent / ".numba_cache"


class FailureError(Exception):
    pass


def expect(condition, otherwise):
    if not condition:
        raise FailureError(otherwise)


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        expect(time.monotonic() < deadline, f"Waited {seconds} s in vain for {what}")
        time.sleep(0.03)
    return result


@contextmanager
def new_site(data_folder=None):
    """Sets Django up for it, here and in every process started from here. `data_folder(path)` may mount a disk."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="moviesite-")))
        (folder / "data").mkdir()
        if data_folder:
            stack.enter_context(data_folder(folder / "data"))
        for name in [name for name in os.environ if name.startswith("MOVIESITE_")]:
            del os.environ[name]
        os.environ.update(MOVIESITE_DATA_DIR=str(folder / "data"), DJANGO_SETTINGS_MODULE="moviesite.settings")
        os.environ.update(MOVIESITE_WIKIDATA_URL="", NUMBA_CACHE_DIR=os.environ.get("NUMBA_CACHE_DIR", str(KERNELS)))
        os.environ["MOVIESITE_BACKUPS"] = "0"  # The first would fall in the middle of a measurement.
        if server := os.environ.get("DATABASE_URL"):
            os.environ["DATABASE_URL"] = stack.enter_context(own_database(server))
        django.setup()
        site = Site(folder)
        stack.callback(site.stop)
        try:
            yield site
        except FailureError as failure:
            sys.exit(f"{''.join(site.log[-60:])}\nFAILED: {failure}")


@contextmanager
def own_database(server):
    import psycopg

    name = f"moviesite_benchmark_{secrets.token_hex(4)}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
        try:
            yield urlsplit(server)._replace(path=f"/{name}").geturl()
        finally:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Site:
    def __init__(self, folder):
        self.folder, self.data = folder, folder / "data"
        self.process, self.port = None, 0
        self.log, self.pids = [], {}

    def fill(self, members, films, ratings):
        """Returns the members, who have histories, and leaves a trained model."""
        from django.core.management import call_command
        from django.db.models import Value
        from django.db.models.functions import Replace

        from moviesite.accounts.models import Member
        from moviesite.imports.services import import_path
        from recommender.services.training import precompute

        call_command("migrate", verbosity=0)
        import_path(self.data_set("first", members, films, ratings), as_members=True)
        # So that the raters of another data set are other people.
        Member.objects.update(username=Replace("username", Value("ml"), Value("member")))
        precompute()
        return list(Member.objects.order_by("pk"))

    def data_set(self, name, members, films, ratings, seed=0):
        from benchmarks.generate import generate, write_movielens

        write_movielens(generate(members, films, ratings, seed), self.folder / name)
        return self.folder / name

    def start(self):
        """On the same port as last time."""
        self.pids = {}
        command = [*MOVIESITE, "serve", "--port", str(self.port)]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        threading.Thread(target=self.read_log, args=[self.process], daemon=True).start()
        wait_until(lambda: self.process.poll() is not None or (self.port and self.pids and self.is_well()), "`serve`")
        expect(self.process.poll() is None, f"`serve` ended:\n{''.join(self.log[-20:])}")

    def read_log(self, process):
        for line in process.stdout:
            self.log.append(line)
            if started := re.search(r"Started the (\w+) \(pid (\d+)\)", line):
                self.pids[started[1]] = int(started[2])
            elif address := re.match(r"Serving at \S+:(\d+)/", line):
                self.port = int(address[1])

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM)
            expect(self.process.wait(30) == 0, "`serve` did not stop cleanly")

    def health(self):
        with suppress(OSError, HTTPException), closing(HTTPConnection("127.0.0.1", self.port, timeout=60)) as server:
            server.request("GET", "/health")
            return json.load(server.getresponse())
        return {}

    def is_well(self):
        return self.health().get("status") == "ok"

    def complaints(self):
        return [line for line in self.log if re.search(r"Traceback| (ERROR|CRITICAL) (?!.*was sent SIGKILL)", line)]

    def processes(self):
        """`serve` and all below it."""
        return family_of(self.process.pid)

    def cpu_seconds(self):
        """Of the web processes."""
        ticks = sum(int(field) for pid in family_of(self.pids["server"]) for field in status_of(pid)[11:13])
        return ticks / os.sysconf("SC_CLK_TCK")


def status_of(pid):
    """The fields of /proc/PID/stat from the state on, or none if the process has ended."""
    with suppress(OSError):
        fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        return [] if fields[0] == "Z" else fields
    return []


def family_of(pid):
    running = [int(entry.name) for entry in Path("/proc").iterdir() if entry.name.isdecimal()]
    parents, family = {one: int(status[1]) for one in running if (status := status_of(one))}, [pid]
    for member in family:
        family.extend(one for one, parent in parents.items() if parent == member)
    return family
