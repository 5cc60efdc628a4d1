"""Reporting a member, a review or a list, and what an admin does about it."""

import datetime

from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from moviesite.accounts.models import Member
from moviesite.core.errors import InputError
from moviesite.ratings.bursts import held_ratings
from moviesite.ratings.changes import Entry, record
from moviesite.ratings.models import BurstRating, FilmList, ListEntry, Report, Review
from moviesite.ratings.scores import recount_held_films, recount_scores

REPORTS_A_DAY = 10
LONGEST_COPY = 100_000  # characters of a list's description and notes

# Sent with `report_ids` and their new `state`, for the app that holds replies. It answers how many more it settled.
content_judged = Signal()


@transaction.atomic
def file_report(report: Report) -> Report:
    """Reporting the same thing again, while the first report waits, changes that one."""
    if report.reporter == report.member:
        raise InputError(_("You cannot report yourself."))
    copy_subject(report)
    own = Report.objects.filter(reporter=report.reporter_id)
    same = own.waiting().filter(
        member=report.member, review=report.review, film_list=report.film_list, title=report.title, text=report.text
    )
    if same.update(reason=report.reason, note=report.note):
        return same[0]
    if own.filter(created__gt=timezone.now() - datetime.timedelta(days=1)).count() >= REPORTS_A_DAY:
        message = _("You have sent %(limit)d reports in 24 hours, which is the limit. Please try again tomorrow.")
        raise InputError(message % {"limit": REPORTS_A_DAY})
    report.save()
    return report


def copy_subject(report: Report) -> None:
    if review := report.review:
        film = review.film
        title = film.title_en or film.title_zh or film.original_title
        report.subject, report.title, report.text = Report.Subject.REVIEW, title, review.text
    elif film_list := report.film_list:
        notes = film_list.entries.belonging_to(film_list.member_id).exclude(note="").values_list("note", flat=True)
        text = "\n\n".join(filter(None, [film_list.description, *notes]))[:LONGEST_COPY]
        report.subject, report.title, report.text = Report.Subject.LIST, film_list.name, text
    elif entry := report.entry:
        report.subject, report.title, report.text = Report.Subject.NOTE, str(entry.film), entry.note
    elif report.subject == Report.Subject.MEMBER:
        report.title, report.text = report.member.display_name, report.member.bio


@transaction.atomic
def allow_burst(film_id: int) -> None:
    """Count the film's held ratings from now on, and take their authors for regulars."""
    held = held_ratings().filter(film=film_id)
    # As a change of their marks, so that the recommender trains again.
    record({member_id: Entry(public_changes=1) for member_id in held.values_list("member", flat=True)})
    BurstRating.objects.filter(mark__in=held).update(allowed=True)
    recount_scores([film_id])
    recount_held_films()


# Each action returns how many reports it settled, which include others about the same thing.


def dismiss(reports: QuerySet[Report]) -> int:
    return reports.filter(state=Report.State.OPEN).update(state=Report.State.DISMISSED)


@transaction.atomic
def remove_content(reports: QuerySet[Report]) -> int:
    """A review's rating stays, as does a note's film. The reports stay too, as the record of what was done."""
    reviews, lists = named_in(reports, "review"), named_in(reports, "film_list")
    # Its author may have deleted it already. Settling those reports too keeps Undo from bringing it back.
    report_ids = named_in(reports, "pk")
    chosen = Q(pk__in=report_ids) & ~Q(subject=Report.Subject.MEMBER)
    entries = named_in(reports, "entry")
    same = Q(review__in=reviews) | Q(film_list__in=lists) | Q(entry__in=entries)
    settled = settle(chosen | same, Report.State.REMOVED)
    ListEntry.objects.filter(pk__in=entries).update(note="")
    Review.objects.filter(pk__in=reviews).delete()
    FilmList.objects.filter(pk__in=lists).delete()
    return settled + pass_on(report_ids, Report.State.REMOVED)


@transaction.atomic
def flag_spoilers(reports: QuerySet[Report]) -> int:
    reviews = named_in(reports, "review")
    Review.objects.filter(pk__in=reviews).update(spoiler=True)
    report_ids = named_in(reports, "pk")
    chosen = Q(pk__in=report_ids, subject=Report.Subject.REVIEW)
    settled = settle(chosen | Q(review__in=reviews, reason=Report.Reason.SPOILER), Report.State.FLAGGED)
    return settled + pass_on(report_ids, Report.State.FLAGGED)


def pass_on(report_ids: set[int], state: Report.State) -> int:
    answers = content_judged.send(Report, report_ids=report_ids, state=state)
    return sum(int(settled or 0) for _receiver, settled in answers)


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
