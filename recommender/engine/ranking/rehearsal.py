"""Replay the site's past: hide some marks, fit the signals on the rest, and see which candidates came true."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import DAY, LIKED_SCORE, UNDATED, UNSCORED, Marks, TrainingSet
from recommender.engine.pools import Pool
from recommender.engine.ranking.evidence import gather_evidence
from recommender.engine.ranking.features import PERSONAL
from recommender.engine.ranking.learning import Lessons
from recommender.engine.ranking.shortlist import NO_FILM, shortlist
from recommender.engine.ranking.signals import Signals, fit_signals
from recommender.engine.ranking.standing import TIMELY
from recommender.engine.ranking.tally import tally_marks
from recommender.engine.threads import map_blocks

FEWEST_RATERS = 50
SHORTEST_HISTORY = 5
NEXT_MARKS = 5  # what a member in the middle of rating is about to add
VISIT_MARKS = 30  # the most that a returning member is taken to add
CUTS_PER_ROUND = 3
FEWEST_RETURNING = 300
SITE_SLICE = 0.05
QUERIES_PER_ROUND = 2500
MARKS_TO_REFIT = 3_000_000  # further rounds stop once they would have read this many
NEWCOMER_SHARE, QUIET_SHARE = 0.3, 0.1
NEWCOMER_MARKS = (0, 1, 2, 3, 3, 5, 7, 10)
RANDOM_CANDIDATES = 8
IDEAL_GAINS = np.cumsum(1 / np.log2(np.arange(10) + 2))


@dataclass(frozen=True)
class Queries:
    """Each knows a row's marks before `cuts`, and is answered by those from there to `ends`, as places in all marks."""

    rows: NDArray[np.intp]
    cuts: NDArray[np.int64]
    ends: NDArray[np.int64]

    def take(self, chosen: NDArray[np.intp] | NDArray[np.bool_]) -> "Queries":
        return Queries(self.rows[chosen], self.cuts[chosen], self.ends[chosen])


@dataclass(frozen=True)
class Round:
    known_ends: NDArray[np.int64]  # the signals may see each row up to here
    returning: Queries
    just_rated: Queries


def rehearse(data: TrainingSet, pool: Pool) -> tuple[list[Lessons], list[Lessons]]:
    """Lessons for the returning blend and for the just-rated one."""
    returning: list[Lessons] = []
    just_rated: list[Lessons] = []
    marks = data.marks
    if len(marks) < FEWEST_RATERS:
        return returning, just_rated
    random = np.random.default_rng(0)
    rounds = int(np.clip(MARKS_TO_REFIT // (2 * len(marks.films)), 1, 3))
    for plan in (*site_rounds(marks, data.now, rounds), *personal_rounds(marks, rounds)):
        known = replace(data, marks=marks.spans(marks.starts[:-1], plan.known_ends))
        signals = fit_signals(known, tally_marks(known, pool), pool)
        returning += examine(signals, marks, plan.returning, random, just_rated=False, workers=pool.workers)
        just_rated += examine(signals, marks, plan.just_rated, random, just_rated=True, workers=pool.workers)
    return returning, just_rated


def site_rounds(marks: Marks, now: int, count: int) -> Iterator[Round]:
    """Stop the whole site's clock, which is the only way to learn what a trend is worth."""
    moments = marks.moments[(marks.moments != UNDATED) & (marks.moments <= now)]
    if len(moments) == 0:
        return
    firsts, rows = marks.starts[:-1], np.arange(len(marks))
    stops = np.quantile(moments, 1 - SITE_SLICE * np.arange(count + 1))
    ends = firsts + marks.where(marks.moments <= stops[0]).lengths
    for stop in stops[1:]:
        cuts = firsts + marks.where(marks.moments <= stop).lengths
        visits = Queries(rows, cuts, ends).take((cuts > firsts) & (ends > cuts))
        if len(visits.rows) < FEWEST_RETURNING:
            return
        going_on = Queries(rows, cuts + 1, np.minimum(cuts + 1 + NEXT_MARKS, ends)).take(ends > cuts + 1)
        yield Round(cuts, visits, going_on)
        ends = cuts


def personal_rounds(marks: Marks, count: int) -> Iterator[Round]:
    """Peel the latest visits, or failing that the latest marks, off every history."""
    firsts, ends, rows = marks.starts[:-1], marks.starts[1:], np.arange(len(marks))
    breaks = np.concatenate([[0], np.flatnonzero(np.diff(marks.moments) >= DAY) + 1])
    for _ in range(count):
        visits, sittings = [], []
        visit_ends = sitting_ends = ends
        # Hiding most of a history would teach the blend about a thinner site than this one.
        earliest = firsts + np.maximum(SHORTEST_HISTORY, (marks.lengths * 0.3).astype(np.int64))
        for _ in range(CUTS_PER_ROUND):
            cuts = breaks[np.maximum(np.searchsorted(breaks, visit_ends - NEXT_MARKS, "right") - 1, 0)]
            visits.append((cuts >= earliest, cuts, np.minimum(visit_ends, cuts + VISIT_MARKS)))
            visit_ends = np.where(cuts >= earliest, cuts, visit_ends)
            cuts = sitting_ends - NEXT_MARKS
            sittings.append((cuts >= earliest, cuts, sitting_ends))
            sitting_ends = np.where(cuts >= earliest, cuts, sitting_ends)
        known_ends = np.minimum(visit_ends, sitting_ends)
        if np.array_equal(known_ends, ends):
            return
        yield Round(known_ends, possible_queries(rows, visits), possible_queries(rows, sittings))
        ends = known_ends


def possible_queries(
    rows: NDArray[np.intp], attempts: list[tuple[NDArray[np.bool_], NDArray[np.int64], NDArray[np.int64]]]
) -> Queries:
    possible, cuts, ends = (np.concatenate(column) for column in zip(*attempts, strict=True))
    return Queries(np.tile(rows, len(attempts)), cuts, ends).take(possible)


def holds(marks: Marks, films: NDArray[np.int32], film_count: int) -> NDArray[np.bool_]:
    """Whether each row has marked each of its `films`."""
    wanted = np.arange(len(marks))[:, None] * film_count + films
    held = np.sort(np.append(marks.rows.astype(np.int64) * film_count + marks.films, len(marks) * film_count))
    found: NDArray[np.bool_] = (held[np.searchsorted(held, wanted)] == wanted) & (films != NO_FILM)
    return found


def examine(
    signals: Signals, marks: Marks, queries: Queries, random: np.random.Generator, *, just_rated: bool, workers: int
) -> list[Lessons]:
    queries = queries.take(random.permutation(len(queries.rows))[:QUERIES_PER_ROUND])
    # Some queries are asked again as a newcomer would ask them, with only their last few marks.
    count, repeats = len(queries.rows), int(len(queries.rows) * NEWCOMER_SHARE)
    queries = queries.take(np.concatenate([np.arange(count), np.arange(repeats)]))
    firsts = marks.starts[queries.rows]
    remembered = firsts.copy()
    remembered[count:] = np.maximum(firsts[count:], queries.cuts[count:] - random.choice(NEWCOMER_MARKS, repeats))
    # Some are asked with no trends, as a small club with old reference ratings has none.
    quiet = random.random(count + repeats) < QUIET_SHARE
    # Where members add the films, one that nobody has marked yet is in the catalogue only because it is an answer.
    marked = signals.standing.counts > 0
    # A few films from anywhere teach the blend about those that only a filter brings up.
    strays = random.choice(np.flatnonzero(marked), (count + repeats, RANDOM_CANDIDATES)).astype(np.int32)

    def examine_block(start: int, stop: int) -> Lessons:
        block = slice(start, stop)
        cuts = queries.cuts[block]
        histories, answers = marks.spans(remembered[block], cuts), marks.spans(cuts, queries.ends[block])
        answers = answers.where((answers.scores >= LIKED_SCORE) | (answers.scores <= UNSCORED))
        listed = shortlist(signals, histories, just_rated=just_rated, allowed=marked)
        is_listed = (strays[block, :, None] == listed[:, None]).any(axis=2)
        candidates = np.hstack([listed, np.where(is_listed, np.int32(NO_FILM), strays[block])])
        offered = (candidates != NO_FILM) & ~holds(marks.spans(firsts[block], cuts), candidates, signals.film_count)
        hits = holds(answers, candidates, signals.film_count) & offered
        useful = np.flatnonzero(hits.any(axis=1))
        gains = hits[useful] / IDEAL_GAINS[np.minimum(answers.lengths[useful], len(IDEAL_GAINS)) - 1, None]
        gains /= np.maximum(gains.sum(axis=1, keepdims=True), 1)
        evidence = gather_evidence(signals, histories, candidates[useful], rows=useful)
        evidence.features[..., len(PERSONAL) :][quiet[block][useful], :, TIMELY] = 0
        evidence.context[quiet[block][useful], TIMELY] = 0
        return Lessons(evidence.features, evidence.context, offered[useful], gains.astype(np.float32))

    return map_blocks(examine_block, count + repeats, block=256, workers=workers)
