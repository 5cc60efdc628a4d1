import signal
from argparse import ArgumentParser
from contextlib import suppress
from ipaddress import ip_address
from typing import Any

from django.conf import settings

from moviesite.core.commands import SiteCommand, whole_number
from moviesite.operations import first_admin, web
from moviesite.operations.serving import migrate, serve
from moviesite.wsgi import application


class Command(SiteCommand):
    help = "Migrate, then run the production server and the background worker."
    needs_migrated_site = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=whole_number(0, 65_535), default=8000)
        parser.add_argument(
            "--processes",
            type=whole_number(1, 256),
            default=web.default_processes(),
            help=f"web processes; one for each core, up to {web.MOST_PROCESSES}, unless told",
        )

    def handle(self, host: str, port: int, processes: int, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt), web.listen(host, port) as listener:
            self.note(f"The site's data is in {settings.DATA_DIR}")
            self.warn_of_exposure(is_local=ip_address(listener.getsockname()[0]).is_loopback)
            migrate()
            url, path = web.url_of(listener), first_admin.issue_path()
            serve(application, listener, processes, lambda: self.announce(url, path))

    def warn_of_exposure(self, *, is_local: bool) -> None:
        if settings.DEBUG:
            self.note("MOVIESITE_DEBUG is on, so error pages show the site's insides. Unset it on a public site.")
        if not is_local and not settings.PUBLIC_URL:
            self.note("Other computers will be refused until MOVIESITE_URL is set to the address that they open.")
        if not is_local and settings.PROXIES:
            self.note("Let only the proxy reach this port: whoever reaches it can claim any client address.")

    def announce(self, url: str, first_admin_path: str | None) -> None:
        self.stdout.write(f"Serving at {url}/" + (f" for {settings.PUBLIC_URL}/" if settings.PUBLIC_URL else ""))
        if first_admin_path:
            self.stdout.write("This site has no admin yet. To make one, open this link, which works once:")
            self.stdout.write(f"  {settings.PUBLIC_URL or url}{first_admin_path}")
        self.stdout.flush()
