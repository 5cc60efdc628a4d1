"""The one folder that holds everything a site stores."""

import errno
import os
import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock


def of_user() -> Path:
    """For an installed site. It does not depend on the working folder, so every command finds the same one."""
    return Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share", "moviesite")


def prepare(folder: Path) -> str:
    """Create the folder, readable by its owner alone, and return the site's secret key."""
    key_file = folder / "secret_key"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Two processes starting on a new folder must end up with the same key.
        with FileLock(folder / "secret_key.lock"):
            key_file.touch(mode=0o600)
            if not os.access(folder, os.W_OK):
                raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
            if not key_file.read_text("ascii"):
                key_file.write_text(secrets.token_urlsafe(50), "ascii")
            return key_file.read_text("ascii")
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot write to the data folder {folder}: {error.strerror}. Set MOVIESITE_DATA_DIR to a writable folder."
        ) from error
