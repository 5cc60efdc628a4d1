import pytest
from django.contrib.auth.models import AnonymousUser

from moviesite.accounts.services import block
from moviesite.catalog.models import Film
from moviesite.ratings.services import rate_film, set_privacy, wish_for
from moviesite.screenings import voting
from moviesite.screenings.attending import answer
from moviesite.screenings.models import Screening
from moviesite.screenings.reading import find_evening
from moviesite.screenings.tasks import keep_screenings_on_time
from recommender.services.dismissals import hide_film
from tests.screenings.conftest import DAY, propose


def ballot(screening):
    return {line.nomination.film: line.reason for line in find_evening(screening.host, screening.pk).ballot}


def test_nominations_follow_the_audience_and_keep_their_votes(club):
    host = club.crime_fans[0]
    screening = propose(host)
    first = list(ballot(screening))
    assert len(first) == 6
    assert first[0] in club.crime
    for film in first:
        voting.approve(club.crime_fans[1], screening, film)

    answer(host, screening, coming=False)
    answer(club.cartoon_fans[0], screening, coming=True)
    later = set(ballot(screening))

    assert later > set(first)
    assert later - set(first) <= set(club.cartoons)


def test_a_members_nomination_gets_the_rooms_predicted_stars(club):
    host = club.crime_fans[0]
    screening, cartoon = propose(host), next(film for film in club.cartoons if not host.marks.filter(film=film))
    ballot(screening)
    voting.approve(host, screening, cartoon)

    nominated, best_pick, *_ = find_evening(host, screening.pk).ballot

    assert nominated.nomination.film == cartoon
    assert 0.5 <= nominated.predicted_stars < best_pick.predicted_stars <= 5


def test_nothing_private_shapes_the_nominations(club):
    host = club.crime_fans[0]
    screening = propose(host)
    before = ballot(screening)
    best, second, *_ = before

    hide_film(host, best)
    rate_film(host, second, score=1, private=True)
    wish_for(host, Film.objects.exclude(marks__member=host).latest("pk"), private=True)
    screening.nominations.all().delete()
    Screening.objects.update(forecast_version="")
    assert ballot(screening) == before

    wish_for(host, best)
    assert "1 wishes for it" in ballot(screening)[best]
    set_privacy(host, best, private=True)
    assert ballot(screening) == before


def test_the_site_nominates_from_the_library_and_not_what_the_club_has_shown(club):
    host = club.crime_fans[0]
    shown, *owned = Film.objects.exclude(marks__member=host)[:3]
    for film in (shown, *owned):
        film.holdings.create(key=film.pk)
    propose(host, film=shown)

    assert set(ballot(propose(host, library_only=True))) == set(owned)


def test_without_a_model_wishes_come_first_and_seen_films_stay_out(mei, film):
    seen, wished = (Film.objects.create(title_en=title) for title in ("Seen", "Wished"))
    rate_film(mei, seen, score=8)
    wish_for(mei, wished)
    assert list(ballot(propose(mei))) == [wished, film]


def test_the_room_is_compared_with_what_was_predicted_beforehand(club, move_clock_to):
    film, fan, doubter, shy = club.crime[0], club.crime_fans[0], club.cartoon_fans[0], club.crime_fans[1]
    screening = propose(fan, film=film)
    for member in (doubter, shy):
        answer(member, screening, coming=True)
    move_clock_to(screening.starts - DAY / 2)
    keep_screenings_on_time.call_local()
    predicted = dict(screening.attendances.values_list("member", "predicted_score"))
    assert predicted[fan.pk] > predicted[doubter.pk]

    # A rating of the film itself is no evidence for its prediction.
    rate_film(fan, film, score=2)
    assert find_evening(fan, screening.pk).mean_stars is None
    assert fan.attendances.get().predicted_score == pytest.approx(predicted[fan.pk])

    move_clock_to(screening.starts + DAY)
    rate_film(doubter, film, score=10)
    rate_film(doubter, club.crime[1], score=10)
    rate_film(shy, film, score=1, private=True)
    for viewer in (shy, AnonymousUser()):
        evening = find_evening(viewer, screening.pk)
        assert evening.mean_stars == 3
        assert evening.predicted_stars == pytest.approx((predicted[fan.pk] + predicted[doubter.pk]) / 4)
    assert evening.ratings == evening.coming == []

    block(doubter, shy)
    evening = find_evening(shy, screening.pk)
    assert (evening.mean_stars, evening.coming) == (1, [fan, shy])
