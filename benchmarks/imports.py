"""Imports of generated files, from the file to stored rows, in a temporary site.

python -m benchmarks.imports history [--films N] [--rows N]
python -m benchmarks.imports namesakes [--rows N]
python -m benchmarks.imports reference|members [--ratings N]
"""

import argparse
import csv
import random
import time
from contextlib import contextmanager

from benchmarks.search import Names, fill_catalogue
from benchmarks.temporary_site import temporary_site

IMDB_HEADER = "Const,Your Rating,Date Rated,Title,Original Title,URL,Title Type,Year,Genres,Directors"
LETTERBOXD_HEADER = "Date,Name,Year,Letterboxd URI,Rating,Rewatch,Review,Tags,Watched Date"
KNOWN_SHARE = 0.4


@contextmanager
def timed(label):
    from django.db import connection

    holds = [(0, 0)]

    def time_transactions(execute, sql, *rest):
        result = execute(sql, *rest)
        if sql.startswith("BEGIN"):
            began = time.perf_counter(), time.process_time()
            # The first of the hooks that run after the commit. Django has no public way to add one this early.
            connection.run_on_commit.append((set(), lambda: holds.append(since(*began)), False))
        return result

    began = time.perf_counter(), time.process_time()
    with connection.execute_wrapper(time_transactions):
        yield
    (wall, cpu), (held, held_cpu) = since(*began), map(max, zip(*holds, strict=True))
    print(f"{label:44}{wall:6.2f} s, CPU {cpu:.2f} s; longest write lock {held:.2f} s, CPU {held_cpu:.2f} s")


def since(wall, cpu):
    return time.perf_counter() - wall, time.process_time() - cpu


def write_table(path, header, rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header.split(","), *rows])
    return path


def measure_history(folder, options):
    from moviesite.accounts.models import Member
    from moviesite.imports.members.importing import import_now
    from moviesite.imports.members.report import HistoryReport
    from moviesite.imports.members.undoing import undo

    films, _people = fill_catalogue(options.films)
    rng, names, known = random.Random(1), Names(), int(KNOWN_SHARE * options.rows)
    names.random.seed(2)

    def history():
        new = [(rng.randrange(10**7, 10**8), "", names.english(), "", 1920) for _ in range(options.rows - known)]
        for number, _chinese, title, _original, year, *_ in rng.sample(films, known) + new:
            yield number, title, year, rng.randint(1, 10), f"{rng.randint(2010, 2024)}-0{rng.randint(1, 9)}-15"

    imdb = (
        (f"tt{number:07d}", score, date, title, title, "", "Movie", year, "Drama, Crime", names.person()[0])
        for number, title, year, score, date in history()
    )
    letterboxd = (
        (date, title, year, f"https://boxd.it/{number}", score / 2, "", "A few words. " * 9, "cinema, rewatch", date)
        for number, title, year, score, date in history()
    )
    print(f"{options.rows:,} rows, {KNOWN_SHARE:.0%} of them among {options.films:,} films")
    for name, header, rows in (("IMDb", IMDB_HEADER, imdb), ("Letterboxd", LETTERBOXD_HEADER, letterboxd)):
        path, member = write_table(folder / "history.csv", header, rows), Member.objects.create_user(name)
        with timed(f"{name}, first import"):
            job = import_now(member, path)
        print(f"  {HistoryReport.of(job).summary()}")
        with timed(f"{name}, second import"):
            import_now(member, path)
        with timed(f"{name}, undoing"):
            job.update(undone=True)
            undo(job)


def measure_namesakes(folder, options):
    from moviesite.accounts.models import Member
    from moviesite.imports.members.importing import import_now

    rows = [("Untitled", 2020, f"tt{number:07d}") for number in range(1, options.rows + 1)]
    path = write_table(folder / "history.csv", "Title,Year,IMDb", rows)
    with timed(f"{options.rows:,} rows of one title"):
        import_now(Member.objects.create_user("member"), path)


def measure_data_set(folder, options):
    from benchmarks.generate import generate, write_movielens
    from moviesite.imports.services import import_path

    write_movielens(generate(ratings=options.ratings), folder / "set")
    for attempt in ("first", "second"):
        with timed(f"{options.ratings:,} ratings as {options.kind}, {attempt} time"):
            report = import_path(folder / "set", as_members=options.kind == "members")
        print(f"  {report.lines()[-1]}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kind", choices=["history", "namesakes", "reference", "members"])
    parser.add_argument("--films", type=int, default=100_000)
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--ratings", type=int, default=1_000_000)
    options = parser.parse_args()
    with temporary_site() as folder:
        measures = {"history": measure_history, "namesakes": measure_namesakes}
        measures.get(options.kind, measure_data_set)(folder, options)


if __name__ == "__main__":
    main()
