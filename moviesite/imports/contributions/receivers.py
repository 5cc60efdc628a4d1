"""Lists, unlists and drops films as their marks and list entries change."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete, post_save, pre_delete
from django.dispatch import receiver

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film, MergedFilm
from moviesite.core.deletion import model_deleted
from moviesite.imports.contributions.dropping import drop_some, keep_for_undoing
from moviesite.imports.contributions.listing import adopt, update_listing
from moviesite.ratings.changes import marks_changed
from moviesite.ratings.models import FilmList, ListEntry
from moviesite.screenings.models import Screening


@receiver(marks_changed)
def follow_uses(film_ids: Iterable[int], **kwargs: Any) -> None:
    if out_of_sight := update_listing(film_ids):
        # Not at once: the rest of the transaction may still point at the film, as an undo or a merge does.
        transaction.on_commit(partial(drop_some, out_of_sight))


@receiver(post_save, sender=FilmList)
def follow_saved_list(instance: FilmList, created: bool, **kwargs: Any) -> None:
    """Its privacy may have changed, or an import may have filled it in bulk."""
    if not created:
        update_listing(imported_films_in(instance))


@receiver(post_save, sender=ListEntry)
def follow_saved_entry(instance: ListEntry, **kwargs: Any) -> None:
    update_listing([instance.film_id])


@receiver(post_delete, sender=ListEntry)
def follow_removed_entry(instance: ListEntry, origin: Any, **kwargs: Any) -> None:
    # Entries that go with their list or their member are followed together, below.
    if model_deleted(origin) is ListEntry:
        keep_for_undoing([instance.film_id])
        update_listing([instance.film_id])


@receiver(pre_delete, sender=FilmList)
def remember_listed_films(instance: FilmList, origin: Any, **kwargs: Any) -> None:
    vars(origin).setdefault("imported_films", set()).update(imported_films_in(instance))


@receiver(post_delete, sender=FilmList)
def follow_deleted_list(origin: Any, **kwargs: Any) -> None:
    if model_deleted(origin) is FilmList:
        film_ids = vars(origin).pop("imported_films", ())
        keep_for_undoing(film_ids)
        update_listing(film_ids)


@receiver(pre_delete, sender=Member)
def remember_added_films(instance: Member, origin: Any, **kwargs: Any) -> None:
    added = Film.objects.filter(added_by=instance)
    added.exclude(kept_until=None).update(kept_until=None)
    vars(origin).setdefault("imported_films", set()).update(added.values_list("pk", flat=True))


@receiver(post_delete, sender=Member)
def follow_deleted_member(origin: Any, **kwargs: Any) -> None:
    follow_uses(vars(origin).pop("imported_films", ()))


@receiver(post_save, sender=MergedFilm)
def adopt_merged_film(instance: MergedFilm, **kwargs: Any) -> None:
    adopt([instance.film_id])


@receiver(post_save, sender=Screening)
def adopt_screened_film(instance: Screening, **kwargs: Any) -> None:
    """The archive must not lose it when the member whose import added it hides their mark."""
    if (film := instance.shown_film) and film.origin == Film.Origin.IMPORT:
        adopt([film.pk])


def imported_films_in(film_list: FilmList) -> list[int]:
    return list(film_list.entries.filter(film__origin=Film.Origin.IMPORT).values_list("film", flat=True))
