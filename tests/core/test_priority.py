import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest

from moviesite.core import locks
from moviesite.core.commands import SiteCommand
from moviesite.core.priority import BACKGROUND_NICENESS


class Command(SiteCommand):
    needs_migrated_site = False

    def handle(self, **options):
        self.niceness = os.nice(0)


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="elsewhere a thread has no priority of its own")
@pytest.mark.parametrize(
    ("name", "is_served", "gives_way"), [("backup", True, True), ("backup", False, False), ("serve", True, False)]
)
def test_a_command_gives_way_only_to_a_site_that_is_being_served(name, is_served, gives_way):
    command, usual = Command(), os.nice(0)
    with locks.lock("worker") if is_served else nullcontext(), ThreadPoolExecutor(1) as pool:
        pool.submit(command.run_from_argv, ["moviesite", name]).result()
    assert command.niceness == (max(usual, BACKGROUND_NICENESS) if gives_way else usual)
