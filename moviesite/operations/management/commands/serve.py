from argparse import ArgumentParser
from typing import Any

from django.core.management import call_command

from moviesite.accounts.models import Member
from moviesite.commands import SiteCommand, whole_number
from moviesite.operations.serving import serve
from moviesite.wsgi import application


class Command(SiteCommand):
    help = "Migrate, then run the production server and the background worker."
    needs_migrated_site = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=whole_number(0, 65_535), default=8000)

    def handle(self, host: str, port: int, **options: Any) -> None:
        call_command("migrate", verbosity=0, skip_checks=False)
        if not Member.objects.filter(is_superuser=True).exclude(origin=Member.Origin.SIMULATED).exists():
            self.note("This site has no admin yet. Make one with the `createsuperuser` command.")
        serve(application, host, port, self.announce)

    def announce(self, address: str) -> None:
        self.stdout.write(f"Serving at {address}")
        self.stdout.flush()
