"""The one folder that holds everything a site stores."""

import secrets
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock


def prepare(folder: Path) -> str:
    """Create the folder, readable by its owner alone, and return the site's secret key."""
    key_file = folder / "secret_key"
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Two processes starting on a new folder must end up with the same key.
        with FileLock(folder / "secret_key.lock"):
            key_file.touch(mode=0o600)
            if not key_file.read_text("ascii"):
                key_file.write_text(secrets.token_urlsafe(50), "ascii")
            return key_file.read_text("ascii")
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot write to the data folder {folder}: {error.strerror}. Set MOVIESITE_DATA_DIR to a writable folder."
        ) from error
