"""Download MovieLens's small data set."""

import time
from collections.abc import Callable
from pathlib import Path

import httpx
from django.conf import settings
from django.utils.translation import gettext as _

from moviesite.core.errors import InputError
from moviesite.sources.proxies import ProxyTransport

FILE_NAME = "ml-latest-small.zip"
# The file has 1 MB. Members' imports wait for the worker meanwhile.
MOST_MEGABYTES = 20
MOST_SECONDS = 120
LONGEST_SILENCE = 20


def download(folder: Path, report: Callable[[float], object]) -> Path:
    """`report` is given the share that has arrived."""
    path, deadline = folder / FILE_NAME, time.monotonic() + MOST_SECONDS
    client = httpx.Client(transport=ProxyTransport(), timeout=LONGEST_SILENCE, headers={"Accept-Encoding": "identity"})
    try:
        with client, client.stream("GET", f"{settings.GROUPLENS_URL}/{FILE_NAME}") as reply, path.open("wb") as file:
            if reply.status_code != httpx.codes.OK:
                raise InputError(_("GroupLens answered with status %(status)d.") % {"status": reply.status_code})
            length = int(reply.headers.get("Content-Length", 0))
            for chunk in reply.iter_raw():
                file.write(chunk)
                if max(length, file.tell()) > MOST_MEGABYTES * 2**20:
                    raise InputError(_("That is too large. The limit is %(size)d MB.") % {"size": MOST_MEGABYTES})
                if time.monotonic() > deadline:
                    raise InputError(_("The download took over %(seconds)d seconds.") % {"seconds": MOST_SECONDS})
                report(file.tell() / length if length else 0)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise InputError(_("GroupLens could not be reached: %(cause)s") % {"cause": error}) from error
    return path
