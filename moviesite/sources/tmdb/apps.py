from importlib import import_module

from django.apps import AppConfig


class TmdbConfig(AppConfig):
    name = "moviesite.sources.tmdb"
    verbose_name = "TMDB"

    def ready(self) -> None:
        import_module("moviesite.sources.tmdb.dropping")
