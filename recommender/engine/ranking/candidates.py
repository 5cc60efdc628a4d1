"""Stage 1, candidates: cut the catalogue down to the films that are worth scoring in full for each member."""

import numpy as np
from numpy.typing import NDArray

from recommender.engine.data import WISH, Floats
from recommender.engine.ranking.config import RankingConfig
from recommender.engine.ranking.histories import NO_FILM, Films, Histories, View
from recommender.engine.ranking.signals import FittedSignals
from recommender.engine.ranking.signals.base import Family, Seeds
from recommender.engine.ranking.signals.popularity import Popularity
from recommender.engine.selection import pick_largest, picking_scratch
from recommender.engine.threads import fast_kernel, subroutine

OBSCURITY_TILT = 0.6
SEED_DAMPING = 0.1
SCORES_PER_BLOCK = 2**21  # bounds the memory of the rows-by-films scores


def select_candidates(
    signals: FittedSignals,
    histories: Histories,
    config: RankingConfig,
    *,
    just_rated: bool,
    at_least: int = 0,
    allowed: NDArray[np.bool_] | None = None,
    include_wished: bool = False,
    obscurity: float = 0.0,
) -> Films:
    """Each row's candidates in rising order. A row with too few starts with NO_FILM."""
    multipliers = np.ones(signals.film_count, np.float32) if allowed is None else allowed.astype(np.float32)
    if obscurity:
        multipliers *= np.exp(np.float32(-OBSCURITY_TILT * obscurity) * signals.statistics.fame)
    niches = config.niche_candidates if signals.has_niches else 0
    marks, width = histories.marks, max(config.candidates + niches, at_least)
    candidates = np.full((len(histories), width), NO_FILM, np.int32)
    seen = marks.where(marks.scores != WISH) if include_wished else marks
    whole = unit_weights(histories, View.WHOLE)
    recent = unit_weights(histories, View.LAST_8 if just_rated else View.LAST_30)
    club = round(signals.club_share * config.club_candidates)
    catalogue = round(signals.catalogue_trust * (1 - signals.club_share) * config.catalogue_candidates)
    quotas = {Family.CLUB: club} if club else {}
    quotas[Family.COLLABORATIVE] = max(config.collaborative_candidates - 2 * club // 3 - catalogue, 0)
    quotas[Family.CONTENT] = config.content_candidates + catalogue
    if niches:
        quotas[Family.NICHES] = niches

    scratch = picking_scratch(signals.film_count, width)
    step = SCORES_PER_BLOCK // (signals.film_count + 1) + 1
    for start in range(0, len(marks), step):
        stop = min(start + step, len(marks))
        span = slice(marks.starts[start], marks.starts[stop])
        seeds = Seeds(marks.block(start, stop), whole[span], recent[span])
        scores = np.zeros((stop - start, signals.film_count), np.float32)
        for family, quota in quotas.items():
            for signal in signals.all:
                if signal.family == family:
                    signal.add_candidate_scores(seeds, scores)
            _append_best(scores, quota, multipliers, seen.starts[start:], seen.films, scratch, candidates[start:stop])
    is_open = np.empty(signals.film_count, np.float32)
    _fill_up(signals.get(Popularity).hottest, multipliers, seen.starts, seen.films, is_open, candidates)
    candidates.sort(axis=1)
    return candidates


def unit_weights(histories: Histories, view: View) -> Floats:
    lengths: Floats = np.sqrt(histories.squares[view] + SEED_DAMPING)
    return np.asarray(histories.weights[view] / lengths.repeat(histories.marks.lengths))


@subroutine
def _rule_out(scores: Floats, films: Films) -> int:
    """Set the scores of these films to zero, and return how many come before any padding."""
    for place in range(len(films)):
        if films[place] == NO_FILM:
            return place
        scores[films[place]] = 0
    return len(films)


@fast_kernel
def _append_best(
    scores: Floats,
    quota: int,
    multipliers: Floats,
    starts: NDArray[np.int64],
    seen: Films,
    scratch: NDArray[np.int32],
    candidates: Films,
) -> None:
    """Append each row's best films that are neither seen nor candidates yet, and reset `scores` to zero."""
    for row in range(len(scores)):
        own = scores[row]
        for film in range(len(own)):
            own[film] *= multipliers[film]
        _rule_out(own, seen[starts[row] : starts[row + 1]])
        found = _rule_out(own, candidates[row])
        pick_largest(own, candidates[row, found : found + quota], scratch)
        for film in range(len(own)):
            own[film] = 0


@fast_kernel
def _fill_up(
    in_order: Films, allowed: Floats, starts: NDArray[np.int64], seen: Films, is_open: Floats, candidates: Films
) -> None:
    """Fill each row's free places with the first films that are allowed, and neither seen nor candidates yet."""
    for row in range(len(candidates)):
        for film in range(len(allowed)):
            is_open[film] = allowed[film]
        _rule_out(is_open, seen[starts[row] : starts[row + 1]])
        found = _rule_out(is_open, candidates[row])
        for film in in_order:
            if found == candidates.shape[1]:
                break
            if is_open[film] > 0:
                candidates[row, found] = film
                found += 1
