"""Keeps processes running, and makes sure that none outlives this one.

They are forked, so that they share what is already loaded and one that dies is back in a moment.
"""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import cast

logger = logging.getLogger(__name__)

STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM}
SECONDS_TO_STOP = 15
SECONDS_BETWEEN_STARTS = 1


class Supervisor:
    def __init__(self, services: Mapping[str, Callable[[], None]]) -> None:
        self.services = services
        self.processes: dict[str, BaseProcess] = {}
        self.last_start: dict[str, float] = {}
        # Children read this pipe. Nothing is written, so a read returns only when the supervisor has died.
        self.lifeline, self.held_end = os.pipe()

    def run(self, when_started: Callable[[], None]) -> None:
        """Returns on SIGINT or SIGTERM, once every process has ended."""
        for number in STOP_SIGNALS:
            signal.signal(number, signal.default_int_handler)
        try:
            with suppress(KeyboardInterrupt):
                for name in self.services:
                    self.start(name)
                when_started()
                while True:
                    self.restart_exited()
        finally:
            self.stop()

    def start(self, name: str) -> None:
        time.sleep(max(0, self.last_start.get(name, 0) + SECONDS_BETWEEN_STARTS - time.monotonic()))
        process = multiprocessing.get_context("fork").Process(target=self.run_child, args=[name], name=name)
        # A signal in between would leave a process that nobody knows to stop.
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        process.start()
        self.processes[name], self.last_start[name] = process, time.monotonic()
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        logger.info("Started the %s (pid %d)", name, process.pid)

    def run_child(self, name: str) -> None:
        # Its own process group can be killed as a whole, and does not get the terminal's Ctrl-C.
        os.setpgid(0, 0)
        os.close(self.held_end)
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
        with suppress(OSError):  # Linux alone has it.
            Path("/proc/self/comm").write_text(f"site-{name}")
        threading.Thread(target=self.die_with_supervisor, daemon=True).start()
        try:
            self.services[name]()
        except Exception:
            logger.exception("The %s failed", name)
            os._exit(1)
        os._exit(0)  # Python would wait for the threads of a job, which the next start takes up anyway.

    def die_with_supervisor(self) -> None:
        os.read(self.lifeline, 1)
        os.killpg(0, signal.SIGKILL)

    def restart_exited(self) -> None:
        # The timeout is for a process whose own children keep its sentinel open.
        wait([process.sentinel for process in self.processes.values()], timeout=0.2)
        for name, process in list(self.processes.items()):
            if not process.is_alive():
                logger.warning("The %s ended with status %d, and is started again", name, process.exitcode)
                kill_group(self.processes.pop(name))
                self.start(name)

    def stop(self) -> None:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        for process in self.processes.values():
            process.terminate()
        deadline = time.monotonic() + SECONDS_TO_STOP
        for process in self.processes.values():
            process.join(max(0, deadline - time.monotonic()))
            kill_group(process)
        logger.info("Stopped")


def kill_group(process: BaseProcess) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(cast(int, process.pid), signal.SIGKILL)
    process.join()
