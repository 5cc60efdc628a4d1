"""The two background processes. Each holds a lock for as long as it lives, which is how others can tell."""

from huey.contrib.djhuey import HUEY

from moviesite.core import locks
from moviesite.core.priority import give_way_to_requests
from recommender.queues import trainer

QUEUES = {"worker": HUEY, "trainer": trainer}


def work(name: str) -> None:
    # If the site is served twice, the second's workers stand by here.
    with locks.lock(name):
        if QUEUES[name] is trainer:
            give_way_to_requests()
        QUEUES[name].create_consumer(workers=1, max_delay=1).run()
