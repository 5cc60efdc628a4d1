"""A folder and a zip of it, read alike."""

import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from django.utils.translation import gettext as _

from moviesite.errors import InputError
from moviesite.tables import ZIP_ERRORS

MAX_UNPACKED_BYTES = 2 * 2**30
ENCRYPTED = 0x1
RATINGS_FILES = ["ratings.csv", "ratings.dat", "u.data"]

Bundle = dict[str, Callable[[], IO[bytes]]]
"""Opens each file by its name in lower case."""


def is_bundle(path: Path) -> bool:
    """A workbook is a zip too, but is read as a table."""
    if path.is_dir() or path.suffix.lower() == ".zip":
        return True
    try:
        with zipfile.ZipFile(path) as archive:
            return not {"[Content_Types].xml", "mimetype"} & set(archive.namelist())
    except (OSError, *ZIP_ERRORS):
        return False


@contextmanager
def open_bundle(path: Path, name: str) -> Iterator[Bundle]:
    try:
        if path.is_dir():
            files = [file for pattern in ("*", "*/*") for file in path.glob(pattern) if file.is_file()]
            yield top_folder({file.relative_to(path).as_posix(): partial(open_file, file) for file in files}, name)
        else:
            with zipfile.ZipFile(path) as archive:
                check_archive(archive, name)
                entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
                yield top_folder({entry.filename: partial(archive.open, entry) for entry in entries}, name)
    except ZIP_ERRORS as error:
        raise InputError(
            _("%(file)s is not a whole zip file. It may be cut off or damaged.") % {"file": name}
        ) from error
    except OSError as error:
        raise InputError(
            _("Cannot read %(file)s: %(cause)s.") % {"file": name, "cause": error.strerror or error}
        ) from error


def open_file(path: Path) -> IO[bytes]:
    return path.open("rb")


def check_archive(archive: zipfile.ZipFile, name: str) -> None:
    # zipfile never reads past the size that an entry declares.
    if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
        message = _("%(file)s unpacks to more than %(size)d GB.")
        raise InputError(message % {"file": name, "size": MAX_UNPACKED_BYTES >> 30})
    if any(entry.flag_bits & ENCRYPTED for entry in archive.infolist()):
        raise InputError(_("%(file)s is protected by a password.") % {"file": name})


def top_folder(files: Bundle, name: str) -> Bundle:
    """The files of the outermost folder that holds ratings."""
    paths = {PurePosixPath(path.replace("\\", "/").lower()): opener for path, opener in files.items()}
    folders = {path.parent for path in paths if path.name in RATINGS_FILES and "__macosx" not in path.parts}
    depth = min((len(folder.parts) for folder in folders), default=0)
    outermost = sorted(folder for folder in folders if len(folder.parts) == depth)
    if len(outermost) > 1:
        message = _("%(file)s holds several sets of ratings (%(names)s). Give one at a time.")
        raise InputError(message % {"file": name, "names": ", ".join(map(str, outermost))})
    return {path.name: opener for path, opener in paths.items() if path.parent in outermost}
