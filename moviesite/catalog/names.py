"""How names are compared, and which one a reader sees."""

import re
import unicodedata

from django.utils.translation import get_language

HAN = re.compile(r"[\u3400-\u9fff]")
MAX_NAME_LENGTH = 300


def reads_chinese() -> bool:
    return (get_language() or "").startswith("zh")


def in_readers_language(english: str, chinese: str) -> str:
    return (chinese or english) if reads_chinese() else (english or chinese)


def is_chinese(text: str) -> bool:
    return HAN.search(text) is not None


def fold(name: str) -> str:
    """Drop case, width, accents, spaces and punctuation: `Léon: The Professional` is `leontheprofessional`."""
    letters = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name).casefold()))
    return (letters or name.strip())[:MAX_NAME_LENGTH]
