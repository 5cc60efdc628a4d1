from django.contrib.auth.management.commands import createsuperuser


class Command(createsuperuser.Command):
    requires_system_checks: list[str] = []  # They import every view, and with them the engine.
