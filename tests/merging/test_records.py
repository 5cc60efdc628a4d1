from itertools import permutations

import pytest

from moviesite.catalog.models import Film
from moviesite.imports.models import Outcome
from moviesite.merging.films import merge_films
from moviesite.ratings import lists
from moviesite.ratings.models import ListEntry, Mark
from moviesite.ratings.services import rate_film
from tests.imports.files import zipped

ENGLISH, CHINESE = "My Neighbor Totoro,1988,6,2019-01-05,Soot,a", "龙猫,2018,9,2023-08-12,,b"


def test_an_import_is_repeated_and_undone_after_its_film_was_merged(kept, bring, undo):
    job = bring(CHINESE)
    merge_films(kept, Film.objects.get(title_zh="龙猫"))

    undo(bring(CHINESE))
    assert (Film.objects.get(), Mark.objects.get().film) == (kept, kept)
    undo(job)
    assert (Film.objects.get(), Mark.objects.count()) == (kept, 0)


def test_undoing_an_import_leaves_the_mark_that_it_was_combined_with(kept, gone, bring, undo):
    bring(ENGLISH)
    job = bring(CHINESE)
    merge_films(kept, gone)
    assert Mark.objects.values_list("score", "reviews__text").get() == (9, "Soot")

    undo(job)

    mark = Mark.objects.get()
    assert (mark.score, mark.date.year, mark.tags.get().name, mark.viewings.count()) == (6, 2019, "a", 1)


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_undoing_every_import_in_any_order_leaves_no_mark(kept, gone, bring, undo, order):
    jobs = [bring(ENGLISH), bring(CHINESE), bring("My Neighbor Totoro,1988,10,2024-01-01,,c")]
    merge_films(kept, gone)
    for number in order:
        assert Mark.objects.count() == 1
        undo(jobs[number])
    assert Mark.objects.count() == 0


def test_one_import_that_marked_both_films_is_undone_whole(kept, gone, bring, undo):
    job = bring(ENGLISH, CHINESE)
    merge_films(kept, gone)
    undo(job)
    assert Mark.objects.count() == 0


@pytest.mark.parametrize("rated", ["kept", "gone"])
def test_undoing_never_takes_a_rating_made_on_the_site(kept, gone, bring, undo, mei, rated, request):
    job = bring(CHINESE)
    rate_film(mei, request.getfixturevalue(rated), score=3)
    merge_films(kept, gone)
    undo(job)
    assert Mark.objects.get().score == 3


def test_undoing_leaves_a_list_entry_that_was_there_before(kept, gone, bring, undo, mei):
    lists.create_list(mei, "Rain", private=True, film=kept)
    head = "Letterboxd list export v7\nDate,Name,Tags,URL,Description\n2024-01-01,Rain,,,\n\n"
    files = {
        "lists/rain.csv": head + "Position,Name,Year,URL,Description\n1,龙猫,2018,,\n",
        "watched.csv": "Date,Name,Year,Letterboxd URI\n2024-01-01,Up,2009,\n",
    }
    job = bring(zipped(files))
    assert job.rows.get(film=gone).outcome == Outcome.ADDED

    merge_films(kept, gone)
    undo(job)

    assert ListEntry.objects.get().film == kept
