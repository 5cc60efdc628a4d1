import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from moviesite.pages import regions


def test_two_requests_read_their_members_marks_at_the_same_time(monkeypatch):
    """In Python 3.11, `functools.cached_property` has one lock for all instances."""
    together = threading.Barrier(2)
    monkeypatch.setattr(regions, "user_context", lambda member: together.wait(10))

    with ThreadPoolExecutor(2) as threads:
        arrivals = threads.map(lambda name: regions.Regions(SimpleNamespace(user=name)).user_context, ["mei", "omar"])

    assert sorted(arrivals) == [0, 1]
