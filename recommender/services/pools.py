"""Choose where a precompute runs."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from django.conf import settings

from moviesite.core.errors import InputError
from recommender.engine.pools import Pool


def default_workers() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def open_pool(workers: int | None, scheduler: str | None) -> Iterator[Pool]:
    """This machine, or the cluster of the Dask scheduler at this address or else at the site's own."""
    if not (scheduler := scheduler or settings.SCHEDULER):
        yield Pool(workers or default_workers())
        return
    if not find_spec("distributed"):
        raise InputError("A cluster needs Dask, which comes with the `cluster` extra: pip install '.[cluster]'")
    from recommender.engine import cluster

    try:
        with cluster.connect(scheduler, workers or 1) as pool:
            yield pool
    except cluster.ClusterError as error:
        raise InputError(f"{error} The model in use is unchanged.") from error
