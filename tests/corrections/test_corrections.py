import pytest
from pytest_django.asserts import assertContains, assertNotContains

from moviesite.catalog.adding import NewFilm, add_film
from moviesite.catalog.models import Authority, Film, Flag
from moviesite.catalog.provenance import record_edits, recorded_facts
from moviesite.catalog.search.query import search_films
from moviesite.corrections import suggesting
from moviesite.ratings.services import rate_film
from recommender.services.dismissals import hidden_films_of

QUEUE = "/admin/catalog/flag/"


@pytest.fixture
def heat(db):
    return Film.objects.create(title_en="Heat", year=1995)


def send(client, film, action, **fields):
    reply = client.post(f"/films/{film.pk}/correct/", {"action": action, **fields}, follow=True)
    film.refresh_from_db()
    return reply


def decide(admin_client, decision, film):
    reply = admin_client.post(QUEUE, {decision: Flag.objects.latest("pk").pk}, follow=True)
    film.refresh_from_db()
    return reply


def test_a_missing_title_is_shown_at_once_without_its_author_and_can_be_taken_back(
    heat, mei_client, client, admin_client
):
    send(mei_client, heat, "name", name="盗火线", title_field="title_zh")
    assert recorded_facts([heat.pk])[heat.pk] == {"title_zh": Authority.MEMBER}
    assertContains(page := client.get(heat.get_absolute_url()), "盗火线")
    assertNotContains(page, "mei")
    assertContains(admin_client.get(QUEUE), "Already shown")

    decide(admin_client, "dismiss", heat)

    assert (heat.title_zh, search_films("盗火线"), Flag.objects.count()) == ("", {}, 0)


def test_dismissing_keeps_a_title_that_a_better_source_has_confirmed(heat, mei_client, admin_client):
    send(mei_client, heat, "name", name="盗火线", title_field="title_zh")
    record_edits(heat.pk, ["title_zh"])
    decide(admin_client, "dismiss", heat)
    assert heat.title_zh == "盗火线"


def test_no_title_is_replaced_or_taken_from_another_film_or_filled_after_an_admin_emptied_it(heat, mei_client):
    Film.objects.create(title_zh="霸王别姬")
    send(mei_client, heat, "name", name="Cold", title_field="title_en")
    send(mei_client, heat, "name", name="霸王別姬", title_field="title_zh")
    record_edits(heat.pk, ["title_zh"])
    send(mei_client, heat, "name", name="盗火线", title_field="title_zh")

    assert (heat.title_en, heat.title_zh, heat.aliases.count(), Flag.objects.count()) == ("Heat", "", 0, 3)


@pytest.mark.parametrize(("name", "field"), [("看 https://x.example", "title_zh"), ("Hot", "title_zh"), ("heat!", "")])
def test_a_bad_name_is_refused(heat, mei_client, name, field):
    assertContains(send(mei_client, heat, "name", name=name, title_field=field), "error")
    assert not Flag.objects.exists()


def test_another_name_waits_for_an_admin_however_many_give_it(heat, mei_client, omar_client, admin_client):
    for member in (mei_client, omar_client):
        send(member, heat, "name", name="Fuego contra fuego")
    assert not search_films("Fuego contra fuego")

    decide(admin_client, "accept", heat)

    assert (list(search_films("Fuego contra fuego")), Flag.objects.count()) == ([heat.pk], 0)


def test_a_series_needs_two_members_and_an_admin_has_the_last_word(heat, mei, mei_client, omar_client, admin_client):
    for _twice in range(2):
        send(mei_client, heat, "series")
    assert (heat.kind, hidden_films_of(mei)) == ("film", {heat.pk})
    send(omar_client, heat, "series")
    assert heat.kind == "series"

    decide(admin_client, "dismiss", heat)
    for member in (mei_client, omar_client):
        send(member, heat, "series")
    assert heat.kind == "film"

    decide(admin_client, "accept", heat)
    assert heat.kind == "series"


def test_a_member_withdraws_only_their_own_correction(heat, mei, mei_client, omar_client):
    send(mei_client, heat, "series")
    flag = Flag.objects.get()
    assertContains(send(omar_client, heat, "withdraw", flag=flag.pk), "already been settled")
    send(omar_client, heat, "series")

    send(mei_client, heat, "withdraw", flag=flag.pk)

    assert (heat.kind, hidden_films_of(mei)) == ("film", set())


def test_a_duplicate_is_found_by_search_and_merged_in_one_click(heat, mei_client, admin_client):
    twin = Film.objects.create(title_zh="盗火线")
    assertContains(mei_client.get(f"/films/{heat.pk}/correct/?q=盗火"), f'name="other" value="{twin.pk}"')
    send(mei_client, heat, "duplicate", other=twin.pk)
    flag = Flag.objects.get()

    decide(admin_client, "accept", heat)

    assert (heat.title_zh, Film.objects.count()) == ("盗火线", 1)
    assertContains(admin_client.post(QUEUE, {"accept": flag.pk}, follow=True), "already been settled")


def test_films_with_different_ids_are_compared_before_a_merge(heat, mei_client, admin_client):
    remake = Film.objects.create(title_en="Heat", year=2013)
    for film in (heat, remake):
        film.outside_ids.create(source="imdb", value=f"tt000{film.year}")
    send(mei_client, heat, "duplicate", other=remake.pk)

    assert decide(admin_client, "accept", heat).context["differing"] == ["IMDb"]
    assert Film.objects.count() == 2


def test_a_member_edits_their_own_film_until_another_relies_on_it(mei, omar, mei_client, omar_client):
    film = add_film(mei.pk, NewFilm(title_en="Haet"))
    send(omar_client, film, "edit", title_en="Mine", kind="film")
    assertContains(send(mei_client, film, "edit", title_en="", kind="film"), "at least one language")
    assert film.title_en == "Haet"
    send(mei_client, film, "edit", title_en="Heat", year=1995, kind="series")
    rate_film(omar, film, score=8, private=True)

    assertContains(send(mei_client, film, "edit", title_en="Cold", kind="film"), "only an admin")
    assert (film.title_en, film.year, film.kind) == ("Heat", 1995, "series")


def test_withdrawing_does_not_refill_the_daily_limit(heat, mei_client, monkeypatch):
    monkeypatch.setattr(suggesting, "CORRECTIONS_PER_DAY", 1)
    send(mei_client, heat, "name", name="盗火线", title_field="title_zh")
    send(mei_client, heat, "withdraw", flag=Flag.objects.get().pk)

    assertContains(send(mei_client, heat, "name", name="烈火悍将", title_field="title_zh"), "the limit")
    assert (heat.title_zh, Flag.objects.count()) == ("", 0)
