from argparse import ArgumentParser
from collections import Counter
from itertools import islice
from typing import Any

from moviesite.core.commands import SiteCommand, whole_number
from moviesite.sources.wikidata.backlog import films_waiting
from moviesite.sources.wikidata.enriching import run_slice
from moviesite.sources.wikidata.models import Answer
from moviesite.sources.wikidata.terminal import answered_slices, contact_for_command

# Wikidata itself stops a query after a minute.
SECONDS_PER_SLICE = 70


class Command(SiteCommand):
    help = "Ask Wikidata for films' ids, names and facts, and join films that prove to be the same."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--contact", help="your e-mail or web address, which Wikidata requires")
        parser.add_argument(
            "--batches", type=whole_number(1, 10**6), default=10**6, metavar="N", help="stop after this many"
        )

    def handle(self, contact: str | None, batches: int, **options: Any) -> None:
        contact = contact_for_command(contact)
        self.answers, self.joined = Counter[Answer](), 0
        try:
            self.ask(contact, batches)
        finally:
            answers = "".join(f"{answer.label}: {count}. " for answer, count in self.answers.items())
            self.note(f"{answers}Joined to another film: {self.joined}. Still waiting: {films_waiting()}.")
        if self.answers[Answer.FOUND]:
            self.note("A running site will retrain by itself. Otherwise run `precompute_recommendations`.")

    def ask(self, contact: str, batches: int) -> None:
        total = max(films_waiting(), 1)
        slices = answered_slices(self, lambda: run_slice(contact, SECONDS_PER_SLICE), lambda: films_waiting() > 0)
        with self.progress() as report:
            for done in islice(slices, batches):
                self.answers += done.answers
                self.joined += done.joined
                report(f"Asked about {self.answers.total()} films", min(self.answers.total() / total, 1))
