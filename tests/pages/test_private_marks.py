"""A private mark changes nothing that anyone else can see."""

import re
import time
from itertools import product

from django.test import Client
from django.urls import reverse
from django.utils import timezone

from moviesite.accounts.services import follow
from moviesite.catalog.models import Film
from moviesite.conversation.club_news import club_news
from moviesite.ratings.services import rate_film, wish_for
from moviesite.ratings.writing import add_review
from moviesite.screenings.attending import answer
from moviesite.screenings.clock import run_clock
from moviesite.screenings.models import Screening
from moviesite.screenings.voting import approve
from recommender.engine import storage
from recommender.models import Precompute
from recommender.services.trained import current_model
from recommender.services.training import precompute
from tests.api.conftest import Script
from tests.conftest import signed_in
from tests.screenings.conftest import DAY, propose

CSRF_TOKEN = re.compile(r'name="csrfmiddlewaretoken" value="\w+"')


def clubs_things(owner, host, guest, film):
    """Screenings that all three join: of the film, one past and one coming, and a vote in which it stands."""
    add_review(rate_film(host, film, score=6), "Long")
    past, coming, vote = propose(host, film=film, name="Past"), propose(host, film=film), propose(host)
    approve(host, vote, film)
    for screening, member in product((past, coming, vote), (owner, guest)):
        answer(member, screening, coming=True)
    Screening.objects.filter(pk=past.pk).update(starts=timezone.now() - DAY)
    run_clock()
    return past, coming, vote


def test_adding_private_marks_changes_nothing_that_others_see(club, mei, admin_client, run, monkeypatch):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now)
    owner, other = club.crime_fans[:2]
    follow(owner, other)
    follow(other, owner)
    unmarked = Film.objects.create(title_en="Nobody Has Seen This")
    films = [unmarked, *Film.objects.exclude(marks__member=owner)[:6]]
    pages = ["/", "/for-you/", "/people/", "/welcome/", "/films/", "/films/?order=best", "/search/?q=heist"]
    pages += [f"/{page}/?method={method}" for page in ("for-you", "people") for method in ("pearson", "cosine", "item")]
    pages += [f"/together/?with={owner.username}", f"{owner.get_absolute_url()}compare/"]
    pages += [f"{one.get_absolute_url()}{query}" for one in (owner, mei) for query in ("", "watched/", "wishes/")]
    pages += [film.get_absolute_url() for film in films]
    shared = clubs_things(owner, other, mei, films[2])
    pages += [f"/screenings/{one.pk}/" for one in shared] + ["/screenings/past/", "/screenings/calendar.ics"]
    pages += ["/members/", "/reviews.atom", reverse("club_feed"), reverse("wishers", args=[films[1].pk])]
    year = timezone.localdate().year
    pages += [f"/year/{year}/", *(f"{one.get_absolute_url()}year/{year}/" for one in (owner, other))]
    calls = ["members", "activity", f"years/{year}", f"members/{owner.username}/years/{year}"]
    calls += [f"films/{films[1].pk}/wishers", *(f"screenings/{one.pk}" for one in shared)]
    visits = [(client, page) for client in (Client(), signed_in(other)) for page in pages]
    visits += [(script, f"/api/v1/{call}") for script in (Script(), Script(other)) for call in calls]
    admin_pages = ["", "ratings/mark/", f"catalog/mergedfilm/add/?first={films[0].pk}&second={films[1].pk}"]
    admin_pages += [f"accounts/member/{owner.pk}/delete/", f"catalog/film/{unmarked.pk}/delete/"]
    visits += [(admin_client, f"/admin/{page}") for page in admin_pages]

    def seen():
        pages_seen = [CSRF_TOKEN.sub("", client.get(page).text) for client, page in visits]
        model = [
            (name, str(leaf) if not hasattr(leaf, "tobytes") else leaf.tobytes())
            for name, leaf in storage.leaves(current_model().model)
        ]
        return pages_seen, model, club_news(), run("recommend", other.username, "--format", "json").out

    def train_afresh():
        Precompute.objects.all().delete()
        precompute()

    train_afresh()
    before = seen()
    for member in (owner, mei):
        wish_for(member, films[1], private=True)
        for film in (films[0], *films[2:]):
            rate_film(member, film, score=10, private=True)

    assert seen() == before
    train_afresh()
    assert seen() == before

    rate_film(owner, Film.objects.exclude(marks__member=owner).first(), score=10)
    assert seen() != before
