"""An empty site on SQLite, in this process."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path

import django
from django.core.management import call_command


@contextmanager
def temporary_site():
    """Yields its data folder. Import models only inside it."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(MOVIESITE_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="moviesite.settings")
        django.setup()
        call_command("migrate", verbosity=0)
        yield Path(folder)
