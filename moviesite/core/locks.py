"""Files in the data folder by which a site's processes see one another. A lock ends with its process."""

import fcntl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.conf import settings
from filelock import FileLock, Timeout

SERVED = "served"  # shared by every process of `serve`
BACKUP = "backup"  # backups and restores take turns
IMPORT = "import"  # so do operators' imports, which hold films' and members' ids between their transactions
TMDB = "tmdb"  # so do the worker and `fetch_posters`, so that no film is asked for twice
WIKIDATA = "wikidata"  # one query at a time, whichever process sends it


def lock_file(name: str) -> Path:
    return Path(settings.DATA_DIR, f"{name}.lock")


def lock(name: str, *, timeout: float = -1) -> FileLock:
    return FileLock(lock_file(name), timeout=timeout)


def is_held(name: str) -> bool:
    """By one process alone. Asking takes a shared lock, so that two who ask at once do not see each other."""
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
