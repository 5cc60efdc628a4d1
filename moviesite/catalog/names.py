"""How names are compared, and which one a reader sees."""

import re
import unicodedata

from django.utils.translation import get_language

from moviesite.core.chinese import simplifier

HAN = re.compile(r"[\u3400-\u9fff]")
MAX_NAME_LENGTH = 300
# Unicode does not take these apart into a letter and an accent.
PLAIN_LETTERS = dict(zip("øłđðħıæœþ", ["o", "l", "d", "d", "h", "i", "ae", "oe", "th"], strict=True))


def reads_chinese() -> bool:
    return (get_language() or "").startswith("zh")


def in_readers_language(english: str, chinese: str) -> str:
    # Looking up the language is slow, and a name in one language needs no choice.
    return chinese if chinese and (not english or reads_chinese()) else english


def is_chinese(text: str) -> bool:
    return HAN.search(text) is not None


def fold(name: str) -> str:
    """Drop case, width, accents, spaces and punctuation, and simplify Chinese: `Léon 這個` is `leon这个`."""
    return (letters_of(name) or name.strip())[:MAX_NAME_LENGTH]


def letters_of(text: str) -> str:
    return fold_words(text).replace(" ", "")


def fold_words(text: str) -> str:
    """Like `fold`, but each separator becomes a space."""
    return text.translate(FOLDED)


class FoldedCharacters(dict[int, str]):
    """One character at a time, so that part of a name folds as it does inside the whole."""

    def __missing__(self, code: int) -> str:
        self[code] = "".join(map(fold_character, unicodedata.normalize("NFKD", chr(code)).casefold()))
        return self[code]


FOLDED = FoldedCharacters()


def fold_character(character: str) -> str:
    if not character.isalnum():
        return "" if unicodedata.category(character).startswith("M") else " "
    if is_chinese(character):
        # Twice, because 麼 becomes 么, which in turn becomes 幺.
        return str(simplifier().convert(simplifier().convert(character)))
    return PLAIN_LETTERS.get(character, character)
