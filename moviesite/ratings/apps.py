from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class RatingsConfig(AppConfig):
    name = "moviesite.ratings"
    verbose_name = _("Ratings")

    def ready(self) -> None:
        import_module("moviesite.ratings.changes")
        import_module("moviesite.ratings.inherited_lists")
