import pytest

from moviesite.accounts.models import Member
from moviesite.accounts.services import block, follow
from moviesite.ratings.services import rate_film, set_privacy
from recommender.engine.classic import Method
from recommender.services.dismissals import dismiss
from recommender.services.methods import AUTO, method_named
from recommender.services.similarity import public_marks, shared_favourites
from recommender.services.users import user_context


def suggested(member, method=AUTO, limit=10):
    user = user_context(member)
    [matches] = method_named(method, user.trained).people([user], limit=limit)
    return {match.other_id: match for match in matches}


def hide_every_mark(member):
    for mark in member.marks.all():
        set_privacy(member, mark.film, private=True)


def change(member, **fields):
    Member.objects.filter(pk=member.pk).update(**fields)


def test_a_newcomers_first_stars_find_their_people(club, mei):
    for film in club.crime[:3]:
        rate_film(mei, film, score=10)
    rate_film(mei, club.cartoons[0], score=2)
    assert suggested(mei, limit=5).keys() <= {fan.pk for fan in club.crime_fans}


@pytest.mark.parametrize("method", [AUTO, Method.PEARSON, Method.COSINE])
@pytest.mark.parametrize(
    "happens",
    [
        follow,
        dismiss,
        block,
        pytest.param(lambda member, other: block(other, member), id="blocked by them"),
        pytest.param(lambda member, other: change(other, opted_out=True), id="opts out"),
        pytest.param(lambda member, other: change(other, is_active=False), id="is deactivated"),
        pytest.param(lambda member, other: other.delete(), id="leaves"),
        pytest.param(lambda member, other: hide_every_mark(other), id="hides every mark"),
    ],
)
def test_someone_leaves_the_list_at_once_and_it_stays_full(club, happens, method):
    member = club.crime_fans[0]
    other_id = next(iter(suggested(member, method)))
    happens(member, Member.objects.get(pk=other_id))
    assert other_id not in suggested(member, method)
    assert len(suggested(member, method)) == 10


def test_the_list_stays_full_when_many_leave(club):
    member = club.crime_fans[0]
    Member.objects.filter(pk__in=suggested(member, limit=12)).delete()
    assert len(suggested(member)) == 10


def test_a_withdrawn_mark_stops_counting_at_once(club):
    member = club.crime_fans[0]
    before = next(iter(suggested(member).values()))
    other = Member.objects.get(pk=before.other_id)
    user = user_context(member)
    favourite = shared_favourites(user, public_marks(user, [other.pk]), limit=3)[other.pk][0]

    set_privacy(other, other.marks.get(film=favourite).film, private=True)

    assert suggested(member)[other.pk].shared == before.shared - 1
    assert favourite not in shared_favourites(user, public_marks(user, [other.pk]), limit=20)[other.pk]


def test_two_members_find_each_other_before_any_training(mei, omar, film):
    rate_film(mei, film, score=9)
    rate_film(omar, film, score=10)
    assert suggested(mei)[omar.pk].shared == 1


def test_a_blocked_member_is_no_classic_neighbour(club):
    member = club.crime_fans[0]

    def neighbours():
        user = user_context(member)
        _, workings = method_named(Method.PEARSON, user.trained).explained_films(user, limit=40)
        return [term.source for working in workings for term in working.terms]

    other = neighbours()[0]
    block(other, member)
    assert other not in neighbours()
