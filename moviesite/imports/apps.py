from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ImportsConfig(AppConfig):
    name = "moviesite.imports"
    verbose_name = _("Imports")

    def ready(self) -> None:
        import_module("moviesite.imports.contributions.receivers")
