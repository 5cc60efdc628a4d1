"""Asks TMDB about a film. Whatever goes wrong is a `TmdbError`, which never holds the key."""

import json
import logging
import re
import time
from http import HTTPStatus
from io import BytesIO
from typing import Any, NamedTuple

import httpx
from django.conf import settings

from moviesite.catalog.posters.pictures import make_picture
from moviesite.core.errors import InputError
from moviesite.files.pictures import Picture
from moviesite.sources.retry_after import seconds_in
from moviesite.sources.tmdb.models import Problem

ENGLISH, CHINESE = "en-US", "zh-CN"
SECONDS_OF_SILENCE, SECONDS_FOR_A_FILM = 3.0, 6.0
LONGEST_REPLY, LARGEST_POSTER, LONGEST_SUMMARY = 2**20, 5 * 2**20, 2000
POSTER_PATH = re.compile(r"/[\w-]{1,100}\.\w{3,4}", re.ASCII)
UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class TmdbError(Exception):
    def __init__(self, problem: Problem, retry_after: float | None = None) -> None:
        super().__init__(problem.value)
        self.problem, self.retry_after = problem, retry_after


class Entry(NamedTuple):
    tmdb_id: int
    imdb_id: str
    summary: str
    poster_path: str


def holds_no_key(record: logging.LogRecord) -> bool:
    return "api_key=" not in record.getMessage()


# httpx logs each URL at INFO, and the shorter kind of key is sent in the URL.
logging.getLogger("httpx").addFilter(holds_no_key)


class Tmdb:
    def __init__(self, http: httpx.Client) -> None:
        self.http = http
        self.start_film()

    def start_film(self) -> None:
        """The requests for one film share one allowance of time."""
        self.deadline = time.monotonic() + SECONDS_FOR_A_FILM

    def find(self, imdb_id: str, tmdb_id: str) -> Entry | None:
        """The IMDb id comes first: a data set's TMDB id may be a series', which is another film's number."""
        if imdb_id and (reply := self.ask(f"find/{imdb_id}", ENGLISH, external_source="imdb_id")):
            films = reply.get("movie_results")
            if not isinstance(films, list):
                raise TmdbError(Problem.BROKEN)
            if films:
                return read_entry(films[0])
        entry = self.film(tmdb_id, ENGLISH) if tmdb_id else None
        return None if entry and imdb_id and entry.imdb_id not in ("", imdb_id) else entry

    def film(self, tmdb_id: int | str, language: str) -> Entry | None:
        reply = self.ask(f"movie/{tmdb_id}", language)
        return read_entry(reply) if reply else None

    def picture(self, path: str) -> Picture | None:
        """The image host is not given the key."""
        content = self.get(f"{settings.TMDB_IMAGES_URL}/w500{path}", LARGEST_POSTER)
        try:
            return make_picture(BytesIO(content or b""))
        except InputError:
            return None

    def ask(self, path: str, language: str, **query: str) -> dict[str, Any] | None:
        key, headers = settings.TMDB_KEY, {}
        if not re.fullmatch(r"[\w.=-]+", key, re.ASCII):
            raise TmdbError(Problem.REFUSED)
        if "." in key:  # A read access token is a JWT.
            headers["Authorization"] = f"Bearer {key}"
        else:
            query["api_key"] = key
        content = self.get(f"{settings.TMDB_API_URL}/{path}", LONGEST_REPLY, query | {"language": language}, headers)
        if content is None:
            return None
        try:
            reply = json.loads(content)
        except (ValueError, RecursionError):
            reply = None
        if not (reply and isinstance(reply, dict)):
            raise TmdbError(Problem.BROKEN)
        return reply

    def get(
        self, url: str, most_bytes: int, query: dict[str, str] | None = None, headers: dict[str, str] | None = None
    ) -> bytes | None:
        """None for a 404."""
        content, timeout = bytearray(), min(self.time_left(), SECONDS_OF_SILENCE)
        try:
            with self.http.stream("GET", url, params=query, headers=headers, timeout=timeout) as response:
                if response.status_code == HTTPStatus.NOT_FOUND:
                    return None
                require_success(response)
                for piece in response.iter_bytes():
                    content += piece
                    if len(content) > most_bytes:
                        raise TmdbError(Problem.OVERSIZED)
                    self.time_left()
        except httpx.TimeoutException:
            raise TmdbError(Problem.SLOW) from None
        except (httpx.RemoteProtocolError, httpx.DecodingError):
            raise TmdbError(Problem.BROKEN) from None
        except (httpx.HTTPError, httpx.InvalidURL):
            raise TmdbError(Problem.UNREACHABLE) from None
        return bytes(content)

    def time_left(self) -> float:
        if (seconds := self.deadline - time.monotonic()) <= 0:
            raise TmdbError(Problem.SLOW)
        return seconds


def require_success(response: httpx.Response) -> None:
    if response.status_code == HTTPStatus.UNAUTHORIZED:
        raise TmdbError(Problem.REFUSED)
    if response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
        raise TmdbError(Problem.LIMITED, seconds_in(response.headers.get("Retry-After", "")))
    if not response.is_success:
        raise TmdbError(Problem.DOWN)


def read_entry(film: object) -> Entry:
    if not isinstance(film, dict) or not isinstance(film.get("id"), int):
        raise TmdbError(Problem.BROKEN)
    imdb_id, summary, path = (
        value if isinstance(value := film.get(name), str) else "" for name in ("imdb_id", "overview", "poster_path")
    )
    summary = UNSTORABLE.sub("", summary).strip()[:LONGEST_SUMMARY]
    return Entry(film["id"], imdb_id, summary, path if POSTER_PATH.fullmatch(path) else "")
