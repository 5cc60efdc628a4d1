from importlib import import_module

from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "moviesite.operations"

    def ready(self) -> None:
        import_module("moviesite.db.postgresql")
