from argparse import ArgumentParser
from typing import Any

from moviesite.core.commands import SiteCommand, whole_number
from moviesite.core.errors import InputError
from moviesite.files.output import FORMATS, write_rows
from recommender.models import ReferenceSet
from recommender.services.reference import remove_reference_set


class Command(SiteCommand):
    help = "List the sets of reference ratings, or remove one. `import_data PATH` adds one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--remove", type=whole_number(1, 10**9), metavar="ID", help="its films stay")
        parser.add_argument("--format", choices=FORMATS, default="table")

    def handle(self, remove: int | None, **options: Any) -> None:
        if remove is None:
            rows = [
                (one.pk, one.name, one.raters, one.ratings, one.loaded.date().isoformat())
                for one in ReferenceSet.objects.order_by("pk")
            ]
            if not write_rows(self.stdout, ["id", "name", "raters", "ratings", "loaded"], rows, options["format"]):
                self.note("No reference ratings are loaded.")
        elif reference := ReferenceSet.objects.filter(pk=remove).first():
            remove_reference_set(reference)
            self.note(f"Removed {reference}. It stops shaping suggestions at the next precompute.")
        else:
            raise InputError(f"No set of reference ratings has the id {remove}.")
