"""A SQLite site of generated marks, driven only through its commands, each in a process of its own."""

# Nothing large is imported here: Linux counts this process's memory into the peak of each that it starts.
import random
import shutil
import time
from typing import NamedTuple

from benchmarks.commands import Bench

NEW_MARKS = 2000
CLICKS = 20


class Cost(NamedTuple):
    seconds: float
    gibibytes: float

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.gibibytes:.2f} GiB"


class GeneratedSite:
    """What is already in `folder` from an earlier run is used again."""

    def __init__(self, folder, python, members, films, ratings, seed=0):
        folder.mkdir(parents=True, exist_ok=True)
        self.bench, self.python, self.data_set = Bench(folder, ""), python, folder / "data-set"
        if not (folder / "imported").exists():
            sizes = ["--members", members, "--films", films, "--ratings", ratings, "--seed", seed]
            self.bench.run(python, "-m", "benchmarks.generate", self.data_set, *sizes)
            self.import_data("site", "--as-members")
            (folder / "imported").touch()
        self.command("migrate")

    def command(self, *arguments, site="site"):
        began = time.perf_counter()
        usage = self.bench.finish(self.bench.start([self.python, "-m", "moviesite", *arguments], site))
        return Cost(time.perf_counter() - began, usage.ru_maxrss / 2**20)

    def import_data(self, site, *options):
        shutil.rmtree(self.bench.folder / site, ignore_errors=True)
        self.command("migrate", site=site)
        return self.command("import_data", self.data_set, *options, site=site)

    def first_precompute(self):
        shutil.rmtree(self.bench.folder / "site/models", ignore_errors=True)
        return self.command("precompute_recommendations")

    def add_marks(self):
        self.call(rate_new_films)

    def call(self, function):
        """Returns what it prints."""
        code = f"from {__name__} import {function.__name__}; {function.__name__}()"
        return self.bench.run(self.python, "-m", "moviesite", "shell", "--no-imports", "-c", code).strip()

    def next_precompute(self):
        self.add_marks()
        return self.command("precompute_recommendations")


def rate_new_films():
    """Any member may rate, so nearly every new mark changes another history."""
    from django.db import transaction

    from moviesite.accounts.models import Member
    from moviesite.catalog.models import Film
    from moviesite.ratings.services import rate_film

    members, films, added = list(Member.objects.all()), list(Film.objects.all()), 0
    with transaction.atomic():
        while added < NEW_MARKS:
            member, film = random.choice(members), random.choice(films)
            if not member.marks.filter(film=film).exists():
                rate_film(member, film, score=random.randint(1, 10))
                added += 1


def time_star_clicks():
    """Each with both panels, through all middleware, on the most marked films that the member has not seen."""
    import numpy as np

    from benchmarks.page_map import PANELS, Interface, Request, address
    from benchmarks.page_timing import Browser, Stopwatch
    from moviesite.accounts.models import Member
    from moviesite.catalog.models import Film
    from moviesite.operations.web import warm_up

    warm_up()
    members = Member.objects.order_by("change_counter__changes", "pk")
    for member in (members[members.count() // 2], members.last()):
        browser, watch = Browser(member), Stopwatch(time.perf_counter)
        unseen = Film.objects.filter(site_score__isnull=False).exclude(marks__member=member)
        for film in unseen.order_by("-site_score__count")[: 1 + CLICKS]:
            click = Request(Interface.CLICK, "", address("mark", film.pk), "POST", {"score": 9, "live": PANELS})
            watch.run(browser, "", click, "en")
        times = watch.of(Interface.CLICK)[1:]  # The first reads the templates.
        print(f"{member.marks.count():,} marks, median {np.median(times):.0f} ms, worst {max(times):.0f};", end=" ")
