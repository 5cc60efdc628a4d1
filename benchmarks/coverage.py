"""How much of a real Douban club's history reaches the catalogue, in a temporary site with no network.

python -m benchmarks.coverage DATA [--no-douban-ids] [--list]

DATA holds ml-latest-small/ and douban-club/, which has three tables:
  films.csv       douban_id, title_zh, year, countries, genres, directors, cast (lists parted by |)
  marks.csv       member, douban_id, stars, date
  same-films.csv  douban_id, title_zh, year, imdb_id
"""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.datasets import read_table
from benchmarks.imports import timed, write_table
from benchmarks.temporary_site import temporary_site

DOUBAN_HEADER = "标题,简介,链接,创建时间,我的评分"


def douban_row(film):
    """As the 豆伴 extension writes it: a Chinese title and a card of facts, but no IMDb id."""
    facts = (film.get(column, "").replace("|", " ") for column in ("year", "countries", "genres", "directors", "cast"))
    link = f"https://movie.douban.com/subject/{film['douban_id']}/"
    return film["title_zh"], " / ".join(filter(None, facts)), link, "2020-01-01", 4


def import_films(folder, films):
    """Return the film that each Douban id reached, and the import."""
    from moviesite.accounts.models import Member
    from moviesite.imports.members.importing import import_now

    path = write_table(folder / "douban.csv", DOUBAN_HEADER, map(douban_row, films))
    with timed(f"Importing {len(films):,} rows"):
        job = import_now(Member.objects.create_user("club"), path)
    records = job.rows.exclude(film=None).select_related("film")
    return {record.key.removeprefix("douban:"): record.film for record in records}, job


def share(label, count, total):
    print(f"  {label:52}{count:7,} {count / max(total, 1):7.1%}")


def measure(folder, options):
    from moviesite.catalog.models import Film, OutsideId, Source
    from moviesite.imports.members.report import HistoryReport
    from moviesite.imports.services import import_path
    from moviesite.sources.builtin import load_built_in, read_built_in

    rows = read_built_in()
    if options.no_douban_ids:
        rows = [row._replace(ids=tuple(one for one in row.ids if one[0] != Source.DOUBAN)) for row in rows]
    with timed(f"Loading {len(rows):,} built-in films"):
        load_built_in(rows=rows)
    with timed("Loading ml-latest-small"):
        import_path(options.data / "ml-latest-small", as_members=False)
    imdb_ids = OutsideId.objects.filter(source=Source.IMDB)
    movielens = dict(imdb_ids.filter(film__outside_ids__source=Source.MOVIELENS).values_list("value", "film"))
    bilingual = set(Film.objects.exclude(title_en="").exclude(title_zh="").values_list("pk", flat=True))
    before = set(Film.objects.values_list("pk", flat=True))

    club = options.data / "douban-club"
    same = read_table(club / "same-films.csv")
    films = {film["douban_id"]: film for film in [*same, *read_table(club / "films.csv")]}
    reached, job = import_films(folder, list(films.values()))
    report = HistoryReport.of(job)
    print(f"{report.summary()} Listed as uncertain: {len(report.uncertain)}.")

    def outcome(pair):
        if (film := reached.get(pair["douban_id"])) is None:
            return "asked about"
        if film.pk == movielens[pair["imdb_id"]]:
            return "reach it"
        return "reach another film that the site had (wrong)" if film.pk in before else "become a new film"

    outcomes = [(outcome(pair), pair) for pair in same if pair["imdb_id"] in movielens]
    counts = Counter(name for name, _pair in outcomes)
    print(f"Rows of same-films.csv whose film is in MovieLens: {len(outcomes):,}")
    for name in ("reach it", "reach another film that the site had (wrong)", "asked about", "become a new film"):
        share(name, counts[name], len(outcomes))
    marks = [reached.get(mark["douban_id"]) for mark in read_table(club / "marks.csv")]
    print(f"The club's marks: {len(marks):,}")
    share("on a film known in both languages", sum(bool(film) and film.pk in bilingual for film in marks), len(marks))
    if options.list:
        for name, pair in outcomes:
            if name != "reach it":
                wanted = Film.objects.get(pk=movielens[pair["imdb_id"]])
                print(f"{name}: {pair['title_zh']} ({pair['year']}) is {wanted} {wanted.title_zh}")
        for title, film, _film_id in report.uncertain:
            print(f"uncertain: {title} was taken to be {film}")
        for record in job.rows.filter(outcome="ambiguous"):
            print(f"asked: {record}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--no-douban-ids", action="store_true", help="leave the catalogue's Douban ids out")
    parser.add_argument("--list", action="store_true", help="print the rows that missed or were in doubt")
    options = parser.parse_args()
    with temporary_site() as folder:
        measure(folder, options)


if __name__ == "__main__":
    main()
