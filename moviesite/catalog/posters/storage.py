"""Posters' files, and the names by which films point to them.

A name is `SOURCE-SECONDS-RANDOM`. It says where the picture came from and when, so that whether it may be shown
takes no query, and it is never used for another picture.
"""

import secrets
import time
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver

from moviesite.catalog.models import Film
from moviesite.catalog.posters.pictures import WIDTHS
from moviesite.files.picture_folder import YEAR, PictureFolder
from moviesite.files.pictures import Picture

UPLOADED, FROM_TMDB = "upload-", "tmdb-"
NAME_PATTERN = f"(?:{UPLOADED}|{FROM_TMDB})[0-9]{{10}}-[0-9a-f]{{12}}"
TMDB_LIFETIME = timedelta(days=170)  # TMDB allows six months, and nightly backups keep it a week longer.
POSTERS = PictureFolder("posters", WIDTHS)


def seconds_left(name: str) -> int:
    """How long the picture may be shown and cached from now on: 0 if there is none, or not any more."""
    if not name.startswith(FROM_TMDB):
        return YEAR if name else 0
    age = time.time() - int(name.split("-")[1])
    return max(int(TMDB_LIFETIME.total_seconds() - age), 0) if settings.TMDB_KEY else 0


@transaction.atomic
def set_poster(film: Film, picture: Picture | None, source: str = UPLOADED) -> None:
    """None removes the poster. Nothing from TMDB displaces an upload."""
    old = stored_name(film)
    if old is None or (source == FROM_TMDB and old.startswith(UPLOADED)):
        return
    name = f"{source}{int(time.time())}-{secrets.token_hex(6)}" if picture else ""
    POSTERS.write(name, picture or {})
    point(film, name)
    POSTERS.discard(old)


@transaction.atomic
def hand_over_upload(leaving: Film, staying: Film) -> None:
    """For a merge: the film that stays gets the other's upload, unless it has one of its own."""
    offered, held = stored_name(leaving) or "", stored_name(staying) or ""
    if offered.startswith(UPLOADED) and not held.startswith(UPLOADED):
        point(staying, offered)
        point(leaving, held)


def stored_name(film: Film) -> str | None:
    """The instance may be older than an upload. None if the film is gone."""
    return Film.objects.filter(pk=film.pk).values_list("poster", flat=True).first()


def point(film: Film, name: str) -> None:
    film.poster = name
    Film.objects.filter(pk=film.pk).update(poster=name)


def sweep() -> None:
    POSTERS.sweep(set(Film.objects.exclude(poster="").values_list("poster", flat=True)))


@receiver(post_delete, sender=Film)
def discard_with_film(instance: Film, **kwargs: Any) -> None:
    POSTERS.discard(instance.poster)
