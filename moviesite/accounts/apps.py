from importlib import import_module

from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class AccountsConfig(AppConfig):
    name = "moviesite.accounts"
    verbose_name = _("Members")

    def ready(self) -> None:
        import_module("moviesite.accounts.avatars")
