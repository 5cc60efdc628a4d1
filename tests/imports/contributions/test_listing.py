import datetime

import pytest
from django.utils import timezone

from moviesite.accounts.deletion import delete_own_account
from moviesite.catalog.adding import NewFilm, add_film
from moviesite.catalog.models import Country, Film, Genre, Person
from moviesite.core.errors import InputError
from moviesite.imports.contributions.dropping import drop_all_unused
from moviesite.imports.films import store_films
from moviesite.imports.histories.rows import History, HistoryRow, ListedFilm, ListRow, Place
from moviesite.imports.members.importing import store_history
from moviesite.imports.models import HistoryImport, Outcome
from moviesite.imports.rows import FilmRow, Name
from moviesite.ratings import lists
from moviesite.ratings.bulk import WATCHED, IncomingMark
from moviesite.ratings.deleted_lists import delete_list, restore_list
from moviesite.ratings.models import Undo
from moviesite.ratings.services import rate_film, remove_mark, set_privacy
from moviesite.ratings.undo import forget_old_undos, undoable
from moviesite.sources.tmdb.fetching import due_films
from moviesite.sources.wikidata.backlog import next_films
from tests.imports.contributions.conftest import listed_titles

YESTERDAY = timezone.now() - datetime.timedelta(days=1)


def test_a_film_is_listed_while_a_mark_of_it_is_public(mei, secret):
    assert listed_titles() == []
    set_privacy(mei, secret, private=False)
    assert listed_titles() == ["Hushed Up"]
    set_privacy(mei, secret, private=True)
    assert listed_titles() == []


def test_a_film_is_listed_while_it_is_in_a_public_list(mei, secret):
    film_list = lists.create_list(mei, "Mine", private=True, film=secret)
    assert listed_titles() == []
    lists.change_list(film_list, private=False)
    assert listed_titles() == ["Hushed Up"]
    lists.remove_film(film_list, secret)
    assert listed_titles() == []
    lists.add_film(film_list, secret)
    assert listed_titles() == ["Hushed Up"]
    film_list.delete()
    assert listed_titles() == []


@pytest.mark.parametrize("row", ["Hushed Up,1931,8,,,,,", "Another Name,,8,,,,tt7654321,"])
def test_another_members_public_import_lists_the_same_film(secret, bring, omar, row):
    bring(row, member=omar)

    assert omar.marks.get().film == secret
    assert listed_titles() == ["Hushed Up"]


def test_an_import_never_asks_about_or_guesses_at_another_members_film(secret, bring, omar):
    Film.objects.create(title_en="Hushed Up", year=1999)

    job = bring("Hushed Up,,8,,,,,", ",,8,,,,tt7654321,", member=omar)

    assert omar.marks.get().film.year == 1999
    assert sorted(job.rows.values_list("outcome", flat=True)) == [Outcome.ADDED, Outcome.FAILED]


def test_an_operators_file_lists_it_for_good_and_counts_it_as_new(mei, secret, commit):
    assert store_films([FilmRow(Name("Hushed Up", ""), 1931)]).added == 1
    with commit():
        remove_mark(mei, secret)

    assert Film.objects.listed().get() == secret


@pytest.mark.parametrize("new", [NewFilm("秘密", ids=[("imdb", "tt7654321")]), NewFilm("", "Hushed up", year=1931)])
def test_adding_it_by_hand_lists_it_under_the_title_typed(secret, omar, new):
    film = add_film(omar.pk, new)

    assert Film.objects.listed().get() == film == secret
    assert new.titles[0] in (film.title_zh, film.title_en)


def test_outside_sources_are_asked_only_about_listed_films(mei, secret):
    assert (next_films(5), list(due_films())) == ([], [])
    set_privacy(mei, secret, private=False)
    assert (next_films(5), list(due_films())) == ([secret.pk], [secret])


def test_public_films_get_their_ids_without_gaps(mei):
    def film(title):
        return FilmRow(Name(title, ""), 2000)

    place = Place("", 1)
    rows = [
        HistoryRow(place, film(title), IncomingMark(0, 0, WATCHED, None, None, None, private=title.islower()))
        for title in "AbCdE"
    ]
    kept = [ListRow(title, "", (ListedFilm(place, film(title)),), private=title.islower()) for title in "fG"]
    store_history(mei.imports.create(name="history"), History("Test", rows, lists=kept))

    assert list(Film.objects.order_by("pk").values_list("listed", flat=True)) == [True] * 4 + [False] * 3


def test_it_goes_with_its_last_mark_and_takes_its_names_along(mei, secret, commit):
    with commit():
        remove_mark(mei, secret)

    assert [model.objects.count() for model in (Film, Person, Genre, Country)] == [0] * 4


def test_it_stays_while_removing_the_mark_can_be_undone(mei, mei_client, secret, commit):
    with commit(), undoable(mei, secret):
        remove_mark(mei, secret)
    assert mei_client.get(secret.get_absolute_url()).status_code == 200

    Undo.objects.update(created=YESTERDAY)
    with commit():
        forget_old_undos()
    assert not Film.objects.exists()


def test_it_goes_a_while_after_its_last_list_entry(mei, secret, commit):
    film_list = lists.create_list(mei, "Mine", private=True, film=secret)
    with commit():
        remove_mark(mei, secret)
        lists.remove_film(film_list, secret)
    drop_all_unused()
    assert Film.objects.visible_to(mei).get() == secret

    Film.objects.update(kept_until=YESTERDAY)
    drop_all_unused()
    assert not Film.objects.exists()


def test_a_deleted_list_comes_back_with_its_films(mei, secret, commit):
    film_list = lists.create_list(mei, "Mine", private=False, film=secret)
    with commit():
        remove_mark(mei, secret)
        copy = delete_list(film_list)
    drop_all_unused()
    assert listed_titles() == []

    assert restore_list(mei, copy).entries.get().film == secret
    assert listed_titles() == ["Hushed Up"]


def test_it_waits_for_a_running_import(mei, omar, secret, commit):
    job = omar.imports.create(name="history", state=HistoryImport.State.RUNNING)
    with commit():
        remove_mark(mei, secret)
    assert Film.objects.exists()

    job.delete()
    drop_all_unused()
    assert not Film.objects.exists()


def test_an_account_takes_along_the_films_that_nobody_else_uses(mei, omar, secret, bring, commit):
    bring("Alone,2000,8,,,,,", "Shared,2000,8,,,,,", "Quietly Shared,2000,8,,,,,")
    rate_film(omar, Film.objects.get(title_en="Shared"), score=8)
    rate_film(omar, Film.objects.get(title_en="Quietly Shared"), score=8, private=True)

    with commit():
        delete_own_account(mei)

    assert dict(Film.objects.values_list("title_en", "listed")) == {"Shared": True, "Quietly Shared": False}


@pytest.mark.usefixtures("allowance_of_two")
class TestAllowance:
    ROWS = tuple(f"{title},2000,8,,,,," for title in "ABC")

    def test_further_films_import_but_only_for_their_member(self, mei, bring):
        bring(*self.ROWS)

        assert listed_titles() == ["A", "B"]
        assert Film.objects.visible_to(mei).count() == mei.marks.count() == 3

    def test_there_is_no_way_round_it(self, mei, bring, undo):
        job = bring(*self.ROWS)
        for film in Film.objects.all():
            rate_film(mei, film, score=2)  # so that undoing keeps them
        undo(job)
        bring(*self.ROWS, "D,2000,8,,,,,")
        extra = Film.objects.get(title_en="C")
        set_privacy(mei, extra, private=True)
        set_privacy(mei, extra, private=False)
        lists.create_list(mei, "Public", private=False, film=extra)

        assert listed_titles() == ["A", "B"]
        with pytest.raises(InputError, match="which is the limit"):
            add_film(mei.pk, NewFilm(title_en="E"))

    def test_another_member_can_list_one_from_their_own_allowance(self, omar, bring):
        bring(*self.ROWS)
        bring(self.ROWS[2], member=omar)

        assert listed_titles() == ["A", "B", "C"]
        assert Film.objects.room_for(omar.pk) == 1
