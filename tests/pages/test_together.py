"""Choosing for a group, on the page and in the API."""

import pytest

from moviesite.accounts.models import Member
from moviesite.accounts.services import block, follow
from moviesite.catalog.models import Film, Theme
from moviesite.ratings.services import rate_film, wish_for
from recommender.services import groups
from recommender.services.dismissals import hide_film
from tests.api.conftest import Script, refusal

PATH = "suggestions/group"


def picks(member, companions, **query):
    items = Script(member).items(PATH, member=[one.username for one in companions], limit=100, **query)
    return {item.pop("film")["id"]: item for item in items}


def newcomers(count):
    return [Member.objects.create_user(f"guest{number}") for number in range(count)]


def test_wishes_lead_and_a_film_that_a_few_have_seen_says_so(club, mei, mei_client):
    guests, film = newcomers(11), club.cartoons[0]
    for guest, score in zip(guests, (9, 8, 3), strict=False):
        rate_film(guest, film, score=score)
    for guest in (guests[0], *guests[3:]):
        wish_for(guest, film)
    wish_for(mei, film, private=True)

    found = picks(mei, guests)

    reason = "9 of 12 have not seen it, 10 wish for it, 1 may dislike it"
    assert next(iter(found)) == film.pk
    assert found[film.pk] == {"people": 12, "unseen": 9, "wishing": 10, "may_dislike": 1, "reason": reason}
    assert reason in mei_client.get("/together/", {"names": "，".join(one.username for one in guests)}).text


def test_everyones_wish_leads_even_against_their_taste(club):
    reader, *others = club.crime_fans[:4]
    film = Film.objects.filter(pk__in=[one.pk for one in club.cartoons]).exclude(marks__member__in=[reader, *others])[0]
    for member in (reader, *others):
        wish_for(member, film)

    assert film.pk in list(picks(reader, others))[:3]


def test_a_film_that_half_have_seen_is_out_unless_they_wish_to_see_it_again(club, mei, omar):
    film = club.crime[0]
    rate_film(omar, film, score=10)
    assert film.pk not in picks(mei, [omar])

    wish_for(omar, film)

    assert picks(mei, [omar])[film.pk]["reason"] == "1 of 2 has not seen it, 1 wishes for it"


def test_a_companions_private_marks_change_nothing(club, mei, omar):
    before = list(picks(mei, [omar]).items())

    wish_for(omar, club.crime[0], private=True)
    rate_film(omar, club.crime[1], score=1, private=True)
    wish_for(omar, club.crime[1], private=True)

    assert list(picks(mei, [omar]).items()) == before


def test_a_friends_not_for_me_lowers_a_film_and_changes_no_number(club, mei):
    friend = club.crime_fans[0]
    follow(mei, friend)
    follow(friend, mei)
    before = picks(mei, [friend])
    first = next(iter(before))

    hide_film(friend, Film.objects.get(pk=first))

    after = picks(mei, [friend])
    assert list(after).index(first) > 3
    assert after == before


def test_not_for_me_cannot_be_seen_by_someone_who_is_not_followed_back(club, mei):
    stranger = club.crime_fans[0]
    follow(mei, stranger)
    before = list(picks(mei, [stranger]).items())

    hide_film(stranger, Film.objects.get(pk=before[0][0]))

    assert list(picks(mei, [stranger]).items()) == before


def test_a_group_of_one_gets_films(club, mei):
    assert picks(mei, [])


def test_each_filter_holds(club, mei, omar, mei_client):
    film, theme = club.crime[3], Theme.objects.create(name_en="Heists")
    film.themes.add(theme)
    Film.objects.filter(pk=club.crime[4].pk).update(minutes=85)

    assert set(picks(mei, [omar], theme=theme.pk)) == {film.pk}
    assert set(picks(mei, [omar], length="up-to-90")) == {club.crime[4].pk}
    assert set(picks(mei, [omar], decade=2010)) == {one.pk for one in club.cartoons}
    assert set(picks(mei, [omar], genre=film.genres.get().pk)) == {one.pk for one in club.crime}
    page = mei_client.get("/together/", {"with": omar.username, "theme": theme.pk, "decade": 2010})
    assert "fits these filters" in page.text


@pytest.mark.parametrize("cause", ["blocked", "blocking", "opted out", "inactive"])
def test_someone_who_cannot_be_added_is_refused_like_a_name_that_nobody_has(club, mei, omar, mei_client, cause):
    follow(mei, omar)
    if cause in ("blocked", "blocking"):
        block(*((mei, omar) if cause == "blocked" else (omar, mei)))
    Member.objects.filter(pk=omar.pk).update(opted_out=cause == "opted out", is_active=cause != "inactive")

    for name in (omar.username, "nobody"):
        assert refusal(Script(mei).get(f"/api/v1/{PATH}", {"member": name})) == (404, "not_found", "member")
        assert f"has the username: {name}" in mei_client.get("/together/", {"with": name}).text
    assert groups.find_companions(mei, [], "followed") == []
    assert omar not in groups.find_companions(mei, [], "site")


def test_a_friend_can_add_someone_who_stays_out_of_matching(mei, omar):
    follow(mei, omar)
    follow(omar, mei)
    Member.objects.filter(pk=omar.pk).update(opted_out=True)

    assert groups.find_companions(mei, [omar.username]) == [omar]


def test_a_group_has_up_to_200_people(club, mei, mei_client):
    newcomers(200 - Member.objects.count())
    assert {pick["people"] for pick in picks(mei, [], everyone="site").values()} == {200}

    Member.objects.create_user("late")

    assert refusal(Script(mei).get(f"/api/v1/{PATH}", {"everyone": "site"})) == (422, "invalid", "member")
    assert "up to 200 people, you included" in mei_client.get("/together/?everyone=site").text
