from importlib import import_module

from django.apps import AppConfig
from django.core import checks

from moviesite.operations.checks import check_sqlite_version


class OperationsConfig(AppConfig):
    name = "moviesite.operations"

    def ready(self) -> None:
        import_module("moviesite.db.postgresql")
        checks.register(check_sqlite_version, checks.Tags.database)
