"""Keeps the folded names, and the log that search reads, in step with films, aliases and people."""

import secrets
from collections.abc import Iterable, Sequence
from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver

from moviesite.catalog.models import Alias, Film, NameChange, NameKey, Person
from moviesite.catalog.titles import stored_keys
from moviesite.core.deletion import model_deleted
from moviesite.db.bulk import batches, insert_rows

LONGEST_LOG = 4000


@transaction.atomic
def index_names(film_ids: Iterable[int]) -> None:
    for batch in batches(film_ids):
        titles = Film.objects.filter(pk__in=batch).values_list("pk", "title_zh", "title_en", "original_title")
        aliases = Alias.objects.filter(film__in=batch).values_list("film", "name")
        named = ((film_id, str(name)) for film_id, *names in [*titles, *aliases] for name in names if name)
        keys = {(film_id, key) for film_id, name in named for key in stored_keys(name)}
        NameKey.objects.filter(film__in=batch).delete()
        insert_rows(NameKey, ["film_id", "key"], sorted(keys))
        log_films(batch)


def log_films(film_ids: Sequence[int]) -> None:
    if NameChange.objects.count() + len(film_ids) > LONGEST_LOG:
        NameChange.objects.all().delete()
        log([(None, None)])
    else:
        log((film_id, None) for film_id in film_ids)


def log(changes: Iterable[tuple[int | None, int | None]]) -> None:
    insert_rows(NameChange, ["film_id", "person_id", "token"], [(*ids, secrets.randbits(31)) for ids in changes])


@receiver(post_save, sender=Film)
def index_saved_film(instance: Film, **kwargs: Any) -> None:
    index_names([instance.pk])


@receiver([post_save, post_delete], sender=Alias)
def index_changed_alias(instance: Alias, origin: Any = None, **kwargs: Any) -> None:
    # When the whole film is being deleted, new keys would point at nothing.
    if model_deleted(origin) is not Film:
        index_names([instance.film_id])


@receiver(post_delete, sender=Film)
def log_deleted_film(instance: Film, **kwargs: Any) -> None:
    log([(instance.pk, None)])


@receiver([post_save, post_delete], sender=Person)
def log_changed_person(instance: Person, **kwargs: Any) -> None:
    log([(None, instance.pk)])
