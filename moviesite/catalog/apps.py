from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class CatalogConfig(AppConfig):
    name = "moviesite.catalog"
    verbose_name = _("Catalogue")

    def ready(self) -> None:
        import_module("moviesite.catalog.indexing")
        import_module("moviesite.catalog.posters.storage")
