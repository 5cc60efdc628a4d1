from django.apps import AppConfig
from django.core import checks

from moviesite.operations.checks import check_sqlite_version


class OperationsConfig(AppConfig):
    name = "moviesite.operations"

    def ready(self) -> None:
        checks.register(check_sqlite_version, checks.Tags.database)
