"""What a process keeps must always equal what it would read afresh."""

import weakref

import numpy as np
import pytest
from django.db import transaction

from moviesite.accounts.models import Member
from moviesite.accounts.services import block, unblock
from moviesite.catalog.models import Film
from moviesite.merging.films import merge_films
from moviesite.ratings.bulk import WATCHED, IncomingMark, delete_marks, store_marks
from moviesite.ratings.services import rate_film, remove_mark, set_privacy
from recommender.engine.classic import Method
from recommender.services import own_marks
from recommender.services.cache import Cache
from recommender.services.changes import ChangeCounts
from recommender.services.classic import ClassicMethod, live_ratings
from recommender.services.marks import read_whole_histories
from recommender.services.trained import current_model, forget_model
from recommender.services.users import user_context


def changes(club, rng):
    """Makes one change of each kind, several times over."""
    members, films = [*club.crime_fans, *club.cartoon_fans], club.crime + club.cartoons
    for step in range(3):
        for member in members[0], rng.choice(members):
            yield rate_film(member, rng.choice(films), score=int(rng.integers(1, 11)))
            yield set_privacy(member, member.marks.public()[0].film, private=True)
            yield remove_mark(member, member.marks.all()[1].film)
        yield Member.objects.filter(pk=members[1].pk).update(opted_out=step != 1)
        yield Member.objects.filter(pk=members[2].pk).update(is_active=step == 1)
        first, last = members[0], members[-1]
        yield store_marks(IncomingMark(one.pk, films[step].pk, WATCHED, 1, None, 10**9) for one in (first, last))
        with transaction.atomic():
            delete_marks(first.marks.filter(film=films[step]))
        yield
        yield merge_films(films[0], films.pop(5))
        yield (unblock if step == 1 else block)(members[3], first)
        yield films.pop().delete()
        films.append(Film.objects.create(title_en=f"New {step}"))
        yield rate_film(members[-1], films[-1], score=9)
        # The last to change leaves, and is replaced before anyone looks.
        members.pop().delete()
        members.append(Member.objects.create_user(f"newcomer{step}"))
        yield [rate_film(members[-1], film, score=int(rng.integers(1, 11))) for film in films[::4]]


def test_the_cached_change_counts_follow_every_kind_of_change(club):
    for _ in changes(club, np.random.default_rng(0)):
        np.testing.assert_equal(vars(ChangeCounts.current(current_model())), vars(ChangeCounts.read()))


@pytest.mark.parametrize("method", Method)
def test_the_kept_community_answers_as_one_read_afresh(club, method):
    for _ in changes(club, np.random.default_rng(1)):
        user = user_context(club.crime_fans[0])
        kept, fresh = (ClassicMethod(live_ratings(trained), method) for trained in (user.trained, None))

        assert kept.people([user], limit=30) == fresh.people([user], limit=30)
        picks = [classic.films([user], limit=40)[0] for classic in (kept, fresh)]
        assert [(pick.film, pick.reason) for pick in picks[0]] == [(pick.film, pick.reason) for pick in picks[1]]
        assert [pick.predicted for pick in picks[0]] == pytest.approx([pick.predicted for pick in picks[1]])
        assert picks[0]


def test_a_users_kept_marks_follow_every_kind_of_change(club):
    member = club.crime_fans[0]
    for _ in changes(club, np.random.default_rng(2)):
        np.testing.assert_equal(vars(user_context(member).marks), vars(read_whole_histories(np.array([member.pk]))))


def test_only_the_latest_users_marks_are_kept(club, monkeypatch):
    monkeypatch.setattr(own_marks, "recent_users", Cache(2))
    first, second, third = club.crime_fans[:3]
    before = {member: user_context(member).own for member in (first, second, first, third)}

    assert user_context(first).own is before[first]
    assert user_context(second).own is not before[second]


def test_what_is_cached_does_not_keep_a_replaced_model_in_memory(club):
    model = weakref.ref(user_context(club.crime_fans[0]).trained)
    live_ratings(model())

    forget_model()

    assert model() is None
