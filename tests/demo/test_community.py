from collections import Counter

import numpy as np
import pytest
from django.db import transaction
from django.db.models import Count, F

from moviesite.accounts.models import Follow, Member
from moviesite.catalog.names import is_chinese
from moviesite.demo.catalogue import read_demo_films
from moviesite.demo.seeding import seed_demo
from moviesite.demo.writings import read_bios, read_lists, read_reviews, read_tags
from moviesite.ratings.feed import feed_of
from moviesite.ratings.models import FilmList, Mark, Review, Tag, Viewing, Vote

FILMS, REVIEWS = read_demo_films(), read_reviews()


@pytest.fixture(scope="module")
def demo(django_db_setup, django_db_blocker):
    """Seeded once for the module, and rolled back after it."""
    with django_db_blocker.unblock(), transaction.atomic():
        seed_demo([film.row for film in read_demo_films()])
        yield
        transaction.set_rollback(True)


pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("demo")]


def test_no_text_is_used_twice_and_two_thirds_of_reviews_are_chinese():
    texts = [review.text for review in REVIEWS] + [text for _, text in read_bios()]

    assert len(set(texts)) == len(texts)
    assert 0.6 < np.mean([is_chinese(review.text) for review in REVIEWS]) < 0.72


def test_every_well_known_film_has_three_reviews_and_most_others_have_one():
    counts = Counter(review.film for review in REVIEWS)

    assert min(counts[film.title_zh] for film in FILMS if film.fame >= 4) >= 3
    assert len(counts) > 0.9 * len(FILMS)


def test_every_review_is_by_a_member_whose_stars_and_language_fit():
    stored = {one.text: one for one in Review.objects.select_related("mark__member")}

    # One that fits nobody is left out, and which that is changes with the catalogue's directors.
    placed = [review for review in REVIEWS if review.text in stored]
    assert len(placed) > 0.98 * len(REVIEWS)
    for review in placed:
        mark = stored[review.text].mark
        assert mark.score in review.scores
        assert (stored[review.text].spoiler, stored[review.text].viewing) == (review.spoiler, mark.date)
        assert is_chinese(mark.member.display_name) == is_chinese(review.text)


def test_votes_have_a_long_tail_and_nobody_votes_for_themselves():
    votes = Review.objects.annotate(useful=Count("votes")).values_list("useful", flat=True)

    assert max(votes) > 10 * np.median(votes) > 0
    assert not Vote.objects.filter(member=F("review__member")).exists()


def test_tags_name_real_things_and_are_in_their_members_language():
    labels = {label for film in FILMS for label in (film.title_zh, *film.tastes, *dict(film.row.genres))}
    used = Tag.objects.values_list("name", "mark__member__display_name")

    assert {label for tag in read_tags() for label in tag.fits} <= labels
    assert {(is_chinese(name), is_chinese(member)) for name, member in used} == {(True, True), (False, False)}


def test_rewatches_come_before_the_latest_viewing():
    assert Viewing.objects.filter(date__lt=F("mark__date")).count() > 100
    assert Viewing.objects.filter(date=F("mark__date")).count() == Mark.objects.watched().exclude(date=None).count()


def test_each_list_is_by_a_different_member_who_liked_at_least_half_of_it():
    lists = FilmList.objects.public()

    assert len({made.member_id for made in lists}) == len(read_lists()) == 12
    for made in lists:
        liked = made.member.marks.filter(film__list_entries__film_list=made, score__gte=8)
        assert 2 * liked.count() >= made.entries.count() > 5


def test_members_follow_those_who_love_the_same_films_and_some_follow_back():
    loved = {pk: set() for pk in Member.objects.values_list("pk", flat=True)}
    for member, film in Mark.objects.filter(score__gte=9).values_list("member", "film"):
        loved[member].add(film)
    pairs = set(Follow.objects.values_list("member", "other"))
    followers, followed = zip(*sorted(pairs), strict=True)

    def in_common(others):
        return np.mean([len(loved[one] & loved[other]) for one, other in zip(followers, others, strict=True)])

    assert in_common(followed) > 1.3 * in_common(np.random.default_rng(0).permutation(followed))
    assert 0.2 < np.mean([(other, member) in pairs for member, other in pairs]) < 0.8


def test_rock_keeps_his_three_ratings_and_has_friends_and_a_feed():
    rock = Member.objects.get(username="rock")

    assert sorted(rock.marks.values_list("score", flat=True)) == [2, 8, 9]
    assert (rock.follows.count(), rock.friends().count()) == (8, 3)
    assert {entry.is_import for entry in feed_of(rock, 50)} == {False}


def test_everything_belongs_to_simulated_members():
    assert Member.objects.count() == Member.objects.simulated().count()
    assert Member.objects.exclude(bio="").count() == len(read_bios())
