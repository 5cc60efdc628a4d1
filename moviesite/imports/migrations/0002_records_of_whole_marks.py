"""Imports' records take the shape that marks now have, so that earlier imports can still be undone and settled.

A record holds only a digest of the mark as it was left. That mark is either the one that is stored now, or the
`before` of a later record, so each of those is digested in both shapes.
"""

import datetime
import hashlib
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.apps.registry import Apps
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

Date = datetime.date
CHANGED_SINCE = "changed"
EPOCH, DAY = Date(1970, 1, 1), 86_400


class OldMark(NamedTuple):
    status: str
    score: int | None
    date: Date | None
    moment: int | None
    review: str
    private: bool
    spoiler: bool
    tags: tuple[str, ...]
    earlier_viewings: tuple[Date, ...]
    edited: int | None

    def reshaped(self, member_id: int, film_id: int, review_id: int | None) -> list[Any]:
        """As the migrations of `ratings` store it."""
        viewing = self.date if self.status == "watched" else None
        viewings = tuple(sorted({*self.earlier_viewings, *filter(None, [viewing])}))
        wish_again = self.status == "wish" and bool(viewings)
        review = (self.review, self.spoiler, self.private, viewing, self.moment, review_id)
        return [
            *(member_id, film_id, "watched" if viewings else self.status, self.score, self.date, self.moment),
            *(self.private, wish_again, self.edited, self.edited, viewings, [review] if self.review else [], self.tags),
        ]

    def new_digest(self) -> str:
        *fields, reviews, tags = self.reshaped(0, 0, None)[2:]
        return digest((*fields, [repr(review[:-1]) for review in reviews], sorted(tags)))


def digest(value: object) -> str:
    return hashlib.blake2b(repr(value).encode(), digest_size=12).hexdigest()


def date_from(text: str | None) -> Date | None:
    return Date.fromisoformat(text) if text else None


def recorded_mark(before: list[Any]) -> OldMark:
    mark: Any = OldMark(*before)
    viewings = tuple(map(Date.fromisoformat, mark.earlier_viewings))
    return OldMark(*before)._replace(date=date_from(mark.date), tags=tuple(mark.tags), earlier_viewings=viewings)


def stored_marks(apps: Apps, member_id: int) -> Iterator[tuple[int, int, OldMark]]:
    """Each mark's film and id, and the mark as it was before `ratings` was migrated."""

    def rows(model: str) -> Any:
        return apps.get_model("ratings", model).objects.filter(mark__member=member_id)

    tags, viewings = defaultdict(list), defaultdict(list)
    for pk, name in rows("Tag").order_by("pk").values_list("mark", "name"):
        tags[pk].append(name)
    for pk, date in rows("Viewing").order_by("date").values_list("mark", "date"):
        viewings[pk].append(date)
    reviews = {pk: (text, spoiler) for pk, text, spoiler in rows("Review").values_list("mark", "text", "spoiler")}
    marks = apps.get_model("ratings", "Mark").objects.filter(member=member_id)
    fields = "pk", "film", "status", "wish_again", "score", "marked_on", "moment", "private", "edited"
    for pk, film_id, status, wish_again, score, date, moment, private, edited in marks.values_list(*fields):
        text, spoiler = reviews.get(pk, ("", False))
        earlier = tuple(day for day in viewings[pk] if wish_again or day != date)
        old_status = "wish" if wish_again else status
        yield (
            film_id,
            pk,
            OldMark(old_status, score, date, moment, text, private, spoiler, (*tags[pk],), earlier, edited),
        )


def reshape_changes(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    changes: Any = apps.get_model("imports", "ImportedRow").objects.exclude(after="")
    for member_id in set(changes.values_list("job__member", flat=True)):
        own = changes.filter(job__member=member_id)
        mark_ids, digests = {}, {}
        for film_id, mark_id, mark in stored_marks(apps, member_id):
            mark_ids[film_id], digests[digest(tuple(mark))] = mark_id, mark.new_digest()
        updates = list(own.filter(before__isnull=False))
        for record in updates:
            mark = recorded_mark(record.before)
            digests[digest(tuple(mark))] = mark.new_digest()
            # A review has taken its mark's id.
            record.before = mark.reshaped(member_id, record.film_id, mark_ids.get(record.film_id))
        changes.bulk_update(updates, ["before"], batch_size=100)
        with schema_editor.connection.cursor() as cursor:
            rows = [(digests.get(after, CHANGED_SINCE), pk) for pk, after in own.values_list("pk", "after")]
            cursor.executemany('UPDATE imports_importedrow SET "after" = %s WHERE id = %s', rows)


def reshape_open_rows(apps: Apps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    records: Any = apps.get_model("imports", "ImportedRow").objects.filter(imported_list=None, content__isnull=False)
    for record in list(records):
        place, film, status, score, date, viewings, moment, text, spoiler, tags, private = record.content
        written = moment or (date and (Date.fromisoformat(date) - EPOCH).days * DAY)
        review = [text, spoiler, bool(private), date if date in viewings else None, written, None]
        wish_again = status == "wish" and bool(viewings)
        mark = [0, 0, "watched" if viewings else status, score, date, moment, bool(private), wish_again, None, None]
        record.content = [place, film, [*mark, viewings, [review] if text else [], tags]]
        record.save(update_fields=["content"])


class Migration(migrations.Migration):
    dependencies = [("imports", "0001_initial"), ("ratings", "0005_marks_without_reviews")]

    operations = [
        migrations.AddField("importedrow", "reviews", models.JSONField(null=True)),
        migrations.RunPython(reshape_changes),
        migrations.RunPython(reshape_open_rows),
    ]
