from datetime import date
from io import BytesIO

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone
from PIL import Image

from moviesite.accounts.models import Member
from moviesite.catalog.models import Addition, Film, Genre, Person
from moviesite.catalog.posters.pictures import WIDTHS, make_picture
from moviesite.catalog.posters.storage import FROM_TMDB, POSTERS, UPLOADED, set_poster
from moviesite.catalog.provenance import COLUMNS, RELATIONS
from moviesite.catalog.search import search_films
from moviesite.core.errors import InputError
from moviesite.imports import data_sets
from moviesite.merging.films import STEPS, merge_films
from moviesite.pages.urls import urlpatterns
from moviesite.ratings import bulk, lists, undo
from moviesite.ratings.bulk import WATCHED, WISH, IncomingMark, store_marks
from moviesite.ratings.models import ChangeCounter, Mark, Report, Review, SiteTotal
from moviesite.ratings.services import rate_film, remove_mark
from recommender.models import HiddenFilm
from tests.imports.files import DATA_SETS
from tests.imports.marks import add_mark, add_review


def pointing_at(model):
    relations = model._meta.get_fields(include_hidden=True)
    return {one.related_model._meta.label for one in relations if one.auto_created and not one.concrete}


def test_everything_that_a_film_or_a_mark_has_is_looked_after():
    facts = {"catalog.Alias", "catalog.Provenance", *(f"catalog.Film_{relation}" for relation in RELATIONS)}
    derived = {"catalog.NameKey", "ratings.FilmScore", "ratings.GenreScore", "ratings.Renown", "tmdb.Lookup"}
    derived.add("wikidata.TitleLookup")

    assert pointing_at(Film) == set(STEPS) | facts | derived
    adopted = {"origin", "listed", "added_by_id", "kept_until"}
    columns = {column for columns in COLUMNS.values() for column in columns}
    assert {field.attname for field in Film._meta.fields} == {"id", "poster", *columns, *adopted}
    assert pointing_at(Mark) == {"ratings.Viewing", "ratings.Tag", "ratings.Review", "ratings.BurstRating"}
    assert {field.attname for field in Mark._meta.fields} == {"id", "date", *bulk.COLUMNS}


def test_the_film_that_stays_gains_what_it_lacks_and_answers_to_every_name(kept, gone, mei):
    Film.objects.filter(pk=gone.pk).update(title_en="Totoro")
    gone.aliases.create(name="邻居托托罗")
    gone.aliases.create(name="my neighbor totoro")
    for film, genre in ((kept, "Family"), (gone, "Fantasy")):
        film.genres.add(Genre.objects.create(name_en=genre))
    gone.directors.add(Person.objects.create(name_zh="宫崎骏"))
    addition = Addition.objects.create(film=gone, member=mei)
    assert list(search_films("龙猫")) == [gone.pk]

    merge_films(kept, gone)

    film = Film.objects.get()
    assert (film.pk, film.title_en, film.title_zh, film.year) == (kept.pk, "My Neighbor Totoro", "龙猫", 1988)
    assert {alias.name for alias in film.aliases.all()} == {"Totoro", "邻居托托罗"}
    assert {one.value for one in film.outside_ids.all()} == {"tt0096283", "1291560"}
    assert (film.genres.count(), film.directors.count()) == (2, 1)
    assert list(search_films("龙猫")) == list(search_films("邻居托托罗")) == [kept.pk]
    assert Addition.objects.get(pk=addition.pk).film == film


def test_marks_move_and_the_scores_and_change_counters_follow(kept, gone, mei, omar):
    hidden = Member.objects.create_user("hidden")
    rate_film(mei, kept, score=10)
    moved = rate_film(omar, gone, score=6)
    rate_film(hidden, gone, score=1, private=True)

    film = merge_films(kept, gone)

    assert (film.marks.count(), film.marks.get(member=omar).pk) == (3, moved.pk)
    assert (film.site_score.count, film.site_score.mean) == (2, 8)
    assert SiteTotal.objects.values_list("count", "points").get() == (2, 16)
    change_counters = ChangeCounter.objects.order_by("member").values_list("changes", "public_changes")
    assert list(change_counters) == [(1, 1), (2, 2), (2, 0)]


@pytest.mark.parametrize("order", [list, reversed])
def test_two_marks_of_one_member_combine_by_the_repeats_rule(kept, gone, mei, order):
    first, second = order([kept, gone])
    days = [date(year, 1, 1) for year in (2018, 2019, 2023)]
    older = IncomingMark(mei.pk, first.pk, WATCHED, 6, days[1], 10, True, viewings=(*days[:2],), tags=("a",))
    store_marks([older, IncomingMark(mei.pk, second.pk, WATCHED, 9, days[2], 20, tags=("b", "A"))])

    merge_films(kept, gone)

    [mark] = bulk.read_marks(Mark.objects.all())
    assert mark == older._replace(film_id=kept.pk, score=9, marked_on=days[2], moment=20, tags=("a", "b"))
    assert ChangeCounter.objects.get().withdrawals == 1
    assert SiteTotal.objects.get().count == 0


def test_a_wish_for_one_copy_and_a_rating_of_the_other_both_stay(kept, gone, mei):
    store_marks(
        [IncomingMark(mei.pk, kept.pk, WISH, None, None, 20), IncomingMark(mei.pk, gone.pk, WATCHED, 7, None, 1)]
    )
    merge_films(kept, gone)
    assert Mark.objects.values_list("status", "score", "wish_again").get() == (WATCHED, 7, True)


def test_a_rating_changed_on_the_site_is_the_latest_and_still_stands_against_files(kept, gone, mei):
    mei.marks.create(film=kept, score=4, moment=20)
    mei.marks.create(film=gone, score=9, moment=10, edited=30)
    merge_films(kept, gone)
    assert Mark.objects.values_list("score", "edited").get() == (9, 30)


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize("second_text", ["Open", "Secret"])
def test_both_reviews_stay_each_with_its_own_votes_reports_and_privacy(kept, gone, mei, omar, order, second_text):
    first, second = order([kept, gone])
    public, private = add_review(mei, first, "Open"), add_review(mei, second, second_text, private=True)
    alone = add_review(omar, gone, "Only one")
    public.votes.create(member=omar)
    Report.objects.create(reporter=omar, member=mei, review=public, reason="spam")

    merge_films(kept, gone)

    assert list(Review.objects.order_by("pk").values_list("pk", "text", "private", "votes__member")) == [
        (public.pk, "Open", False, omar.pk),
        (private.pk, second_text, True, None),
        (alone.pk, "Only one", False, None),
    ]
    assert set(Review.objects.values_list("film", "mark__film")) == {(kept.pk, kept.pk)}
    assert (mei.marks.get().private, Report.objects.get().review) == (True, public)


@pytest.mark.parametrize("order", [list, reversed])
def test_an_undo_from_before_the_merge_never_deletes_the_other_copys_mark(kept, gone, mei, order):
    first, second = order([kept, gone])
    add_mark(mei, first, score=8)
    with undo.undoable(mei, second) as step:
        rate_film(mei, second, score=8)

    merge_films(kept, gone)

    with pytest.raises(InputError, match="no longer"):
        undo.undo(mei, step.pk)
    assert mei.marks.get().score == 8


def test_a_mark_removed_before_the_merge_comes_back_on_the_film_that_stays(kept, gone, mei):
    add_review(mei, gone, "Soot")
    with undo.undoable(mei, gone) as step:
        remove_mark(mei, gone)

    merge_films(kept, gone)
    undo.undo(mei, step.pk)

    assert Review.objects.values_list("text", "film").get() == ("Soot", kept.pk)


def test_lists_keep_the_higher_place_and_every_note(kept, gone, film, mei):
    last = Film.objects.create(title_en="Last")
    both, one = lists.create_list(mei, "Both"), lists.create_list(mei, "One")
    for entry, note in ((gone, "Rain"), (film, ""), (kept, "Bus"), (last, "")):
        lists.add_film(both, entry, note=note)
    lists.add_film(one, gone, note="Acorns")

    merge_films(kept, gone)

    columns = "position", "film", "note"
    assert list(both.entries.values_list(*columns)) == [(1, kept.pk, "Rain\n\nBus"), (2, film.pk, ""), (3, last.pk, "")]
    assert list(one.entries.values_list(*columns)) == [(1, kept.pk, "Acorns")]


def test_a_hidden_film_stays_hidden(kept, gone, mei, omar):
    for member, film in ((mei, kept), (mei, gone), (omar, gone)):
        member.hidden_films.create(film=film)
    merge_films(kept, gone)
    assert sorted(HiddenFilm.objects.values_list("member", "film")) == [(mei.pk, kept.pk), (omar.pk, kept.pk)]


@pytest.mark.parametrize(
    ("sources", "winner"),
    [((None, UPLOADED), 1), ((None, FROM_TMDB), 1), ((FROM_TMDB, UPLOADED), 1), ((UPLOADED, UPLOADED), 0)],
)
def test_the_better_poster_stays_with_its_files(kept, gone, sources, winner, django_capture_on_commit_callbacks):
    file = BytesIO()
    Image.new("RGB", (400, 600), "green").save(file, "PNG")
    for film, source in zip((kept, gone), sources, strict=True):
        if source:
            set_poster(film, make_picture(BytesIO(file.getvalue())), source)
    names = [kept.poster, gone.poster]

    with django_capture_on_commit_callbacks(execute=True):
        merge_films(kept, gone)

    assert Film.objects.get().poster == names[winner]
    assert [POSTERS.file_of(name, min(WIDTHS)).exists() for name in names] == [winner == 0, winner == 1]


def test_every_old_address_leads_through_a_chain_of_merges(kept, gone, film, mei_client):
    merge_films(kept, gone)
    merge_films(film, kept)
    routes = [str(one.pattern) for one in urlpatterns if str(one.pattern).startswith("films/<")]
    assert len(routes) >= 5

    for route in routes:
        old, new = ("/" + route.replace("<int:film_id>", str(one.pk)) for one in (gone, film))
        response = (mei_client.post if route.endswith("/mark/") else mei_client.get)(f"{old}?page=2")
        assert response.status_code in (301, 308)
        assert response.url == f"{new}?page=2"
    assert mei_client.get(f"/films/{10**30}/").status_code == 404


def test_a_star_clicked_on_an_old_page_counts_for_the_film_that_stayed(kept, gone, mei, mei_client):
    merge_films(kept, gone)
    mei_client.post(f"/films/{gone.pk}/mark/", {"action": "rate", "score": 8}, follow=True)
    assert mei.marks.values_list("film", "score").get() == (kept.pk, 8)


def test_a_merge_that_cannot_be_done_says_why(kept, gone, film, mei):
    with pytest.raises(InputError, match="two different films"):
        merge_films(kept, kept)
    merge_films(kept, gone)
    with pytest.raises(InputError, match="already been merged"):
        merge_films(film, gone)
    with mei.imports.create().running(), pytest.raises(InputError, match="import is running"):
        merge_films(kept, film)


def test_films_are_not_merged_under_an_operators_import(run, film, monkeypatch):
    def merge_meanwhile(*arguments):
        merge_films(film, Film.objects.get(title_en="The Usual Suspects"))

    monkeypatch.setattr(data_sets, "add_members", merge_meanwhile)

    with pytest.raises(CommandError, match="import is running"):
        run("import_data", DATA_SETS / "ml-1m", "--as-members")


def test_an_import_that_was_killed_holds_up_no_merge(mei, film):
    mei.imports.create(state="running", started=timezone.now())

    merge_films(film, Film.objects.create(title_en="Twin"))

    assert Film.objects.get() == film


def test_more_marks_cost_no_more_queries(db):
    members = Member.objects.bulk_create(Member(username=f"m{number}") for number in range(40))
    costs = []
    for count in (6, 40):
        films = [Film.objects.create(title_en=title) for title in "AB"]
        store_marks(
            IncomingMark(member.pk, film.pk, WATCHED, 7, None, film.pk, tags=(film.title_en,))
            for number, member in enumerate(members[:count])
            for film in films[number % 2 :]
        )
        with CaptureQueriesContext(connection) as queries:
            merge_films(*films)
        costs.append(len(queries))
        assert films[0].marks.count() == count
    assert costs[1] <= costs[0]
