"""The backups that `serve` makes by itself. The files are their only record, so nothing can claim one that is gone."""

import logging
import shutil
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from pathlib import Path

from django.conf import settings
from django.utils import timezone

from moviesite.core.errors import InputError
from moviesite.operations.backup.files import files_in_folders, in_data_folder
from moviesite.operations.backup.saving import back_up, site_tag

logger = logging.getLogger(__name__)

TIME_OF_NIGHT = time(4, 30)
LATE_AFTER = timedelta(hours=26)
RETRY_AFTER = timedelta(hours=1)
# Left free, so that a backup is never why a rating cannot be saved.
SPARE_BYTES = 100 * 2**20
GROWTH = 1.25


@dataclass(frozen=True, order=True)
class NightlyBackup:
    made: datetime
    path: Path

    @property
    def age(self) -> timedelta:
        return timezone.now() - self.made

    @property
    def is_late(self) -> bool:
        return self.age > LATE_AFTER


def folder() -> Path:
    return Path(settings.DATA_DIR, settings.BACKUP_DIR)


def name_format() -> str:
    """The tag tells this site's files from another's in a shared folder."""
    return f"nightly-%Y%m%d-%H%M%S-{site_tag()}.zip"


def stored() -> list[NightlyBackup]:
    """Oldest first. One that is dated ahead, by a clock that was wrong, counts once its time has come."""
    found, pattern = [], name_format()
    with suppress(OSError):
        for path in folder().glob("nightly-*.zip"):
            with suppress(ValueError):
                found.append(NightlyBackup(datetime.strptime(path.name, pattern).replace(tzinfo=UTC), path))
    return sorted(backup for backup in found if backup.made <= timezone.now())


def latest() -> NightlyBackup | None:
    return max(stored(), default=None)


def failure_file() -> Path:
    return in_data_folder("backup-failure.txt")


def last_failure() -> str | None:
    """Why the last attempt failed, if it did. It is empty if the disk was too full to say."""
    with suppress(OSError):
        return failure_file().read_text("utf-8", "replace")
    return None


def is_due() -> bool:
    now = timezone.localtime(timezone=timezone.get_default_timezone())
    with suppress(OSError):
        if 0 <= now.timestamp() - failure_file().stat().st_mtime < RETRY_AFTER.total_seconds():
            return False
    tonight = datetime.combine(now.date(), TIME_OF_NIGHT, now.tzinfo)
    last = latest()
    return last is None or last.made < (tonight if tonight <= now else tonight - timedelta(days=1))


def back_up_if_due() -> None:
    if not settings.BACKUPS_KEPT or not is_due():
        return
    try:
        back_up_and_rotate()
    except (InputError, OSError) as error:
        logger.error("The nightly backup failed: %s", error)
        with suppress(OSError):
            failure_file().write_text(str(error), "utf-8", "replace")
    else:
        failure_file().unlink(missing_ok=True)


def back_up_and_rotate() -> None:
    folder().mkdir(mode=0o700, exist_ok=True)
    make_room()
    saved = back_up(folder() / timezone.now().strftime(name_format()))
    if missing := saved.missing_files:
        logger.warning("The data folder lacks %d of the site's files, such as %s", len(missing), missing[0])
    for old in stored()[: -settings.BACKUPS_KEPT]:
        old.path.unlink()


def make_room() -> None:
    """Gives up the oldest backups, but never the newest, and none unless that frees enough."""
    sizes = {backup.path: backup.path.stat().st_size for backup in stored()}
    expected = sizes.popitem()[1] if sizes else size_of_files()
    lacking = int(expected * GROWTH) + SPARE_BYTES - shutil.disk_usage(folder()).free
    if lacking > sum(sizes.values()):
        raise InputError(f"The disk is too full. Free {lacking // 2**20 + 1:,} MB for {folder()}.")
    for path, size in sizes.items():
        if lacking > 0:
            logger.warning("The disk is nearly full, so %s is deleted early", path)
            path.unlink()
            lacking -= size


def size_of_files() -> int:
    total = 0
    for name in files_in_folders():
        with suppress(FileNotFoundError):
            total += in_data_folder(name).stat().st_size
    return total
