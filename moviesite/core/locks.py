"""File locks in the data folder, which coordinate a site's processes. A lock is released when its process ends."""

import fcntl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout

SERVED = "served"  # shared by every process of `serve`
BACKUP = "backup"  # one backup or restore at a time
IMPORT = "import"  # one operator's import at a time, since each holds ids between its transactions
TMDB = "tmdb"  # the worker or `fetch_posters`, so that no film is asked for twice
WIKIDATA = "wikidata"  # one query at a time, whichever process sends it


def lock_file(name: str) -> Path:
    return Path(settings.DATA_DIR, f"{name}.lock")


def lock(name: str, *, timeout: float = -1) -> FileLock:
    return FileLock(lock_file(name), timeout=timeout)


def is_held(name: str) -> bool:
    """Whether a process holds it exclusively. The probe is a shared lock, so two probes do not block each other."""
    try:
        with lock_file(name).open() as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        return False
    return False


@contextmanager
def if_free(*names: str) -> Iterator[bool]:
    """Holds all of these locks and gives True, or holds none and gives False."""
    with ExitStack() as held:
        are_ours = True
        try:
            for name in names:
                held.enter_context(lock(name, timeout=0))
        except Timeout:
            held.close()
            are_ours = False
        yield are_ours
