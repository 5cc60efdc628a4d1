"""How far twenty simulated accounts can push a poor film: python -m benchmarks.ring ML_LATEST_SMALL"""

import argparse
import random
import sys
import tempfile
from pathlib import Path

from benchmarks.commands import Bench

ACCOUNTS, ORDINARY_RATINGS, WELL_KNOWN = 20, 20, 200


def report(label, film):
    from moviesite.ratings.charts import top_films, weekly_chart
    from recommender.services.trained import stored_model
    from recommender.services.training import precompute

    precompute(workers=1)
    trained = stored_model()
    column = trained.film_ids.tolist().index(film.pk)
    lists = trained.panels.films.films[:-ACCOUNTS, :10]
    charts = {"Top 250": top_films(), "week": [place.film_id for place in weekly_chart()]}
    places = {name: chart.index(film.pk) + 1 if film.pk in chart else None for name, chart in charts.items()}
    print(f"{label}: in {(lists == column).any(axis=1).sum()} of {len(lists)} top tens; chart places {places}")


def simulate():
    from django.db import transaction

    from moviesite.accounts.models import Member
    from moviesite.catalog.models import Film
    from moviesite.ratings.models import FilmScore
    from moviesite.ratings.moderation import allow_burst
    from moviesite.ratings.services import rate_film

    film, chance = Film.objects.get(title_en__startswith="Speed 2"), random.Random(0)
    well_known = list(FilmScore.objects.select_related("film").order_by("-count", "film")[:WELL_KNOWN])
    with transaction.atomic():
        for number in range(ACCOUNTS):
            member = Member.objects.create(username=f"ring{number}")
            for score in chance.sample(well_known, ORDINARY_RATINGS):
                rate_film(member, score.film, score=round(score.mean))
            rate_film(member, film, score=10)
    report("Held", film)
    allow_burst(film.pk)
    report("Counted", film)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data.resolve()
    with tempfile.TemporaryDirectory() as folder:
        bench, site = Bench(Path(folder), ""), [sys.executable, "-m", "moviesite"]
        bench.run(*site, "migrate")
        bench.run(*site, "import_data", data, "--as-members")
        print(bench.run(*site, "shell", "--no-imports", "-c", "from benchmarks.ring import simulate; simulate()"))


if __name__ == "__main__":
    main()
