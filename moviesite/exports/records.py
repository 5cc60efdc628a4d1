"""Everything that a member has made, as JSON values. Marks, lists and replies are iterators, read in batches."""

import base64
import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from django.db.models import F, QuerySet
from django.utils import timezone

from moviesite.accounts.avatars import AVATARS, LARGE
from moviesite.accounts.models import Member
from moviesite.catalog.models import Addition, Alias, OutsideId, Source
from moviesite.db.bulk import batches
from moviesite.exports.conversation import notification_settings, own_replies
from moviesite.exports.joining import joining_records
from moviesite.exports.screenings import screening_records
from moviesite.imports.own_layout import FORMAT, VERSION
from moviesite.ratings.bulk import read_marks
from moviesite.ratings.incoming import IncomingMark, IncomingReview
from moviesite.ratings.models import FilmList, ListEntry, Mark, Review
from moviesite.ratings.shared_lists import helped_with
from moviesite.sources.jellyfin.models import Link
from recommender.models import Dismissal

Record = dict[str, Any]
FILM_FIELDS = ["film", "film__title_en", "film__title_zh", "film__original_title", "film__year", "film__kind"]
SETTINGS = ["language", "time_zone", "private_by_default", "opted_out"]
ROWS_PER_BATCH = 2000
EPOCH = datetime.datetime.fromtimestamp(0, datetime.UTC)


def everything(member: Member) -> Record:
    films, others = Films(), Member.objects.visible_to(member)
    # A vote says that a review exists, so it is as private as that review.
    voted = Review.objects.visible_to(member).filter(votes__member=member, member__is_active=True).order_by("votes")
    reports = member.reports.order_by("pk").values_list("member__username", "reason", "note", "created")
    return {
        "format": FORMAT,
        "version": VERSION,
        "exported": timestamp(timezone.now()),
        "profile": {
            "username": member.username,
            "display_name": member.display_name,
            "bio": member.bio,
            "avatar": avatar_text(member),
            "email": member.email,
            "joined": timestamp(member.date_joined),
        },
        "settings": {name: getattr(member, name) for name in SETTINGS},
        "jellyfin": jellyfin_record(member),
        "marks": mark_records(member.marks.all(), films),
        "lists": list_records(member, films),
        "favourites": [film for film, _ in films.of(member.favourites.visible_to(member))],
        "shared_lists": shared_list_records(member, films),
        "screenings": screening_records(member),
        **joining_records(member),
        "hidden_films": [film for film, _ in films.of(member.hidden_films.order_by("pk"))],
        "added_films": [
            film for film, _ in films.of(Addition.objects.filter(member=member, film__isnull=False).order_by("pk"))
        ],
        "follows": relation_records(member.follows.filter(other__in=others)),
        "blocks": relation_records(member.blocks.filter(other__is_active=True)),
        "dismissed_people": relation_records(Dismissal.objects.filter(member=member, other__in=others)),
        "votes": [{"member": author} | film for film, (author,) in films.of(voted, "member__username")],
        "replies": (
            {"about": about, "text": reply.text, "created": timestamp(reply.created)}
            for reply, about in own_replies(member)
        ),
        "notification_settings": notification_settings(member),
        "reports": [
            {"member": about, "reason": reason, "note": note, "created": timestamp(created)}
            for about, reason, note, created in reports
        ],
    }


def avatar_text(member: Member) -> str | None:
    """The WebP file, in Base64."""
    try:
        return base64.b64encode(AVATARS.file_of(member.avatar, LARGE).read_bytes()).decode() if member.avatar else None
    except FileNotFoundError:
        return None


def jellyfin_record(member: Member) -> Record | None:
    if (link := Link.objects.filter(member=member).first()) is None:
        return None
    plays = link.plays.order_by("pk").values_list("key", "opened")
    return {
        "name": link.name,
        "user_id": link.user_id,
        "linked": timestamp(link.created),
        "plays": [{"item_id": key, "last_played": opened and timestamp(opened)} for key, opened in plays],
    }


class Films:
    """Numbers films as they first appear in a file, which tells apart two that share a title and have no ids."""

    def __init__(self) -> None:
        self.numbers: dict[int, int] = {}

    def number(self, film_id: int) -> int:
        return self.numbers.setdefault(film_id, len(self.numbers) + 1)

    def reserve(self, rows: QuerySet[Any], field: str) -> list[tuple[int, int]]:
        """Numbers the films of rows that are read later. Gives each row's `field` and its id."""
        found = list(rows.values_list("film", field, "pk"))
        for film_id, _value, _pk in found:
            self.number(film_id)
        return [(value, pk) for _film_id, value, pk in found]

    def of(self, rows: QuerySet[Any], *fields: str) -> Iterator[tuple[Record, list[Any]]]:
        """Each row's film, and the row's own `fields`."""
        film_ids = rows.values("film")
        aliases = grouped(Alias.objects.filter(film__in=film_ids).order_by("pk").values_list("film", "name"))
        ids = OutsideId.by_film(film_ids)
        imdb, douban = Source.IMDB.value, Source.DOUBAN.value
        for film_id, english, chinese, original, year, kind, *values in rows.values_list(*FILM_FIELDS, *fields):
            known = ids[film_id]
            film = {
                "film_number": self.number(film_id),
                "title": english or chinese or original,
                "year": year,
                "kind": kind,
                "imdb_id": known.get(imdb, [None])[0],
                "douban_id": known.get(douban, [None])[0],
                "title_en": english,
                "title_zh": chinese,
                "original_title": original,
                "other_titles": aliases[film_id],
                "ids": dict(sorted(known.items())),
            }
            yield film, values


def mark_records(marks: QuerySet[Mark], films: Films) -> Iterator[Record]:
    """Oldest first, so that marks of the same moment are imported in their order."""
    ids = [pk for _film_id, pk in films.reserve(marks.order_by(F("moment").asc(nulls_first=True), "pk"), "film_id")]
    return (record for batch in batches(ids, ROWS_PER_BATCH) for record in batch_of_marks(batch, films))


def batch_of_marks(ids: list[int], films: Films) -> Iterator[Record]:
    marks = Mark.objects.filter(pk__in=ids)
    whole = {mark.film_id: mark for mark in read_marks(marks)}
    found = {pk: (film, film_id) for film, (pk, film_id) in films.of(marks, "pk", "film_id")}
    # A mark may have been deleted, or its film merged, since the export began.
    for film, film_id in (found[pk] for pk in ids if pk in found):
        if film_id in whole:
            yield film | mark_record(whole[film_id])


def mark_record(mark: IncomingMark) -> Record:
    latest = mark.reviews[-1] if mark.reviews else IncomingReview("")
    return {
        "status": mark.status,
        "rating": mark.score and mark.score / 2,
        "date": mark.date and mark.date.isoformat(),
        "private": mark.private,
        "comment": latest.text,
        "spoiler": latest.spoiler,
        "tags": list(mark.tags),
        "viewings": [day.isoformat() for day in mark.viewings],
        "moment": moment_text(mark.moment),
        "wish": mark.is_wished,
        "marked_on": mark.marked_on and mark.marked_on.isoformat(),
        "reviews": [
            {
                "text": review.text,
                "spoiler": review.spoiler,
                "private": review.private,
                "viewing": review.viewing and review.viewing.isoformat(),
                "moment": moment_text(review.moment),
            }
            for review in mark.reviews
        ],
    }


def moment_text(moment: int | None) -> str | None:
    return None if moment is None else timestamp(EPOCH + datetime.timedelta(seconds=moment))


def list_records(member: Member, films: Films) -> Iterator[Record]:
    listed = ListEntry.objects.filter(film_list__member=member).order_by("film_list", "position", "pk")
    ids, lists = grouped(films.reserve(listed, "film_list")), list(member.lists.order_by("updated", "pk"))
    entries = entry_records(member, (pk for film_list in lists for pk in ids[film_list.pk]), films)
    return (
        {
            "name": film_list.name,
            "description": film_list.description,
            "private": film_list.private,
            "created": timestamp(film_list.created),
            "updated": timestamp(film_list.updated),
            "films": [entry for entry in islice(entries, len(ids[film_list.pk])) if entry],
        }
        for film_list in lists
    )


def entry_records(member: Member, ids: Iterable[int], films: Films) -> Iterator[Record | None]:
    """One for each id, which is None if the entry has gone since the export began."""
    for batch in batches(ids, ROWS_PER_BATCH):
        found = {
            pk: film | {"note": note if adder in (member.pk, None) else ""}  # Another's note is in their own export.
            for film, (pk, note, adder) in films.of(ListEntry.objects.filter(pk__in=batch), "pk", "note", "added_by")
        }
        yield from map(found.get, batch)


def shared_list_records(member: Member, films: Films) -> list[Record]:
    """Their own films and notes in others' lists. A list that is now hidden from them goes unnamed."""
    added = member.list_entries.exclude(film_list__member=member).order_by("film_list", "position", "pk")
    entries = grouped((pk, film | {"note": note}) for film, (pk, note) in films.of(added, "film_list", "note"))
    ids = list(helped_with(member).order_by("pk").values_list("pk", flat=True))
    shown = FilmList.objects.visible_to(member).filter(pk__in=ids).values_list("pk", "name", "member__username")
    names = {pk: {"name": name, "owner": owner} for pk, name, owner in shown}
    return [names.get(pk, {"name": None, "owner": None}) | {"films": entries[pk]} for pk in ids]


def relation_records(relations: QuerySet[Any]) -> list[Record]:
    rows = relations.order_by("pk").values_list("other__username", "created")
    return [{"member": username, "created": timestamp(created)} for username, created in rows]


def grouped(pairs: Iterable[tuple[int, Any]]) -> defaultdict[int, list[Any]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def timestamp(moment: datetime.datetime) -> str:
    return moment.astimezone(datetime.UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
