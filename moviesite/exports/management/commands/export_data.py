import io
import sys
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from moviesite.accounts.models import Member
from moviesite.accounts.services import Directory
from moviesite.core.commands import SiteCommand
from moviesite.exports.formats import FORMATS


class Command(SiteCommand):
    help = "Write a member's data to standard output: everything as JSON, the marks as CSV, or a file for Letterboxd."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--member", required=True, metavar="NAME")
        parser.add_argument("--format", choices=list(FORMATS), default="json")
        parser.add_argument("--part", type=int, metavar="N", help="one of the files under 1 MB that Letterboxd takes")

    def handle(self, member: str, part: int | None, **options: Any) -> None:
        kind, owner = FORMATS[options["format"]], Member.objects.get(pk=Directory().require(member))
        parts = kind.parts(owner)
        if part is not None and not 1 <= part <= len(parts):
            raise CommandError(f"--part must be from 1 to {len(parts)} for this export.")
        if part is None and len(parts) > 1:
            self.stderr.write(f"Letterboxd takes files under 1 MB. Write each with --part, from 1 to {len(parts)}.")
            text = kind.write(owner)
        else:
            text = parts[(part or 1) - 1]
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")  # A file is the same in every locale.
        self.stdout.write(text, ending="")
