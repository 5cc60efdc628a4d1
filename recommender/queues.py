"""Training has a queue and a process of its own, so that a member's import never waits behind it."""

from django.conf import settings
from huey import SqliteHuey

trainer = SqliteHuey("trainer", filename=settings.HUEY["filename"], immediate=settings.HUEY["immediate"], results=False)
