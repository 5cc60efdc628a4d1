from importlib import import_module

from django.apps import AppConfig


class PagesConfig(AppConfig):
    name = "moviesite.pages"

    def ready(self) -> None:
        import_module("moviesite.pages.drafts")
        import_module("moviesite.pages.leaving")
        import_module("moviesite.pages.waiting_marks")
