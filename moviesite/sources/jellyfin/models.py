from datetime import timedelta
from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moviesite.accounts.models import Member

LONGEST_NAME, LONGEST_URL = 200, 300
CODE_LIFETIME = timedelta(minutes=10)  # Jellyfin's own


class Problem(models.TextChoices):
    """All that is kept of a failure. A reply's or an exception's own text may hold the key."""

    REFUSED = "refused", _("Jellyfin refused the site's key.")
    UNREACHABLE = "unreachable", _("Jellyfin could not be reached, or its certificate is not trusted.")
    REDIRECTED = "redirected", _("The address redirects elsewhere. The site needs Jellyfin's final address.")
    NOT_FOUND = "not_found", _("No Jellyfin answers at this address.")
    DOWN = "down", _("Jellyfin answered with an error.")
    SLOW = "slow", _("Jellyfin took too long to answer.")
    BROKEN = "broken", _("The reply was cut off, or was not Jellyfin's.")
    OVERSIZED = "oversized", _("Jellyfin's reply was too large.")
    INCOMPLETE = "incomplete", _("Jellyfin's list of films changed or ended while it was being read.")
    EMPTY = "empty", _("Jellyfin listed no films.")
    UNCHOSEN = "unchosen", _("Choose which of Jellyfin's libraries are the club's.")
    FAILED = "failed", _("The sync failed. The site's log has the cause.")
    NO_QUICK_CONNECT = "no_quick_connect", _("Quick Connect is switched off in Jellyfin. Ask its admin to turn it on.")
    EXPIRED = "expired", _("The code has expired. Ask for a new one.")
    TAKEN = "taken", _("Another member has linked that Jellyfin account.")
    NO_ACCOUNT = "no_account", _("Jellyfin no longer has this account. Unlink it, and link another.")


class Server(models.Model):
    """At most one row."""

    url = models.CharField(max_length=LONGEST_URL)
    public_url = models.CharField(max_length=LONGEST_URL, blank=True)  # where members open it, if that differs
    key = models.CharField(max_length=LONGEST_NAME)
    chosen = models.JSONField(default=list)  # the ids of the club's libraries
    # When an admin last changed these or asked for a sync. A sync that began earlier stores nothing.
    asked = models.DateTimeField(default=timezone.now)

    server_id = models.CharField(max_length=64, blank=True)
    name = models.CharField(max_length=LONGEST_NAME, blank=True)
    version = models.CharField(max_length=LONGEST_NAME, blank=True)
    libraries = models.JSONField(default=dict)  # names by id
    tried = models.DateTimeField(null=True)  # None while an admin waits for a sync
    synced = models.DateTimeField(null=True)
    problem = models.CharField(max_length=16, choices=Problem, blank=True)

    def __str__(self) -> str:
        return self.url

    @classmethod
    def connected(cls) -> "Server | None":
        """The server, once it has answered."""
        return cls.objects.exclude(server_id="").first()

    @property
    def web_url(self) -> str:
        return f"{self.public_url or self.url}/web/"

    def play_url(self, item_id: str) -> str:
        return f"{self.web_url}#/details?id={item_id}&serverId={self.server_id}"

    def record(self, **changes: Any) -> bool:
        """False, with nothing stored, if an admin has changed or removed the server since it was read."""
        vars(self).update(changes)
        return bool(Server.objects.filter(pk=self.pk, asked=self.asked).update(**changes))


class Item(models.Model):
    """A film in Jellyfin, and how it was matched. One that has a film here also has a `Holding` with its key."""

    class Outcome(models.TextChoices):
        MATCHED = "matched"
        LIKELY = "likely", _("Joined to a likely film")
        APART = "apart", _("Added, though it resembles another film")
        AMBIGUOUS = "ambiguous", _("Left out: it could be any of several films")
        UNKNOWN = "unknown", _("Left out: it has no id, and no film surely has its title and year")
        DELETED = "deleted", _("Left out: an admin deleted its film")

    LEFT_OUT = (Outcome.AMBIGUOUS, Outcome.UNKNOWN, Outcome.DELETED)

    key = models.CharField(max_length=64, primary_key=True)
    title = models.TextField()
    outcome = models.CharField(max_length=9, choices=Outcome)
    resembles = models.TextField(blank=True)  # titles of films here

    def __str__(self) -> str:
        return self.title


class LinkRequest(models.Model):
    """A Quick Connect code that waits for the member to enter it in Jellyfin."""

    member = models.OneToOneField(Member, models.CASCADE, related_name="+")
    time_zone = models.CharField(max_length=64)
    wants_history = models.BooleanField()
    created = models.DateTimeField(default=timezone.now)
    code = models.CharField(max_length=20, blank=True)
    secret = models.CharField(max_length=LONGEST_NAME, blank=True)  # erased once the code is used or has expired
    problem = models.CharField(max_length=16, choices=Problem, blank=True)

    def __str__(self) -> str:
        return str(self.member)

    @property
    def is_expired(self) -> bool:
        return self.created + CODE_LIFETIME < timezone.now()


class Link(models.Model):
    """A Jellyfin account that a member has proved to be theirs."""

    member = models.OneToOneField(Member, models.CASCADE, related_name="jellyfin_link")
    server_id = models.CharField(max_length=64)
    user_id = models.CharField(max_length=64)
    name = models.CharField(max_length=LONGEST_NAME)
    time_zone = models.CharField(max_length=64)  # their browser's, for a member who has chosen none
    wants_history = models.BooleanField(default=False)
    created = models.DateTimeField(default=timezone.now)
    checked = models.DateTimeField(null=True)
    problem = models.CharField(max_length=16, choices=Problem, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["server_id", "user_id"], name="one_member_per_jellyfin_user")]

    def __str__(self) -> str:
        return self.name


class Play(models.Model):
    """The last finished play of an item that has been dealt with, so that none is logged twice."""

    link = models.ForeignKey(Link, models.CASCADE, related_name="plays", db_index=False)
    key = models.CharField(max_length=64)
    played = models.DateTimeField(null=True)
    opened = models.DateTimeField(null=True)  # the last play of any length
    is_under_way = models.BooleanField(default=False)  # it has since been seen partly played
    asks_for_stars = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["link", "key"], name="one_play_per_link_and_item")]

    def __str__(self) -> str:
        return self.key
