"""Runs commands in processes that are forked ready, so that a kill lands in their work and not in Python's start."""

import multiprocessing
import os
import resource
import sys

forks = multiprocessing.get_context("forkserver")
forks.set_forkserver_preload(["benchmarks.victims_preloaded"])


class Command:
    def __init__(self, *arguments, largest_file=None):
        self.name = arguments[0]
        self.output, sender = forks.Pipe(duplex=False)
        self.process = forks.Process(target=run, args=[list(map(str, arguments)), sender, largest_file], daemon=True)
        self.process.start()
        sender.close()

    def finish(self):
        """Its exit status, and all that it printed."""
        with self.output, open(self.output.fileno(), closefd=False) as output:
            printed = output.read()
        self.process.join()
        return self.process.exitcode, printed


def run(arguments, sender, largest_file):
    from moviesite.cli import main

    for stream in (sys.stdout, sys.stderr):
        os.dup2(sender.fileno(), stream.fileno())
    if largest_file is not None:
        limit_file_size(0, largest_file)
    sys.argv[1:] = arguments
    main()


def limit_file_size(pid, size):
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
