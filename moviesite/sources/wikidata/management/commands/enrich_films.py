from argparse import ArgumentParser
from collections import Counter
from time import sleep
from typing import Any

from django.conf import settings

from moviesite.core.commands import SiteCommand, whole_number
from moviesite.core.errors import InputError
from moviesite.sources.wikidata.backlog import films_waiting, waiting_ids
from moviesite.sources.wikidata.enriching import checked_contact, run_slice
from moviesite.sources.wikidata.models import Answer, Enrichment

# Wikidata itself stops a query after a minute.
SECONDS_PER_SLICE = 70
MOST_FAILURES = 3
LONGEST_SLEEP = 300


class Command(SiteCommand):
    help = "Ask Wikidata for films' ids, names and facts, and join films that prove to be the same."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--contact", help="your e-mail or web address, which Wikidata requires")
        parser.add_argument(
            "--batches", type=whole_number(1, 10**6), default=10**6, metavar="N", help="stop after this many"
        )

    def handle(self, contact: str | None, batches: int, **options: Any) -> None:
        if not settings.WIKIDATA_URL:
            raise InputError("MOVIESITE_WIKIDATA_URL is empty, so this site never asks Wikidata.")
        if not (contact := contact or Enrichment.current().contact or settings.PUBLIC_URL):
            raise InputError("Wikidata requires a contact. Give your e-mail or web address with --contact.")
        contact = checked_contact(contact)
        self.answers, self.joined = Counter[Answer](), 0
        try:
            self.ask(contact, batches)
        finally:
            answers = "".join(f"{answer.label}: {count}. " for answer, count in self.answers.items())
            self.note(f"{answers}Joined to another film: {self.joined}. Still waiting: {films_waiting()}.")
        if self.answers[Answer.FOUND]:
            self.note("A running site will retrain by itself. Otherwise run `precompute_recommendations`.")

    def ask(self, contact: str, batches: int) -> None:
        total, failures = films_waiting(), 0
        with self.progress() as report:
            while (done := run_slice(contact, SECONDS_PER_SLICE)).pause is not None:
                self.answers += done.answers
                self.joined += done.joined
                if done.answers:
                    batches, failures = batches - 1, 0
                    report(f"Asked about {self.answers.total()} films", min(self.answers.total() / max(total, 1), 1))
                failures += bool(done.error)
                is_last = not batches or not waiting_ids().exists()
                if is_last and not done.error:
                    return
                if is_last or failures == MOST_FAILURES or done.pause > LONGEST_SLEEP:
                    cause = Enrichment.current().error
                    raise InputError(f"{cause} Nothing is lost: run this again in {done.pause:.0f} s or later.")
                if not done.answers:
                    self.note(f"{done.error} Waiting {done.pause:.0f} s.".strip())
                sleep(done.pause)
