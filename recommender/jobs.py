"""Long work whose own row is the record of it. The queue only wakes the worker."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from moviesite.errors import InputError


class Job(models.Model):
    class State(models.TextChoices):
        QUEUED = "queued", _("Waiting for the worker")
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        FAILED = "failed", _("Failed")

    UNFINISHED = (State.QUEUED, State.RUNNING)

    state = models.CharField(_("state"), max_length=7, choices=State, default=State.QUEUED, editable=False)
    step = models.CharField(_("step"), max_length=100, blank=True, editable=False)
    done = models.FloatField(default=0, editable=False)
    error = models.TextField(_("error"), blank=True, editable=False)
    created = models.DateTimeField(_("asked for"), auto_now_add=True)
    started = models.DateTimeField(null=True, editable=False)
    finished = models.DateTimeField(_("finished"), null=True, editable=False)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}"

    @property
    def seconds(self) -> float:
        return (self.finished - self.started).total_seconds() if self.finished and self.started else 0

    def update(self, **changes: Any) -> None:
        for field, value in changes.items():
            setattr(self, field, value)
        self.save(update_fields=changes)

    def report(self, step: str, done: float) -> None:
        self.update(step=step, done=done)

    @contextmanager
    def running(self) -> Iterator[None]:
        self.update(state=self.State.RUNNING, started=timezone.now(), error="")
        try:
            yield
        except Exception as error:
            cause = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
            self.update(state=self.State.FAILED, error=cause, finished=timezone.now())
            raise
        self.update(state=self.State.DONE, step="", done=1, finished=timezone.now())
