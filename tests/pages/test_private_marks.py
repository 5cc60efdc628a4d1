"""A private mark changes nothing that anyone else can see."""

import re
import time

from django.test import Client

from moviesite.accounts.services import follow
from moviesite.catalog.models import Film
from moviesite.ratings.services import rate_film, wish_for
from recommender.engine import storage
from recommender.models import Precompute
from recommender.services.trained import current_model
from recommender.services.training import precompute
from tests.conftest import signed_in

CSRF_TOKEN = re.compile(r'name="csrfmiddlewaretoken" value="\w+"')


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
    visits = [(client, page) for client in (Client(), signed_in(other)) for page in pages]
    admin_pages = ["", "ratings/mark/", f"catalog/mergedfilm/add/?first={films[0].pk}&second={films[1].pk}"]
    admin_pages += [f"accounts/member/{owner.pk}/delete/", f"catalog/film/{unmarked.pk}/delete/"]
    visits += [(admin_client, f"/admin/{page}") for page in admin_pages]

    def seen():
        pages_seen = [CSRF_TOKEN.sub("", client.get(page).text) for client, page in visits]
        model = [
            (name, str(leaf) if not hasattr(leaf, "tobytes") else leaf.tobytes())
            for name, leaf in storage.leaves(current_model().model)
        ]
        return pages_seen, model, run("recommend", other.username, "--format", "json").out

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
