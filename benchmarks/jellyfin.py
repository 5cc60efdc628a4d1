"""Syncs with a local stand-in for Jellyfin, in a temporary site that has the built-in catalogue.

python -m benchmarks.jellyfin [--films N]
"""

import argparse
import os
import random
import tempfile

import django

from benchmarks.imports import timed
from benchmarks.search import Names

KNOWN_SHARE, PLAYED = 0.5, 500


def fill(jellyfin, count):
    from moviesite.catalog.models import Film, OutsideId

    imdb = dict(OutsideId.objects.filter(source="imdb").values_list("film", "value"))
    films, names = list(Film.objects.order_by("pk")), Names()
    known = random.Random(1).sample(films, min(int(KNOWN_SHARE * count), len(films)))
    for number in range(count):
        film = known[number] if number < len(known) else Film(title_en=names.english(), year=1950 + number % 75)
        jellyfin.add(film.title, film.year, Imdb=imdb.get(film.pk, f"tt{90_000_000 + number}"), Tmdb=str(number + 1))
    print(
        f"{count:,} films, {len(known):,} of them in the catalogue, {sum(one.pk in imdb for one in known):,} with an id"
    )
    return list(zip(jellyfin.items, known, strict=False))


def measure(jellyfin, count):
    from django.utils import timezone

    from moviesite.accounts.models import Member
    from moviesite.catalog.models import Holding
    from moviesite.sources.jellyfin.library import sync_library
    from moviesite.sources.jellyfin.models import Link, Server
    from moviesite.sources.jellyfin.watching import check_links
    from tests.sources.jellyfin.service import KEY, user_id

    known, server = fill(jellyfin, count), Server.objects.create(url=jellyfin.url, key=KEY)
    for label in ("first sync", "next sync"):
        with timed(label):
            sync_library(server)
        held = dict(Holding.objects.values_list("key", "film"))
        found = sum(held.get(key) == film.pk for key, film in known)
        print(f"  {len(held):,} held, {found:,} of the catalogue's at their own film {server.problem}")
    for key in list(jellyfin.items)[:PLAYED]:
        jellyfin.play("May", key, timezone.now())
    member = Member.objects.create_user("member")
    link = Link.objects.create(member=member, user_id=user_id("May"), time_zone="UTC", wants_history=True)
    for label in ("first", "next"):
        with timed(f"{label} check of {PLAYED} earlier plays"):
            check_links(server, [link])


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--films", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ.update(MOVIESITE_DATA_DIR=folder, DJANGO_SETTINGS_MODULE="moviesite.settings")
        django.setup()
        from django.core.management import call_command

        from tests.fake_server import FakeServer
        from tests.sources.jellyfin.service import FakeJellyfin

        call_command("migrate", verbosity=0)
        call_command("load_catalog")
        with FakeServer() as server:
            measure(FakeJellyfin(server), options.films)


if __name__ == "__main__":
    main()
