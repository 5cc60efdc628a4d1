import datetime
import random

import pytest

from moviesite.catalog.models import Film
from moviesite.imports.members import settling
from moviesite.ratings import lists, services
from moviesite.ratings.models import FilmScore, Ledger, Mark
from moviesite.ratings.records import tags_of, viewings_of
from recommender.services.askers import asker_for
from tests.imports.members.results import catalogued, counts, letterboxd_list, two_emmas, whole_marks

MOOD = "In the Mood for Love,2000"


def years(mark):
    return [date.year for date in viewings_of(mark)]


def test_repeats_in_one_file_or_two_keep_every_viewing_and_tag(bring, mei):
    job = bring("Heat,1995,6,2019-01-01,First,Crime", "Heat,1995,,2023-01-01,,,,wish", "Heat,1995,,2021-01-01,,LA")
    bring("Heat,1995,2,2010-01-01,Oldest,old")

    mark = mei.marks.get()
    assert counts(job) == {"added": 1, "unchanged": 2}
    assert (mark.status, mark.score, mark.review, mark.date.year) == ("watched", 6, "First", 2021)
    assert (years(mark), set(tags_of(mark))) == ([2010, 2019, 2021], {"Crime", "LA", "old"})


def test_an_old_file_imported_again_does_not_overwrite_a_newer_one(bring, mei):
    bring("Heat,1995,6")
    bring("Heat,1995,9")

    assert counts(bring("Heat,1995,6")) == {"unchanged": 1}
    assert mei.marks.get().score == 9


def test_a_mark_made_on_the_site_keeps_what_it_has_and_gains_what_it_lacks(bring, mei, film):
    made = services.rate_film(mei, film, score=3)

    bring(f"{MOOD},9,2020-01-01,Stairs,rain")

    mark = mei.marks.get()
    assert (mark.score, mark.date, mark.moment) == (3, made.date, made.moment)
    assert (mark.review, tags_of(mark), years(mark)) == ("Stairs", ["rain"], [2020, made.date.year])


def test_a_newer_wish_stays_a_wish(bring, mei, film):
    services.mark_film(mei, film, Mark.Status.WISH)

    bring(f"{MOOD},9,2020-01-01")

    assert (mei.marks.values_list("status", "score").get(), years(mei.marks.get())) == (("wish", None), [2020])


@pytest.mark.parametrize("again", ["9,2020-01-01,Stairs,rain", "8,2021-01-01,Stairs again,rain"])
def test_what_a_member_took_out_of_an_imported_mark_stays_out(bring, mei, film, again):
    bring(f"{MOOD},9,2020-01-01,Stairs,rain")
    services.write_record(mei, film, viewings=[], review="", spoiler=False, tags=[])
    before = whole_marks(mei)

    assert counts(bring(f"{MOOD},{again}")) == {"unchanged": 1}
    assert whole_marks(mei) == before


def test_private_wins_but_does_not_hide_again_what_its_member_revealed(bring, mei, film):
    bring(f"{MOOD},9")
    assert counts(bring(f"{MOOD},9", private=True)) == {"updated": 1}
    assert (mei.marks.get().private, FilmScore.objects.count(), Ledger.objects.get().withdrawals) == (True, 0, 1)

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
    assert not asker_for(mei).just_rated
    assert not mei.marks.filter(edited__isnull=False).exists()


def test_undoing_restores_what_was_changed_and_leaves_what_the_member_has_changed(bring, undo, mei, omar):
    bring("Heat,1995,6,2019-01-01,First,crime")
    before = whole_marks(mei)
    job = bring("Heat,1995,9,2022-01-01,Second,la", "Up,2009,8", "Jaws,1975,7", "Alien,1979,7,,,space")
    services.rate_film(mei, Film.objects.get(title_en="Up"), score=2)
    services.rate_film(omar, Film.objects.get(title_en="Jaws"), score=4)
    changes = Ledger.objects.get(member=mei).changes

    undo(job)

    assert whole_marks(mei).keys() == {"Heat", "Up"}
    assert (whole_marks(mei)["Heat"], job.result["kept"]) == (before["Heat"], 1)
    assert dict(Film.objects.values_list("title_en", "site_score__mean")) == {"Heat": 6, "Up": 2, "Jaws": 4}
    assert Ledger.objects.get(member=mei).changes == changes + 3
    assert not job.rows.exists()


def test_undoing_keeps_the_sites_films_and_forgets_the_answers(bring, undo, mei):
    emma, _other = two_emmas()
    job = bring("Emma,1996,6", "Emma,1996,8,2020-01-01")
    for record in job.rows.all():
        settling.choose_film(job, record.pk, emma)

    undo(job)

    assert (mei.marks.count(), Film.objects.count()) == (0, 2)
    assert counts(bring("Emma,1996,6")) == {"ambiguous": 1}


def test_a_file_that_agreed_with_an_undone_one_can_be_imported_again(bring, undo, mei):
    bring("Heat,1995,6,2020-01-01,Good")
    job = bring("Heat,1995,8,2020-01-01")
    bring("Heat,1995,8,2020-01-01,Good")
    undo(job)

    assert counts(bring("Heat,1995,8,2020-01-01,Good")) == {"updated": 1}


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
