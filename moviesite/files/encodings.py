"""Which encoding a text file is in. chardet decides, and where it cannot, the person is asked."""

import codecs
import re
from contextlib import suppress
from enum import StrEnum
from itertools import islice

import chardet
from django.utils.translation import gettext as _

from moviesite.core.errors import InputError

# chardet's confidence in a short table is low even where it is right, so it is weighed against the runner-up's.
CLEAR_LEAD = 3
MAX_WORDS = 20_000
MAX_EXAMPLES = 5
# In every encoding here but UTF-16, no byte of a character is below "0".
NON_ASCII_WORD = re.compile(rb"[A-Za-z]{0,20}[\x80-\xff][0-9@-\xff]*")
NON_ASCII_CELL = re.compile(r'[^,;\t\r\n"]{0,40}[^\x00-\x7f][^,;\t\r\n"]{0,40}')


class Encoding(StrEnum):
    UTF_8 = "utf-8"
    UTF_16 = "utf-16"
    GB18030 = "gb18030"
    BIG5 = "big5"
    CP1252 = "cp1252"

    @property
    def codec(self) -> str:
        """Big5 is read with Hong Kong's additions."""
        return "big5hkscs" if self is Encoding.BIG5 else self.value


ENCODING_OF_CODEC = {encoding.codec: encoding for encoding in Encoding}
CODECS = [*ENCODING_OF_CODEC, "utf-8-sig", "utf-16-le", "utf-16-be"]


class DoubtfulEncodingError(InputError):
    """`readings` has the first doubtful cells as each candidate reads them, the likeliest candidate first."""

    def __init__(self, name: str, readings: dict[Encoding, list[str]]) -> None:
        examples = "; ".join(f"{encoding}: {', '.join(cells[:2])}" for encoding, cells in readings.items())
        message = _("The encoding of %(file)s is in doubt (%(examples)s). Choose one, or save the file as UTF-8.")
        super().__init__(message % {"file": name, "examples": examples})
        self.readings = readings


def not_text_error(name: str, encoding: Encoding | None = None) -> InputError:
    if encoding:
        return InputError(_("%(file)s is not text in %(encoding)s.") % {"file": name, "encoding": encoding})
    return InputError(_("%(file)s is not a text table. Save it as CSV in UTF-8.") % {"file": name})


def detect_codec(content: bytes, name: str) -> str:
    """`content` may be only the start of a file."""
    sample = telling_part(content)
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        max_bytes=len(sample) + 1,
        include_encodings=CODECS,
        prefer_superset=True,
        compat_names=False,
        no_match_encoding=None,
    )
    if guesses[0]["encoding"] is None and guesses[0]["confidence"]:  # it is sure that the file is binary
        raise not_text_error(name)
    confidences = {guess["encoding"]: guess["confidence"] for guess in guesses if guess["encoding"]}
    confidences = confidences or dict.fromkeys(ENCODING_OF_CODEC, 0.0)
    best, *others = confidences
    if sample.isascii() or all(confidences[best] > CLEAR_LEAD * confidences[other] for other in others):
        return best
    readings = {}
    for codec in confidences:
        with suppress(UnicodeError):
            readings[codec] = doubtful_cells(content, codec)
    if len(readings) < 2:
        return next(iter(readings), best)
    raise DoubtfulEncodingError(name, {ENCODING_OF_CODEC[codec]: cells for codec, cells in readings.items()})


def telling_part(content: bytes) -> bytes:
    """chardet scores only the first kilobytes, and English there outweighs a few Chinese titles."""
    if b"\0" in content.rstrip(b"\0"):  # UTF-16 cannot be cut into words before it is decoded
        return content
    if content.isascii():
        return b""
    return b"\n".join(dict.fromkeys(word[0] for word in islice(NON_ASCII_WORD.finditer(content), MAX_WORDS))) + b"\n"


def doubtful_cells(content: bytes, codec: str) -> list[str]:
    text = codecs.getincrementaldecoder(codec)().decode(content)
    return [cell[0].strip() for cell in islice(NON_ASCII_CELL.finditer(text), MAX_EXAMPLES)]
