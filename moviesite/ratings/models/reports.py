from typing import Self

from django.db import models
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member
from moviesite.ratings.models.lists import FilmList, ListEntry
from moviesite.ratings.models.reviews import Review


class ReportQuerySet(models.QuerySet["Report"]):
    def for_admins(self) -> Self:
        """A report is out of sight for as long as its review or list is private."""
        return self.exclude(review__private=True).exclude(film_list__private=True)

    def waiting(self) -> Self:
        return self.filter(state=Report.State.OPEN)

    def removed_reviews(self) -> Self:
        return self.filter(subject=Report.Subject.REVIEW, state=Report.State.REMOVED)


class Report(models.Model):
    """A complaint to the admins about a member, or about one of their reviews, lists, list notes or replies."""

    class Subject(models.TextChoices):
        MEMBER = "member", _("Profile")
        REVIEW = "review", _("Review")
        LIST = "list", _("List")
        REPLY = "reply", _("Reply")
        NOTE = "note", _("Note in a list")

    class Reason(models.TextChoices):
        SPAM = "spam", _("Spam or advertising")
        ABUSE = "abuse", _("Abuse or harassment")
        SPOILER = "spoiler", _("Unmarked spoiler")
        OTHER = "other", _("Something else")

    class State(models.TextChoices):
        OPEN = "open", _("Waiting")
        REMOVED = "removed", _("Removed by an admin")
        FLAGGED = "flagged", _("Flagged as a spoiler")
        DEACTIVATED = "deactivated", _("Member deactivated")
        DISMISSED = "dismissed", _("Dismissed")

    reporter = models.ForeignKey(Member, models.CASCADE, related_name="reports", verbose_name=_("reported by"))
    member = models.ForeignKey(Member, models.CASCADE, related_name="reports_received", verbose_name=_("member"))
    subject = models.CharField(max_length=6, choices=Subject, default=Subject.MEMBER)
    review = models.ForeignKey(Review, models.SET_NULL, null=True, blank=True, related_name="reports")
    film_list = models.ForeignKey(FilmList, models.SET_NULL, null=True, blank=True, related_name="reports")
    entry = models.ForeignKey(ListEntry, models.SET_NULL, null=True, blank=True, related_name="reports")
    # A copy of what the reporter saw, which its author cannot edit or delete.
    title = models.TextField(blank=True)
    text = models.TextField(blank=True)
    reason = models.CharField(_("reason"), max_length=10, choices=Reason)
    note = models.TextField(_("note"), max_length=2000, blank=True)
    state = models.CharField(_("state"), max_length=12, choices=State, default=State.OPEN, db_index=True)
    created = models.DateTimeField(_("reported"), auto_now_add=True)

    objects = ReportQuerySet.as_manager()

    class Meta:
        verbose_name = _("report")
        verbose_name_plural = _("reports")

    def __str__(self) -> str:
        return f"#{self.pk}"
