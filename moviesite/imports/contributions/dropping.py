"""An unlisted film goes when nothing uses it, with the people, genres and countries that only it named."""

from collections.abc import Iterable
from itertools import islice

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from moviesite.catalog.models import Country, Film, Genre, Person
from moviesite.core import locks
from moviesite.db.bulk import batches
from moviesite.imports.models import HistoryImport
from moviesite.ratings.lists import UNDO_WITHIN
from moviesite.ratings.models import ListEntry, Mark, Undo

FILMS_PER_BATCH = 100
# A request waits for no more batches than this. Nobody else can see the other films, which the worker drops.
BATCHES_AT_ONCE = 3


def unused_films() -> QuerySet[Film]:
    uses = (Exists(model.objects.filter(film=OuterRef("pk"))) for model in (Mark, ListEntry, Undo))
    return Film.objects.unlisted().filter(*(~use for use in uses)).exclude(kept_until__gt=timezone.now())


def keep_for_undoing(film_ids: Iterable[int]) -> None:
    for batch in batches(film_ids):
        Film.objects.filter(pk__in=batch, origin=Film.Origin.IMPORT).update(kept_until=timezone.now() + UNDO_WITHIN)


def drop_some(film_ids: Iterable[int]) -> None:
    unused = (
        pk for batch in batches(film_ids) for pk in unused_films().filter(pk__in=batch).values_list("pk", flat=True)
    )
    for batch in islice(batches(unused, FILMS_PER_BATCH), BATCHES_AT_ONCE):
        drop_if_unused(batch)


def drop_all_unused() -> None:
    for batch in batches(unused_films().values_list("pk", flat=True), FILMS_PER_BATCH):
        drop_if_unused(batch)


@transaction.atomic
def drop_if_unused(film_ids: list[int]) -> None:
    # A running import may have matched a film that it has not marked yet.
    importing = HistoryImport.objects.filter(state=HistoryImport.State.RUNNING, undone=False)
    if not (importing.exists() or locks.is_held(locks.IMPORT)):
        delete_with_names(unused_films().filter(pk__in=film_ids))


def delete_with_names(films: QuerySet[Film]) -> None:
    """A name left without any film would be shown to everyone."""
    named = {
        model: list(model.objects.of_films(films).values_list("pk", flat=True)) for model in (Person, Genre, Country)
    }
    films.delete()
    for model, ids in named.items():
        model.objects.filter(pk__in=ids).without_films().delete()
