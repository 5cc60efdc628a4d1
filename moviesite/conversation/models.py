import secrets
from typing import Any, Self

from django.db import models
from django.db.models import Exists, OuterRef, Q
from django.db.models.deletion import Collector
from django.db.models.functions import Coalesce
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Follow, Member, Viewer, blocked_around
from moviesite.core.deletion import model_deleted
from moviesite.ratings.models import FilmList, Report, Review, Vote
from moviesite.screenings.models import Screening
from moviesite.web.reversing import url_for

MAX_REPLY_LENGTH = 2000

Subject = Review | FilmList | Screening
# What pages, the API and exports call each kind of subject, and the field of `Reply` that holds it.
SUBJECT_FIELDS = {"review": "review", "list": "film_list", "screening": "screening"}


def kind_of(subject: Subject) -> str:
    return {Review: "review", FilmList: "list", Screening: "screening"}[type(subject)]


def as_field(subject: Subject) -> dict[str, Any]:
    return {SUBJECT_FIELDS[kind_of(subject)]: subject}


def owner_id_of(subject: Subject) -> int | None:
    return subject.host_id if isinstance(subject, Screening) else subject.member_id


def subjects_open_to(viewer_id: Any, blocked: Any) -> dict[str, models.QuerySet[Any]]:
    """Those whose replies the viewer may read, by kind. It takes ids, so that a prepared query can call it.

    A visitor's id is 0.
    """
    return {
        "review": Review.objects.open_to(viewer_id, blocked).of_active_members(),
        "list": FilmList.objects.open_to(viewer_id, blocked).of_active_members(),
        # Its conversation is for members only, since it may well name the place.
        "screening": Screening.objects.filter(Exists(Member.objects.filter(pk=viewer_id))).exclude(host__in=blocked),
    }


def subjects_visible_to(viewer: Viewer) -> dict[str, models.QuerySet[Any]]:
    return subjects_open_to(viewer.pk or 0, blocked_around(viewer))


def await_undo(collector: Collector, field: Any, replies: Any, using: str) -> None:
    """An `on_delete` that leaves replies in place, out of sight. Undo restores their subject under the same id."""
    origin = vars(collector)["origin"]
    if model_deleted(origin) is Member:  # Deleting an account has no Undo.
        models.CASCADE(collector, field, replies, using)
    else:
        collector.add_field_update(field.model._meta.get_field("orphaned"), timezone.now(), replies)


class ReplyQuerySet(models.QuerySet["Reply"]):
    def visible_to(self, viewer: Viewer) -> Self:
        return self.open_to(viewer.pk or 0, blocked_around(viewer))

    def open_to(self, viewer_id: Any, blocked: Any) -> Self:
        return self.published(blocked).on_subjects_open_to(viewer_id, blocked)

    def on_subjects_open_to(self, viewer_id: Any, blocked: Any) -> Self:
        """A reply is as private as its subject."""
        is_open = Q()
        for kind, subjects in subjects_open_to(viewer_id, blocked).items():
            is_open |= Q(Exists(subjects.filter(pk=OuterRef(SUBJECT_FIELDS[kind]))))
        return self.filter(is_open)

    def published(self, blocked: Any) -> Self:
        """Enough only where the reader is known to see the subject."""
        return self.exclude(member__in=blocked).exclude(member__in=Member.objects.inactive_ids())

    def in_thread(self, thread: int) -> Self:
        return self.filter(Q(pk=thread) | Q(parent_id=thread))

    def in_reading_order(self) -> Self:
        return self.order_by(Coalesce("parent_id", "pk", output_field=models.BigIntegerField()), "pk")

    def with_subjects(self) -> Self:
        return self.select_related("member", "review__member", "review__film", "film_list", "screening__film")


class Reply(models.Model):
    member = models.ForeignKey(Member, models.CASCADE, related_name="replies", verbose_name=_("member"))
    review = models.ForeignKey(Review, await_undo, null=True, related_name="replies", db_constraint=False)
    film_list = models.ForeignKey(FilmList, await_undo, null=True, related_name="replies", db_constraint=False)
    screening = models.ForeignKey(Screening, models.CASCADE, null=True, related_name="replies")
    # The reply that began the thread. It is no foreign key, so that the answers stay together when that one goes.
    parent_id = models.BigIntegerField(null=True, editable=False)
    text = models.TextField(_("reply"), max_length=MAX_REPLY_LENGTH)
    spoiler = models.BooleanField(_("fold it all as a spoiler"), default=False)  # an admin's decision
    mentioned = models.ManyToManyField(Member, related_name="mentions", editable=False)
    reports = models.ManyToManyField(Report, related_name="replies", editable=False)
    created = models.DateTimeField(_("written"), default=timezone.now, editable=False)
    edited = models.DateTimeField(null=True, editable=False)
    orphaned = models.DateTimeField(null=True, editable=False)  # when its review or list was last deleted

    objects = ReplyQuerySet.as_manager()

    class Meta:
        verbose_name = _("reply")
        verbose_name_plural = _("replies")
        constraints = [
            models.CheckConstraint(
                condition=Q(review__isnull=False, film_list=None, screening=None)
                | Q(review=None, film_list__isnull=False, screening=None)
                | Q(review=None, film_list=None, screening__isnull=False),
                name="one_subject_per_reply",
            )
        ]

    def __str__(self) -> str:
        return f"#{self.pk}"

    def get_absolute_url(self) -> str:
        return url_for("reply", self.pk)

    @property
    def subject(self) -> Subject:
        return next(filter(None, (getattr(self, field) for field in SUBJECT_FIELDS.values())))  # type: ignore[no-any-return]

    @property
    def thread(self) -> int:
        return self.parent_id or self.pk


class NotificationKind(models.TextChoices):
    REPLY = "reply", _("Replies")
    MENTION = "mention", _("Mentions")
    FOLLOW = "follow", _("New followers")
    VOTE = "vote", _("Useful votes")
    SCREENING = "screening", _("Screenings")
    SHARED = "shared", _("Shared lists")


class NotificationQuerySet(models.QuerySet["Notification"]):
    def open_to(self, member_id: Any, blocked: Any) -> Self:
        """The member's own, for as long as what each tells of is true and theirs to see."""
        subjects = subjects_open_to(member_id, blocked)
        follows = Follow.objects.filter(member=OuterRef("actor"), other=member_id)
        stands = (
            Q(Exists(Reply.objects.open_to(member_id, blocked).filter(pk=OuterRef("reply"))))
            | Q(Exists(subjects["screening"].filter(pk=OuterRef("screening"))))
            | Q(Exists(Vote.objects.filter(review=OuterRef("review"), member=OuterRef("actor"))))
            | Q(Exists(follows), kind=NotificationKind.FOLLOW)
            | Q(~Exists(FilmList.objects.filter(pk=OuterRef("deleted_list_id"))), kind=NotificationKind.SHARED)
        )
        own = self.filter(stands, member=member_id)
        return own.exclude(actor__in=blocked).exclude(actor__in=Member.objects.inactive_ids())


class Notification(models.Model):
    member = models.ForeignKey(Member, models.CASCADE, related_name="notifications", db_index=False)
    kind = models.CharField(max_length=10, choices=NotificationKind)
    # A screening's news has none, so that a cancellation outlasts the account of whoever made it.
    actor = models.ForeignKey(Member, models.CASCADE, null=True, related_name="notifications_caused")
    reply = models.ForeignKey(Reply, models.CASCADE, null=True, related_name="notifications")
    review = models.ForeignKey(Review, models.CASCADE, null=True, related_name="notifications")  # that got a vote
    screening = models.ForeignKey(Screening, models.CASCADE, null=True, related_name="notifications")
    news = models.CharField(max_length=20, blank=True)  # a `screenings.signals.Kind`
    # Undo restores a list under the same id, and so takes the news back.
    deleted_list_id = models.BigIntegerField(null=True)
    deleted_list_name = models.TextField(blank=True, db_default="")
    deleted_notes = models.TextField(blank=True, db_default="")  # the member's own
    created = models.DateTimeField(default=timezone.now)
    is_read = models.BooleanField(default=False)

    objects = NotificationQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["member", "is_read"], name="unread_notifications")]

    def __str__(self) -> str:
        return f"#{self.pk}"

    @property
    def shown_actor(self) -> Member | None:
        """Useful votes are anonymous, and it may be an admin who deleted the actor's list."""
        return None if self.kind in (NotificationKind.VOTE, NotificationKind.SHARED) else self.actor


def unsubscribe_token() -> str:
    return secrets.token_hex(16)


class Preferences(models.Model):
    """A member who has changed nothing has no row. Each switch is named after its `NotificationKind`."""

    member = models.OneToOneField(Member, models.CASCADE, primary_key=True, related_name="notification_preferences")
    reply = models.BooleanField(NotificationKind.REPLY.label, default=True)
    mention = models.BooleanField(NotificationKind.MENTION.label, default=True)
    follow = models.BooleanField(NotificationKind.FOLLOW.label, default=True)
    vote = models.BooleanField(NotificationKind.VOTE.label, default=True)
    screening = models.BooleanField(NotificationKind.SCREENING.label, default=True)
    shared = models.BooleanField(NotificationKind.SHARED.label, default=True, db_default=True)

    digest = models.BooleanField(_("Send me a weekly digest"), default=False)
    digest_due = models.DateTimeField(null=True, editable=False)
    # The browser's, for a member who has chosen no language in their settings.
    digest_language = models.CharField(max_length=10, blank=True, editable=False)
    digest_films = models.JSONField(default=list, editable=False)  # ids of the latest that were suggested
    token = models.CharField(max_length=32, unique=True, default=unsubscribe_token, editable=False)

    def __str__(self) -> str:
        return str(self.member)

    @classmethod
    def of(cls, member: Member) -> "Preferences":
        return cls.objects.filter(member=member).first() or cls(member=member)
