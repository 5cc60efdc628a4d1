from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from moviesite.accounts.models import Member
from moviesite.accounts.usernames import TAKEN


class Command(createsuperuser.Command):
    requires_system_checks: list[str] = []  # They import every view, and with them the engine.

    def _validate_username(self, username: str, *args: Any) -> Any:
        """Django looks only for the very same name."""
        if Member.objects.named_like(username).exists():
            return str(TAKEN)
        return super()._validate_username(username, *args)  # type: ignore[misc]
