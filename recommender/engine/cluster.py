"""The pool of `pools.py` on a dask.distributed cluster. Its workers import the engine and nothing else of the site."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, is_dataclass
from typing import Any, TypeVar
from uuid import uuid4

import dask
from dask.utils import funcname
from distributed import Client, KilledWorker, Security, rpc, wait
from distributed.client import ClosedClientError
from distributed.comm.core import CommClosedError

from recommender.engine.fingerprint import fingerprint
from recommender.engine.pools import Held, Pool, unwrap

T = TypeVar("T")

CONNECT_SECONDS = 10
# Dask itself would wait for ever, and with it every later precompute.
WORKERLESS_SECONDS = 60
SILENT_SECONDS = 120
LOOK_SECONDS = 5
SETTINGS = {"distributed.admin.large-graph-warning-threshold": "1 PB"}


class ClusterError(Exception):
    """The cluster cannot do the work. The message is for the operator."""


@dataclass(frozen=True)
class Sized:
    """Dask cannot see how large a dataclass of arrays is, and needs to in order to manage memory."""

    value: Any

    def __sizeof__(self) -> int:
        return count_bytes(self.value)


def count_bytes(value: Any) -> int:
    if is_dataclass(value):
        return sum(map(count_bytes, vars(value).values()))
    return sum(map(count_bytes, value)) if isinstance(value, tuple | list) else getattr(value, "nbytes", 0)


def run(work: Callable[..., Any], *arguments: Any) -> Sized:
    return Sized(work(*(argument.value if isinstance(argument, Sized) else argument for argument in arguments)))


class WatchfulClient(Client):
    """A frozen scheduler keeps its connections open, and Dask's own client would wait on it for ever."""

    def sync(self, func: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        """Every call that waits for the scheduler goes through here."""

        async def watched(*args: Any, **kwargs: Any) -> Any:
            call, watch = asyncio.ensure_future(func(*args, **kwargs)), asyncio.create_task(self.watch())
            try:
                await asyncio.wait([call, watch], return_when=asyncio.FIRST_COMPLETED)
                return (call if call.done() else watch).result()
            finally:
                call.cancel()
                watch.cancel()

        return super().sync(watched, *args, **kwargs)  # type: ignore[no-untyped-call]

    async def watch(self) -> None:
        """A call may take as long as it needs, while the scheduler still answers."""
        scheduler: Any = self.scheduler
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            try:
                await asyncio.wait_for(scheduler.identity(), SILENT_SECONDS)
            except TimeoutError as error:
                message = f"The scheduler at {scheduler.address!r} has not answered for {SILENT_SECONDS} seconds."
                raise ClusterError(message) from error


class Cluster(Pool):
    def __init__(self, client: Client, workers: int) -> None:
        super().__init__(workers)
        self.client = client
        self.slots = [address for address, tasks in sorted(client.nthreads().items()) for _ in range(tasks)]

    @property
    def width(self) -> int:
        return len(self.slots)

    def hold(self, value: T, slot: int | None = None) -> Held[T]:
        """As a task, not by `scatter`: the scheduler then keeps a copy, and can repeat a lost worker's work."""
        return self.submit("hold", slot, Sized, value)

    def deal(self, values: Sequence[T]) -> list[Held[T]]:
        return [self.hold(value, place % self.width) for place, value in enumerate(values)]

    def start(self, work: Callable[..., T], *arguments: Any) -> Held[T]:
        slots = (argument.slot for argument in arguments if isinstance(argument, Held) and argument.slot is not None)
        return self.submit(funcname(work), next(slots, None), run, work, *map(unwrap, arguments))

    def submit(self, name: str, slot: int | None, *call: Any) -> Held[Any]:
        key, workers = f"{name}-{uuid4()}", None if slot is None else [self.slots[slot]]
        return Held(self.client.submit(*call, key=key, workers=workers, allow_other_workers=bool(workers)), slot)

    def fetch(self, held: Held[T]) -> T:
        while True:
            with suppress(TimeoutError), self.client.as_current():
                wait(held.content, timeout=LOOK_SECONDS)
                value: T = held.content.result().value
                return value
            await_workers(self.client)


@contextmanager
def connect(address: str, workers: int) -> Iterator[Cluster]:
    """`workers` is the threads that each task may use."""
    try:
        # A client would wait for ever on a port that accepts connections but is no scheduler, such as the dashboard's.
        kind = asyncio.run(asyncio.wait_for(kind_of_server(address), CONNECT_SECONDS))
    except Exception as error:  # Another protocol's answer can raise almost anything.
        raise ClusterError(f"No Dask scheduler answers at {address!r} ({str(error) or 'timed out'}).") from error
    if kind != "Scheduler":
        raise ClusterError(f"No Dask scheduler answers at {address!r}: it is a {kind}.")
    client: Client = WatchfulClient(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    with dask.config.set(SETTINGS):
        try:
            await_workers(client)
            check_versions(client)
            yield Cluster(client, workers)
        except KilledWorker as error:
            raise ClusterError("One task kept killing its worker, which may have too little memory.") from error
        except (CancelledError, ClosedClientError, CommClosedError) as error:
            raise ClusterError(f"The scheduler at {address!r} was lost.") from error
        finally:
            with suppress(TimeoutError):  # A frozen scheduler takes no goodbye.
                client.close()


async def kind_of_server(address: str) -> str:
    async with rpc(address, connection_args=Security().get_connection_args("client")) as server:
        return str((await server.identity())["type"])


def await_workers(client: Client) -> None:
    try:
        client.wait_for_workers(1, timeout=WORKERLESS_SECONDS)
    except TimeoutError as error:
        raise ClusterError(f"The cluster has had no worker for {WORKERLESS_SECONDS} seconds.") from error


def check_versions(client: Client) -> None:
    """Kernels check no bounds, so another version's would give wrong results in silence."""
    try:
        found = {"the scheduler": client.run_on_scheduler(fingerprint), **client.run(fingerprint)}
    except ImportError as error:
        raise ClusterError(f"The scheduler and every worker need moviesite installed ({error}).") from error
    ours = fingerprint()
    if others := [name for name, version in found.items() if version != ours]:
        raise ClusterError(f"Another version of moviesite is installed on {', '.join(others)}.")
