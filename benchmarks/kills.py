"""Kills each part of a running site at a random moment of its work, and checks what is left."""

import os
import random
import signal
import time
import zipfile
from itertools import count

from benchmarks.crowd import Browser
from benchmarks.live_site import expect, family_of, status_of, wait_until
from benchmarks.victims import Command

ROWS_IMPORTED, MEMBERS_IN_A_TABLE = 400, 10


def succeed(*arguments):
    status, printed = Command(*arguments).finish()
    expect(status == 0, f"`{arguments[0]}` failed:\n{printed}")


class Kills:
    """A method for each victim. It returns False if the victim had already finished."""

    def __init__(self, site, seed):
        self.site, self.random, self.numbers = site, random.Random(seed), count()
        self.backup_file = site.folder / "site.zip"
        self.durations = {}
        self.outages = []  # when a request may rightly go unanswered
        self.unfinished_imports, self.importers = [], []

    def server(self):
        """In turn at random: all of `serve`, the process that runs the web processes, and one of those."""
        site, began = self.site, time.monotonic()
        time.sleep(self.random.uniform(0, 0.3))
        master, *web = family_of(site.pids["server"])
        victim = self.random.choice([site.process.pid, master, self.random.choice(web)])
        doomed = family_of(victim)
        os.kill(victim, signal.SIGKILL)
        wait_until(lambda: not any(map(status_of, doomed)), "its children to end", 10)
        if victim == site.process.pid:
            site.process.wait()
            site.start()
        wait_until(lambda: site.is_well() and len(family_of(site.pids["server"])) > len(web), "the server's return")
        self.outages.append((began, time.monotonic()))
        return True

    def worker(self):
        """The worker during a member's import, or the trainer during a precompute."""
        from recommender.models import Precompute
        from recommender.tasks import queue_precompute

        name = self.random.choice(["worker", "trainer"])
        if name == "worker":
            [member] = self.new_importers(1)
            browser, jobs = Browser(self.site, member), member.imports.all()
            status = browser.upload("/settings/import/", self.table())
            expect(status == 302, f"An upload was answered with {status}")
            wait_until(jobs.filter(state="done", question="confirm").exists, "the preview")
            status = browser.post(jobs.get().get_absolute_url(), confirm="", privacy="stated")
            expect(status == 302, f"A confirmation was answered with {status}")
        else:
            jobs = Precompute.objects.filter(pk__gte=Precompute.objects.latest("pk").pk)
            queue_precompute()
        waiting, running = jobs.filter(state="queued"), jobs.filter(state="running")
        wait_until(lambda: running.exists() or not waiting.exists(), f"the {name} to begin")
        time.sleep(self.random.uniform(0, self.durations["import_data" if name == "worker" else "precompute"]))
        victim, is_at_work = self.site.pids[name], running.exists()
        if is_at_work:
            os.kill(victim, signal.SIGKILL)
            wait_until(lambda: self.site.pids[name] != victim and self.site.is_well(), f"the {name}'s return")
        return is_at_work

    def importing(self):
        """One member's history, or an operator's table of several."""
        path = self.site.folder / f"import-{next(self.numbers)}.csv"
        if self.random.random() < 0.5:
            path.write_text(self.table())
            arguments = "import_data", path, "--member", self.new_importers(1)[0].username
        else:
            path.write_text(self.table(self.new_importers(MEMBERS_IN_A_TABLE)))
            arguments = "import_data", path
        if killed := self.kill_command("import_data", *arguments):
            self.unfinished_imports.append(arguments)
        return killed

    def precompute(self):
        from recommender.models import Precompute

        # Or the kill would land while it waits its turn.
        wait_until(lambda: not any(job.is_attended() for job in Precompute.objects.filter(state="running")), "a turn")
        return self.kill_command("precompute", "precompute_recommendations")

    def backup(self):
        killed = self.kill_command("backup", "backup", self.backup_file)
        with zipfile.ZipFile(self.backup_file) as archive:
            expect(archive.testzip() is None, "A killed backup damaged the one before it")
        return killed

    def kill_command(self, kind, *arguments):
        """The first of each kind runs to its end, which shows how long one takes."""
        command, began = Command(*arguments), time.monotonic()
        command.process.join(self.random.uniform(0, self.durations[kind]) if kind in self.durations else None)
        command.process.kill()
        status, printed = command.finish()
        expect(status in (0, -signal.SIGKILL), f"`{command.name}` failed:\n{printed}")
        self.durations.setdefault(kind, time.monotonic() - began)
        return status != 0

    def new_importers(self, number):
        from moviesite.accounts.models import Member

        members = [Member.objects.create_user(f"importer{next(self.numbers)}") for _ in range(number)]
        self.importers += members
        return members

    def table(self, members=()):
        names = [f"{member.username}," for member in members] or [""]
        films = range(1, ROWS_IMPORTED + 1)
        rows = (f"{name}tt{film:07d},{self.random.randint(1, 10)}" for name in names for film in films)
        return "\n".join([f"{'member,' * bool(members)}imdb_id,rating (out of 10)", *rows])

    def finish_imports(self):
        """As an operator would, by giving the same command again."""
        for arguments in self.unfinished_imports:
            succeed(*arguments)

    def check_imports(self):
        short = [member.username for member in self.importers if member.marks.count() != ROWS_IMPORTED]
        expect(not short, f"Imports are incomplete: {short}")
