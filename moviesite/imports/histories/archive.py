"""The files of an uploaded ZIP or folder, of which one may be bad without harm to the rest."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from django.utils.translation import gettext as _

from moviesite.core.errors import InputError
from moviesite.files.tables import NoHeaderError
from moviesite.imports.histories import files
from moviesite.imports.histories.reading import Reading
from moviesite.imports.readers.bundle import Files
from moviesite.imports.readers.cells import UnstatedError


@dataclass
class Archive:
    reading: Reading
    files: Files
    unread: dict[PurePosixPath, InputError] = field(default_factory=dict)

    def content(self, path: PurePosixPath) -> bytes:
        return files.read_part(self.files[path], path.name)

    @contextmanager
    def setting_aside(self, path: PurePosixPath, *, may_ask: bool = True) -> Iterator[None]:
        """A file that cannot be read adds nothing. A question or a passed limit still stops the whole upload."""
        sizes = [(found, len(found)) for found in vars(self.reading).values() if isinstance(found, list)]
        try:
            yield
        except InputError as error:
            if isinstance(error, files.LimitError) or (may_ask and isinstance(error, UnstatedError)):
                raise
            for found, size in sizes:
                del found[size:]
            self.unread[path] = error

    def report_unread(self) -> None:
        """Where nothing else was read, the upload is refused with the most telling cause."""
        reading = self.reading
        if self.unread and not (reading.rows or reading.skipped or reading.failed or reading.lists):
            raise min(self.unread.values(), key=lambda error: isinstance(error, NoHeaderError))
        for path, error in self.unread.items():
            cause = _("It is damaged, or is not a film history.") if isinstance(error, NoHeaderError) else error
            reading.notes.append(_("%(file)s was left out. %(cause)s") % {"file": path, "cause": cause})
