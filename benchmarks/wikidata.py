"""`load_catalog --wikidata` against a local SPARQL engine, on a temporary site with MovieLens and Douban films.

python -m benchmarks.wikidata DATA

DATA holds ml-latest-small/, wikidata-films/ (films.csv, labels.csv) and douban-club/ (films.csv, same-films.csv).
The extract has no dates, Douban ids or article counts. So the engine's years are MovieLens's, its Douban ids are those
of same-films.csv, and every film has enough articles. The pauses between slices are skipped.
"""

import argparse
import csv
import os
import re
import time
from pathlib import Path

from benchmarks.imports import timed
from benchmarks.temporary_site import temporary_site


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def items_in(data):
    labels = {row["item"]: {"en": row["label_en"]} for row in read(data / "wikidata-films/labels.csv")}
    douban = {row["imdb_id"]: [row["douban_id"]] for row in read(data / "douban-club/same-films.csv")}
    imdb = {row["movieId"]: f"tt{row['imdbId']}" for row in read(data / "ml-latest-small/links.csv")}
    titles = {imdb[row["movieId"]]: row["title"] for row in read(data / "ml-latest-small/movies.csv")}
    items = {}
    for row in read(data / "wikidata-films/films.csv"):
        title = titles.get(row["imdb_id"], row["item"])
        items[row["item"]] = {
            "title": labels.get(row["item"], {"en": re.sub(r" \(.*", "", title)}),
            "date": re.findall(r"\((\d{4})\)\s*$", title),
            "articles": 10,
            "imdb": [row["imdb_id"]],
            "tmdb": row["tmdb_id"].split(),
            "douban": douban.get(row["imdb_id"], []),
            "length": [(minutes, "Q7727") for minutes in row["minutes"].split()],
            **{
                relation: [labels[one] for one in row[relation].split("|") if one in labels]
                for relation in ("directors", "cast", "countries")
            },
        }
    return items


def measure(data):
    from django.conf import settings
    from django.utils import timezone

    from moviesite.catalog.models import Film, OutsideId
    from moviesite.imports.services import import_path
    from moviesite.sources.wikidata.downloading import download_slice, plan_everything
    from moviesite.sources.wikidata.models import Download, Enrichment
    from tests.fake_server import FakeServer
    from tests.sources.wikidata.service import FakeWikidata

    import_path(data / "ml-latest-small", as_members=False)
    for row in read(data / "douban-club/films.csv"):
        film = Film.objects.create(title_zh=row["title_zh"], year=row["year"] or None)
        film.outside_ids.create(source="douban", value=row["douban_id"])
    before, items, slices = Film.objects.count(), items_in(data), []
    with FakeServer() as server:
        settings.WIKIDATA_URL = f"{server.url}/sparql"
        FakeWikidata(server, items).freeze()
        plan_everything()
        with timed(f"{len(items):,} films, engine included"):
            while Download.current().is_under_way:
                Enrichment.change(not_before=timezone.now())
                started = time.perf_counter()
                if error := download_slice("benchmark@site.example").error:
                    print(error)
                slices.append(time.perf_counter() - started)
    print(f"{len(slices)} slices, {len(server.requests)} queries; the longest slice took {max(slices):.1f} s")
    print(f"Fetched {Download.current().films:,}. Films before: {before:,}; after: {Film.objects.count():,}")
    film_with = dict(OutsideId.objects.filter(source__in=["imdb", "douban"]).values_list("value", "film"))
    douban_ids = {row["douban_id"] for row in read(data / "douban-club/films.csv")}
    twins = [(item["imdb"][0], one) for item in items.values() for one in item["douban"] if one in douban_ids]
    joined = sum(film_with.get(imdb) == film_with[douban] for imdb, douban in twins)
    print(f"Douban films joined to their MovieLens twins: {joined} of {len(twins)}")
    from_movielens = OutsideId.objects.filter(source="movielens").values_list("film", flat=True)
    print(f"MovieLens films joined to each other: {len(from_movielens) - len(set(from_movielens))}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    os.environ["no_proxy"] = "*"
    with temporary_site():
        measure(data)


if __name__ == "__main__":
    main()
