"""What every command shares: one clear message for bad input, and progress on standard error."""

import sys
from argparse import ArgumentTypeError
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management.base import BaseCommand, CommandError
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from moviesite.core import locks
from moviesite.core.errors import InputError
from moviesite.core.priority import give_way_to_requests

Report = Callable[[str, float], None]
"""Takes what is being done, and the share of the whole that is finished."""
SERVERS = {"serve", "demo"}


class SiteCommand(BaseCommand):
    # The checks import every view, which costs more than most commands do. `check` runs them.
    requires_system_checks: list[str] = []
    needs_migrated_site = True

    def run_from_argv(self, argv: list[str]) -> None:
        """Beside a site that is being served, a command has a low priority."""
        if argv[1] not in SERVERS and locks.is_held("worker"):
            give_way_to_requests()
        super().run_from_argv(argv)

    def execute(self, *args: Any, **options: Any) -> Any:
        if self.needs_migrated_site and has_pending_migrations():
            raise CommandError("The database is not set up for this version. Run the `migrate` command first.")
        try:
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(str(error)) from error
        except BrokenPipeError:
            sys.stdout = None  # The reader has left, as `head` does; flushing at exit would fail again.
            return None

    def note(self, message: str) -> None:
        self.stderr.write(message, style_func=str)

    @contextmanager
    def progress(self) -> Iterator[Report]:
        """A bar on a terminal, and a line for each step in a log."""
        if not self.stderr.isatty():
            yield lambda step, done: self.note(f"{done:4.0%} {step}")
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

        columns = TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn()
        with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task("", total=1)
            yield lambda step, done: bar.update(task, description=step, completed=done)


def has_pending_migrations() -> bool:
    """By their names, which saves importing them all."""
    applied = MigrationRecorder(connection).applied_migrations()
    files = (
        (app.label, file) for app in apps.get_app_configs() for file in Path(app.path).glob("migrations/[0-9]*.py")
    )
    return any((label, file.stem) not in applied for label, file in files)


def whole_number(low: int, high: int) -> Callable[[str], int]:
    """An argument type."""

    def parse(text: str) -> int:
        if not text.isdecimal() or not low <= int(text) <= high:
            raise ArgumentTypeError(f"expected a whole number from {low} to {high}, not {text!r}")
        return int(text)

    return parse
