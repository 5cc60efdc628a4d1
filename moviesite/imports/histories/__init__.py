"""A member's history from another site, in whichever format it comes."""

from pathlib import Path

from django.utils.translation import gettext as _

from moviesite.core.errors import InputError
from moviesite.db.bulk import collector_paused
from moviesite.files.encodings import Encoding
from moviesite.files.tables import NoHeaderError, read_file
from moviesite.imports.histories import files, zones
from moviesite.imports.histories.reading import Reading
from moviesite.imports.histories.recognition import read_bundle, read_content
from moviesite.imports.histories.rows import History, Privacy
from moviesite.imports.readers.bundle import is_bundle, open_files
from moviesite.imports.readers.cells import DateOrder


@collector_paused()
def read_history(
    path: Path,
    name: str,
    *,
    scale: int | None = None,
    dates: DateOrder | None = None,
    encoding: Encoding | None = None,
    zone: str = "",
    privacy: Privacy | None = None,
) -> History:
    """Raises InputError, or UnstatedError whose `question` is the argument that the member has to give."""
    reading = Reading(name, scale, dates, encoding=encoding, zone=zones.named(zone), privacy=privacy)
    try:
        if is_bundle(path):
            with open_files(path, name, files.MAX_UNPACKED_BYTES) as bundle:
                read_bundle(reading, bundle)
        else:
            read_content(reading, read_file(path, name, files.MAX_FILE_BYTES), name)
    except NoHeaderError as error:
        message = _(
            "%(file)s is not a film history that this site knows. Give an export from Douban, Letterboxd, IMDb, Trakt, "
            "NeoDB, Simkl, Yamtrack, Criticker, MovieLens or this site, or a table with a column named Title or 片名."
        )
        raise InputError(message % {"file": name}) from error
    return reading.history()
