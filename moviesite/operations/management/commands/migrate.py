from typing import Any

from django.core.checks import Tags
from django.core.management.commands import migrate

from moviesite.operations.backup.databases import ids_kept


class Command(migrate.Command):
    # The other checks import every view, and with them the engine. `check` runs them all.
    requires_system_checks = [Tags.models, Tags.database]

    def handle(self, *args: Any, **options: Any) -> None:
        with ids_kept():
            super().handle(*args, **options)
