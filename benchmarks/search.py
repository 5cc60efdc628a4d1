"""Search on a generated catalogue with Chinese and English names, in a temporary site.

python -m benchmarks.search [--films N] [--queries N]
"""

import argparse
import gc
import os
import random
import tempfile
import time
from functools import partial
from itertools import accumulate

import django
import numpy as np

COMMON_WORDS = """love man night last day life dead story house girl world time black blood dark city king war lost
    little american death big secret home red blue good woman star great christmas summer road heart dream return
    wild lady boy white moon island murder ghost river fire devil street shadow angel game"""
ONSETS = "b c d f g h l m n p r s t v w st br ch th sh tr gr cl k j"
RHYMES = "a e i o er an in on ar or en al is ing ed es y ent ion ell ight ow and est"
COMMON_CHARACTERS = (
    "的之人大爱天一小生我女夜情死神战王子年最后风你魔者国龙家与黑杀山记心奇传日美海星行无花恋时光春江湖重长乐"
)
SURNAMES = "王李张刘陈杨黄赵周吴徐孙朱马胡郭林何高梁郑罗宋谢唐韩曹许邓萧冯曾"


class Names:
    """Words and characters are drawn by Zipf's law, so that short queries match tens of thousands of names."""

    def __init__(self):
        self.random = rng = random.Random(0)
        syllables = [onset + rhyme for onset in ONSETS.split() for rhyme in RHYMES.split()]
        invented = ["".join(rng.choices(syllables, k=rng.choice([1, 2, 2, 3]))) for _ in range(40_000)]
        self.words = [*COMMON_WORDS.split(), *invented]
        # The first level of GB 2312 holds the 3,755 characters of everyday Chinese.
        everyday = [bytes([0xB0 + at // 94, 0xA1 + at % 94]).decode("gb2312") for at in range(3755)]
        self.characters = [*COMMON_CHARACTERS, *rng.sample(everyday, len(everyday))]
        self.weights = list(accumulate(1 / (rank + 10) for rank in range(len(self.words))))
        self.pool = self.draw(self.characters, 300_000)

    def draw(self, items, count):
        return self.random.choices(items, cum_weights=self.weights[: len(items)], k=count)

    def english(self):
        link = self.random.choice([" ", " ", " ", " of the ", " and ", " in "])
        first, *rest = (word.title() for word in self.draw(self.words, self.random.choice([1, 2, 2, 3, 3, 4])))
        return self.random.choice(["", "", "", "The "]) + first + (link + " ".join(rest) if rest else "")

    def chinese(self):
        return "".join(self.random.choices(self.pool, k=self.random.choice([2, 3, 4, 4, 4, 5, 6, 8])))

    def person(self):
        english = " ".join(word.title() for word in self.random.choices(self.words[50:9000], k=2))
        return english, self.random.choice(SURNAMES) + self.chinese()[:2]


def fill_catalogue(count):
    from django.db import transaction

    from moviesite.catalog.indexing import index_names
    from moviesite.catalog.models import Alias, Film, OutsideId, Person
    from moviesite.db.bulk import insert_rows
    from moviesite.ratings.models.derived import Renown

    names, ids = Names(), range(1, count + 1)
    rng = names.random
    films = [(pk, names.chinese(), names.english(), "", rng.randint(1930, 2025), "", "") for pk in ids]
    people = [(pk, *names.person()) for pk in ids]
    with transaction.atomic():
        fields = ["id", "title_zh", "title_en", "original_title", "year", "summary_zh", "summary_en"]
        insert_rows(Film, fields, films)
        insert_rows(Alias, ["film_id", "name"], [(pk, rng.choice([names.chinese, names.english])()) for pk in ids[::2]])
        insert_rows(Person, ["id", "name_en", "name_zh"], people)
        for relation, each in ((Film.directors, 1), (Film.cast, 3)):
            credits = {(pk, 1 + int(count * rng.random() ** 1.7)) for pk in ids for _ in range(each)}
            insert_rows(relation.through, ["film_id", "person_id"], sorted(credits))
        insert_rows(OutsideId, ["film_id", "source", "value"], [(pk, "imdb", f"tt{pk:07d}") for pk in ids])
        insert_rows(Renown, ["film_id", "popularity"], [(pk, 50_000 / pk) for pk in ids])
        index_names(ids)
    return films, people


def kinds_of_query(rng):
    """Each makes a query from a film's Chinese title, English title, year and id, and a person's names."""
    from opencc import OpenCC
    from pypinyin import lazy_pinyin

    traditional = OpenCC("s2tw")

    def mistype(text, letters):
        at = rng.choice([at for at, letter in enumerate(text) if letter != " "])
        return text[:at] + rng.choice(letters.replace(text[at].lower(), "")) + text[at + 1 :]

    return {
        "English title": lambda film, person: film[2],
        "first letter": lambda film, person: film[2][:1],
        "first three letters": lambda film, person: film[2][:3],
        "words in another order": lambda film, person: " ".join(reversed(film[2].split())),
        "one character": lambda film, person: film[1][:1],
        "two characters": lambda film, person: film[1][:2],
        "Traditional": lambda film, person: traditional.convert(film[1]),
        "pinyin": lambda film, person: "".join(lazy_pinyin(film[1])),
        "initials": lambda film, person: "".join(syllable[0] for syllable in lazy_pinyin(film[1])),
        "English typo": lambda film, person: mistype(film[2], "aeiourst"),
        "pinyin typo": lambda film, person: mistype("".join(lazy_pinyin(film[1])), "aeiounhg"),
        "Chinese typo": lambda film, person: mistype(film[1], COMMON_CHARACTERS),
        "title and year": lambda film, person: f"{film[2]} {film[4]}",
        "typo and year": lambda film, person: f"{mistype(film[2], 'aeiourst')} {film[4]}",
        "person": lambda film, person: rng.choice(person[1:]),
        "as pages print it": lambda film, person: f"{film[1]} {film[2]} ({film[4]})",
        "person and title": lambda film, person: person[2] + film[1],
        "person and year": lambda film, person: f"{person[1].split()[-1]} {film[4]}",
        "no such film": lambda film, person: " ".join([*film[2].split()[:2], *person[1].split()]),
        "IMDb link": lambda film, person: f"https://www.imdb.com/title/tt{film[0]:07d}/",
    }


def milliseconds(function, *arguments):
    start = time.process_time()
    result = function(*arguments)
    return (time.process_time() - start) * 1000, result


def measure(film_count, query_count):
    from django.contrib.auth.models import AnonymousUser
    from django.core.management import call_command
    from django.test import Client

    from moviesite.catalog.models import Film
    from moviesite.pages.views.search import found_films

    search = partial(found_films, AnonymousUser())
    call_command("migrate", verbosity=0)
    films, people = fill_catalogue(film_count)
    rng, client = random.Random(1), Client(HTTP_HOST="localhost")
    print(f"{len(films):,} films and {len(people):,} people; CPU time in ms")
    print(f"first search, which reads every name: {milliseconds(search, 'love')[0]:.0f}")
    Film.objects.create(title_en="Brand New", title_zh="崭新")
    print(f"first search after a film is added: {milliseconds(search, 'brand new')[0]:.1f}")
    client.get("/search/", {"q": "lovve"})
    gc.collect()  # the generated rows, which a site would not hold
    print(f"{'query':24}{'median':>8}{'95%':>8}{'worst':>8}{'page 95%':>10}{'film in top 6':>15}")
    for kind, make in kinds_of_query(rng).items():
        # People look for the better-known films.
        wanted = rng.choices(films[: len(films) // 20], k=query_count)
        queries = [make(film, rng.choice(people)) for film in wanted]
        times, results = zip(*(milliseconds(search, query) for query in queries), strict=True)
        pages = [milliseconds(client.get, "/search/", {"q": query})[0] for query in queries]
        hits = np.mean([film[0] in found[:6] for film, found in zip(wanted, results, strict=True)])
        share = "" if kind.startswith(("person", "no such")) else f"{hits:.0%}"
        figures = "".join(f"{figure:8.1f}" for figure in np.percentile(times, [50, 95, 100]))
        print(f"{kind:24}{figures}{np.percentile(pages, 95):10.1f}{share:>15}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--films", type=int, default=200_000)
    parser.add_argument("--queries", type=int, default=50, help="of each kind")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(MOVIESITE_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="moviesite.settings")
        django.setup()
        measure(options.films, options.queries)


if __name__ == "__main__":
    main()
