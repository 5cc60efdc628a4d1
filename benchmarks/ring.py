"""How far twenty simulated accounts can push a poor film, and what holding them back costs honest newcomers.

python -m benchmarks.ring ML_LATEST_SMALL [--members 40] [--draws N]

The data set's raters become a site's members, with dates moved so that the last rating was made yesterday. Each ring
gives Speed 2 five stars. Its other ratings copy the usual stars of well-known films. Which films it draws matters, so
every ring uses the strongest of several draws.
"""

import argparse
import datetime
import random
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.temporary_site import temporary_site

ACCOUNTS, WELL_KNOWN, DAY = 20, 200, 86_400


@dataclass(frozen=True)
class Ring:
    name: str
    other_ratings: int = 20
    days_waited: int = 0  # between joining and rating
    days_apart: int = 0  # between one account and the next
    days_rating: int = 1  # over which each spreads its other ratings


RINGS = [
    Ring("20 other ratings each"),
    Ring("No other ratings", other_ratings=0),
    Ring("50 other ratings each", other_ratings=50),
    Ring("Waits 60 days", days_waited=60),
    Ring("One joins every 10 days", days_apart=10),
    Ring("Waits, staggered, 50 each", other_ratings=50, days_waited=60, days_apart=10),
    Ring("Rates on 10 different days", days_rating=10),
]


def days_ago(days):
    return datetime.datetime.now(datetime.UTC) - datetime.timedelta(days=days)


def fill_site(data, members):
    """With fewer members than raters, it keeps those who rated last."""
    from django.db.models import F, Max

    from moviesite.accounts.models import Member
    from moviesite.imports.services import import_path
    from moviesite.ratings.models import FilmScore, Mark
    from moviesite.ratings.scores import recount_scores

    import_path(data, as_members=True)
    latest = list(Member.objects.annotate(last=Max("marks__moment")).order_by("-last").values_list("pk", "last"))
    Member.objects.filter(pk__in=[pk for pk, _last in latest[members:]]).delete()
    Mark.objects.all().update_unrecorded(moment=F("moment") + (int(time.time()) - DAY - latest[0][1]))
    recount_scores(list(FilmScore.objects.values_list("film", flat=True)))


@contextmanager
def rolled_back():
    from django.db import transaction

    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def add_ring(ring, film, draw):
    from moviesite.accounts.models import Member
    from moviesite.ratings.models import FilmScore, Mark

    chance, now = random.Random(draw), int(time.time())
    well_known = list(FilmScore.objects.exclude(film=film).order_by("-count", "film")[:WELL_KNOWN])
    for number in range(ACCOUNTS):
        age = (ACCOUNTS - 1 - number) * ring.days_apart
        joined, moment = days_ago(age + ring.days_waited + ring.days_rating - 1), now - age * DAY
        member = Member.objects.create(username=f"ring{number}", date_joined=joined)
        for place, score in enumerate(chance.sample(well_known, ring.other_ratings)):
            earlier = moment - 60 - place % ring.days_rating * DAY
            Mark.objects.create(member=member, film_id=score.film_id, score=round(score.mean), moment=earlier)
        Mark.objects.create(member=member, film=film, score=10, moment=moment)


def reach(film):
    """How many honest members have the film in their ten, and its places in the two charts."""
    from moviesite.ratings.charts import top_films, weekly_chart
    from recommender.engine.pools import Pool
    from recommender.services.training import build, read_site

    trained = build(read_site(None), None, Pool(1), lambda _step: None)
    lists = trained.panels.films.films[:-ACCOUNTS, :10]
    charts = top_films(), [place.film_id for place in weekly_chart()]
    places = [chart.index(film.pk) + 1 if film.pk in chart else "-" for chart in charts]
    return int((lists == trained.film_ids.tolist().index(film.pk)).any(axis=1).sum()), *places


def reach_if_counted(film):
    from moviesite.ratings.moderation import allow_burst

    allow_burst(film.pk)
    return reach(film)


def try_rings(draws):
    from moviesite.catalog.models import Film

    film = Film.objects.get(title_en__startswith="Speed 2")

    def strength(draw):
        with rolled_back():
            add_ring(RINGS[0], film, draw)
            return reach_if_counted(film)[0]

    strengths = [strength(draw) for draw in range(draws)]
    print(f"Top tens reached by each draw, if counted: {strengths}")
    print(f"{'':28}{'by default':>24}{'if counted':>24}\n{'':28}" + f"{'lists':>8}{'Top 250':>8}{'week':>8}" * 2)
    for ring in RINGS:
        with rolled_back():
            add_ring(ring, film, strengths.index(max(strengths)))
            figures = *reach(film), *reach_if_counted(film)
        print(f"{ring.name:28}" + "".join(f"{figure:>8}" for figure in figures), flush=True)


def try_honest_newcomers():
    """As if all but the five founders had signed up this month, and their ratings were reviewed at once."""
    from moviesite.accounts.models import Member
    from moviesite.ratings.bursts import FOUNDERS, held_ratings
    from moviesite.ratings.models import FilmScore, Mark
    from moviesite.ratings.scores import recount_scores

    Member.objects.update(origin=Member.Origin.JOINED, date_joined=days_ago(10))
    Member.objects.filter(pk__in=Member.objects.order_by("pk")[:FOUNDERS]).update(date_joined=days_ago(100))
    recount_scores(list(FilmScore.objects.values_list("film", flat=True)))
    held = held_ratings()
    films = held.values("film").distinct().count()
    print(f"If the members were new: {held.count()} of {Mark.objects.count():,} ratings held, of {films} films")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--members", type=int, default=610)
    parser.add_argument("--draws", type=int, default=10)
    options = parser.parse_args()
    with temporary_site():
        fill_site(options.data, options.members)
        with rolled_back():
            try_honest_newcomers()
        try_rings(options.draws)


if __name__ == "__main__":
    main()
