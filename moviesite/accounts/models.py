import datetime
import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, ClassVar, Self

from django.contrib.auth.models import AbstractUser, AnonymousUser, UserManager
from django.core.exceptions import ValidationError
from django.core.validators import MinValueValidator
from django.db import models, transaction
from django.db.models import F, Q
from django.db.models.expressions import RawSQL
from django.db.models.functions import Lower
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moviesite.accounts import sign_in_lock, usernames
from moviesite.db.prepared import LARGEST_ID, Prepared, with_id
from moviesite.web.reversing import url_for

# The same condition as the partial index's, which a database uses only for a query that repeats it.
UNMATCHABLE = Q(is_active=False) | Q(opted_out=True)


def validate_one_line(text: str) -> None:
    if "".join(text.splitlines()) != text:
        raise ValidationError(_("Write it on one line."))


class MemberManager(UserManager["Member"]):
    def get(self, *args: Any, **kwargs: Any) -> "Member":
        """Django finds the member of every request by `get(pk=...)`, so that one is a prepared query."""
        # The managers of relations are subclasses, and have filters of their own.
        is_by_id = type(self) is MemberManager and not args and kwargs.keys() == {"pk"}
        if is_by_id and type(pk := kwargs["pk"]) is int and 0 < pk <= LARGEST_ID and (found := with_id(self.model, pk)):
            return found
        return super().get(*args, **kwargs)

    def named_like(self, username: str) -> models.QuerySet["Member"]:
        return self.filter(username_key=usernames.key_of(username))

    def matchable(self) -> models.QuerySet["Member"]:
        """Those whose public marks train the model, and who may be suggested to others."""
        return self.filter(is_active=True, opted_out=False)

    def unmatchable(self) -> models.QuerySet["Member"]:
        return self.filter(UNMATCHABLE)

    def inactive_ids(self) -> RawSQL:
        """A subquery. Excluding these few ids is far quicker than joining each row to its member."""
        return inactive_members.subquery()

    def visible_to(self, viewer: "Member | AnonymousUser") -> models.QuerySet["Member"]:
        active = self.filter(is_active=True)
        return active.exclude(pk__in=viewer.blocked_either_way()) if viewer.is_authenticated else active

    def simulated(self) -> models.QuerySet["Member"]:
        return self.filter(origin=Member.Origin.SIMULATED)


class Member(AbstractUser):
    class Origin(models.TextChoices):
        JOINED = "joined", _("Joined")
        IMPORTED = "imported", _("Imported")
        SIMULATED = "simulated", _("Simulated")

    username = models.CharField(
        _("username"),
        max_length=usernames.MAX_LENGTH,
        unique=True,
        validators=usernames.VALIDATORS,
        error_messages={"unique": usernames.TAKEN},
    )
    username_key = usernames.UsernameKeyField(editable=False)
    # Above 0 only for members who took a look-alike of another's name before that was refused.
    namesake_number = models.PositiveIntegerField(default=0, editable=False)
    first_name = None  # type: ignore[assignment]
    last_name = None  # type: ignore[assignment]
    display_name = models.CharField(_("display name"), max_length=40, blank=True, validators=[validate_one_line])
    bio = models.TextField(_("about you"), max_length=1000, blank=True)
    # Names the picture's files. Only `avatars` changes it.
    avatar = models.CharField(max_length=24, blank=True, default="", db_default="", editable=False)
    origin = models.CharField(_("origin"), max_length=10, choices=Origin, default=Origin.JOINED)
    language = models.CharField(_("language"), max_length=10, blank=True)
    time_zone = models.CharField(_("time zone"), max_length=64, blank=True)
    private_by_default = models.BooleanField(_("make new marks private"), default=False)
    opted_out = models.BooleanField(_("stay out of matching and training"), default=False)

    objects: ClassVar[MemberManager] = MemberManager()

    class Meta:
        verbose_name = _("member")
        verbose_name_plural = _("members")
        constraints = [
            models.UniqueConstraint(
                Lower("username"), name="one_member_per_name", violation_error_message=usernames.TAKEN
            ),
            models.UniqueConstraint(fields=["username_key", "namesake_number"], name="no_look_alike_names"),
        ]
        indexes = [models.Index(fields=["is_active", "opted_out"], condition=UNMATCHABLE, name="unmatchable_members")]

    def __str__(self) -> str:
        return self.display_name or self.username

    @transaction.atomic(savepoint=False)
    def save(self, *args: Any, **kwargs: Any) -> None:
        """A new password ends tokens as it does sessions: whoever had the old one could have made some."""
        # Django sets this in `set_password`, but not when it only hashes the same password again.
        if self.pk and vars(self).get("_password") is not None:
            self.tokens.all().delete()
            FeedKey.objects.filter(member=self).delete()
            sign_in_lock.lift(self.username)
        if "username" in (kwargs.get("update_fields") or ()):
            kwargs["update_fields"] = [*kwargs["update_fields"], "username_key"]
        super().save(*args, **kwargs)

    @classmethod
    def normalize_username(cls, username: Any) -> Any:
        """Django would rewrite the name whenever a form is saved, and its owner could no longer sign in with it."""
        return username

    def clean_fields(self, exclude: Collection[str] | None = None) -> None:
        super().clean_fields(exclude)
        if "username" not in (exclude or ()):
            holders = set(Member.objects.named_like(self.username).values_list("pk", flat=True))
            if holders and self.pk not in holders:
                raise ValidationError({"username": usernames.TAKEN})

    def get_absolute_url(self) -> str:
        return url_for("member", self.username)

    def get_full_name(self) -> str:
        return str(self)

    def get_short_name(self) -> str:
        return str(self)

    @property
    def is_simulated(self) -> bool:
        return self.origin == self.Origin.SIMULATED

    @property
    def is_admin(self) -> bool:
        return self.is_staff or self.is_superuser

    def may_manage(self, other: "Member") -> bool:
        """Whoever can change an admin's password or address can become that admin."""
        return self.is_superuser or not other.is_admin

    def blocked_either_way(self) -> set[int]:
        return set(vars(self).get("_read_blocks_once", self._read_blocks)())

    @contextmanager
    def blocks_read_once(self) -> Iterator[None]:
        """For work that changes no block. Each part of a page asks for them."""
        vars(self)["_read_blocks_once"] = cache(self._read_blocks)
        try:
            yield
        finally:
            del vars(self)["_read_blocks_once"]

    def _read_blocks(self) -> set[int]:
        pairs = blocks_around.rows([self.pk])
        return {member_id for pair in pairs for member_id in pair} - {self.pk}

    def friends(self) -> models.QuerySet["Member"]:
        """Members whom this one follows, and who follow back."""
        return Member.objects.filter(is_active=True, follows_received__member=self, follows__other=self)


Viewer = Member | AnonymousUser


class Relation(models.Model):
    """Something that one member decided about another."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="%(class)ss", db_index=False)
    other = models.ForeignKey(Member, models.CASCADE, related_name="%(class)ss_received")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint(fields=["member", "other"], name="one_%(class)s_per_pair"),
            models.CheckConstraint(condition=~Q(member=F("other")), name="no_%(class)s_of_oneself"),
        ]

    def __str__(self) -> str:
        return f"{self.member} → {self.other}"


class Follow(Relation):
    pass


class Block(Relation):
    pass


class AccessPolicy(models.Model):
    """The operator's choice of who may join and who may read. There is one row, or none while nothing is chosen."""

    class SignUp(models.TextChoices):
        OPEN = "open", _("Anyone may sign up")
        INVITED = "invited", _("Only with an invitation link")
        CLOSED = "closed", _("Nobody may sign up")

    ONLY_ROW = 1

    sign_up = models.CharField(_("signing up"), max_length=10, choices=SignUp, default=SignUp.OPEN)
    visitors_may_read = models.BooleanField(
        _("visitors may read the site"),
        default=True,
        help_text=_("If not, every page asks them to sign in first."),
    )
    members_may_invite = models.BooleanField(_("members may make invitation links"), default=False, db_default=False)

    class Meta:
        verbose_name = _("who may join and read")
        verbose_name_plural = _("who may join and read")

    def __str__(self) -> str:
        return self.get_sign_up_display()

    @transaction.atomic(savepoint=False)
    def save(self, *args: Any, **kwargs: Any) -> None:
        super().save(*args, **kwargs)
        if not AccessPolicy.current().members_may_invite:
            Invitation.objects.filter(inviter__isnull=False, uses=0).delete()

    @classmethod
    def current(cls) -> "AccessPolicy":
        return stored_policy.first() or cls(pk=cls.ONLY_ROW)


stored_policy = Prepared(lambda: AccessPolicy.objects.order_by("pk")[:1])


class SiteName(models.Model):
    """There is one row, or none while no name is chosen. See `site_name`."""

    LONGEST = 60

    name = models.CharField(max_length=LONGEST, blank=True)

    def __str__(self) -> str:
        return self.name


def invitation_code() -> str:
    return secrets.token_hex(16)


def in_a_week() -> datetime.datetime:
    return timezone.now() + datetime.timedelta(days=7)


class InvitationQuerySet(models.QuerySet["Invitation"]):
    def usable(self) -> Self:
        has_places = self.filter(uses__lt=F("max_uses"), expires__gt=timezone.now())
        return has_places.exclude(inviter__in=Member.objects.filter(is_active=False))

    def use(self) -> bool:
        """One statement checks and counts, so that two people cannot both take the last place."""
        return bool(self.usable().update(uses=F("uses") + 1))


class Invitation(models.Model):
    code = models.CharField(max_length=32, unique=True, default=invitation_code, editable=False)
    note = models.CharField(_("note"), max_length=200, blank=True, help_text=_("Only admins see it."))
    max_uses = models.PositiveSmallIntegerField(
        _("people who may use it"), default=1, validators=[MinValueValidator(1)]
    )
    uses = models.PositiveSmallIntegerField(_("people who have used it"), default=0, editable=False)
    expires = models.DateTimeField(_("expires"), default=in_a_week)
    is_for_club = models.BooleanField(default=False, db_default=False, editable=False)  # the set-up page shows it
    # Only for a member's link, which is for one person.
    inviter = models.ForeignKey(
        Member, models.CASCADE, null=True, editable=False, related_name="invitations", verbose_name=_("made by")
    )
    guest = models.ForeignKey(
        Member, models.SET_NULL, null=True, editable=False, related_name="+", verbose_name=_("used by")
    )

    objects = InvitationQuerySet.as_manager()

    class Meta:
        verbose_name = _("invitation")
        verbose_name_plural = _("invitations")

    def __str__(self) -> str:
        return f"#{self.pk}"


class Token(models.Model):
    """Lets a program act as a member in the API. Only a digest of the secret is kept."""

    member = models.ForeignKey(Member, models.CASCADE, related_name="tokens")
    name = models.CharField(_("name"), max_length=60)
    digest = models.CharField(max_length=64, unique=True, editable=False)
    read_only = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateTimeField(null=True, editable=False)

    def __str__(self) -> str:
        return self.name


class FeedKey(models.Model):
    """The secret in a member's feed addresses. See `feed_keys`."""

    member = models.OneToOneField(Member, models.CASCADE, primary_key=True, related_name="feed_key")
    secret = models.CharField(max_length=64, unique=True, editable=False)

    def __str__(self) -> str:
        return str(self.member)


def blocked_around(viewer: Member | AnonymousUser) -> set[int]:
    return viewer.blocked_either_way() if viewer.is_authenticated else set()


@Prepared
def inactive_members() -> models.QuerySet[Member, Any]:
    return Member.objects.unmatchable().filter(is_active=False).values("pk")


@Prepared
def blocks_around(member_ids: Any) -> models.QuerySet[Block, Any]:
    return Block.objects.filter(Q(member__in=member_ids) | Q(other__in=member_ids)).values_list("member", "other")
