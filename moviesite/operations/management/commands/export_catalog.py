from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from moviesite.core.commands import SiteCommand
from moviesite.sources.transfer.exporting import export_catalog


class Command(SiteCommand):
    help = "Write the catalogue's films to a new file, for `load_catalog FILE` on another site."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: Any) -> None:
        self.note(f"Films written to {file}: {export_catalog(file):,}.")
