from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from moviesite.accounts.models import Member
from moviesite.accounts.services import Directory
from moviesite.core.commands import SiteCommand
from moviesite.core.errors import InputError
from moviesite.files.encodings import Encoding
from moviesite.imports.members.importing import import_now
from moviesite.imports.members.report import LEFT_OUT, HistoryReport, rows_with
from moviesite.imports.models import HistoryImport, Outcome
from moviesite.imports.readers.cells import DateOrder, UnstatedEncodingError
from moviesite.imports.report import taken_to_be
from moviesite.imports.services import import_path


class Command(SiteCommand):
    help = "Load a member's history, a MovieLens or MovieTweetings set, or a table of films or of members' marks."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("path", type=Path)
        whose = parser.add_mutually_exclusive_group()
        whose.add_argument("--member", metavar="NAME", help="the file is this member's history, in any format")
        whose.add_argument(
            "--as-members", action="store_true", help="make rater 17 the member ml17, not a reference rater"
        )
        parser.add_argument("--scale", type=int, choices=[5, 10], help="what a table's ratings are out of")
        parser.add_argument("--dates", type=DateOrder, choices=list(DateOrder), help="how a table means 3/4/2024")
        parser.add_argument("--encoding", type=Encoding, choices=list(Encoding), help="what a text file was saved in")
        privacy = parser.add_mutually_exclusive_group()
        privacy.add_argument("--private", action="store_true", help="with --member: make all of it private")
        privacy.add_argument(
            "--public", action="store_true", help="with --member: show NeoDB's marks, which are otherwise private"
        )

    def handle(self, **options: Any) -> None:
        try:
            self.load(**options)
        except UnstatedEncodingError as error:
            flags = " or ".join(f"--encoding {encoding}" for encoding in error.readings)
            raise InputError(f"{error} Give {flags}.") from error

    def load(self, path: Path, member: str | None, as_members: bool, private: bool, **options: Any) -> None:
        answers = {question: options[question] for question in ("scale", "dates", "encoding")}
        if member is not None:
            owner = Member.objects.get(pk=Directory().require(member))
            self.describe(import_now(owner, path, **answers, private=private, public=options["public"]))
            return
        if options["public"]:
            raise InputError("--public goes with --member.")
        if private:
            raise InputError("--private goes with --member. A table of marks can have a `private` column.")
        report = import_path(path, as_members=as_members, **answers)
        for line in report.lines():
            self.note(line)
        if report.changed_anything:
            self.note("A running site will retrain by itself. Otherwise run `precompute_recommendations`.")

    def describe(self, job: HistoryImport) -> None:
        report = HistoryReport.of(job)
        for outcome in reversed(LEFT_OUT):
            for row in rows_with(job, outcome):
                self.note(f"{outcome.label}, {row}")
        for title, film, _film_id in report.uncertain:
            self.note(taken_to_be(title, film))
        for line in (f"{report.format}, {report.summary()}", *report.remarks()):
            self.note(line)
        if rows_with(job, Outcome.AMBIGUOUS).exists():
            self.note(f"{job.member.username} can say which films are meant on the site's Import page.")
