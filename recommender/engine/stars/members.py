"""The members' half of the sampler. All that is known of a member stays with their shard, and only sums come back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from recommender.engine.blas import one_blas_thread
from recommender.engine.directions import Directions
from recommender.engine.kernels.simd import LANES, Floats, aligned
from recommender.engine.pools import Held, Pool, add
from recommender.engine.rows import NONE, Rows
from recommender.engine.stars.facts import Extent, Habits, MemberFacts, Scaler, standardise_members
from recommender.engine.stars.kernels import SUMS_WIDTH, normals_for, solve_rows, sum_products
from recommender.engine.stars.model import StarsModel
from recommender.engine.stars.priors import RowSums, gram_of
from recommender.engine.viewings import Viewings


@dataclass(frozen=True)
class Members:
    """Those of a shard who have rated something, and the films that anyone has rated."""

    rows: NDArray[np.intp]  # among all members, which seeds their draws
    by_member: Rows
    by_film: Rows
    facts: Floats


@dataclass(frozen=True)
class Call:
    """What one sweep sends to every shard."""

    features: Floats  # of the films: a one, then the factors
    offsets: Floats  # the site's mean and the film's bias
    site_mean: float
    shift_weights: Floats  # takes a member's facts to the precision times their prior mean
    precision: Floats
    noise_precision: float
    noise_pseudo_ratings: float
    rebound: float
    seed: int


class Summary(NamedTuple):
    prior: RowSums
    errors: float


@dataclass(frozen=True)
class Draws:
    """Where the chain stands for one shard's members."""

    features: Floats  # a one, then the factors
    offsets: Floats  # the site's mean and the member's bias
    noise_precisions: Floats
    summary: Summary


class Reply(NamedTuple):
    """What one sweep brings back."""

    film_sums: Floats
    members: Summary


def enrol_members(
    shards: Sequence[Held[Viewings]], habits: Habits, directions: Directions, films: NDArray[np.intp], pool: Pool
) -> tuple[MemberFacts, list[Held[Members]]]:
    held = pool.hold(habits), pool.hold(directions)
    described = [pool.start(_describe, shard, *held, pool.workers) for shard in shards]
    scaler = Scaler.fit(pool.fetch(pool.total([pool.start(_extent, table) for table in described])))
    members = [pool.start(_enrol, *parts, scaler, films) for parts in zip(shards, described, strict=True)]
    return MemberFacts(habits, scaler), members


def _describe(shard: Viewings, habits: Habits, directions: Directions, workers: int) -> Floats:
    seen = shard.by_member
    return np.vstack(seen.map_rows(lambda _, starts: habits.describe(directions, starts, seen.columns), workers))


def _extent(table: Floats) -> Extent:
    return Extent.of(table)


def _enrol(shard: Viewings, described: Floats, scaler: Scaler, films: NDArray[np.intp]) -> Members:
    rated = shard.by_member.positive()
    rows = np.flatnonzero(rated.lengths)
    facts = standardise_members(described[rows], shard.by_member.lengths[rows], scaler)
    by_film = shard.by_film.positive().narrowed(films, rows)
    return Members(shard.first_row + rows, rated.narrowed(rows, films), by_film, facts)


def describe_as_before(shards: Sequence[Held[Viewings]], previous: StarsModel, pool: Pool) -> list[Held[Floats]]:
    """The facts that the last model's priors were fitted to, for the same members as `enrol_members` takes."""
    held = pool.hold(previous.member_facts), pool.hold(previous.directions)
    return [pool.start(_describe_as_before, shard, *held, pool.workers) for shard in shards]


def _describe_as_before(shard: Viewings, facts: MemberFacts, directions: Directions, workers: int) -> Floats:
    seen = shard.by_member.where(shard.by_member.columns < len(directions.pulls))
    table = np.vstack(seen.map_rows(lambda _, starts: facts.describe(directions, starts, seen.columns), workers))
    return table[shard.by_member.positive().lengths > 0]


@one_blas_thread
def sum_facts(members: Members) -> NDArray[np.float64]:
    return gram_of(members.facts)


@one_blas_thread
def redraw_members(members: Members, facts: Floats | None, last: Draws | None, call: Call, workers: int) -> Draws:
    """`facts` are those that the prior's weights were fitted to, if not the members' own."""
    ratings, count, pseudo_ratings = members.by_member, len(members.rows), call.noise_pseudo_ratings
    facts = members.facts if facts is None else facts
    weights = last.noise_precisions if last else np.full(count, call.noise_precision, np.float32)
    features, offsets, errors = aligned(count, LANES), np.empty(count, np.float32), np.empty(count, np.float32)

    def redraw(rows: slice, starts: NDArray[np.int64]) -> RowSums:
        sums = np.empty((len(starts) - 1, SUMS_WIDTH), np.float32)
        sum_products(starts, ratings.columns, ratings.values, call.features, call.offsets, NONE, sums)
        leads = normals = normals_for(call.seed, members.rows[rows], LANES)
        if last and call.rebound:
            leads = last.features[rows].copy()
            leads[:, 0] = last.offsets[rows] - call.site_mean
        shifts = facts[rows] @ call.shift_weights
        _, draws, errors[rows] = solve_rows(sums, weights[rows], call.precision, shifts, normals, leads, -call.rebound)
        features[rows], offsets[rows] = draws, draws[:, 0] + call.site_mean
        features[rows, 0] = 1
        return RowSums.of(members.facts[rows], draws)

    prior = reduce(add, ratings.map_rows(redraw, workers))
    shapes = (ratings.lengths.astype(np.float32) + pseudo_ratings) / 2
    gammas = nearly_gamma(shapes, normals_for(~call.seed, members.rows, 1)[:, 0])
    noise_precisions = gammas * 2 / (errors + pseudo_ratings / call.noise_precision)
    return Draws(features, offsets, noise_precisions, Summary(prior, float(errors.sum(dtype=np.float64))))


def nearly_gamma(shapes: Floats, normals: Floats) -> Floats:
    """By Wilson and Hilferty's cube, which is close for the shapes of 5 and more that occur here."""
    variances = 1 / (9 * shapes)
    roots = np.maximum(1 - variances + normals * np.sqrt(variances), 0.1)
    return np.asarray(shapes * roots * roots * roots, np.float32)


def sum_by_film(members: Members, draws: Draws, workers: int) -> Reply:
    ratings = members.by_film
    sums = aligned(len(ratings), SUMS_WIDTH)

    def add_up(films: slice, starts: NDArray[np.int64]) -> None:
        weights = draws.noise_precisions
        sum_products(starts, ratings.columns, ratings.values, draws.features, draws.offsets, weights, sums[films])

    ratings.map_rows(add_up, workers)
    return Reply(sums, draws.summary)
