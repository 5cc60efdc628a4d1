from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from moviesite.core.commands import SiteCommand
from moviesite.operations.backup import restore


class Command(SiteCommand):
    help = "Replace the whole site with a backup. Stop the site first."
    needs_migrated_site = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `backup` made, on either database")
        parser.add_argument("--force", action="store_true", help="replace a site that has members")

    def handle(self, file: Path, force: bool, **options: Any) -> None:
        with self.progress() as report:
            manifest = restore(file, force=force, report=report)
        self.note(f"Restored {manifest}, as of {manifest.made}. Start the site with `serve`; it retrains by itself.")
