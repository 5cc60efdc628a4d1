"""Deleting members. Their rows go by cascade; this also clears what names them without a foreign key."""

from django.contrib.admin.models import LogEntry
from django.contrib.auth import SESSION_KEY
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import CharField, Model, QuerySet
from django.db.models.functions import Cast
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.bulk import batches
from moviesite.errors import InputError

ERASED = "—"


def is_last_admin(member: Member) -> bool:
    successors = Member.objects.filter(is_active=True, is_staff=True).exclude(pk=member.pk)
    if member.is_superuser:
        successors = successors.filter(is_superuser=True)
    if not member.is_simulated:  # The demo's admin cannot sign in to a real site.
        successors = successors.exclude(origin=Member.Origin.SIMULATED)
    return member.is_admin and not successors.exists()


def delete_own_account(member: Member) -> None:
    with transaction.atomic():
        if is_last_admin(member):
            raise InputError(_("You are the site's last admin. Make someone else an admin first."))
        deleted = delete_rows(Member.objects.filter(pk=member.pk))
    end_sessions(deleted)


def delete_members(members: QuerySet[Member]) -> None:
    end_sessions(delete_rows(members))


@transaction.atomic
def delete_rows(members: QuerySet[Member]) -> set[int]:
    names = {member.pk: str(member) for member in members}
    erase_from_admin_log(members, set(names.values()))
    members.delete()
    return set(names)


def erase_from_admin_log(members: QuerySet[Member], names: set[str]) -> None:
    """The log keeps what was done, but no longer to whom."""
    links = [(link.field.model, link.field.name) for link in Member._meta.related_objects]
    theirs: list[tuple[type[Model], str]] = [(Member, "pk"), *links]
    for model, field in theirs:
        entries = LogEntry.objects.filter(content_type=ContentType.objects.get_for_model(model))
        if not entries.exists():
            continue
        ids = model._base_manager.filter(**{f"{field}__in": members.values("pk")}).values(id_=Cast("pk", CharField()))
        entries.filter(object_id__in=ids).update(object_repr=ERASED)
        # A mark that an admin has deleted is known only by its description, "member: film".
        described = entries.filter(object_repr__contains=": ").values_list("pk", "object_repr")
        prefixes = tuple(f"{name}: " for name in names)
        for batch in batches([pk for pk, description in described if description.startswith(prefixes)]):
            entries.filter(pk__in=batch).update(object_repr=ERASED)


def end_sessions(member_ids: set[int]) -> None:
    """A session names its member only inside its data, so each is read. That is best done outside a transaction."""
    SessionStore.clear_expired()
    store, wanted = SessionStore(), set(map(str, member_ids))
    sessions = Session.objects.values_list("pk", "session_data").iterator()
    for batch in batches([key for key, data in sessions if store.decode(data).get(SESSION_KEY) in wanted]):
        Session.objects.filter(pk__in=batch).delete()
