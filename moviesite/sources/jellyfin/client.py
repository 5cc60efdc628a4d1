"""Asks Jellyfin. Whatever goes wrong is a `JellyfinError`, which never holds a key or a token."""

import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from http import HTTPStatus
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
from pydantic import TypeAdapter, ValidationError

from moviesite.sources.jellyfin.models import Problem
from moviesite.sources.jellyfin.replies import Library, Movie, Page, QuickConnect, Session, SystemInfo, User

T = TypeVar("T")

PAGE_SIZE, MOST_FILMS, LONGEST_REPLY = 500, 100_000, 16 * 2**20
SECONDS_TO_CONNECT, SECONDS_FOR_A_REPLY, SECONDS_FOR_A_LIST = 5.0, 30.0, 600.0
PROBLEMS: dict[int, Problem] = {
    HTTPStatus.UNAUTHORIZED: Problem.REFUSED,
    HTTPStatus.FORBIDDEN: Problem.REFUSED,
    HTTPStatus.NOT_FOUND: Problem.NOT_FOUND,
}
QUICK_CONNECT_PROBLEMS = PROBLEMS | {HTTPStatus.UNAUTHORIZED: Problem.NO_QUICK_CONNECT}
CODE_PROBLEMS = QUICK_CONNECT_PROBLEMS | {HTTPStatus.NOT_FOUND: Problem.EXPIRED}


class JellyfinError(Exception):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.value)
        self.problem = problem


def holds_no_secret(record: logging.LogRecord) -> bool:
    return "QuickConnect/Connect" not in record.getMessage()


# httpx logs each URL at INFO, and Jellyfin takes Quick Connect's secret in the URL.
logging.getLogger("httpx").addFilter(holds_no_secret)


@contextmanager
def connect(url: str, token: str = "", *, device: str = "library") -> Iterator["Jellyfin"]:
    # A transport of its own ignores the environment's proxy, which must not see the key.
    # Replies are uncompressed, so that the limit on their size also limits memory.
    options: dict[str, Any] = {"transport": httpx.HTTPTransport(), "headers": {"Accept-Encoding": "identity"}}
    with httpx.Client(follow_redirects=False, **options) as http:
        yield Jellyfin(http, url, token, device)


class Jellyfin:
    def __init__(self, http: httpx.Client, url: str, token: str, device: str) -> None:
        self.http, self.url, self.token, self.device = http, url, token, device

    def info(self) -> SystemInfo:
        return read(SystemInfo, self.send("GET", "System/Info"))

    def film_libraries(self) -> dict[str, str]:
        """Names by id."""
        libraries = read(list[Library], self.send("GET", "Library/VirtualFolders"))
        return {one.item_id: one.name or one.item_id for one in libraries if one.item_id and one.may_hold_films}

    def films_in(self, library_id: str) -> list[Movie]:
        return self.movies(PROBLEMS, parentId=library_id, fields="ProviderIds,OriginalTitle", enableUserData=False)

    def played_by(self, user_id: str) -> list[Movie]:
        problems = PROBLEMS | {HTTPStatus.NOT_FOUND: Problem.NO_ACCOUNT}
        return self.movies(problems, userId=user_id, isPlayed=True, enableUserData=True)

    def movies(self, problems: Mapping[int, Problem], **filters: str | bool) -> list[Movie]:
        """All of them or an error. Pages are cut by position, so a change between two could hide a film."""
        query = filters | {
            "includeItemTypes": "Movie",
            "recursive": True,
            "collapseBoxSetItems": False,  # or a collection may stand in for its films
            "excludeLocationTypes": "Virtual",
            "enableImages": False,
            "sortBy": "DateCreated,SortName",
            "limit": PAGE_SIZE,
        }
        found: dict[str, Movie] = {}
        total, deadline = None, time.monotonic() + SECONDS_FOR_A_LIST
        while total is None or len(found) < total:
            if time.monotonic() > deadline:
                raise JellyfinError(Problem.SLOW)
            start = len(found)
            page = read(Page, self.send("GET", "Items", problems, params=query | {"startIndex": start}))
            if page.total_record_count > MOST_FILMS:
                raise JellyfinError(Problem.OVERSIZED)
            found |= {movie.id: movie for movie in page.items}
            has_shifted = total not in (None, page.total_record_count) or len(found) != start + len(page.items)
            total = page.total_record_count
            if has_shifted or (total and not page.items):
                raise JellyfinError(Problem.INCOMPLETE)
        return list(found.values())

    def new_code(self) -> QuickConnect:
        return read(QuickConnect, self.send("POST", "QuickConnect/Initiate", QUICK_CONNECT_PROBLEMS))

    def is_code_entered(self, secret: str) -> bool:
        reply = self.send("GET", "QuickConnect/Connect", CODE_PROBLEMS, params={"secret": secret})
        return read(QuickConnect, reply).authenticated

    def who_entered(self, secret: str) -> tuple[str, User]:
        """The server's id and its user. Jellyfin tells only by signing them in, so they are signed out again."""
        reply = self.send("POST", "Users/AuthenticateWithQuickConnect", CODE_PROBLEMS, json={"Secret": secret})
        session = read(Session, reply)
        with suppress(JellyfinError):  # The token is forgotten either way.
            Jellyfin(self.http, self.url, session.access_token, self.device).send("POST", "Sessions/Logout")
        return session.server_id, session.user

    def send(self, method: str, path: str, problems: Mapping[int, Problem] = PROBLEMS, **options: Any) -> bytes:
        content, deadline = bytearray(), time.monotonic() + SECONDS_FOR_A_REPLY
        options |= {
            "headers": {"Authorization": self.authorization(), "Accept": "application/json"},
            "timeout": httpx.Timeout(SECONDS_FOR_A_REPLY, connect=SECONDS_TO_CONNECT),
        }
        try:
            with self.http.stream(method, f"{self.url}/{path}", **options) as response:
                if not response.is_success:
                    otherwise = Problem.REDIRECTED if response.is_redirect else Problem.DOWN
                    raise JellyfinError(problems.get(response.status_code, otherwise))
                for piece in response.iter_raw():
                    content += piece
                    if len(content) > LONGEST_REPLY:
                        raise JellyfinError(Problem.OVERSIZED)
                    if time.monotonic() > deadline:
                        raise JellyfinError(Problem.SLOW)
        except httpx.ReadTimeout:
            raise JellyfinError(Problem.SLOW) from None
        except httpx.RemoteProtocolError:
            raise JellyfinError(Problem.BROKEN) from None
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError):
            raise JellyfinError(Problem.UNREACHABLE) from None
        return bytes(content)

    def authorization(self) -> str:
        parts = {"Client": "moviesite", "Device": self.device, "DeviceId": f"moviesite-{self.device}", "Version": "1"}
        if self.token:
            parts["Token"] = self.token
        return "MediaBrowser " + ", ".join(f'{name}="{quote(value, safe="")}"' for name, value in parts.items())


def read(shape: type[T], content: bytes) -> T:
    try:
        return TypeAdapter(shape).validate_json(content)
    except ValidationError:
        raise JellyfinError(Problem.BROKEN) from None
