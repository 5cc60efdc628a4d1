from django.utils import timezone

from moviesite.ratings.services import log_viewings
from moviesite.sources.jellyfin.models import Item, Link, Server


def add_jellyfin(site):
    """For the walks: a library, a film that was left out, and an owner who is asked for stars."""
    now, name, film = timezone.now(), site.text("server"), site.add_films(1, first=-1)[0]
    state = {"server_id": "1", "name": name, "libraries": {"1": name, "2": name}, "tried": now, "synced": now}
    server = Server.objects.create(url="https://jellyfin.invalid", key="key", **state)
    Item.objects.create(key="out", title=site.text("item"), outcome=Item.Outcome.AMBIGUOUS, resembles=name)
    for held in (site.film, film):
        held.holdings.create(key=str(held.pk), play_url=server.play_url(str(held.pk)))
    link = Link.objects.create(member=site.owner, server_id="1", user_id="1", name=name, time_zone="UTC", checked=now)
    link.plays.create(key=str(film.pk), played=now, asks_for_stars=True)
    log_viewings(site.owner, film, [timezone.localdate()])
