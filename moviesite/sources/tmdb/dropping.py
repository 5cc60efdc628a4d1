"""Deletes what may no longer be kept."""

from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.utils import timezone

from moviesite.catalog.models import Film, OutsideId
from moviesite.catalog.posters.storage import FROM_TMDB, POSTERS, TMDB_LIFETIME
from moviesite.core.deletion import model_deleted
from moviesite.db.bulk import batches
from moviesite.sources.tmdb.models import ID_SOURCES, Fetcher, Lookup


def drop_expired() -> None:
    if not settings.TMDB_KEY:
        purge()
        return
    oldest = timezone.now() - TMDB_LIFETIME
    Lookup.objects.filter(fetched__lt=oldest).delete()
    drop_posters(Film.objects.filter(poster__lt=f"{FROM_TMDB}{int(oldest.timestamp())}"))


def purge() -> None:
    drop_posters(Film.objects.all())
    Lookup.objects.all().delete()
    Fetcher.objects.all().delete()
    for stray in POSTERS.path().glob(f"{FROM_TMDB}*"):
        stray.unlink(missing_ok=True)


def drop_posters(films: QuerySet[Film]) -> None:
    films = films.filter(poster__startswith=FROM_TMDB)
    for batch in batches(list(films.values_list("pk", flat=True)), 1000):
        with transaction.atomic():
            for name in films.filter(pk__in=batch).values_list("poster", flat=True):
                POSTERS.discard(name)
            films.filter(pk__in=batch).update(poster="")


@receiver([post_save, post_delete], sender=OutsideId)
def drop_after_correction(instance: OutsideId, origin: Any = None, **kwargs: Any) -> None:
    """What the old id found may be another film's."""
    film_is_going = model_deleted(origin) is Film
    if instance.source in ID_SOURCES and not film_is_going:
        Lookup.objects.filter(film=instance.film_id).delete()
        drop_posters(Film.objects.filter(pk=instance.film_id))
