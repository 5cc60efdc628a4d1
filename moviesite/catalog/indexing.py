"""Keeps the folded names in step with films and their aliases."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from moviesite.bulk import batches, insert_rows
from moviesite.catalog.models import Alias, Film, NameKey
from moviesite.catalog.names import fold


@transaction.atomic
def index_names(film_ids: Iterable[int]) -> None:
    for batch in batches(film_ids):
        titles = Film.objects.filter(pk__in=batch).values_list("pk", "title_zh", "title_en", "original_title")
        aliases = Alias.objects.filter(film__in=batch).values_list("film", "name")
        keys = {(film_id, fold(str(name))) for film_id, *names in [*titles, *aliases] for name in names if name}
        NameKey.objects.filter(film__in=batch).delete()
        insert_rows(NameKey, ["film_id", "key"], sorted(keys))


@receiver(post_save, sender=Film)
def index_saved_film(instance: Film, **kwargs: Any) -> None:
    index_names([instance.pk])


@receiver([post_save, post_delete], sender=Alias)
def index_changed_alias(instance: Alias, origin: Any = None, **kwargs: Any) -> None:
    # When the whole film is being deleted, new keys would point at nothing.
    if getattr(origin, "model", type(origin)) is not Film:
        index_names([instance.film_id])
