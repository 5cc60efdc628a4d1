"""Pictures' files in the data folder. A row points to them by a name, which is never used for another picture."""

import time
from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.db import transaction

from moviesite.files.pictures import Picture

YEAR, HOUR = 365 * 86_400, 3600


@dataclass(frozen=True)
class PictureFolder:
    name: str
    widths: tuple[int, ...]

    def path(self) -> Path:
        return Path(settings.DATA_DIR, self.name)

    def file_of(self, name: str, width: int) -> Path:
        return self.path() / f"{name}-{width}.webp"

    def files_of(self, name: str) -> list[Path]:
        return [self.file_of(name, width) for width in self.widths]

    def write(self, name: str, picture: Picture) -> None:
        self.path().mkdir(exist_ok=True)
        for width, content in picture.items():
            self.file_of(name, width).write_bytes(content)

    def discard(self, name: str) -> None:
        def delete_files() -> None:
            for file in self.files_of(name):
                file.unlink(missing_ok=True)

        if name:
            transaction.on_commit(delete_files)

    def sweep(self, in_use: Container[str]) -> None:
        """Delete what a crash or a rollback left behind. A new file may belong to a transaction that is still open."""
        for file in self.path().glob("*.webp"):
            if file.name.rpartition("-")[0] not in in_use and file.stat().st_mtime < time.time() - HOUR:
                file.unlink(missing_ok=True)
