"""A restore's files wait beside the site's own, and replace them once the database has committed."""

import fcntl
import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from moviesite.core import locks
from moviesite.operations.backup.archive import Backup
from moviesite.operations.backup.files import SECRET_KEY, files_in_folders, in_data_folder


def staged(name: str = "") -> Path:
    return in_data_folder("restoring") / name


def database_stamp() -> str:
    """A restore runs every migration afresh, so the time of the first tells its database from any other."""
    recorder = MigrationRecorder(connection)
    first = recorder.migration_qs.order_by("pk").first() if recorder.has_table() else None
    return str(first.applied) if first else ""


def stage(backup: Backup) -> None:
    """Inside the transaction that restores the rows."""
    staged().mkdir(mode=0o700)
    for name in backup.manifest.files:
        backup.unpack(name, staged(name))
    staged("plan.draft").write_text(json.dumps({"stamp": database_stamp(), "files": backup.manifest.files}))
    staged("plan.draft").replace(staged("plan.json"))
    os.sync()


def settle_files() -> None:
    """Needs the backup lock. It can be cut short and run again."""
    plan = json.loads(staged("plan.json").read_text()) if staged("plan.json").exists() else None
    if plan and plan["stamp"] == database_stamp():
        move_in(plan["files"])
    staged("plan.json").unlink(missing_ok=True)
    shutil.rmtree(staged(), ignore_errors=True)


def move_in(names: list[str]) -> None:
    for name in set(files_in_folders()).difference(names):
        in_data_folder(name).unlink()
    for folder in in_data_folder("reference").glob("*"):
        with suppress(OSError):
            folder.rmdir()
    for name in names:
        if staged(name).exists():
            in_data_folder(name).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(staged(name), in_data_folder(name))
    shutil.rmtree(in_data_folder("models"), ignore_errors=True)
    os.sync()


def keep_restores_out() -> None:
    """For a server as it starts, and for as long as it or a child lives. It waits for a restore that is under way.

    One that was killed after its commit is completed, and one killed before it is cleared away.
    """
    fcntl.flock(os.open(locks.lock_file(locks.SERVED), os.O_RDWR | os.O_CREAT, 0o600), fcntl.LOCK_SH)
    if staged().exists():
        with locks.lock(locks.BACKUP):
            settle_files()
    with suppress(FileNotFoundError):
        settings.SECRET_KEY = in_data_folder(SECRET_KEY).read_text("ascii")
