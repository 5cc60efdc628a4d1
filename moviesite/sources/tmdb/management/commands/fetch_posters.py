import time
from argparse import ArgumentParser
from collections import Counter
from typing import Any

from django.conf import settings

from moviesite.core import locks
from moviesite.core.commands import Report, SiteCommand, whole_number
from moviesite.core.errors import InputError
from moviesite.sources.tmdb.dropping import drop_expired, purge
from moviesite.sources.tmdb.fetching import due_films, fetch_slice, retry_failures
from moviesite.sources.tmdb.models import Fetcher, Problem

LONGEST_WAIT, MOST_WAITS_IN_A_ROW = 60, 5


class Command(SiteCommand):
    help = "Fetch posters and missing summaries from TMDB, best-known films first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        choice = parser.add_mutually_exclusive_group()
        choice.add_argument("--limit", type=whole_number(1, 10**9), help="ask about at most this many films")
        choice.add_argument("--purge", action="store_true", help="delete everything that came from TMDB, and stop")

    def handle(self, limit: int | None, **options: Any) -> None:
        if options["purge"]:
            with locks.lock(locks.TMDB):
                purge()
            self.note("Deleted everything that came from TMDB.")
            return
        if not settings.TMDB_KEY:
            raise InputError("Set MOVIESITE_TMDB_KEY to your TMDB API key or read access token.")
        with locks.lock(locks.TMDB), self.progress() as report:
            drop_expired()
            retry_failures()
            due = due_films().count()
            outcomes = fetch(min(due, limit or due), report)
        self.note(f"Fetched {outcomes.pop('', 0):,} films. {due_films().count():,} are still due.")
        for problem, count in outcomes.items():
            self.note(f"{count:,} left out: {Problem(problem).label}")
        if due and (problem := Fetcher.current().problem):
            raise InputError(f"{Problem(problem).label} Run the command again to go on.")


def fetch(wanted: int, report: Report) -> Counter[str]:
    """Waits out a short rate limit, and stops at any other pause."""
    outcomes = Counter[str]()
    while outcomes.total() < wanted:
        fetcher = Fetcher.current()
        if wait := fetcher.seconds_to_wait:
            if fetcher.problem != Problem.LIMITED or wait > LONGEST_WAIT:
                break
            report(f"Waiting {wait} s, as TMDB asked", outcomes.total() / wanted)
            time.sleep(wait)
        if not (more := fetch_slice(wanted - outcomes.total())):
            break
        # Those two say nothing of the film, which is still due.
        del more[Problem.LIMITED], more[Problem.REFUSED]
        outcomes += more
        report("Fetching", outcomes.total() / wanted)
        if Fetcher.current().failures_in_a_row > MOST_WAITS_IN_A_ROW:
            break
    return outcomes
