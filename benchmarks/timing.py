"""Stopwatches for the engine's benchmarks."""

import time
import timeit
from contextlib import contextmanager
from dataclasses import dataclass


@contextmanager
def timed(job, repeats=1):
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(f"{job}: {(time.perf_counter() - wall) / repeats:.4f} s, CPU {(time.process_time() - cpu) / repeats:.4f} s")


def best_seconds(work, *arguments):
    return min(timeit.repeat(lambda: work(*arguments), number=1, repeat=50))


@dataclass(frozen=True)
class KernelSpeed:
    """One call on one thread."""

    name: str
    seconds: float
    multiplications: int  # of single floats, with or without an addition
    bytes_read: int  # from memory or a cache

    def __str__(self):
        rates = (count / self.seconds / 1e9 for count in (self.multiplications, self.bytes_read))
        return "{}: {:.3f} ms, {:.0f} billion multiplications and {:.0f} GB a second".format(
            self.name, 1000 * self.seconds, *rates
        )
