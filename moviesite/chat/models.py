from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

LONGEST_ADDRESS = 1000


class Channel(models.Model):
    """A chat that gets the club's announcements. Its `address` holds secrets: never show or log it."""

    address = models.CharField(max_length=LONGEST_ADDRESS, unique=True)
    service = models.CharField(max_length=20)
    language = models.CharField(max_length=10)
    digest_due = models.DateTimeField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.service} #{self.pk}"

    @property
    def language_name(self) -> str:
        return str(dict(settings.LANGUAGES).get(self.language, self.language))


class Message(models.Model):
    """The record of one announcement to one channel. The queue only wakes the worker."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting to be sent")
        SENT = "sent", _("Delivered")
        FAILED = "failed", _("Failed")

    channel = models.ForeignKey(Channel, models.CASCADE, related_name="messages")
    text = models.TextField()  # emptied once it is settled, since it may quote what a member later withdraws
    is_test = models.BooleanField(default=False)
    state = models.CharField(max_length=7, choices=State, default=State.WAITING)
    attempts = models.PositiveSmallIntegerField(default=0)
    error = models.TextField(blank=True)
    created = models.DateTimeField(default=timezone.now)
    due = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.channel}: {self.pk}"
