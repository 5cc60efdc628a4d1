"""Slow requests take turns, so that they never hold all of the server's threads.

One that must wait is refused at once. The server then holds it back, without a thread, and tries it again.
"""

import math
import sys
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass

from django.http import HttpRequest
from django.utils.translation import gettext as _

from moviesite.core import locks
from moviesite.web.limits import SAFE_METHODS, RateLimitError, who_asks

# For the whole site. Each asker has one at most, so that one's queue of requests leaves the other free.
PLACES = 2
# Askers share this many lock files. Two who share one only wait for each other.
ASKER_LOCKS = 256
SECONDS_TO_RETRY = 5
SLOW_SECONDS, SLOW_REQUESTS_REMEMBERED = 0.25, 1000
# A thread gives up the GIL at each row that it reads, and beside a busy thread waits this long to have it back.
SECONDS_BETWEEN_SWITCHES = 0.0002
ATTEMPT = "moviesite.attempt"  # in the WSGI environment
# The server pauses between tries for a fifth of the wait so far, within these bounds, and at last gives the refusal.
SHORTEST_PAUSE, LONGEST_PAUSE, LONGEST_WAIT = 0.05, 2, 90

slow_requests: dict[tuple[int | str, str], None] = {}
usual_intervals: list[float] = []
guard = threading.Lock()


@dataclass
class Attempt:
    """What the server and the site tell each other about one try at a request."""

    is_retry: bool = False  # Its first try has been counted against the rate limits.
    began: float = math.inf  # by `time.monotonic`, once it has a thread
    has_turn: bool = False
    must_wait: bool = False


class BusyError(RateLimitError):
    def __str__(self) -> str:
        return _("The site is busy with other slow requests. Try again in a moment.")


def attempt_of(request: HttpRequest) -> Attempt:
    attempt: Attempt = request.META.setdefault(ATTEMPT, Attempt())
    return attempt


@contextmanager
def turn(request: HttpRequest) -> Iterator[None]:
    """For work that can take a second. Take it before anything is changed, since the request may be run again."""
    with ExitStack() as held:
        if not attempt_of(request).has_turn:
            with suppress(OSError):  # A full disk is no reason to refuse a read.
                take_place(request, held)
            held.enter_context(giving_way())
            attempt_of(request).has_turn = True
        yield


def take_place(request: HttpRequest, held: ExitStack) -> None:
    asker = zlib.crc32(str(who_asks(request)).encode()) % ASKER_LOCKS
    choices = (locks.if_free(f"turns/asker-{asker}", f"turns/place-{place}") for place in range(PLACES))
    if not any(map(held.enter_context, choices)):
        attempt_of(request).must_wait = True
        raise BusyError(SECONDS_TO_RETRY)


@contextmanager
def giving_way() -> Iterator[None]:
    """As on a stack, so that the last thread to finish puts back what the first one found."""
    with guard:
        usual_intervals.append(sys.getswitchinterval())
        sys.setswitchinterval(SECONDS_BETWEEN_SWITCHES)
    try:
        yield
    finally:
        with guard:
            sys.setswitchinterval(usual_intervals.pop())


@contextmanager
def turn_if_slow(request: HttpRequest) -> Iterator[None]:
    """Most pages are slow only for a very large member. A read takes a turn if it was slow the last time."""
    if request.method not in SAFE_METHODS:
        yield
        return
    key, began = (who_asks(request), request.path), time.thread_time()
    with ExitStack() as held:
        if key in slow_requests:
            held.enter_context(turn(request))
        yield
    with guard:
        if not attempt_of(request).must_wait:
            slow_requests.pop(key, None)
        if time.thread_time() - began > SLOW_SECONDS:
            slow_requests[key] = None
        if len(slow_requests) > SLOW_REQUESTS_REMEMBERED:
            del slow_requests[next(iter(slow_requests))]
