"""The web server: gunicorn, with several processes on one socket."""

import errno
import gc
import socket
import sys
from contextlib import suppress
from wsgiref.types import WSGIApplication

from django.db import DatabaseError, connections
from django.urls import reverse
from gunicorn.app.base import BaseApplication
from gunicorn.config import Config
from gunicorn.glogging import Logger
from threadpoolctl import threadpool_limits

from moviesite.catalog.search.index import current_index
from moviesite.core.errors import InputError
from moviesite.operations.connections import Worker
from moviesite.operations.gateway import Gateway
from recommender.services.pools import default_workers
from recommender.services.trained import current_model
from recommender.services.warmup import warm_up_classic, warm_up_model

THREADS = 4
# Threads already hand over the GIL at each query. To interrupt them every 5 ms as well only costs time.
SECONDS_BETWEEN_SWITCHES = 0.05
# Each thread keeps a connection, and PostgreSQL allows 100 unless told otherwise.
MOST_PROCESSES = 16
# With Python's default of 700, one page triggers dozens of garbage collections.
OBJECTS_BETWEEN_COLLECTIONS = 20_000
BACKLOG = 2048
OPTIONS = {
    "worker_class": Worker,
    "asgi_loop": "asyncio",
    "worker_connections": 1000,
    "backlog": BACKLOG,
    "timeout": 120,
    "graceful_timeout": 10,
    # How long any client may be silent. Longer than a proxy keeps an idle connection, or it would now and then post
    # into one that is closing.
    "keepalive": 130,
    "loglevel": "warning",
    "limit_request_line": 8190,
    "control_socket_disable": True,
    # Only the site's own settings say whether a proxy is to be believed.
    "forwarded_allow_ips": "",
}


def default_processes() -> int:
    return min(default_workers(), MOST_PROCESSES)


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=BACKLOG)
    except (OSError, TypeError) as error:
        fixes = {
            errno.EADDRINUSE: "the port is in use. Stop the program that has it, or choose another with --port",
            errno.EACCES: "only root may use that port. Choose one above 1023 with --port",
        }
        fix = fixes.get(getattr(error, "errno", 0), "it is not an address of this computer. Choose another with --host")
        raise InputError(f"Cannot listen on {host}:{port}: {fix}.") from error


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://{f'[{host}]' if ':' in host else host}:{port}"


def warm_up() -> None:
    reverse("home")  # imports every view
    warm_up_classic()
    current_index()
    if trained := current_model():
        warm_up_model(trained)
    # Freezing exempts everything loaded so far from garbage collection, which would otherwise pause requests.
    gc.collect()
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)


class SiteLogger(Logger):  # type: ignore[misc]
    def setup(self, cfg: Config) -> None:
        """Gunicorn's lines go through the site's own handler, which hides secrets."""
        super().setup(cfg)
        self.error_log.handlers, self.error_log.propagate = [], True


class WebServer(BaseApplication):  # type: ignore[misc]
    def __init__(self, application: WSGIApplication, listener: socket.socket, processes: int) -> None:
        self.application = application
        self.options = {"bind": f"fd://{listener.detach()}", "workers": processes, "logger_class": SiteLogger}
        super().__init__()

    def load_config(self) -> None:
        for name, value in (OPTIONS | self.options).items():
            self.cfg.set(name, value)

    def load(self) -> Gateway:
        """Runs in each new process before it takes a request. The model may be newer than at the start."""
        threadpool_limits(1)
        sys.setswitchinterval(SECONDS_BETWEEN_SWITCHES)
        with suppress(DatabaseError):  # The process must start anyway, to report the outage.
            warm_up()
        connections.close_all()
        return Gateway(self.application, THREADS)
