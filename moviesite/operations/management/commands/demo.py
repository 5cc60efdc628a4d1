import os
import shutil
import signal
import sys
from argparse import SUPPRESS, ArgumentParser
from contextlib import ExitStack, suppress
from tempfile import mkdtemp
from typing import Any

from django.conf import settings

from moviesite.core.commands import SiteCommand, whole_number
from moviesite.demo.club import stage_club
from moviesite.demo.seeding import EXAMPLES, issue_passwords, refuse_real_site, seed_demo, seed_example
from moviesite.operations import web
from moviesite.operations.serving import migrate, serve
from moviesite.wsgi import django_application
from recommender.services.training import precompute

PROCESSES = 2


class Command(SiteCommand):
    help = "Seed a demo with simulated members, and serve it on this computer."
    needs_migrated_site = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=whole_number(0, 65_535), default=8000)
        parser.add_argument("--no-serve", action="store_true", help="seed and precompute, then stop")
        parser.add_argument(
            "--example", choices=EXAMPLES, help="serve only this worked example, from a temporary folder"
        )
        parser.add_argument("--temporary-folder", help=SUPPRESS)

    def handle(
        self, port: int, no_serve: bool, example: str | None, temporary_folder: str | None, **options: Any
    ) -> None:
        # The demo never calls out, and nor do the processes that are forked from it.
        settings.TMDB_KEY = settings.WIKIDATA_URL = settings.SCHEDULER = ""
        settings.BACKUPS_KEPT = 0
        if example and not temporary_folder:
            start_again_in_temporary_folder(["--example", example, "--port", str(port), *["--no-serve"] * no_serve])
        with suppress(KeyboardInterrupt), ExitStack() as stack:
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
            if temporary_folder:
                stack.callback(shutil.rmtree, temporary_folder, ignore_errors=True)
            listener = None if no_serve else stack.enter_context(web.listen("127.0.0.1", port))
            self.prepare(example)
            passwords = issue_passwords(EXAMPLES[example or "critics"][1])
            if listener is None:
                self.print_sign_ins(passwords)
                return
            url = f"{web.url_of(listener)}/"
            serve(django_application, listener, PROCESSES, lambda: self.print_sign_ins(passwords, url))

    def prepare(self, example: str | None) -> None:
        migrate()
        refuse_real_site()
        if example:
            seed_example(example)
        else:
            seed_demo()
        self.note("Training. The first run also compiles the recommender, which takes about a minute.")
        with self.progress() as report:
            precompute(report=report)
        stage_club()

    def print_sign_ins(self, passwords: dict[str, str], url: str = "") -> None:
        if url:
            self.stdout.write(f"\nOpen {url} and sign up, or sign in as:")
        for username, password in passwords.items():
            self.stdout.write(f"  username: {username:<12} password: {password}")
        self.stdout.flush()


def start_again_in_temporary_folder(arguments: list[str]) -> None:
    """Settings are read once, so another data folder takes a new start."""
    folder = mkdtemp(prefix="moviesite-")
    command = [sys.executable, "-m", "moviesite", "demo", "--temporary-folder", folder, *arguments]
    elsewhere = {"MOVIESITE_DATA_DIR": folder, "DATABASE_URL": "", "MOVIESITE_URL": ""}
    os.execve(sys.executable, command, os.environ | elsewhere)
