"""The one rule for `Film.listed`.

A film that came with a member's import is listed while someone marks or lists it in public. Listing it takes one place
of that member's allowance, and it stays unlisted if none of its public users has a place left.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cache
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from moviesite.catalog.indexing import log_films
from moviesite.catalog.models import Film
from moviesite.db.bulk import batches
from moviesite.db.locking import require_site_lock
from moviesite.db.prepared import Prepared
from moviesite.imports.models import AddedFilm
from moviesite.ratings.models import ListEntry, Mark


@Prepared
def imported_among(film_ids: Any) -> QuerySet[Film, Any]:
    imported = Film.objects.filter(pk__in=film_ids, origin=Film.Origin.IMPORT)
    return imported.order_by("pk").values_list("pk", "listed")


@transaction.atomic(savepoint=False)
def update_listing(film_ids: Iterable[int]) -> list[int]:
    """Follow a change in these films' marks or list entries. Returns those that nobody uses in public."""
    out_of_sight = []
    for batch in batches(sorted(film_ids)):
        if not (is_listed := dict(imported_among.rows(batch))):
            continue
        users = public_users(is_listed)
        out_of_sight += [pk for pk in is_listed if pk not in users]
        change([pk for pk in is_listed if is_listed[pk] and pk not in users], listed=False)
        list_within_allowances({pk: users[pk] for pk in is_listed if not is_listed[pk] and pk in users})
    return out_of_sight


def public_users(film_ids: Collection[int]) -> dict[int, list[int]]:
    """Members by film, without the films that have none."""
    marks = Mark.objects.public().filter(film__in=film_ids).values_list("film", "member")
    entries = ListEntry.objects.filter(film__in=film_ids, film_list__private=False)
    users = defaultdict(list)
    for film_id, member_id in sorted({*marks, *entries.values_list("film", Coalesce("added_by", "film_list__member"))}):
        users[film_id].append(member_id)
    return dict(users)


def list_within_allowances(users: dict[int, list[int]]) -> None:
    room_for = cache(Film.objects.room_for)
    granted: defaultdict[int, list[int]] = defaultdict(list)
    for film_id, member_ids in users.items():
        if with_room := [member_id for member_id in member_ids if len(granted[member_id]) < room_for(member_id)]:
            granted[with_room[0]].append(film_id)
    for member_id, film_ids in granted.items():
        change(film_ids, listed=True, added_by=member_id)


def adopt(film_ids: Collection[int]) -> None:
    """From now on these films are the site's, whoever added them: always listed, and in nobody's allowance."""
    AddedFilm.objects.filter(film__in=film_ids).delete()
    members = Film.objects.filter(pk__in=film_ids).exclude(origin=Film.Origin.SITE)
    change(list(members.values_list("pk", flat=True)), origin=Film.Origin.SITE, listed=True, added_by=None)


def change(film_ids: list[int], **fields: Any) -> None:
    if film_ids:
        require_site_lock()  # For other members' allowances, and the search log.
        Film.objects.filter(pk__in=film_ids).update(**fields)
        log_films(film_ids)
