"""Deleting members. Their rows go by cascade; this also clears what names them without a foreign key."""

from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.contrib.sessions.models import Session
from django.db import transaction
from django.db.models import QuerySet
from django.dispatch import Signal
from django.utils.translation import gettext as _

from moviesite.accounts import admin_log
from moviesite.accounts.models import Member
from moviesite.accounts.scrubbing import request_scrub
from moviesite.core.errors import InputError
from moviesite.db.bulk import batches

# Sent with `members`. Unlike `pre_delete`, it comes before Django has chosen the rows that go with them.
members_leaving = Signal()
# Sent with `members` before the transaction that deletes them, so that a large account can go in batches.
members_to_lighten = Signal()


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
    members_to_lighten.send(Member, members=members)
    end_sessions(delete_rows(members))


@transaction.atomic
def delete_rows(members: QuerySet[Member]) -> set[int]:
    deleted = list(members)
    members_leaving.send(Member, members=members)
    admin_log.erase_rows_linked_to(members)
    members.delete()
    admin_log.erase_vanished_rows({name for member in deleted for name in (member.username, member.display_name)})
    transaction.on_commit(request_scrub)
    return {member.pk for member in deleted}


def end_sessions(member_ids: set[int]) -> None:
    """A session names its member only inside its data, so each is read. That is best done outside a transaction."""
    SessionStore.clear_expired()
    store, wanted = SessionStore(), set(map(str, member_ids))
    sessions = Session.objects.values_list("pk", "session_data").iterator()
    for batch in batches([key for key, data in sessions if store.decode(data).get(SESSION_KEY) in wanted]):
        Session.objects.filter(pk__in=batch).delete()
