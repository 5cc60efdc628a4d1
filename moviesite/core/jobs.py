"""Background jobs. A job's row holds its state, so it survives a restart. The queue only wakes the worker."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from moviesite.core import locks
from moviesite.core.errors import InputError
from moviesite.core.outages import describe_outage

# A job that kills its process, as by using all the memory, must not do so for ever.
MOST_INTERRUPTIONS = 5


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
    interruptions = models.PositiveSmallIntegerField(default=0, db_default=0, editable=False)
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
        """A change that cannot be stored is not made: a job that seemed finished would lose its file."""
        before = {field: getattr(self, field) for field in changes}
        for field, value in changes.items():
            setattr(self, field, value)
        try:
            self.save(update_fields=changes)
        except Exception:
            vars(self).update(before)
            raise

    def report(self, step: str, done: float) -> None:
        self.update(step=step, done=done)

    @classmethod
    def unattended(cls) -> list[Self]:
        """Unfinished, and no process is at work on them: they wait their turn, or were cut short."""
        unfinished = cls._default_manager.filter(state__in=cls.UNFINISHED).order_by("pk")
        return [job for job in unfinished if not job.is_attended()]

    def is_attended(self) -> bool:
        return locks.is_held(self.lock_name)

    @property
    def lock_name(self) -> str:
        return f"{self._meta.model_name}-{self.pk}"

    @contextmanager
    def running(self) -> Iterator[None]:
        with locks.lock(self.lock_name):
            interruptions = self.interruptions + 1 if self.state == self.State.RUNNING and self.started else 0
            self.update(state=self.State.RUNNING, started=timezone.now(), error="", interruptions=interruptions)
            try:
                if interruptions >= MOST_INTERRUPTIONS:
                    message = gettext("It was cut short %(count)d times. The server may have too little memory for it.")
                    raise InputError(message % {"count": interruptions})
                yield
            except Exception as error:
                self.update(state=self.State.FAILED, error=cause_of(error), finished=timezone.now())
                raise
            else:
                self.update(state=self.State.DONE, step="", done=1, finished=timezone.now())
            finally:
                locks.lock_file(self.lock_name).unlink(missing_ok=True)


def cause_of(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    return describe_outage(error) or f"{type(error).__name__}: {error}"
