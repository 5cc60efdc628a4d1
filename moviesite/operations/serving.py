"""The web server and the background processes, started and stopped together."""

import logging
import socket
from collections.abc import Callable
from functools import partial
from wsgiref.types import WSGIApplication

from django.core.management import call_command
from django.db import connections
from django.utils.module_loading import autodiscover_modules

from moviesite.core import locks
from moviesite.core.commands import has_pending_migrations
from moviesite.operations import web, workers
from moviesite.operations.backup import back_up_before_migrating, keep_restores_out
from moviesite.operations.supervisor import Supervisor
from moviesite.web.limits import reset_counts
from recommender.services.trained import forget_model

logger = logging.getLogger(__name__)


def migrate() -> None:
    if locks.is_held(locks.SERVED):
        logger.info("Waiting for a restore or a large import to end")
    keep_restores_out()
    with locks.lock("migrate"):
        if has_pending_migrations():
            if backup := back_up_before_migrating():
                logger.info("Backed up to %s before migrating", backup)
            call_command("migrate", verbosity=0, skip_checks=False)


def serve(application: WSGIApplication, listener: socket.socket, processes: int, announce: Callable[[], None]) -> None:
    """Runs until it is interrupted or terminated. Requests will be answered once `announce` is called."""
    autodiscover_modules("tasks")
    web.warm_up()
    # Its files would stay on the disk for as long as this process had them mapped.
    forget_model()
    if not locks.is_held("worker"):
        reset_counts()
    close_connections()

    def work(name: str) -> None:
        listener.close()
        workers.work(name)

    services = {"server": lambda: web.WebServer(application, listener, processes).run()}
    Supervisor(services | {name: partial(work, name) for name in workers.QUEUES}).run(announce)


def close_connections() -> None:
    """A connection that crosses a fork corrupts its database."""
    connections.close_all()
    for queue in workers.QUEUES.values():
        queue.storage.close()
