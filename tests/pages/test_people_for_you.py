from pytest_django.asserts import assertContains, assertNotContains

from moviesite.ratings.services import rate_film
from tests.conftest import signed_in


def test_a_weak_match_is_listed_only_by_a_textbook_method(club):
    member, *alike = club.crime_fans
    for other in alike:
        member.follows.create(other=other)
    client = signed_in(member)
    assertContains(client.get("/people/"), "Nobody new is a close match")
    assertContains(client.get("/people/?method=pearson"), "doodle")


def test_a_good_match_whose_shared_films_differ_is_explained(club, mei, omar):
    for member, films in ((mei, club.crime[:10]), (omar, club.crime[10:])):
        for film in films:
            rate_film(member, film, score=10)
    for member, films in ((mei, club.cartoons[:8]), (omar, club.cartoons[8:16])):
        for film in films:
            rate_film(member, film, score=2)
    client, note = signed_in(mei), "Alike elsewhere; you differ on 1 of these 1"
    rate_film(omar, club.crime[0], score=8)
    assertNotContains(client.get("/members/omar/compare/"), note)
    rate_film(omar, club.crime[0], score=7)
    assertContains(client.get("/members/omar/compare/"), note)
    for other in club.crime_fans + club.cartoon_fans:
        mei.follows.create(other=other)
    assertContains(client.get("/people/"), note)
