"""A folder and a zip of it, read alike."""

import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from django.utils.translation import gettext as _

from moviesite.core.errors import InputError
from moviesite.files.archives import ZIP_ERRORS, check_archive

MAX_UNPACKED_BYTES = 2 * 2**30
MAX_FOLDER_DEPTH = 4
RATINGS_FILES = ["ratings.csv", "ratings.dat", "u.data"]

Bundle = dict[str, Callable[[], IO[bytes]]]
"""Opens each file by its name in lower case."""
Files = dict[PurePosixPath, Callable[[], IO[bytes]]]
"""Opens each file by its path in lower case."""


def is_bundle(path: Path) -> bool:
    """A workbook is a zip too, but is read as a table."""
    if path.is_dir():
        return True
    try:
        with zipfile.ZipFile(path) as archive:
            return not {"[Content_Types].xml", "mimetype"} & set(archive.namelist())
    except (OSError, *ZIP_ERRORS):
        return False


@contextmanager
def open_bundle(path: Path, name: str) -> Iterator[Bundle]:
    """The files of the outermost folder that holds ratings."""
    with open_files(path, name, MAX_UNPACKED_BYTES) as files:
        folder = outermost_folder((file for file in files if file.name in RATINGS_FILES), name)
        yield {file.name: opener for file, opener in files.items() if file.parent == folder}


@contextmanager
def open_files(path: Path, name: str, limit: int) -> Iterator[Files]:
    try:
        if path.is_dir():
            found = (file for depth in range(MAX_FOLDER_DEPTH) for file in sorted(path.glob("*/" * depth + "*")))
            yield tidied({str(file.relative_to(path)): partial(open_file, file) for file in found if file.is_file()})
        else:
            with zipfile.ZipFile(path) as archive:
                check_archive(archive, name, limit)
                entries = [entry for entry in archive.infolist() if not entry.filename.endswith("/")]
                yield tidied({entry.filename: partial(archive.open, entry) for entry in entries})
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


def tidied(files: Bundle) -> Files:
    """Without what macOS and Excel leave beside a file."""
    paths = {PurePosixPath(path.replace("\\", "/").lower()): opener for path, opener in files.items()}
    return {
        path: opener
        for path, opener in paths.items()
        if "__macosx" not in path.parts and not path.name.startswith((".", "~$"))
    }


def outermost_folder(files: Iterable[PurePosixPath], name: str) -> PurePosixPath | None:
    folders = {file.parent for file in files}
    depth = min((len(folder.parts) for folder in folders), default=0)
    outermost = sorted(folder for folder in folders if len(folder.parts) == depth)
    if len(outermost) > 1:
        message = _("%(file)s holds several sets of ratings (%(names)s). Give one at a time.")
        raise InputError(message % {"file": name, "names": ", ".join(map(str, outermost))})
    return outermost[0] if outermost else None
