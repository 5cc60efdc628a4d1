"""Compile a new site's kernels on two cores, by running the engine on a miniature site.

Numba compiles one kernel at a time in a process, so a second process takes the ranking's and leaves them in the cache.
"""

import gc
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from recommender.engine import kernel_cache
from recommender.engine.data import DAY, FilmFacts, Labels, Marks, TrainingSet
from recommender.engine.fingerprint import ENGINE
from recommender.engine.kernels import cooccurrence
from recommender.engine.people import match_people, train_people
from recommender.engine.ranking import RankingConfig, explain, train_ranking
from recommender.engine.ranking.candidates import select_candidates
from recommender.engine.ranking.histories import weigh
from recommender.engine.ranking.matrices import arrays, pair_scores
from recommender.engine.stars import predict_stars, train_stars

MEMBERS, FILMS, MARKS_EACH = 30, 24, 12
NOW = 20_000 * DAY


@contextmanager
def compiling_meanwhile() -> Iterator[None]:
    """The kernels are ready when the block ends. Any that are missed compile on first use, as usual."""
    if not kernel_cache.awaits(cooccurrence.__name__):
        yield
        return
    environment = os.environ | {"NUMBA_CACHE_DIR": str(kernel_cache.ROOT.resolve())}
    with subprocess.Popen([sys.executable, "-m", __name__], cwd=ENGINE.parent.parent, env=environment) as helper:
        try:
            yield
            run_own_share()
        except BaseException:
            helper.kill()
            raise


def miniature_site() -> TrainingSet:
    random, rows = np.random.default_rng(0), np.arange(MEMBERS).repeat(MARKS_EACH)
    films = np.concatenate([random.permutation(FILMS)[:MARKS_EACH] for _ in range(MEMBERS)])
    scores, moments = random.integers(1, 11, len(rows)), NOW - DAY * random.integers(1000, size=len(rows))
    labels = Labels.from_pairs(np.arange(FILMS), np.arange(FILMS) % 4, film_count=FILMS)
    facts = FilmFacts(np.full(FILMS, 2000, np.int16), labels, labels, labels, np.arange(FILMS, dtype=np.int32))
    return TrainingSet(Marks.from_columns(rows, films, scores, moments, row_count=MEMBERS), MEMBERS, facts, NOW)


def run_own_share() -> None:
    site = miniature_site()
    # Two of the ranking's kernels even out the shares. The other process finds them in the cache.
    weigh(site.marks, np.zeros(FILMS, np.float32))
    pair_scores(arrays(site.marks.to_matrix(FILMS)), FILMS, site.marks, np.zeros((MEMBERS, 1), np.int32))
    stars = train_stars(site)
    predict_stars(stars, site.marks, [0], [0])
    match_people(train_people(site, stars), stars, site.marks, np.arange(MEMBERS), limit=1)


def run_ranking() -> None:
    site, config = miniature_site(), RankingConfig(steps=1, club_members=0)
    ranking = train_ranking(site, config=config)
    histories = weigh(site.marks, ranking.signals.statistics.usual_stars)
    films = select_candidates(ranking.signals, histories, config, just_rated=False)[:, -2:].copy()
    explain(ranking, site.marks, films, just_rated=False, now=NOW)


if __name__ == "__main__":
    gc.disable()  # Compiling makes millions of objects, and collecting them takes a tenth of the time.
    run_ranking()
    os._exit(0)  # So would freeing them.
