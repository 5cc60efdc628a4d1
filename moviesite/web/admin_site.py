"""The admin, whose pages are imported with the URL map and not at start-up, so that commands do without them."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.apps import SimpleAdminConfig
from django.contrib.admin.checks import check_admin_app, check_dependencies
from django.core import checks
from django.urls import URLPattern, URLResolver


class LazyAdminSite(admin.AdminSite):
    def get_urls(self) -> list[URLResolver | URLPattern]:
        admin.autodiscover()
        return super().get_urls()


class LazyAdminConfig(SimpleAdminConfig):
    default_site = "moviesite.web.admin_site.LazyAdminSite"

    def ready(self) -> None:
        checks.register(check_admin_pages, checks.Tags.admin)


def check_admin_pages(app_configs: Any, **kwargs: Any) -> list[checks.CheckMessage]:
    admin.autodiscover()
    return [*check_dependencies(), *check_admin_app(app_configs)]
