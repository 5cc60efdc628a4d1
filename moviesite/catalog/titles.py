"""The forms of a title by which its other spellings are recognised."""

import re
from functools import lru_cache
from typing import NamedTuple

from moviesite.catalog.names import HAN, MAX_NAME_LENGTH, fold, fold_words

# Starts each stored key that is not a whole name, so that looking up a folded name never finds one.
DERIVED = "~"
ARTICLES = {"the", "a", "an", "le", "la", "les", "l", "el", "los", "las", "il", "der", "das", "die"}
CONJUNCTIONS = {"and", "et", "und", "与", "和"}
PART_WORDS = {"part", "pt", "vol", "volume", "chapter", "episode"}
ENGLISH_NUMBERS = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen twenty"
)
ROMAN_NUMBERS = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx"
CHINESE_NUMBERS = "一 二 三 四 五 六 七 八 九 十 十一 十二 十三 十四 十五 十六 十七 十八 十九 二十"
NUMBERS = {
    word: str(number)
    for words in (ENGLISH_NUMBERS, ROMAN_NUMBERS, CHINESE_NUMBERS)
    for number, word in enumerate(words.split(), 1)
}
INSTALMENTS = {number: int(number) for number in NUMBERS.values()}
WORD = re.compile(r"[0-9]+|[一二三四五六七八九十]+|[\u3400-\u9fff]|[^\s0-9\u3400-\u9fff]+")
SEPARATOR = re.compile(r"\s*(?:：|:(?![0-9])|\s[-–—]\s|——|,? or:?\s(?=\(|How\b))\s*")
CHINESE_PART = re.compile(r"第([0-9一二三四五六七八九十]+)[部集章]")
CHINESE_HALF = re.compile(r"(?:^|[\s(（]+)[上下][集部]?[)）]?$|[上下][集部]$")
# A subtitle that names a later part, or a film about the film.
ANOTHER_WORK = re.compile(
    r"\b(?:(?:part|pt|vol|volume|chapter|season) (?!(?:1|i|one)\b)|making of|behind the scenes|prologue|final)"
    r"|完结|终章|续集|后篇|前传|番外|幕后|特别篇|第.+季"
)
EMPHASIS = re.compile(r"[!?！？+*#]")


class Title(NamedTuple):
    """`plain`, `heads` and `tails` have no leading article, no "and", no "Part", and digits for numbers."""

    folded: str
    plain: str
    article: str
    is_emphatic: bool  # Mother! is not quite Mother
    words: int  # two Chinese characters count as one
    stem: str  # without a last number
    instalment: int  # that number, or 0
    heads: frozenset[str]  # without its subtitle
    tails: frozenset[str]  # without its franchise's name, or without the episode between the two

    @property
    def keys(self) -> set[str]:
        return {self.folded, self.plain, *self.heads, *self.tails}


@lru_cache(maxsize=50_000)
def read_title(name: str) -> Title:
    folded = fold(name)
    parts = [number_chinese_parts(part) for part in SEPARATOR.split(name) if part] or [name]
    words = [plain_words(part) for part in parts]
    whole = [word for part in words for word in part]
    plain = "".join(whole) or folded
    instalment = INSTALMENTS.get(whole[-1], 0) if len(whole) > 1 else 0
    stem = "".join(whole[:-1]) if instalment else plain
    heads, tails = {stem} if instalment == 1 else set(), set()
    for cut in range(1, len(parts)):
        head, tail = (["".join(part) for part in side] for side in (words[:cut], words[cut:]))
        if not (tail[0].isdigit() and len(tail) == 1) and not ANOTHER_WORK.search(fold_words(" ".join(parts[cut:]))):
            heads.add("".join(head))
        if not "".join(tail).isdigit():
            tails.add("".join(tail))
            tails.add(without_last_number(words[0]) + "".join(tail))
    length = sum(0.5 if HAN.match(word) else 1 for word in whole)
    shorter = (frozenset(forms - {"", plain}) for forms in (heads, tails))
    article = next((word for word in fold_words(name).split()[:1] if word in ARTICLES), "")
    return Title(folded, plain, article, bool(EMPHASIS.search(name)), int(length), stem, instalment, *shorter)


def number_chinese_parts(name: str) -> str:
    """`赤壁(下)` and `赤壁第二部` are both `赤壁 2`."""
    if name.isascii():
        return name
    return CHINESE_HALF.sub(lambda half: " 1" if "上" in half[0] else " 2", CHINESE_PART.sub(r" \1", name))


def plain_words(text: str) -> list[str]:
    words = WORD.findall(fold_words(text))
    if len(words) > 1 and words[0] in ARTICLES:
        del words[0]
    plain: list[str] = []
    for word in words:
        # A first I, V or X is a word: I, Robot.
        if word in NUMBERS and (plain or word not in "ivx"):
            word = NUMBERS[word]
        if word in INSTALMENTS and plain and plain[-1] in PART_WORDS:
            plain.pop()
        if word not in CONJUNCTIONS:
            plain.append(word)
    return plain


def without_last_number(words: list[str]) -> str:
    return "".join(words[:-1] if len(words) > 1 and words[-1] in INSTALMENTS else words)


def stored_keys(name: str) -> set[str]:
    """What `NameKey` holds for a name."""
    title = read_title(name)
    return {title.folded, *(derived(key) for key in title.keys if key != title.folded)}


def keys_to_look_up(name: str) -> set[str]:
    """The stored keys of every name that has a form in common with this one."""
    return {stored for key in read_title(name).keys for stored in (key[:MAX_NAME_LENGTH], derived(key))}


def derived(key: str) -> str:
    return (DERIVED + key)[:MAX_NAME_LENGTH]
