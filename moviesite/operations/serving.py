"""The web server and the background processes, started and stopped together."""

import logging
import os
import socket
from collections.abc import Callable
from functools import partial
from urllib.request import getproxies_environment
from wsgiref.types import WSGIApplication

from django.core.management import call_command
from django.db import connections
from django.utils.module_loading import autodiscover_modules
from huey import crontab
from huey.contrib.djhuey import close_db

from moviesite.core import locks
from moviesite.core.commands import has_pending_migrations
from moviesite.core.errors import InputError
from moviesite.operations import web, workers
from moviesite.operations.backup import back_up_before_migrating, keep_restores_out, nightly
from moviesite.operations.checks import check_sqlite_version
from moviesite.operations.supervisor import Supervisor
from moviesite.web.limits import reset_counts
from recommender.queues import trainer
from recommender.services.trained import forget_model

logger = logging.getLogger(__name__)


# On the trainer's queue, so that it runs at a low priority and no import waits for it.
back_up_nightly = trainer.periodic_task(crontab(minute="*"), expires=60)(close_db(nightly.back_up_if_due))
back_up_at_start = trainer.on_startup()(close_db(nightly.back_up_if_due))


def migrate() -> None:
    for problem in check_sqlite_version():
        raise InputError(f"{problem.msg} {problem.hint}")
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
    ignore_system_proxies()

    def work(name: str) -> None:
        listener.close()
        workers.work(name)

    services = {"server": lambda: web.WebServer(application, listener, processes).run()}
    Supervisor(services | {name: partial(work, name) for name in workers.QUEUES}).run(announce)


def ignore_system_proxies() -> None:
    """On macOS, urllib asks the system for proxies unless a proxy variable is set, and that can crash after a fork.

    httpx and requests both ask urllib.
    """
    if not getproxies_environment():
        os.environ["no_proxy"] = "localhost"


def close_connections() -> None:
    """A connection that crosses a fork corrupts its database."""
    connections.close_all()
    for queue in workers.QUEUES.values():
        queue.storage.close()
