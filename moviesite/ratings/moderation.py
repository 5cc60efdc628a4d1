"""Reporting a member, a review or a list, and what an admin does about it."""

import datetime

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.errors import InputError
from moviesite.ratings.models import FilmList, Mark, Report, Vote

REPORTS_A_DAY = 10


@transaction.atomic
def file_report(report: Report) -> None:
    """Reporting the same thing again, while the first report waits, changes that one."""
    if report.reporter == report.member:
        raise InputError(_("You cannot report yourself."))
    own = Report.objects.filter(reporter=report.reporter_id)
    same = own.waiting().filter(member=report.member, mark=report.mark, film_list=report.film_list)
    if same.update(reason=report.reason, note=report.note):
        return
    if own.filter(created__gt=timezone.now() - datetime.timedelta(days=1)).count() >= REPORTS_A_DAY:
        message = _("You have sent %(limit)d reports in 24 hours, which is the limit. Please try again tomorrow.")
        raise InputError(message % {"limit": REPORTS_A_DAY})
    report.save()


# Each action returns how many reports it settled, which include others about the same thing.


def dismiss(reports: QuerySet[Report]) -> int:
    return reports.filter(state=Report.State.OPEN).update(state=Report.State.DISMISSED)


@transaction.atomic
def remove_content(reports: QuerySet[Report]) -> int:
    """A review's rating stays."""
    marks, lists = named_in(reports, "mark"), named_in(reports, "film_list")
    settled = settle(Q(mark__in=marks) | Q(film_list__in=lists), Report.State.REMOVED)
    Mark.objects.filter(pk__in=marks).update(review="", spoiler=False)
    Vote.objects.filter(mark__in=marks).delete()
    # The reports outlive the list, as the record of what was done.
    Report.objects.filter(film_list__in=lists).update(film_list=None)
    FilmList.objects.filter(pk__in=lists).delete()
    return settled


@transaction.atomic
def flag_spoilers(reports: QuerySet[Report]) -> int:
    marks = named_in(reports, "mark")
    Mark.objects.filter(pk__in=marks).update(spoiler=True)
    chosen = Q(pk__in=named_in(reports, "pk")) | Q(reason=Report.Reason.SPOILER)
    return settle(Q(mark__in=marks) & chosen, Report.State.FLAGGED)


@transaction.atomic
def deactivate_members(reports: QuerySet[Report]) -> int:
    members = Member.objects.filter(pk__in=named_in(reports, "member"))
    if any(member.is_admin for member in members):
        raise InputError(_("An admin cannot be deactivated from a report. Nothing was changed."))
    for member in members:
        member.is_active = False
        member.save(update_fields=["is_active"])
    return settle(Q(member__in=members), Report.State.DEACTIVATED)


def named_in(reports: QuerySet[Report], field: str) -> set[int]:
    return set(reports.values_list(field, flat=True)) - {None}


def settle(which: Q, state: Report.State) -> int:
    return Report.objects.for_admins().waiting().filter(which).update(state=state)
