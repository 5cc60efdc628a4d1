"""The scans over all names at once, against slow and obvious ones."""

import random
from itertools import product

from rapidfuzz.distance import OSA

from moviesite.catalog.search.pinyin import Sounds, readings
from moviesite.catalog.search.text import NameText
from moviesite.catalog.search.typos import near_spans


def words(rng, letters, count, lengths):
    return ["".join(rng.choices(letters, k=rng.randint(*lengths))) for _ in range(count)]


def test_a_key_is_found_in_exactly_the_names_that_hold_it():
    rng = random.Random(0)
    names = words(rng, "abc梦 ", 200, (0, 9))
    text = NameText(names)

    for key in words(rng, "abcd梦", 100, (1, 4)):
        assert set(text.name_at[text.find(key)]) == {n for n, name in enumerate(names) if key in name.replace(" ", "")}


def test_no_name_within_the_allowed_typos_is_missed():
    rng = random.Random(0)
    names = words(rng, "xyz", 300, (3, 15))
    text = NameText(names)

    for key in words(rng, "xyz", 100, (5, 14)):
        allowed = range(1, 2 + (len(key) >= 11))
        near = {n for n, name in enumerate(names) for end in range(16) if OSA.distance(key, name[:end]) in allowed}
        assert {n for _, spans in near_spans(text, key) for n in text.name_at[spans.places]} == near


def test_every_combination_of_readings_spells_the_whole_name():
    names = words(random.Random(0), "重长行乐西安先", 40, (1, 4))
    text = NameText(names)
    sounds = Sounds(text)

    def initials(character):
        return {one[:length] for one in readings(character) for length in (1, 2 if one[1:2] == "h" else 1)}

    for walk, spell in ((sounds.in_full, readings), (sounds.by_initials, initials)):
        spelt = [set(map("".join, product(*map(spell, name)))) for name in names]
        for key in set().union(*spelt):
            whole = {n for places, starts, ends in walk(key) for n in text.name_at[places[starts & ends]]}
            assert whole == {n for n, keys in enumerate(spelt) if key in keys}
