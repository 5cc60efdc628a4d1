from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from moviesite.core.commands import SiteCommand
from moviesite.operations.backup import back_up


class Command(SiteCommand):
    help = "Write the whole site to one file. The site can go on running."
    needs_migrated_site = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="such as site.zip; it is replaced once the new one is whole")

    def handle(self, file: Path, **options: Any) -> None:
        saved = back_up(file)
        if missing := saved.missing_files:
            self.note(f"Warning: the data folder lacks {len(missing):,} of the site's files, such as {missing[0]}.")
        self.note(f"Backed up {saved.manifest}, to {file} ({file.stat().st_size / 1e6:,.1f} MB).")
