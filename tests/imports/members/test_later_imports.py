"""Several imports of one film, and what the site does between them."""

import datetime
import random

import pytest

from moviesite.catalog.models import Film
from moviesite.catalog.provenance import record_edits
from moviesite.imports import films
from moviesite.imports.models import ImportedRow
from moviesite.ratings import services
from moviesite.ratings.models import Review
from tests.imports.members.results import catalogued, counts, letterboxd_list, whole_marks

MOOD = "In the Mood for Love,2000"


def viewings(count, first=0):
    return [f"Heat,1995,8,{datetime.date(2000, 1, 1) + datetime.timedelta(first + day)}" for day in range(count)]


@pytest.mark.parametrize("again", ["Heat,1995,8,2020-01-01,Good", "Heat,1995,8"])
def test_a_mark_stays_until_the_last_import_that_holds_it_is_undone(bring, undo, mei, again):
    first, second = bring("Heat,1995,8,2020-01-01,Good", "Up,2009,6"), bring(again)

    undo(first)
    assert mei.marks.values_list("film__title_en", "score").get() == ("Heat", 8)
    assert Review.objects.count() == again.count("Good")

    undo(second)
    assert (mei.marks.count(), Film.objects.count()) == (0, 0)


def test_a_review_that_a_later_import_holds_keeps_its_votes(bring, undo, omar):
    first = bring("Heat,1995,8,2020-01-01,Good,crime")
    bring("Heat,1995,8,2020-01-01,Good")
    Review.objects.get().votes.create(member=omar)

    undo(first)

    assert Review.objects.get().votes.count() == 1


def test_a_later_record_without_its_mark_keeps_the_whole_mark(bring, undo, mei):
    first, second = bring("Heat,1995,8,2020-01-01,Good"), bring("Heat,1995,8")
    ImportedRow.objects.update(content=None)
    before = whole_marks(mei)

    undo(first)
    assert whole_marks(mei) == before
    undo(second)
    assert not mei.marks.exists()


@pytest.mark.parametrize("seed", range(8))
def test_the_marked_films_are_always_those_of_the_imports_that_stand(bring, undo, mei, seed):
    rng, named = random.Random(seed), {}
    for _ in range(4):
        titles = rng.sample("ABCD", 3)
        named[bring(*(f"{title},2000,{rng.choice([3, 8])},,{rng.choice(['', 'x'])}" for title in titles))] = titles

    for job in rng.sample(list(named), len(named)):
        undo(job)
        del named[job]
        assert whole_marks(mei).keys() == set().union(*named.values())


def test_a_list_stays_until_the_last_import_that_holds_it_is_undone(bring, undo, mei):
    first, second = bring(letterboxd_list("Fargo")), bring(letterboxd_list("Fargo"))

    undo(first)
    assert mei.lists.get().entries.get().film.title == "Fargo"
    undo(second)
    assert (mei.lists.count(), Film.objects.count()) == (0, 0)


def test_undoing_keeps_the_films_that_an_admin_has_edited(bring, undo, mei, admin_client):
    job = bring("Heat,1995,8", "Up,2009,6", "Jaws,1975,7")
    record_edits(Film.objects.get(title_en="Up").pk, ["year"])
    form = {"title_en": "Heat", "year": 1995, "aliases-0-name": "盗火线"}
    for inline, total in (("aliases", 1), ("outside_ids", 0)):
        form |= {f"{inline}-TOTAL_FORMS": total, f"{inline}-INITIAL_FORMS": 0}
    address = f"/admin/catalog/film/{Film.objects.get(title_en='Heat').pk}/change/"
    assert admin_client.post(address, form).status_code == 302

    undo(job)

    assert dict(Film.objects.values_list("title_en", "listed")) == {"Heat": True, "Up": True}
    assert not mei.marks.exists()


@pytest.mark.parametrize("date", ["", "2020-01-01"])
def test_a_rating_that_changes_back_ends_as_the_last_file_has_it(bring, mei, date):
    for score in (8, 6, 8):
        bring(f"Heat,1995,{score},{date}")
        assert mei.marks.get().score == score


@pytest.mark.parametrize("wished_after", [0, 1])
@pytest.mark.parametrize("first", ["", "6"])
def test_a_wish_made_here_holds_back_no_later_files_rating(bring, mei, film, wished_after, first):
    for number, row in enumerate([f"{MOOD},{first},2019-01-01", f"{MOOD},9,2020-01-01"]):
        if number == wished_after:
            services.wish_for(mei, film)
        bring(row)

    assert mei.marks.values_list("score", "wish_again").get() == (9, True)


def test_what_loses_to_a_newer_mark_is_listed_with_its_film(bring, mei, film):
    services.rate_film(mei, film, score=3)

    assert bring(f"{MOOD},9,2020-01-01").result["notes"] == [
        "In the Mood for Love (2000): your mark here is newer than the file’s, so this was not kept: ★4.5"
    ]


def test_a_film_that_would_pass_the_limit_of_viewings_is_refused_alone(bring, mei):
    bring(*viewings(500))

    job = bring(*viewings(1, first=500), "Up,2009,6")

    assert counts(job) == {"added": 1, "failed": 1}
    assert str(job.rows.get(outcome="failed")).endswith(
        "Heat (1995) — This film would have 501 viewings, and the limit is 500."
    )
    assert mei.marks.get(film__title_en="Heat").viewings.count() == 500


@pytest.mark.parametrize("changes", [1, films.TRIES_WITHOUT_LOCK])
def test_rows_are_matched_again_if_the_catalogue_changes_before_they_are_saved(bring, mei, monkeypatch, changes):
    match, added = films.StoredFilms.match, []

    def match_and_be_overtaken(self, *args, **kwargs):
        result = match(self, *args, **kwargs)
        if type(self) is not films.StoredFilms and len(added) < changes:
            added.append(catalogued("Heat", 1995 + 10 * len(added)))
        return result

    monkeypatch.setattr(films.StoredFilms, "match", match_and_be_overtaken)
    bring("Heat,1995,8")

    assert (mei.marks.get().film_id, Film.objects.count()) == (added[0], changes)
