"""Generated ratings shaped like MovieLens, for timing at any size. They say nothing about accuracy on real people.

python -m benchmarks.generate DIR [--members N] [--films N] [--ratings N] [--seed N]
"""

import argparse
import csv
from pathlib import Path

import numpy as np

from recommender.engine.data import DAY, MAX_SCORE, FilmFacts, Labels, Marks, TrainingSet, starts_of
from recommender.engine.threads import allocating_kernel

GENRES = (  # noqa: SIM905
    "Drama Comedy Action Thriller Romance Adventure Sci-Fi Crime Horror "
    "Children War Fantasy Mystery Musical Animation Documentary Western Film-Noir"
).split()
MEMBERS, FILMS, RATINGS = 6_040, 3_700, 1_000_000
FACTORS = 12
TASTES = 48
TASTES_PER_MEMBER = 3
MARKS_PER_SITTING = 25
LAST_YEAR = 2020
START = 1_609_459_200  # the first moment of the year after
SPAN = 3 * 365 * DAY
CHUNK = 1_000_000


def generate(members=MEMBERS, films=FILMS, ratings=RATINGS, seed=0):
    """Exactly this many members, films and ratings. A member watches within a few tastes, one to a sitting."""
    if not 0 < members <= ratings <= members * films:
        raise ValueError(f"{members} members cannot give {ratings} ratings to {films} films, at least one each.")
    rng = np.random.default_rng(seed)
    starts = starts_of(_lengths(rng, members, films, ratings))
    rows = np.repeat(np.arange(members, dtype=np.int32), np.diff(starts))
    film_factors = rng.standard_normal((films, FACTORS), np.float32)
    tastes = rng.standard_normal((TASTES, FACTORS), np.float32) / np.float32(np.sqrt(FACTORS))
    member_tastes = rng.integers(TASTES, size=(members, TASTES_PER_MEMBER))
    popularity = rng.permutation(_popularity(films))

    sittings, sitting_rows, moments = _sittings(rng, starts, rows)
    sitting_tastes = member_tastes[sitting_rows, rng.integers(TASTES_PER_MEMBER, size=len(sitting_rows))]
    appeal = np.cumsum(popularity * np.exp(tastes @ film_factors.T), axis=1)
    watched = _watch(rng, starts, sitting_tastes.astype(np.int8)[sittings], appeal / appeal[:, -1:])

    member_factors = 0.5 * tastes[member_tastes].mean(axis=1) + rng.normal(0, 0.2, (members, FACTORS))
    member_factors = member_factors.astype(np.float32)
    generosity = rng.normal(6.9, 0.8, members)
    fame = np.log(popularity)
    quality = rng.normal(0, 0.7, films) + 0.3 * (fame - np.average(fame, weights=popularity))
    scores = np.empty(ratings, np.int8)
    for start in range(0, ratings, CHUNK):
        who, what = rows[start : start + CHUNK], watched[start : start + CHUNK]
        liking = generosity[who] + quality[what] + np.einsum("ij,ij->i", member_factors[who], film_factors[what])
        scores[start : start + CHUNK] = np.rint(liking + rng.normal(0, 1.4, len(who))).clip(1, MAX_SCORE)

    marks = Marks(starts, watched, scores, moments)
    return TrainingSet(marks, members, _facts(rng, film_factors), now=int(moments.max()) + 1)


def _lengths(rng, members, films, ratings):
    activity = rng.lognormal(0, 1.1, members) + 0.25
    most = max(films * 2 // 3, -(-ratings // members))
    lengths = np.ones(members, np.int64)
    while unplaced := ratings - lengths.sum():
        share = activity * (lengths < most)
        lengths = np.minimum(lengths + rng.multinomial(unplaced, share / share.sum()), most)
    return lengths


def _popularity(films):
    """A power law whose tail steepens, close to MovieLens at both 1 and 25 million ratings."""
    rank = np.arange(films)
    return (rank + 30) ** -0.5 * (1 + rank / 4000) ** -2.5 * (1 - rank / films) ** 1.2


def _sittings(rng, starts, rows):
    """Each mark's sitting, each sitting's member and each mark's moment."""
    opens = rng.random(len(rows)) < 1 / MARKS_PER_SITTING
    opens[starts[:-1]] = True
    sittings = np.cumsum(opens, dtype=np.int32) - 1
    sitting_rows = rows[opens]
    joined = rng.random(len(starts) - 1)[sitting_rows]
    # Squaring crowds a member's sittings into the time just after they joined.
    begins = joined + (1 - joined) * rng.random(len(joined)) ** 2
    begins = START + (SPAN * begins[np.lexsort((begins, sitting_rows))]).astype(np.int64)
    # Time spent rating adds up over a member's sittings, which keeps them from overlapping.
    spent = np.cumsum(rng.integers(1, 40, len(rows)))
    return sittings, sitting_rows, begins[sittings] + spent - spent[starts[:-1]][rows]


@allocating_kernel
def _watch(rng, starts, tastes, cumulative_appeal):
    film_count = cumulative_appeal.shape[1]
    films, last_watcher = np.empty(len(tastes), np.int32), np.full(film_count, -1)
    for member in range(len(starts) - 1):
        for mark in range(starts[member], starts[member + 1]):
            film = 0
            for _ in range(4):
                film = np.searchsorted(cumulative_appeal[tastes[mark]], rng.random())
                if last_watcher[film] != member:
                    break
            # Someone who has seen all the likely films takes any other.
            while last_watcher[film] == member:
                film = int(rng.random() * film_count)
            films[mark], last_watcher[film] = film, member
    return films


def _facts(rng, film_factors):
    count = len(film_factors)
    fit = film_factors @ rng.normal(0, 0.3, (FACTORS, len(GENRES))) + rng.gumbel(size=(count, len(GENRES)))
    fit -= np.log1p(np.arange(len(GENRES)))
    genres = Labels.from_pairs(*np.nonzero(fit >= fit.max(axis=1, keepdims=True) - 0.7), film_count=count)
    ages = np.exp(2.5 + 0.5 * film_factors[:, 0] + rng.normal(0, 0.6, count)).clip(max=100)
    unknown = Labels.from_pairs([], [], film_count=count)
    return FilmFacts((LAST_YEAR - ages).astype(np.int16), genres, unknown, unknown, np.arange(count, dtype=np.int32))


def write_movielens(data, folder):
    """Row r is rater r + 1. Column c is film c + 1, which is also its made-up IMDb number."""
    folder.mkdir(parents=True, exist_ok=True)
    facts, marks, rows = data.facts, data.marks, data.marks.rows
    genres = np.split(np.array(GENRES)[facts.genres.labels], facts.genres.starts[1:-1])
    numbers = range(1, len(facts) + 1)
    movies = ((n, f"Generated film no. {n} ({facts.years[n - 1]})", "|".join(genres[n - 1])) for n in numbers)

    def ratings():
        for start in range(0, len(rows), CHUNK):
            part = slice(start, start + CHUNK)
            columns = rows[part] + 1, marks.films[part] + 1, marks.scores[part] / 2, marks.moments[part]
            yield from zip(*(column.tolist() for column in columns), strict=True)

    for name, header, lines in [
        ("movies.csv", ["movieId", "title", "genres"], movies),
        ("links.csv", ["movieId", "imdbId", "tmdbId"], ((n, f"{n:07d}", "") for n in numbers)),
        ("ratings.csv", ["userId", "movieId", "rating", "timestamp"], ratings()),
    ]:
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(header)
            writer.writerows(lines)


def add_size_arguments(parser):
    for name, default in [("members", MEMBERS), ("films", FILMS), ("ratings", RATINGS), ("seed", 0)]:
        parser.add_argument(f"--{name}", type=int, default=default)


def generate_from(parser, args):
    try:
        return generate(args.members, args.films, args.ratings, args.seed)
    except ValueError as error:
        parser.error(str(error))


def main():
    parser = argparse.ArgumentParser(description="Write generated ratings as a MovieLens CSV folder.")
    parser.add_argument("folder", type=Path)
    add_size_arguments(parser)
    args = parser.parse_args()
    write_movielens(generate_from(parser, args), args.folder)


if __name__ == "__main__":
    main()
