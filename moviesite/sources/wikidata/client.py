"""One query to Wikidata's service. Anything short of a whole, well-formed reply is an error, never "no match"."""

import json
import time
from dataclasses import dataclass
from typing import NamedTuple

import httpx
from django.conf import settings
from django.utils.translation import gettext_noop

from moviesite.sources.retry_after import seconds_in

SOFTWARE = "moviesite/1.0"
USUAL_WAIT = 60
LONGEST_WAIT = 7 * 86_400
LARGEST_REPLY = 20 * 2**20
TOO_SLOW = gettext_noop("Wikidata took too long to answer.")
BROKEN = gettext_noop("Wikidata’s reply was cut off or unreadable.")
UNREACHABLE = gettext_noop("Wikidata could not be reached.")
OUT_OF_ORDER = gettext_noop("Wikidata’s service is out of order.")
TOO_OFTEN = gettext_noop("Wikidata asked this site to wait.")
REFUSED = gettext_noop("Wikidata refused the request. Check the contact address.")


class Term(NamedTuple):
    value: str
    language: str


Row = dict[str, Term]


class NoAnswerError(Exception):
    def __init__(self, cause: str, wait: float = USUAL_WAIT) -> None:
        super().__init__(cause)
        self.wait = wait

    @property
    def asked_too_much(self) -> bool:
        return str(self) in (TOO_SLOW, BROKEN)


@dataclass(frozen=True)
class Client:
    contact: str
    deadline: float  # by `time.monotonic`, for all its queries together

    def select(self, query: str) -> list[Row]:
        try:
            reply = json.loads(self.fetch(query))
            bindings = reply["results"]["bindings"]
            if not isinstance(bindings, list):
                raise NoAnswerError(BROKEN)
            return [{name: term_of(term) for name, term in row.items()} for row in bindings]
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError) as error:
            raise NoAnswerError(UNREACHABLE) from error
        except httpx.TimeoutException as error:
            raise NoAnswerError(TOO_SLOW) from error
        except (httpx.HTTPError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise NoAnswerError(BROKEN) from error

    def fetch(self, query: str) -> bytearray:
        headers = {"User-Agent": f"{SOFTWARE} ({self.contact})"}
        params, body = {"format": "json", "query": query}, bytearray()
        with httpx.stream(
            "GET", settings.WIKIDATA_URL, params=params, headers=headers, timeout=self.time_left()
        ) as reply:
            if reply.status_code != 200:
                raise NoAnswerError(cause_of(reply.status_code), wait_for(reply.headers.get("Retry-After", "")))
            for chunk in reply.iter_bytes():
                self.time_left()  # The time-out is for each read, and a reply may trickle.
                body += chunk
                if len(body) > LARGEST_REPLY:
                    raise NoAnswerError(BROKEN)
        return body

    def time_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise NoAnswerError(TOO_SLOW)
        return left


def term_of(term: dict[str, str]) -> Term:
    # Encoding refuses half a surrogate pair, which no database would take.
    return Term(term["value"].encode().decode(), term.get("xml:lang", "").lower())


def cause_of(status: int) -> str:
    """A query that runs out of time before its first row gets a 500 or a 504."""
    return {429: TOO_OFTEN, 401: REFUSED, 403: REFUSED, 500: BROKEN, 504: TOO_SLOW}.get(status, OUT_OF_ORDER)


def wait_for(retry_after: str) -> float:
    seconds = seconds_in(retry_after)
    return USUAL_WAIT if seconds is None else min(max(seconds, 1), LONGEST_WAIT)
