"""Work that brings its own threads keeps BLAS to one.

With more, rounding would depend on their number, and on a busy machine BLAS's threads can spin for seconds.
"""

from collections.abc import Callable
from functools import cache, wraps
from typing import ParamSpec, TypeVar

from threadpoolctl import ThreadpoolController

P = ParamSpec("P")
T = TypeVar("T")

# Finding the loaded libraries takes milliseconds, which is longer than some pieces of work.
_libraries = cache(ThreadpoolController)


def one_blas_thread(work: Callable[P, T]) -> Callable[P, T]:
    @wraps(work)
    def limited(*arguments: P.args, **named: P.kwargs) -> T:
        with _libraries().limit(limits=1, user_api="blas"):
            return work(*arguments, **named)

    return limited
