"""The site's name: the one chosen on the set-up page, or else `MOVIESITE_NAME`."""

from typing import Any

from django.conf import settings
from django.db.models import QuerySet

from moviesite.accounts.models import SiteName
from moviesite.db.prepared import Prepared

_last_read = ""


@Prepared
def stored_names() -> QuerySet[SiteName, Any]:
    return SiteName.objects.values_list("name")


def site_name() -> str:
    global _last_read
    _last_read = next((name for (name,) in stored_names.rows()), "")
    return last_known_site_name()


def last_known_site_name() -> str:
    """For error pages, which must do without the database."""
    return _last_read or str(settings.SITE_NAME)


def rename_site(name: str) -> None:
    SiteName.objects.update_or_create(pk=1, defaults={"name": name})
