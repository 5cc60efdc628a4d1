import fcntl
from contextlib import ExitStack

from django.db import OperationalError

from moviesite.accounts.models import AccessPolicy
from moviesite.core import locks
from moviesite.operations import health, workers


def test_health_is_open_on_a_closed_site_and_follows_the_workers(db, client):
    AccessPolicy.objects.create(visitors_may_read=False)
    with ExitStack() as stack:
        for name in workers.QUEUES:
            fcntl.flock(stack.enter_context(locks.lock_file(name).open("a")), fcntl.LOCK_EX)
        alive = client.get("/health", headers={"Host": "any.test"}).json()

    released = {"status": "ok", "database": True, "disk": True, "worker": True, "model": False}
    assert alive == released | {"backup_age_seconds": None}
    assert client.get("/health").json() == alive | {"status": "degraded", "worker": False}


def test_health_fails_without_the_database(client, monkeypatch):
    def fail():
        raise OperationalError("connection refused")

    monkeypatch.setattr(health, "current_model", fail)
    reply = client.get("/health")
    assert (reply.status_code, reply.json()["status"]) == (503, "down")
