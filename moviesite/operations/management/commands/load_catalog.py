from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from moviesite.core.commands import SiteCommand
from moviesite.core.errors import InputError
from moviesite.sources.builtin import load_built_in


class Command(SiteCommand):
    help = "Load the built-in catalogue, another site's or Wikidata's, and join it with the site's films."

    def add_arguments(self, parser: ArgumentParser) -> None:
        source = parser.add_mutually_exclusive_group()
        source.add_argument("file", nargs="?", type=Path, help="a file that export_catalog wrote")
        source.add_argument("--wikidata", action="store_true", help="download Wikidata's films, or go on doing so")
        parser.add_argument("--contact", help="with --wikidata: your e-mail or web address, which Wikidata requires")

    def handle(self, file: Path | None, wikidata: bool, contact: str | None, **options: Any) -> None:
        if wikidata:
            from moviesite.sources.wikidata.terminal import download_everything  # httpx is slow to import

            download_everything(self, contact)
            return
        if contact:
            raise InputError("--contact is only for --wikidata.")
        with self.progress() as progress:

            def report(done: int, total: int) -> None:
                progress(f"{done:,} of {total:,} films", done / total)

            if file:
                from moviesite.sources.transfer.reading import load_file  # pydantic is slow to import

                loaded = load_file(file, report)
            else:
                loaded = load_built_in(report)
        for line in loaded.lines():
            self.note(line)
