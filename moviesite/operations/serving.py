"""The web server and the background worker, started and stopped together."""

import gc
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from wsgiref.types import WSGIApplication

from django.conf import settings
from threadpoolctl import threadpool_limits
from waitress import create_server

from moviesite.catalog.search.index import current_index
from moviesite.errors import InputError
from recommender.services.trained import current_model
from recommender.services.warmup import warm_up_classic, warm_up_model

THREADS = 8
# With the usual 700, one page sets off dozens of collections.
OBJECTS_BETWEEN_COLLECTIONS = 20_000
WORKER_STOPS_WITHIN = 5


def serve(application: WSGIApplication, host: str, port: int, announce: Callable[[str], None]) -> None:
    """Runs until it is interrupted or terminated. `announce` gets the address once requests will be answered."""
    try:
        # Waitress would otherwise strip the proxy's headers before Django reads them.
        strip = not settings.BEHIND_HTTPS_PROXY
        server = create_server(application, host=host, port=port, threads=THREADS, clear_untrusted_proxy_headers=strip)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot listen on {host}:{port} ({error}). Choose another with --port.") from error
    warm_up()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with background_worker(), threadpool_limits(1):
        announce(f"http://{f'[{host}]' if ':' in host else host}:{getattr(server, 'effective_port', port)}/")
        server.run()


def warm_up() -> None:
    warm_up_classic()
    current_index()
    if trained := current_model():
        warm_up_model(trained)
    # What is loaded by now stays for good. Each full collection would otherwise stop a request to search all of it.
    gc.collect()
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)


@contextmanager
def background_worker() -> Iterator[None]:
    """A job that is cut short is taken up again at the next start."""
    worker = subprocess.Popen([sys.executable, "-m", "moviesite", "run_huey", "--quiet"])
    try:
        yield
    finally:
        worker.terminate()
        try:
            worker.wait(WORKER_STOPS_WITHIN)
        except subprocess.TimeoutExpired:
            worker.kill()
