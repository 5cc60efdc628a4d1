"""Atom feeds and Open Graph tags."""

import re
from xml.etree import ElementTree

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from moviesite.accounts.feed_keys import renew_feed_key, revoke_feed_key
from moviesite.accounts.models import AccessPolicy, Block
from moviesite.ratings.models import Review
from moviesite.ratings.services import rate_film
from tests.catalog.posters.images import upload
from tests.screenings.conftest import propose

FEEDS = ["/reviews.atom", "/members/mei/reviews.atom", "/screenings.atom"]


def write(member, film, text, **details):
    rate_film(member, film, score=9)
    return Review.objects.create(mark=member.marks.get(), member=member, film=film, text=text, moment=1, **details)


def entries(response):
    return ["".join(entry.itertext()) for entry in ElementTree.fromstring(response.content).findall("{*}entry")]


def open_to_visitors(is_open):
    policy = AccessPolicy.current()
    policy.visitors_may_read = is_open
    policy.save()


@pytest.fixture
def review(mei, film):
    open_to_visitors(True)
    propose(mei, film=film)
    return write(mei, film, "Fine\x0b <b>work</b>")


def test_a_feed_has_text_as_text_and_nothing_hidden(client, mei_client, mei, film, review):
    write(mei, film, "He dies", spoiler=True)
    write(mei, film, "My secret", private=True)
    for address in FEEDS[:2]:
        spoiler, plain = entries(mei_client.get(address))
        assert "He dies" not in spoiler
        assert "Fine &lt;b&gt;work" in plain
        assert "4.5★" in plain
    (screening,) = entries(mei_client.get(FEEDS[2]))
    assert "Elm" not in screening
    assert 'href="/reviews.atom"' in client.get("/").text


def test_a_feed_is_sent_again_only_when_it_has_changed(client, review):
    known = {"If-None-Match": client.get(FEEDS[0])["ETag"]}
    assert client.get(FEEDS[0], headers=known).status_code == 304
    Review.objects.update(text="Second thoughts")
    assert client.get(FEEDS[0], headers=known).status_code == 200


def test_more_reviews_cost_no_more_queries(client, omar, film, review, django_assert_num_queries):
    with CaptureQueriesContext(connection) as with_one:
        client.get(FEEDS[0])
    count = len(with_one)
    for number in range(3):
        write(omar, film, f"Again {number}")
    with django_assert_num_queries(count):
        assert len(entries(client.get(FEEDS[0]))) == 4


@pytest.mark.parametrize("address", FEEDS)
def test_a_members_only_feed_needs_a_key_and_respects_its_holders_blocks(client, mei, omar, review, address):
    open_to_visitors(False)
    key = {"key": renew_feed_key(omar)}
    assert client.get(address).status_code == 302
    assert len(entries(response := client.get(address, key))) == 1
    assert key["key"] not in response.text

    Block.objects.create(member=mei, other=omar)
    response = client.get(address, key)
    assert response.status_code == 404 or not entries(response)
    revoke_feed_key(omar)
    assert client.get(address, key).status_code == 404


def test_pages_have_previews_only_on_an_open_site(client, mei_client, mei, film, review):
    things = [film, review, mei, mei.screenings.get(), mei.lists.create(name="Best")]
    paths = [thing.get_absolute_url() for thing in things]
    paths += [reverse("club_year", args=[2020]), reverse("member_year", args=["mei", 2020])]
    for path in paths:
        assert f'<meta property="og:url" content="http://testserver{path}">' in client.get(path).text
    open_to_visitors(False)
    for path in paths:
        assert '"og:' not in mei_client.get(path).text + client.get(path, follow=True).text


def test_a_preview_spoils_nothing(client, mei_client, mei, film, review):
    spoiler, private = write(mei, film, "He dies", spoiler=True), write(mei, film, "Mine", private=True)
    assert "He dies" not in client.get(spoiler.get_absolute_url()).text.partition("</head>")[0]
    assert '"og:' not in mei_client.get(private.get_absolute_url()).text


def test_a_preview_has_the_films_poster(client, film, review):
    upload(film)
    address = re.search(r'og:image" content="(http://testserver/[^"]+)', client.get(film.get_absolute_url()).text)[1]
    assert client.get(address)["Content-Type"] == "image/webp"
