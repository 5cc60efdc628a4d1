import datetime
import random

import pytest

from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.imports.members import marks, settling
from moviesite.ratings import lists, services, writing
from moviesite.ratings.models import ChangeCounter, FilmScore, Mark, Report, Review
from moviesite.ratings.records import tags_of, viewings_of
from recommender.services.users import user_context
from tests.imports.files import zipped
from tests.imports.marks import texts_of
from tests.imports.members.results import catalogued, counts, letterboxd_list, two_emmas, whole_marks

MOOD = "In the Mood for Love,2000"


def years(mark):
    return [date.year for date in viewings_of(mark)]


def test_repeats_in_one_file_or_two_keep_every_viewing_and_tag(bring, mei):
    job = bring("Heat,1995,6,2019-01-01,First,Crime", "Heat,1995,,2023-01-01,,,,wish", "Heat,1995,,2021-01-01,,LA")
    bring("Heat,1995,2,2010-01-01,Oldest,old")

    mark = mei.marks.get()
    assert counts(job) == {"added": 1, "unchanged": 2}
    assert (mark.status, mark.score, texts_of(mark), mark.date.year) == ("watched", 6, ["Oldest", "First"], 2021)
    assert (years(mark), set(tags_of(mark))) == ([2010, 2019, 2021], {"Crime", "LA", "old"})


def test_an_old_file_imported_again_does_not_overwrite_a_newer_one(bring, mei):
    bring("Heat,1995,6,2019-01-01")
    bring("Heat,1995,9,2020-01-01")

    assert counts(bring("Heat,1995,6,2019-01-01")) == {"unchanged": 1}
    assert mei.marks.get().score == 9


def test_a_mark_made_on_the_site_keeps_what_it_has_and_gains_what_it_lacks(bring, mei, film):
    made = services.rate_film(mei, film, score=3)

    bring(f"{MOOD},9,2020-01-01,Stairs,rain")

    mark = mei.marks.get()
    assert (mark.score, mark.date, mark.moment) == (3, datetime.date(2020, 1, 1), made.moment)
    assert (texts_of(mark), tags_of(mark), years(mark)) == (["Stairs"], ["rain"], [2020])


def test_a_wish_made_on_the_site_does_not_swallow_an_imported_rating(bring, mei, film):
    services.wish_for(mei, film)

    bring(f"{MOOD},9,2020-01-01")

    assert mei.marks.values_list("status", "score", "wish_again").get() == ("watched", 9, True)
    assert years(mei.marks.get()) == [2020]


def test_seeing_a_film_fulfils_an_earlier_wish(bring, mei):
    bring("Heat,1995,,2019-01-01,,,,wish")
    bring("Heat,1995,8,2020-01-01")

    assert not mei.marks.get().is_wished


def test_a_day_of_rating_is_no_viewing(bring, mei):
    bring("tt0113277,8,2021-06-07,Heat,Movie,1995", header="Const,Your Rating,Date Rated,Title,Title Type,Year")
    bring("2022-01-01,Heat,1995,https://boxd.it/a,4", header="Date,Name,Year,Letterboxd URI,Rating")
    assert (years(mei.marks.get()), mei.marks.get().date.year) == ([], 2022)

    bring("Heat,1995,,2018-01-01")
    assert (years(mei.marks.get()), mei.marks.get().date.year) == ([2018], 2018)


def test_each_letterboxd_review_keeps_its_viewing_and_the_watchlist_its_seen_films(bring, mei):
    listed = "Date,Name,Year,Letterboxd URI\n2024-01-01,Heat,1995,https://boxd.it/a\n"
    reviews = "Date,Name,Year,Letterboxd URI,Rating,Rewatch,Review,Tags,Watched Date\n" + "".join(
        f"2024-01-01,Heat,1995,,4,,{text},,{day}\n"
        for text, day in [("Long", "2019-01-01"), ("Better", "2021-01-01"), ("Still", "")]
    )

    bring(zipped({"watched.csv": listed, "watchlist.csv": listed, "reviews.csv": reviews}))

    assert dict(Review.objects.values_list("text", "viewing__year")) == {"Long": 2019, "Better": 2021, "Still": None}
    assert (years(mei.marks.get()), mei.marks.get().wish_again) == ([2019, 2021], True)


def test_a_review_keeps_its_row_and_votes_through_an_import_and_its_undoing(bring, undo, mei, omar, film):
    own = writing.add_review(services.rate_film(mei, film, score=3), "Mine")
    own.votes.create(member=omar)

    job = bring(f"{MOOD},9,2020-01-01,Older", private=True)
    assert dict(Review.objects.values_list("text", "private")) == {"Mine": True, "Older": True}

    undo(job)
    assert Review.objects.values_list("pk", "private", "votes__member").get() == (own.pk, False, omar.pk)


def test_undoing_leaves_an_imported_review_that_was_edited_here(bring, undo, mei, film):
    job = bring(f"{MOOD},9,2020-01-01,Stairs")
    writing.edit_review(mei.marks.get(), Review.objects.get(), text="Stairs, and rain")

    undo(job)

    assert Review.objects.get().text == "Stairs, and rain"


def test_text_that_an_admin_removed_does_not_come_back(bring, mei, omar):
    Report.objects.create(reporter=omar, member=mei, subject="review", state="removed", text="Buy watches")

    bring("Heat,1995,6,2020-01-01,Buy watches", "Heat,1995,6,2021-01-01,Good")

    assert texts_of(mei.marks.get()) == ["Good"]


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("deleted", ["film", "mei"])
def test_a_deletion_during_an_import_ends_in_a_plain_message(bring, film, monkeypatch, request, deleted):
    store_rows = marks.store_rows

    def delete_then_store(job, rows, room):
        doomed = request.getfixturevalue(deleted)
        type(doomed).objects.filter(pk=doomed.pk).delete()
        store_rows(job, rows, room)

    monkeypatch.setattr(marks, "store_rows", delete_then_store)
    with pytest.raises(InputError, match="was deleted during the import"):
        bring(f"{MOOD},9")
    assert not Mark.objects.exists()


@pytest.mark.parametrize("again", ["9,2020-01-01,Stairs,rain", "8,2021-01-01,Stairs,rain"])
def test_what_a_member_took_out_of_an_imported_mark_stays_out(bring, mei, film, again):
    bring(f"{MOOD},9,2020-01-01,Stairs,rain")
    mark = mei.marks.get()
    writing.remove_review(mark, mark.reviews.get())
    services.remove_viewings(mark, viewings_of(mark))
    services.change_tags(mark, remove=["rain"])
    before = whole_marks(mei)

    assert counts(bring(f"{MOOD},{again}")) == {"unchanged": 1}
    assert whole_marks(mei) == before


def test_a_mark_changed_since_its_import_still_gains_a_second_review(bring, mei, film):
    bring(f"{MOOD},9,2020-01-01,Stairs")
    services.rate_film(mei, film, score=5)

    bring(f"{MOOD},8,2021-01-01,Noodles")

    mark = mei.marks.get()
    assert (mark.score, texts_of(mark), years(mark)) == (5, ["Stairs", "Noodles"], [2020, 2021])


def test_private_wins_but_does_not_hide_again_what_its_member_revealed(bring, mei, film):
    bring(f"{MOOD},9")
    assert counts(bring(f"{MOOD},9", private=True)) == {"updated": 1}
    assert (mei.marks.get().private, FilmScore.objects.count(), ChangeCounter.objects.get().withdrawals) == (True, 0, 1)

    services.set_privacy(mei, film, private=False)

    assert counts(bring(f"{MOOD},9", private=True)) == {"unchanged": 1}


def test_new_marks_take_the_members_default_privacy(bring, mei):
    mei.private_by_default = True
    mei.save()

    bring("Heat,1995,6")

    assert (mei.marks.get().private, FilmScore.objects.count()) == (True, 0)


def test_an_import_makes_nothing_recent(bring, mei):
    bring("Heat,1995,6", "Up,2009,8,1970-01-03", "Jaws,1975,8,2099-01-01")

    assert dict(mei.marks.values_list("film__title_en", "moment")) == {"Heat": None, "Up": 2 * 86_400, "Jaws": None}
    assert not user_context(mei).just_rated
    assert not mei.marks.filter(edited__isnull=False).exists()


def test_undoing_restores_what_was_changed_and_leaves_what_the_member_has_changed(bring, undo, mei, omar):
    bring("Heat,1995,6,2019-01-01,First,crime")
    before = whole_marks(mei)
    job = bring("Heat,1995,9,2022-01-01,Second,la", "Up,2009,8", "Jaws,1975,7", "Alien,1979,7,,,space")
    services.rate_film(mei, Film.objects.get(title_en="Up"), score=2)
    services.rate_film(omar, Film.objects.get(title_en="Jaws"), score=4)
    changes = ChangeCounter.objects.get(member=mei).changes

    undo(job)

    assert whole_marks(mei).keys() == {"Heat", "Up"}
    assert (whole_marks(mei)["Heat"], job.result["kept"]) == (before["Heat"], 1)
    assert dict(Film.objects.values_list("title_en", "site_score__mean")) == {"Heat": 6, "Up": 2, "Jaws": 4}
    assert ChangeCounter.objects.get(member=mei).changes == changes + 3
    assert not job.rows.exists()


def test_undoing_keeps_the_sites_films_and_forgets_the_answers(bring, undo, mei):
    emma, _other = two_emmas()
    job = bring("Emma,1996,6", "Emma,1996,8,2020-01-01")
    for record in job.rows.all():
        settling.choose_film(job, record.pk, emma)

    undo(job)

    assert (mei.marks.count(), Film.objects.count()) == (0, 2)
    assert counts(bring("Emma,1996,6")) == {"ambiguous": 1}


def test_a_file_that_agreed_with_an_undone_one_still_stands(bring, undo, mei):
    bring("Heat,1995,6,2020-01-01,Good")
    job = bring("Heat,1995,8,2020-01-01")
    bring("Heat,1995,8,2020-01-01,Good")
    undo(job)

    assert mei.marks.get().score == 8


@pytest.mark.parametrize("seed", range(12))
def test_undoing_every_import_in_any_order_gives_back_the_marks_from_before(bring, undo, mei, seed):
    rng = random.Random(seed)

    def random_file():
        cells = ("ABCDE", [2000], ["", 3, 8], ["", "2020-01-01", "2021-01-01"], ["", "x", "y"], ["", "t", "T", "u"])
        return [",".join(str(rng.choice(one)) for one in (*cells, [""], ["", "", "wish"])) for _ in range(6)]

    bring(*random_file())
    before = whole_marks(mei)
    jobs = [bring(*random_file(), private=rng.random() < 0.3) for _ in range(3)]
    assert whole_marks(mei) != before

    for job in rng.sample(jobs, len(jobs)):
        undo(job)

    assert whole_marks(mei) == before
    assert Film.objects.count() == len(before)


def test_undoing_takes_back_a_lists_new_films_and_then_the_list(bring, undo, mei):
    first, second = bring(letterboxd_list("Fargo")), bring(letterboxd_list("Fargo", "Scream"))

    undo(second)
    assert mei.lists.get().entries.get().film.title == "Fargo"
    undo(first)
    assert (mei.lists.count(), Film.objects.count()) == (0, 0)


def test_a_list_that_was_changed_survives_both_a_second_import_and_undoing(bring, undo, mei):
    job = bring(letterboxd_list("Fargo", "Scream"))
    lists.remove_film(mei.lists.get(), Film.objects.get(title_en="Scream"))

    bring(letterboxd_list("Fargo", "Scream"))
    undo(job)

    assert mei.lists.get().entries.get().film.title == "Fargo"


def test_more_rows_cost_no_more_queries(bring, mei, omar, django_assert_max_num_queries):
    catalogued("Heat", 1995)
    with django_assert_max_num_queries(1000) as few:
        bring(*(f"Film {number},2000,8,2020-01-01,,tag" for number in range(10)))

    with django_assert_max_num_queries(len(few)):
        bring(*(f"Movie {number},2000,8,2020-01-01,,tag" for number in range(90)), member=omar)

    assert omar.marks.filter(date=datetime.date(2020, 1, 1), tags__name="tag").count() == 90
