"""Takes a deleted member out of the admin's log, which keeps what was done, but no longer to whom."""

import json
from collections.abc import Iterable

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import CASCADE, CharField, ForeignObjectRel, Model, Q, QuerySet
from django.db.models.functions import Cast

from moviesite.accounts.models import Member

ERASED = "—"


def erase_rows_linked_to(members: QuerySet[Member]) -> None:
    """Call it before the deletion: some of these rows outlive it, and lose only their link."""
    for link in Member._meta.related_objects:
        model = link.field.model
        if (entries := entries_about(model)).exists():
            theirs = model._base_manager.filter(**{f"{link.field.name}__in": members.values("pk")})
            erase(entries.filter(object_id__in=ids_of(theirs)))


def erase_vanished_rows(deleted_names: set[str]) -> None:
    """Call it after the deletion.

    A row that is gone no longer says whose it was, and the log may describe it by a name that its member has since
    changed. So its description stays only if it reads "member: film" and names someone who is still here.
    """
    for model in owned_models():
        if not (entries := entries_about(model)).exists():
            continue
        for entry in entries.exclude(object_repr=ERASED).exclude(object_id__in=ids_of(model._base_manager.all())):
            name, separator, _film = entry.object_repr.partition(": ")
            others = Member.objects.filter(Q(username=name) | Q(display_name=name))
            if not separator or name in deleted_names or not others.exists():
                erase([entry])


def owned_models() -> list[type[Model]]:
    """Members, and whatever is deleted along with one."""
    found: list[type[Model]] = [Member]
    for model in found:
        for link in model._meta.get_fields(include_hidden=True):
            if isinstance(link, ForeignObjectRel) and link.on_delete is CASCADE and link.field.model not in found:
                found.append(link.field.model)
    return found


def entries_about(model: type[Model]) -> QuerySet[LogEntry]:
    kinds = ContentType.objects.filter(app_label=model._meta.app_label, model=model._meta.model_name)
    return LogEntry.objects.filter(content_type__in=kinds)


def ids_of(rows: QuerySet[Model]) -> QuerySet[Model, dict[str, str]]:
    return rows.values(logged_id=Cast("pk", CharField()))


def erase(entries: Iterable[LogEntry]) -> None:
    for entry in entries:
        entry.object_repr, entry.change_message = ERASED, without_names(entry.change_message)
        entry.save(update_fields=["object_repr", "change_message"])


def without_names(message: str) -> str:
    """Django's own messages are JSON that lists fields and describes inline rows. Any other is free text."""
    try:
        changes = json.loads(message, object_hook=lambda part: part | {"object": ERASED} if "object" in part else part)
    except ValueError:
        return ""
    return json.dumps(changes) if isinstance(changes, list) else ""
