from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ScreeningsConfig(AppConfig):
    name = "moviesite.screenings"
    verbose_name = _("Screenings")

    def ready(self) -> None:
        import_module("moviesite.screenings.receivers")
