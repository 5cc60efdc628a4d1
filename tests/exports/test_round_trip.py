"""What this site exports, an empty site imports unchanged."""

import datetime
import json
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from django.db import transaction
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from moviesite.accounts.models import Member
from moviesite.catalog.indexing import index_names
from moviesite.catalog.models import Film, Source
from moviesite.ratings.dates import moment_of
from moviesite.ratings.incoming import IncomingReview
from moviesite.ratings.lists import create_list
from moviesite.ratings.records import reviews_of, tags_of, viewings_of
from tests.imports.marks import add_mark as store_mark

# Shrinking a failure would take minutes.
seeded = settings(
    max_examples=20,
    phases=[Phase.generate],
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
AWKWARD = [
    *("=1+1", "'=1", "''", "'", "+", "-", "@", "＝", '"', '""', "\\", '\\"', ",", ", ", ";", "，", "|", " ", "\t"),
    *("007", "1e5", "6/45", "true", "null", "N/A", "<b>", "&amp;", "```", "花样年华", "e\u0301", "👩‍🎤", "\u2028", "a"),
]
words = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=4).map("".join).filter(str.strip)
paragraphs = st.lists(words | st.just(""), max_size=3).map("\n".join)
days = st.dates(datetime.date(1960, 1, 1), datetime.date(2020, 1, 1))
maybe_words = st.just("") | words
films = st.fixed_dictionaries(
    {
        "titles": st.just(("Emma", "", "")) | st.tuples(maybe_words, maybe_words, maybe_words).filter(any),
        "year": st.sampled_from([None, 1995, 1996]),
        "sources": st.lists(st.sampled_from(Source.values), max_size=3),
        "has_alias": st.booleans(),
    }
)
marks = st.fixed_dictionaries(
    {
        "status": st.sampled_from(["watched", "wish"]),
        "score": st.none() | st.integers(1, 10),
        "days": st.lists(days, max_size=3, unique=True).map(sorted),
        "second": st.sampled_from([0, 1, 80_000]),
        "reviews": st.lists(st.tuples(paragraphs.filter(bool), st.booleans(), st.booleans()), max_size=3),
        "only_rated": st.booleans(),
        "wish_again": st.booleans(),
        "private": st.booleans(),
        "tags": st.lists(words, max_size=3),
    }
)
lists = st.tuples(
    st.sampled_from(["=Best", "雨天"]),
    paragraphs,
    st.booleans(),
    st.dictionaries(st.integers(0, 5), paragraphs, max_size=4),
)
# Two lists that are alike in everything are imported as one.
different_lists = st.lists(lists, max_size=3, unique_by=lambda one: (one[0], one[1].strip()))


@contextmanager
def empty_site():
    with transaction.atomic():
        yield Member.objects.create_user("mei")
        transaction.set_rollback(True)


def add_film(number, titles, year, sources, has_alias):
    english, chinese, original = titles
    film = Film.objects.create(title_en=english, title_zh=chinese, original_title=original, year=year)
    for at, source in enumerate(sources):
        film.outside_ids.create(source=source, value=f"{'tt' * (source == 'imdb')}{1_000_000 + 10 * number + at}")
    if has_alias:
        film.aliases.create(name=' "Also", known as')
    index_names([film.pk])
    return film


def add_mark(
    member, film, status, score, days, second, tags, reviews, only_rated=False, wish_again=False, private=False
):
    date, is_seen = days[-1] if days else None, status == "watched"
    viewings = tuple(days) if is_seen and not only_rated else ()
    written = [
        IncomingReview(text, spoiler, hidden or private, day, day and moment_of(day))
        for (text, spoiler, hidden), day in zip(reviews, [*viewings, None, None, None], strict=False)
    ]
    store_mark(
        member,
        film,
        status=status,
        score=score if is_seen else None,
        marked_on=date,
        moment=date and moment_of(date) + second,
        private=private,
        wish_again=wish_again and is_seen,
        viewings=viewings,
        reviews=tuple(written),
        tags=tuple(tags),
    )


def film_facts(film):
    aliases = sorted(alias.name for alias in film.aliases.all())
    ids = sorted(film.outside_ids.values_list("source", "value"))
    return film.title_en, film.title_zh, film.original_title, film.year, aliases, ids


def stored_marks(member):
    """Read from the database, so that what an export leaves out cannot go unnoticed."""
    return [
        (
            *(film_facts(mark.film), mark.status, mark.score, mark.date, mark.moment),
            *(mark.marked_on, mark.wish_again, mark.private, tags_of(mark), viewings_of(mark)),
            [(one.text, one.spoiler, one.private, one.viewing, one.moment) for one in reviews_of(mark)],
        )
        for mark in member.marks.newest_first()
    ]


def stored_lists(member):
    marked = [mark.film_id for mark in member.marks.newest_first()]
    return [
        (
            *(one.name, one.description, one.private),
            [
                (film_facts(entry.film), entry.note, entry.film_id in marked and marked.index(entry.film_id))
                for entry in one.entries.all()
            ],
        )
        for one in member.lists.latest_first()
    ]


def import_text(run, text):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "upload")
        path.write_bytes(text.encode())
        return run("import_data", path, "--member", "mei").err


@pytest.mark.parametrize("kind", ["json", "csv"])
@seeded
@given(st.lists(st.tuples(films, marks), min_size=1, max_size=5), films, different_lists)
def test_an_export_imported_into_an_empty_site_gives_the_same_data(run, kind, history, unmarked, film_lists):
    with empty_site() as mei:
        catalogue = [add_film(number, **film) for number, film in enumerate([*(film for film, _ in history), unmarked])]
        for film, (_, mark) in zip(catalogue, history, strict=False):
            add_mark(mei, film, **mark)
        for name, description, private, notes in film_lists if kind == "json" else ():
            film_list = create_list(mei, name, description=description, private=private)
            for position, (film, note) in enumerate(
                {catalogue[at % len(catalogue)]: note for at, note in notes.items()}.items(), 1
            ):
                film_list.entries.create(film=film, note=note, position=position)
        before = stored_marks(mei), stored_lists(mei)
        text = run("export_data", "--member", "mei", "--format", kind).out

    with empty_site() as mei:
        assert f"{len(history)} added" in import_text(run, text)
        assert (stored_marks(mei), stored_lists(mei)) == before
        if kind == "json":
            assert json.loads(run("export_data", "--member", "mei").out)["marks"] == json.loads(text)["marks"]

        assert f"{len(history)} unchanged" in import_text(run, text)
        assert (stored_marks(mei), stored_lists(mei)) == before


@pytest.mark.parametrize("kind", ["json", "csv"])
def test_two_films_with_one_title_and_year_and_no_ids_stay_two(run, kind):
    with empty_site() as mei:
        for number, score in enumerate([4, 8, 8]):
            mei.marks.create(film=add_film(number, ("Emma", "", ""), 1996, [], has_alias=False), score=score)
        text = run("export_data", "--member", "mei", "--format", kind).out

    with empty_site() as mei:
        for outcome in ("3 added", "3 unchanged"):
            assert outcome in import_text(run, text)
            assert [mark.score for mark in mei.marks.newest_first()] == [8, 8, 4]
            assert Film.objects.count() == 3


def test_the_file_for_letterboxd_reads_as_its_import_format(run):
    viewings = [datetime.date(2001, 3, 4), datetime.date(2012, 3, 4)]
    with empty_site() as mei:
        film = add_film(0, ("Heat", "", ""), 1995, ["imdb", "tmdb", "letterboxd"], has_alias=False)
        add_mark(
            mei,
            film,
            "watched",
            9,
            viewings,
            0,
            ["crime", "洛杉矶"],
            [("First", False, False), ('"Loud", <b> &\nlong <3', False, False)],
        )
        before = stored_marks(mei)
        text = run("export_data", "--member", "mei", "--format", "letterboxd").out

    with empty_site() as mei:
        import_text(run, text)
        assert stored_marks(mei) == before


def test_a_namesake_that_a_later_export_adds_is_another_film(run):
    exports = []
    with empty_site() as mei:
        for number, score in enumerate([4, 8]):
            mei.marks.create(film=add_film(number, ("Emma", "", ""), 1996, [], has_alias=False), score=score)
            exports.append(run("export_data", "--member", "mei").out)

    with empty_site() as mei:
        for text in exports:
            import_text(run, text)
        assert [mark.score for mark in mei.marks.newest_first()] == [8, 4]
