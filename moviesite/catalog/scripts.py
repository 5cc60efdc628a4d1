"""Comparing what members write, in which punctuation and accents count: `C++` is not `C`."""

import unicodedata

from moviesite.catalog.names import HAN, fold_words


def fold_script(text: str) -> str:
    """Drop case and width, and simplify Chinese."""
    return HAN.sub(lambda character: fold_words(character[0]), unicodedata.normalize("NFKC", text).casefold())
