"""Requests to Wikidata. Anything short of a whole, well-formed reply is an error, never "no match"."""

import json
import re
import time
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import httpx
from django.conf import settings
from django.utils.translation import gettext_noop

from moviesite.sources.proxies import ProxyTransport
from moviesite.sources.retry_after import seconds_in

T = TypeVar("T")
PREFIXES = """\
PREFIX p: <http://www.wikidata.org/prop/>
PREFIX psv: <http://www.wikidata.org/prop/statement/value/>
PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
PREFIX skos: <http://www.w3.org/2004/02/skos/core#>
PREFIX wd: <http://www.wikidata.org/entity/>
PREFIX wdt: <http://www.wikidata.org/prop/direct/>
PREFIX wikibase: <http://wikiba.se/ontology#>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
"""
NUMBER = re.compile(r"Q[0-9]{1,12}")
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


def addresses(*, of_api: bool = False) -> list[str]:
    """The setting lists both services, so that a site that names its own mirror asks nobody else."""
    listed = settings.WIKIDATA_URL.replace(",", " ").split()
    return [address for address in listed if address.endswith("/api.php") == of_api]


class Client:
    """All its requests together get `seconds`. It tries the query service at `address` first."""

    def __init__(self, contact: str, seconds: float, address: str = "") -> None:
        self.seconds, self.deadline = seconds, time.monotonic() + seconds
        self.services = deque(addresses())
        if address in self.services:
            self.services.rotate(-self.services.index(address))
        self.http = httpx.Client(transport=ProxyTransport(), headers={"User-Agent": f"{SOFTWARE} ({contact})"})

    @property
    def address(self) -> str:
        return next(iter(self.services), "")

    @property
    def has_time_to_spare(self) -> bool:
        return self.deadline - time.monotonic() > self.seconds / 2

    def close(self) -> None:
        self.http.close()

    def select(self, query: str) -> list[Row]:
        headers, form = {"Accept": "application/sparql-results+json"}, {"query": PREFIXES + query}
        return self.in_turn(self.services, rows_in, "POST", data=form, headers=headers)

    def search(self, text: str, language: str) -> list[str]:
        """Items of any kind with a name that starts so, best first. A person is waiting, so it has no `maxlag`."""
        if not (apis := deque(addresses(of_api=True))):
            return []
        asked = {"action": "wbsearchentities", "search": text, "language": language, "type": "item", "limit": 50}
        return self.in_turn(apis, hits_in, "GET", params=asked | {"format": "json"})

    def in_turn(self, services: deque[str], read: Callable[[Any], T], method: str, **request: Any) -> T:
        """An address that fails goes to the back. A wait that one asks for is not dodged by asking another."""
        errors = []
        for _ in range(len(services)):
            try:
                return self.ask(read, method, services[0], **request)
            except NoAnswerError as error:
                if str(error) == TOO_OFTEN:
                    raise
                services.rotate(-1)
                if error.asked_too_much:
                    raise
                errors.append(error)
        raise max(errors, key=lambda error: (error.wait, str(error) != REFUSED), default=NoAnswerError(UNREACHABLE))

    def ask(self, read: Callable[[Any], T], method: str, address: str, **request: Any) -> T:
        try:
            return read(json.loads(self.fetch(method, address, **request)))
        except (
            httpx.ConnectError,
            httpx.ConnectTimeout,
            httpx.ProxyError,
            httpx.UnsupportedProtocol,
            httpx.InvalidURL,
        ) as error:
            raise NoAnswerError(UNREACHABLE) from error
        except httpx.TimeoutException as error:
            raise NoAnswerError(TOO_SLOW) from error
        except (httpx.HTTPError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise NoAnswerError(BROKEN) from error

    def fetch(self, method: str, address: str, **request: Any) -> bytearray:
        left, body = self.time_left(), bytearray()
        # An address that never picks up must leave time for the next.
        with self.http.stream(method, address, timeout=httpx.Timeout(left, connect=left / 3), **request) as reply:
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


def rows_in(reply: Any) -> list[Row]:
    bindings = reply["results"]["bindings"]
    if not isinstance(bindings, list):
        raise NoAnswerError(BROKEN)
    return [{name: term_of(term) for name, term in row.items()} for row in bindings]


def hits_in(reply: Any) -> list[str]:
    if "error" in reply:  # The Action API sends its errors with status 200.
        raise NoAnswerError(TOO_OFTEN if reply["error"]["code"] in ("ratelimited", "maxlag") else OUT_OF_ORDER)
    return [hit["id"] for hit in reply["search"] if NUMBER.fullmatch(hit["id"])]


def term_of(term: dict[str, str]) -> Term:
    # Encoding refuses half a surrogate pair, which no database would take.
    return Term(term["value"].encode().decode(), term.get("xml:lang", "").lower())


def cause_of(status: int) -> str:
    """A query that runs out of time before its first row gets a 500 or a 504."""
    return {429: TOO_OFTEN, 401: REFUSED, 403: REFUSED, 500: BROKEN, 504: TOO_SLOW}.get(status, OUT_OF_ORDER)


def wait_for(retry_after: str) -> float:
    seconds = seconds_in(retry_after)
    return USUAL_WAIT if seconds is None else min(max(seconds, 1), LONGEST_WAIT)
