"""Make the rankers' training examples from temporal holdouts.

A holdout hides the later marks and fits the signals on the earlier ones. A candidate is a hit if the member went on to
like it.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import DAY, LIKED_SCORE, UNDATED, UNSCORED, Marks, TrainingSet
from recommender.engine.pools import Pool
from recommender.engine.ranking.candidates import select_candidates
from recommender.engine.ranking.config import RankingConfig
from recommender.engine.ranking.features import compute_features
from recommender.engine.ranking.histories import NO_FILM, Films, weigh
from recommender.engine.ranking.ranker import Examples
from recommender.engine.ranking.signals import FittedSignals, candidate_features, context_features, fit_signals
from recommender.engine.ranking.signals.base import Training
from recommender.engine.threads import map_blocks

SHORTEST_HISTORY = 5
NEXT_MARKS = 5  # what a member in the middle of rating is about to add
VISIT_MARKS = 30  # the most that a returning member is taken to add
CUTS_PER_HOLDOUT = 3
RETURNING_TO_TRUST = (150, 300)  # over this range, a global holdout goes from none of its queries to all
SITE_SLICE = 0.05  # the share of the site's marks that each global holdout hides
QUERIES_PER_HOLDOUT = 2500
MARKS_TO_REFIT = 3_000_000  # further holdouts stop once they would have read this many
NEWCOMER_SHARE, QUIET_SHARE = 0.3, 0.1
NEWCOMER_MARKS = (0, 1, 2, 3, 3, 5, 7, 10)
RANDOM_CANDIDATES = 8
IDEAL_GAINS = np.cumsum(1 / np.log2(np.arange(10) + 2))


@dataclass(frozen=True)
class Queries:
    """A query's history is its row's marks before `cuts`, and its answers run from there to `ends`.

    Both are indices into all the marks.
    """

    rows: NDArray[np.intp]
    cuts: NDArray[np.int64]
    ends: NDArray[np.int64]

    def take(self, chosen: NDArray[np.intp] | NDArray[np.bool_]) -> "Queries":
        return Queries(self.rows[chosen], self.cuts[chosen], self.ends[chosen])

    def thinned(self, share: float) -> "Queries":
        count = len(self.rows)
        return self.take(np.linspace(0, count, int(share * count), endpoint=False, dtype=np.intp))


@dataclass(frozen=True)
class Holdout:
    known_ends: NDArray[np.int64]  # the signals may see each row up to here
    returning: Queries
    just_rated: Queries


def collect_examples(data: TrainingSet, config: RankingConfig, pool: Pool) -> tuple[list[Examples], list[Examples]]:
    """For the returning ranker and for the just-rated one."""
    returning: list[Examples] = []
    just_rated: list[Examples] = []
    marks = data.marks
    random = np.random.default_rng(0)
    config = replace(config, club_members=0)  # The club signal is fitted apart, and keeps its default weight.
    count = int(np.clip(MARKS_TO_REFIT // (2 * len(marks.films)), 1, 3))
    for holdout in (*global_holdouts(marks, data.now, count), *per_member_holdouts(marks, count)):
        known = replace(data, marks=marks.spans(marks.starts[:-1], holdout.known_ends))
        signals = fit_signals(Training.prepare(known, config, pool))
        returning += make_examples(signals, marks, holdout.returning, config, random, pool, just_rated=False)
        just_rated += make_examples(signals, marks, holdout.just_rated, config, random, pool, just_rated=True)
    return returning, just_rated


def global_holdouts(marks: Marks, now: int, count: int) -> Iterator[Holdout]:
    """Cut every history at one time. Only this shows what a trend is worth, as no later mark leaks into it."""
    moments = marks.moments[(marks.moments != UNDATED) & (marks.moments <= now)]
    if len(moments) == 0:
        return
    firsts, rows = marks.starts[:-1], np.arange(len(marks))
    stops = np.quantile(moments, 1 - SITE_SLICE * np.arange(count + 1))
    ends = firsts + marks.where(marks.moments <= stops[0]).lengths
    for stop in stops[1:]:
        cuts = firsts + marks.where(marks.moments <= stop).lengths
        visits = Queries(rows, cuts, ends).take((cuts > firsts) & (ends > cuts))
        share = float(np.interp(len(visits.rows), RETURNING_TO_TRUST, (0, 1)))
        if share == 0:
            return
        going_on = Queries(rows, cuts + 1, np.minimum(cuts + 1 + NEXT_MARKS, ends)).take(ends > cuts + 1)
        yield Holdout(cuts, visits.thinned(share), going_on.thinned(share))
        ends = cuts


def per_member_holdouts(marks: Marks, count: int) -> Iterator[Holdout]:
    """Hide each member's latest visits, for the returning ranker, and their latest marks, for the just-rated one."""
    firsts, ends, rows = marks.starts[:-1], marks.starts[1:], np.arange(len(marks))
    # A visit starts after a gap of a day or more.
    breaks = np.concatenate([[0], np.flatnonzero(np.diff(marks.moments) >= DAY) + 1])
    for _ in range(count):
        visits, sittings = [], []
        visit_ends = sitting_ends = ends
        # Hiding most of a history would teach the ranker about a thinner site than this one.
        earliest = firsts + np.maximum(SHORTEST_HISTORY, (marks.lengths * 0.3).astype(np.int64))
        for _ in range(CUTS_PER_HOLDOUT):
            cuts = breaks[np.maximum(np.searchsorted(breaks, visit_ends - NEXT_MARKS, "right") - 1, 0)]
            visits.append((cuts >= earliest, cuts, np.minimum(visit_ends, cuts + VISIT_MARKS)))
            visit_ends = np.where(cuts >= earliest, cuts, visit_ends)
            cuts = sitting_ends - NEXT_MARKS
            sittings.append((cuts >= earliest, cuts, sitting_ends))
            sitting_ends = np.where(cuts >= earliest, cuts, sitting_ends)
        known_ends = np.minimum(visit_ends, sitting_ends)
        if np.array_equal(known_ends, ends):
            return
        yield Holdout(known_ends, possible_queries(rows, visits), possible_queries(rows, sittings))
        ends = known_ends


def possible_queries(
    rows: NDArray[np.intp], attempts: list[tuple[NDArray[np.bool_], NDArray[np.int64], NDArray[np.int64]]]
) -> Queries:
    possible, cuts, ends = (np.concatenate(column) for column in zip(*attempts, strict=True))
    return Queries(np.tile(rows, len(attempts)), cuts, ends).take(possible)


def has_marked(marks: Marks, films: Films, film_count: int) -> NDArray[np.bool_]:
    """Whether each row has marked each of its `films`."""
    wanted = np.arange(len(marks))[:, None] * film_count + films
    held = np.sort(np.append(marks.rows.astype(np.int64) * film_count + marks.films, len(marks) * film_count))
    found: NDArray[np.bool_] = (held[np.searchsorted(held, wanted)] == wanted) & (films != NO_FILM)
    return found


def make_examples(
    signals: FittedSignals,
    marks: Marks,
    queries: Queries,
    config: RankingConfig,
    random: np.random.Generator,
    pool: Pool,
    *,
    just_rated: bool,
) -> list[Examples]:
    queries = queries.take(random.permutation(len(queries.rows))[:QUERIES_PER_HOLDOUT])
    # Some queries are asked again as a newcomer would ask them, with only their last few marks.
    count, repeats = len(queries.rows), int(len(queries.rows) * NEWCOMER_SHARE)
    queries = queries.take(np.concatenate([np.arange(count), np.arange(repeats)]))
    firsts = marks.starts[queries.rows]
    remembered = firsts.copy()
    remembered[count:] = np.maximum(firsts[count:], queries.cuts[count:] - random.choice(NEWCOMER_MARKS, repeats))
    # Some are asked with no trends, as a small club with old reference ratings has none.
    quiet = random.random(count + repeats) < QUIET_SHARE
    trends = np.array([feature.is_trend for feature in candidate_features()])
    context_trends = np.array([feature.is_trend for feature in context_features()])
    # Unmarked films would leak the answers: where members add films, one is there only because it gets marked later.
    marked = signals.statistics.counts > 0
    # A few random negatives teach the ranker about the films that only a filter brings up.
    negatives = random.choice(np.flatnonzero(marked), (count + repeats, RANDOM_CANDIDATES)).astype(np.int32)

    def make_block(start: int, stop: int) -> Examples:
        block = slice(start, stop)
        cuts = queries.cuts[block]
        histories = weigh(marks.spans(remembered[block], cuts), signals.statistics.usual_stars)
        answers = marks.spans(cuts, queries.ends[block])
        answers = answers.where((answers.scores >= LIKED_SCORE) | (answers.scores <= UNSCORED))
        listed = select_candidates(signals, histories, config, just_rated=just_rated, allowed=marked)
        is_listed = (negatives[block, :, None] == listed[:, None]).any(axis=2)
        candidates = np.hstack([listed, np.where(is_listed, np.int32(NO_FILM), negatives[block])])
        offered = (candidates != NO_FILM) & ~has_marked(
            marks.spans(firsts[block], cuts), candidates, signals.film_count
        )
        hits = has_marked(answers, candidates, signals.film_count) & offered
        useful = np.flatnonzero(hits.any(axis=1))
        # Weigh each hit as nDCG@10 would, so that members with many answers do not dominate.
        gains = hits[useful] / IDEAL_GAINS[np.minimum(answers.lengths[useful], len(IDEAL_GAINS)) - 1, None]
        gains /= np.maximum(gains.sum(axis=1, keepdims=True), 1)
        histories = weigh(histories.marks.take(useful), signals.statistics.usual_stars)
        features = compute_features(signals, histories, candidates[useful])
        features.values[np.ix_(quiet[block][useful], trends)] = 0
        features.context[np.ix_(quiet[block][useful], context_trends)] = 0
        return Examples(features.values, features.context, offered[useful], gains.astype(np.float32))

    return map_blocks(make_block, count + repeats, block=256, workers=pool.workers)
