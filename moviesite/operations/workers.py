"""The two background processes. Each holds a lock for as long as it lives, which is how others can tell."""

import os

from huey.contrib.djhuey import HUEY

from moviesite.core import locks
from recommender.queues import trainer

QUEUES = {"worker": HUEY, "trainer": trainer}
# Training runs at a lower CPU priority than web requests.
TRAINER_NICENESS = 5


def work(name: str) -> None:
    # If the site is served twice, the second's workers stand by here.
    with locks.lock(name):
        if QUEUES[name] is trainer:
            os.nice(TRAINER_NICENESS)
        QUEUES[name].create_consumer(workers=1, max_delay=1).run()
