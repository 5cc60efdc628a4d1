"""Fills an empty site with generated members, marks, reviews, tags, lists and follows. Needs Django set up."""

import time
from contextlib import contextmanager

import numpy as np
from django.db import connection, transaction
from django.utils import timezone

from benchmarks.busy_screenings import add_screenings
from benchmarks.generate import GENRES, generate
from benchmarks.search import Names, fill_catalogue
from moviesite.accounts.models import Block, Follow, Member
from moviesite.catalog.models import Country, Film, Genre
from moviesite.db.bulk import collector_paused, insert_rows
from moviesite.ratings.changes import Entry, record
from moviesite.ratings.models import FilmList, ListEntry, Mark, Renown, Report, Review, Tag, Viewing, Vote
from moviesite.ratings.scores import recount_scores
from recommender.engine.data import DAY

MARKS_PER_MEMBER, COUNTRIES = 165, 40
# Films with a mark: enough for the longest history, and on a large site as many as MovieLens 25M has for its size.
MARKED_FILMS, MARKS_PER_FILM = 15_000, 400
ROWS_AT_ONCE = 200_000
LONG_HISTORIES = {"keen": 1_000, "devoted": 10_000}
# Shares of all marks.
LAST_WEEK, WISHED, PRIVATE, IMPORTED, REVIEWED, TAGGED, REWATCHED = 0.02, 0.1, 0.03, 0.5, 0.15, 0.12, 0.02
FAMOUS = 50
TAGS = [f"tag{rank}" for rank in range(2000)]


def build(film_count, mark_count):
    rng, now = np.random.default_rng(0), int(time.time())
    marked_films = min(film_count, max(MARKED_FILMS, mark_count // MARKS_PER_FILM))
    with collector_paused(), transaction.atomic():
        fill_catalogue(film_count)
        Renown.objects.all().delete()
        data = generate(mark_count // MARKS_PER_MEMBER, marked_films, mark_count)
        label_films(rng, film_count, data.facts.genres)
        names = [*(f"member{number}" for number in range(1, len(data.marks) + 1)), *LONG_HISTORIES]
        Member.objects.bulk_create(Member(pk=pk, username=name) for pk, name in enumerate(names, 1))
        Member.objects.create_superuser("operator")
        members, films, scores, moments = with_long_histories(rng, data.marks, marked_films)
        with indexed_afterwards(Mark, Review, Tag, Viewing, Vote):
            add_marks(rng, members, films, scores, up_to(now, moments))
        record({pk: Entry(count, count) for pk, count in enumerate(np.bincount(members).tolist()) if count})
        recount_scores(range(1, marked_films + 1))
        add_relations(rng, len(names))
        add_lists(rng, len(names), films)
        add_screenings()


@contextmanager
def indexed_afterwards(*models):
    """SQLite sorts rows into an index several times faster than it adds them one by one."""
    tables = {model._meta.db_table for model in models}
    with connection.cursor() as cursor:
        cursor.execute("SELECT tbl_name, name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL")
        indexes = {name: sql for table, name, sql in cursor.fetchall() if table in tables}
        for name in indexes:
            cursor.execute(f'DROP INDEX "{name}"')
        yield
        for sql in indexes.values():
            cursor.execute(sql)


def skewed(rng, count, size):
    """Numbers below `count`, by Zipf's law."""
    weights = 1 / np.arange(1, count + 1)
    return rng.choice(count, size, p=weights / weights.sum())


def label_films(rng, film_count, genres):
    Genre.objects.all().delete()
    Genre.objects.bulk_create(Genre(pk=pk, name_en=name) for pk, name in enumerate(GENRES, 1))
    Country.objects.bulk_create(Country(pk=pk, name_en=f"Country {pk}") for pk in range(1, COUNTRIES + 1))
    own = np.split(genres.labels + 1, genres.starts[1:-1])
    links = ((film + 1, genre) for film in range(film_count) for genre in own[film % len(own)].tolist())
    insert_rows(Film.genres.through, ["film_id", "genre_id"], links)
    countries = (skewed(rng, COUNTRIES, film_count) + 1).tolist()
    insert_rows(Film.countries.through, ["film_id", "country_id"], enumerate(countries, 1))


def with_long_histories(rng, marks, film_count):
    """Member ids, film ids, scores and moments."""
    parts = [(marks.rows + 1, marks.films + 1, marks.scores, marks.moments)]
    fame = np.bincount(marks.films, minlength=film_count) + 1
    for pk, wanted in enumerate(LONG_HISTORIES.values(), len(marks) + 1):
        size = min(wanted, film_count * 2 // 3)
        films = rng.choice(film_count, size, replace=False, p=fame / fame.sum()) + 1
        parts.append((np.full(size, pk), films, rng.choice(marks.scores, size), rng.choice(marks.moments, size)))
    return map(np.concatenate, zip(*parts, strict=True))


def up_to(now, moments):
    """The same order of events, ending with a busy week."""
    week_began = np.quantile(moments, 1 - LAST_WEEK)
    before = [moments.min(), week_began, moments.max()]
    return np.interp(moments, before, [now - 3 * 365 * DAY, now - 7 * DAY, now - 3600]).astype(np.int64)


def add_marks(rng, members, films, scores, moments):
    count, names = len(members), Names()
    # Stored as a site comes by them: each member's older marks together in one import, and the rest as they were made.
    imported = moments < np.quantile(moments, IMPORTED)
    order = np.lexsort((moments, np.where(imported, members, members.max() + 1)))
    members, films, scores, moments, imported = (part[order] for part in (members, films, scores, moments, imported))
    wished, private, reviewed, tagged, rewatched = (
        rng.random(count) < share for share in (WISHED, PRIVATE, REVIEWED, TAGGED, REWATCHED)
    )
    texts = np.array(["，".join(names.chinese() for _ in range(rng.integers(1, 20))) for _ in range(5000)], object)
    dates = moments.astype("datetime64[s]").astype("datetime64[D]")
    columns = {
        "id": np.arange(1, count + 1),
        "member_id": members,
        "film_id": films,
        "status": np.where(wished, "wish", "watched"),
        "score": np.where(wished, None, scores),
        "date": dates.astype("U10"),
        "marked_on": dates.astype("U10"),
        "private": private,
        "moment": moments,
        "edited": np.where(imported, None, moments),
        "announced": np.where(imported, None, moments),
    }
    for start in range(0, count, ROWS_AT_ONCE):
        part = (column[start : start + ROWS_AT_ONCE].tolist() for column in columns.values())
        insert_rows(Mark, list(columns), zip(*part, strict=True))

    ids = columns["id"]
    carriers = np.repeat(ids[tagged], rng.integers(1, 5, tagged.sum()))
    tags = sorted(set(zip(carriers.tolist(), skewed(rng, len(TAGS), len(carriers)).tolist(), strict=True)))
    insert_rows(Tag, ["mark_id", "key", "name"], ((pk, TAGS[tag], TAGS[tag]) for pk, tag in tags))
    # Films that were imported are mostly just rated. The others have a viewing, and some an earlier one too.
    for viewed, days_before in ((~imported | rewatched, 0), (rewatched, 400)):
        days = (dates[viewed & ~wished] - days_before).astype(str)
        insert_rows(Viewing, ["mark_id", "date"], zip(ids[viewed & ~wished].tolist(), days.tolist(), strict=True))
    written = {
        **{name: columns[name][reviewed] for name in ("id", "member_id", "film_id", "private", "moment")},
        "mark_id": ids[reviewed],
        "text": rng.choice(texts, reviewed.sum()),
        "spoiler": np.zeros(reviewed.sum(), bool),
    }
    insert_rows(Review, list(written), zip(*(column.tolist() for column in written.values()), strict=True))
    reviews = rng.permutation(ids[reviewed & ~private])
    voted = reviews[(len(reviews) * rng.random(len(reviews)) ** 3).astype(int)]
    insert_rows(Vote, ["review_id", "member_id"], sorted(pairs(voted, rng.choice(members, len(voted)))))
    Report.objects.bulk_create(
        Report(reporter_id=1, member_id=members[pk - 1], subject="review", review_id=pk, reason="spam")
        for pk in reviews[:200].tolist()
    )


def pairs(first, second):
    return set(zip(first.tolist(), second.tolist(), strict=True))


def add_relations(rng, member_count):
    """The last members have the most fans, and the rest follow a third of theirs back. The very last two follow 200."""
    followers = rng.integers(1, member_count + 1, 15 * member_count)
    followers = np.append(followers, np.repeat([member_count - 1, member_count], 200))
    follows = sorted(pairs(followers, member_count - skewed(rng, member_count, len(followers))))
    follows = {*follows, *((other, member) for member, other in follows[::3] if other <= member_count - FAMOUS)}
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    rows = ((one, other, now) for one, other in sorted(follows) if one != other)
    insert_rows(Follow, ["member_id", "other_id", "created"], rows)
    strangers = pairs(*rng.integers(1, member_count - 1, (2, member_count // 20)))
    Block.objects.bulk_create(
        Block(member_id=one, other_id=other)
        for one, other in strangers
        if one != other and follows.isdisjoint({(one, other), (other, one)})
    )


def add_lists(rng, member_count, marked_films):
    owners = [*rng.integers(1, member_count, member_count // 2).tolist(), *[member_count] * 30]
    sizes = [*rng.lognormal(3, 0.9, len(owners) - 1).astype(int).tolist(), 1000]
    lists = FilmList.objects.bulk_create(FilmList(member_id=pk, name=f"List {n}") for n, pk in enumerate(owners))
    entries = (
        (film_list.pk, film_id, position, "")
        for film_list, size in zip(lists, sizes, strict=True)
        for position, film_id in enumerate(dict.fromkeys(rng.choice(marked_films, size).tolist()), 1)
    )
    insert_rows(ListEntry, ["film_list_id", "film_id", "position", "note"], entries)
