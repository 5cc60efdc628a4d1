"""Sessions and messages, with bounds on what a visitor can have stored."""

import datetime
from functools import partial
from typing import Any

from django.contrib.auth import SESSION_KEY
from django.contrib.messages.storage.fallback import FallbackStorage
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.utils import timezone

from moviesite.db.locking import with_locks
from moviesite.db.prepared import Prepared

VISITOR_SECONDS = 3600
MAX_VISITOR_SESSIONS = 10_000
MAX_MESSAGES = 20


unexpired = Prepared(lambda key, now: Session.objects.filter(pk=key, expire_date__gt=now).values_list("session_data"))


class SessionStore(db.SessionStore):
    """Django signs sessions with this class's name, so renaming it would sign everyone out."""

    def load(self) -> dict[str, Any]:
        """Django's own deals with a session that is not there."""
        stored = unexpired.values(self.session_key, timezone.now()) if self.session_key else []
        return self.decode(stored[0]) if stored else super().load()

    def get_session_cookie_age(self) -> int:
        return super().get_session_cookie_age() if SESSION_KEY in self else VISITOR_SECONDS

    def save(self, must_create: bool = False) -> None:
        if self.session_key is None:
            self.create()
        else:  # One statement on one row needs no lock but the row's own.
            with_locks([], partial(super().save, must_create))

    def create(self) -> None:
        super().create()
        # Caps visitors' sessions, which expire within the hour. A member's session in its last hour counts as one.
        horizon = timezone.now() + datetime.timedelta(seconds=VISITOR_SECONDS)
        sessions = self.get_model_class().objects
        newest_first = sessions.filter(expire_date__lte=horizon).order_by("-expire_date")
        for end in newest_first.values_list("expire_date", flat=True)[MAX_VISITOR_SESSIONS : MAX_VISITOR_SESSIONS + 1]:
            sessions.filter(expire_date__lte=end).delete()


class MessageStorage(FallbackStorage):
    """Messages pile up in the session of a visitor who posts forms and never opens a page."""

    def _store(self, messages: list[Any], *args: Any, **kwargs: Any) -> Any:
        kept = messages if SESSION_KEY in self.request.session else messages[-MAX_MESSAGES:]
        return super()._store(kept, *args, **kwargs)  # type: ignore[misc]
