"""The health check, for monitors and load balancers."""

import logging
import shutil

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.cache import add_never_cache_headers

from moviesite.accounts.middleware import Handler
from moviesite.core import locks
from moviesite.core.outages import describe_outage
from moviesite.operations import workers
from moviesite.operations.backup import nightly
from recommender.services.trained import current_model

logger = logging.getLogger(__name__)

PATHS = {"/health", "/health/"}
SMALLEST_FREE_BYTES = 16 * 2**20


def answer_health_checks(get_response: Handler) -> Handler:
    """It comes first, so that it needs no sign-in, no HTTPS and no particular host name."""

    def middleware(request: HttpRequest) -> HttpResponse:
        return health() if request.path_info in PATHS else get_response(request)

    return middleware


def health() -> HttpResponse:
    try:
        database, model = True, current_model() is not None
    except Error as error:
        logger.error("%s", describe_outage(error) or error)
        database = model = False
    disk = shutil.disk_usage(settings.DATA_DIR).free >= SMALLEST_FREE_BYTES
    parts = {"database": database, "disk": disk, "worker": all(map(locks.is_held, workers.QUEUES))}
    # Without a worker or a free disk, members can still read, and a load balancer should let them.
    status = "down" if not database else "ok" if all(parts.values()) else "degraded"
    backup = nightly.latest()
    facts = {"model": model, "backup_age_seconds": int(backup.age.total_seconds()) if backup else None}
    response = JsonResponse({"status": status, **parts, **facts}, status=200 if database else 503)
    add_never_cache_headers(response)
    return response
