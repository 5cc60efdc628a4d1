"""What pages may show. Age and key are checked here too, because the worker may have been down."""

from pathlib import Path

from django.conf import settings
from django.utils import timezone

from moviesite.catalog.models import Film
from moviesite.catalog.names import in_readers_language
from moviesite.catalog.posters.storage import TMDB_LIFETIME
from moviesite.sources.tmdb.models import Lookup

LOGO_TYPES = {".svg": "image/svg+xml", ".png": "image/png"}


def summary(film: Film) -> str:
    if film.summary or not settings.TMDB_KEY:
        return ""
    lookup = Lookup.objects.filter(film=film, fetched__gt=timezone.now() - TMDB_LIFETIME).first()
    return in_readers_language(lookup.summary_en, lookup.summary_zh) if lookup else ""


def logo_file() -> Path | None:
    """The operator supplies it."""
    files = (Path(settings.DATA_DIR, f"tmdb-logo{suffix}") for suffix in LOGO_TYPES)
    return next((file for file in files if file.is_file()), None)
