import os
import signal
import subprocess
import sys
from argparse import SUPPRESS, ArgumentParser
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.core.management import call_command

from moviesite.commands import SiteCommand, whole_number
from moviesite.imports.demo.seeding import EXAMPLES, issue_passwords, refuse_real_site, seed_demo, seed_example
from moviesite.operations.serving import serve
from moviesite.wsgi import django_application
from recommender.services.training import precompute


class Command(SiteCommand):
    help = "Seed a demo with simulated members, and serve it on this computer."
    needs_migrated_site = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=whole_number(0, 65_535), default=8000)
        parser.add_argument("--no-serve", action="store_true", help="seed and precompute, then stop")
        parser.add_argument(
            "--example", choices=EXAMPLES, help="serve only this worked example, from a temporary folder"
        )
        parser.add_argument("--in-place", action="store_true", help=SUPPRESS)

    def handle(self, port: int, no_serve: bool, example: str | None, in_place: bool, **options: Any) -> None:
        # The demo never calls out, and nor does the worker that inherits this environment.
        settings.TMDB_KEY = os.environ["MOVIESITE_TMDB_KEY"] = ""
        settings.WIKIDATA_URL = os.environ["MOVIESITE_WIKIDATA_URL"] = ""
        if example and not in_place:
            run_in_temporary_folder(["--example", example, "--port", str(port), *["--no-serve"] * no_serve])
            return
        call_command("migrate", verbosity=0)
        refuse_real_site()
        if example:
            seed_example(example)
        else:
            seed_demo()
        self.note("Training. The first run also compiles the recommender, which takes about a minute.")
        with self.progress() as report:
            precompute(report=report)
        name = EXAMPLES[example or "critics"][1]
        if no_serve:
            self.print_sign_ins(name)
        else:
            serve(django_application, "127.0.0.1", port, lambda address: self.print_sign_ins(name, address))

    def print_sign_ins(self, name: str, address: str = "") -> None:
        if address:
            self.stdout.write(f"\nOpen {address} and sign up, or sign in as:")
        for username, password in issue_passwords(name).items():
            self.stdout.write(f"  username: {username:<12} password: {password}")
        self.stdout.flush()


def run_in_temporary_folder(arguments: list[str]) -> None:
    """Settings are read once, so another data folder takes another process."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with TemporaryDirectory(prefix="moviesite-") as folder:
        command = [sys.executable, "-m", "moviesite", "demo", "--in-place", *arguments]
        with subprocess.Popen(command, env=os.environ | {"MOVIESITE_DATA_DIR": folder}) as child:
            with suppress(KeyboardInterrupt):
                sys.exit(child.wait())
            child.terminate()
