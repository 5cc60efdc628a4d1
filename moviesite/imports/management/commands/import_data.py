from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from moviesite.commands import SiteCommand
from moviesite.imports.readers.cells import DateOrder
from moviesite.imports.services import import_path


class Command(SiteCommand):
    help = "Load a MovieLens or MovieTweetings folder or zip, or a table of films or of members' marks."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path)
        parser.add_argument(
            "--as-members", action="store_true", help="make rater 17 the member ml17, not a reference rater"
        )
        parser.add_argument("--scale", type=int, choices=[5, 10], help="what a table's ratings are out of")
        parser.add_argument("--dates", type=DateOrder, choices=list(DateOrder), help="how a table means 3/4/2024")

    def handle(self, path: Path, as_members: bool, scale: int | None, dates: DateOrder | None, **options: Any) -> None:
        report = import_path(path, as_members=as_members, scale=scale, dates=dates)
        for line in report.lines():
            self.note(line)
        if report.changed_anything:
            self.note("A running site will retrain by itself. Otherwise run `precompute_recommendations`.")
