"""A member's history from another site, in whichever format it comes."""

from pathlib import Path

from moviesite.imports.histories.rows import History
from moviesite.imports.readers.cells import DateOrder


def read_history(path: Path, name: str, *, scale: int | None = None, dates: DateOrder | None = None) -> History:
    """Raises InputError, or UnstatedError whose `question` is the argument that the member has to give."""
    raise NotImplementedError
