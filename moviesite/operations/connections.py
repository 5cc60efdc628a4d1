"""A web process: gunicorn's asyncio worker, on which a waiting client costs a socket and no thread.

As it comes, that worker takes any number of connections and waits for ever on a first request or a reader.
"""

import asyncio
import os
import resource
import time
from collections import Counter
from typing import Any, cast

from gunicorn.asgi.protocol import ASGIProtocol
from gunicorn.workers.gasgi import ASGIWorker

# The site's own databases, models and locks.
SPARE_FILES = 128
# Its socket, and the file that holds its request's body or its reply.
FILES_PER_CONNECTION = 2


def allow_connections(wanted: int) -> int:
    """Raises the limit on open files, which macOS sets at 256. Returns how many connections then fit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = SPARE_FILES + wanted * FILES_PER_CONNECTION
    if hard != resource.RLIM_INFINITY:
        files = min(files, hard)
    if soft != resource.RLIM_INFINITY and soft < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, hard))
    return max(1, (files - SPARE_FILES) // FILES_PER_CONNECTION)


class Connection(ASGIProtocol):  # type: ignore[misc]
    """Knows when its client last sent or read anything."""

    def connection_made(self, transport: asyncio.Transport) -> None:
        super().connection_made(transport)
        self.host = (transport.get_extra_info("peername") or [""])[0]
        self.last_active, self.unsent = time.monotonic(), 0
        self.worker.admit(self)

    def data_received(self, data: bytes) -> None:
        self.last_active = time.monotonic()
        super().data_received(data)

    def resume_writing(self) -> None:
        self.last_active = time.monotonic()
        super().resume_writing()

    def connection_lost(self, error: Exception | None) -> None:
        self.worker.connections.discard(self)
        super().connection_lost(error)

    def seconds_silent(self) -> float:
        if (unsent := self.transport.get_write_buffer_size()) != self.unsent:
            self.last_active, self.unsent = time.monotonic(), unsent
        return time.monotonic() - self.last_active

    def drop(self) -> None:
        self.worker.connections.discard(self)
        self.transport.abort()  # `close` would wait for the client to read the rest.


class Worker(ASGIWorker):  # type: ignore[misc]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.connections: set[Connection] = set()

    def run(self) -> None:
        self.most_connections = allow_connections(self.cfg.worker_connections)
        self.loop.run_until_complete(self.serve())

    async def serve(self) -> None:
        [listener] = self.sockets
        # asyncio accepts `backlog` connections at a go, and one process would take a whole crowd from the others.
        server = await self.loop.create_server(lambda: Connection(self), sock=listener.sock, backlog=1)
        listener.sock.listen(self.cfg.backlog)
        while self.alive and self.ppid == os.getppid():
            self.notify()
            self.drop_silent()
            await asyncio.sleep(0.5)
        server.close()
        deadline = time.monotonic() + self.cfg.graceful_timeout
        while self.is_answering() and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        for connection in list(self.connections):
            connection.drop()
        for task in (others := asyncio.all_tasks() - {cast(asyncio.Task[Any], asyncio.current_task())}):
            task.cancel()
        await asyncio.gather(*others, return_exceptions=True)

    def admit(self, connection: Connection) -> None:
        """When full, the address with the most connections loses its quietest, so a newcomer always gets in."""
        if len(self.connections) >= self.most_connections:
            counts = Counter(other.host for other in self.connections)
            min(self.connections, key=lambda other: (-counts[other.host], other.last_active)).drop()
        self.connections.add(connection)

    def drop_silent(self) -> None:
        for connection in list(self.connections):
            if connection.seconds_silent() > self.cfg.keepalive:
                connection.drop()

    def is_answering(self) -> bool:
        return bool(self.asgi.under_way) or any(one.transport.get_write_buffer_size() for one in self.connections)
