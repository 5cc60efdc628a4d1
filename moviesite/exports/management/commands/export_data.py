import io
import sys
from argparse import ArgumentParser
from typing import Any

from moviesite.accounts.models import Member
from moviesite.accounts.services import Directory
from moviesite.core.commands import SiteCommand
from moviesite.exports.formats import FORMATS


class Command(SiteCommand):
    help = "Write a member's data to standard output: everything as JSON, the marks as CSV, or a file for Letterboxd."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--member", required=True, metavar="NAME")
        parser.add_argument("--format", choices=list(FORMATS), default="json")

    def handle(self, member: str, **options: Any) -> None:
        text = FORMATS[options["format"]].write(Member.objects.get(pk=Directory().require(member)))
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8", newline="")  # A file is the same in every locale.
        self.stdout.write(text, ending="")
