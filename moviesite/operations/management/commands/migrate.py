from django.core.checks import Tags
from django.core.management.commands import migrate


class Command(migrate.Command):
    # The other checks import every view, and with them the engine. `check` runs them all.
    requires_system_checks = [Tags.models, Tags.database]
