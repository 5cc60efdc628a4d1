"""The members' half of the sampler. All that is known of a member stays in their shard, and only sums come back."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from recommender.engine.blas import one_blas_thread
from recommender.engine.data import Floats, Matrix
from recommender.engine.kernels.regression import solve, sum_products
from recommender.engine.pools import Held, Pool, add
from recommender.engine.stars.embeddings import Embeddings
from recommender.engine.stars.features import (
    ColumnStats,
    MemberEncoder,
    Scaler,
    raw_member_features,
    standardise_members,
)
from recommender.engine.stars.priors import RowSums, gram_of
from recommender.engine.stars.random_draws import nearly_gamma, normals_for
from recommender.engine.stars.shards import Viewings
from recommender.engine.threads import map_blocks

T = TypeVar("T")

# Threads take blocks of about equal work, counted in ratings. A row costs as much as ROW_COST of them.
ROW_COST = 40
BLOCK_COST = 200_000


@dataclass(frozen=True)
class Members:
    """A shard's members who have rated something, and their ratings of the films that anyone has rated."""

    rows: NDArray[np.intp]  # among all members, which seeds their draws
    by_member: Matrix
    by_film: Matrix
    features: Floats


@dataclass(frozen=True)
class Request:
    """What one sweep sends to every shard."""

    film_rows: Floats  # each film's bias and factors
    site_mean: float
    shift_weights: Floats  # take a member's features to their prior mean times the precision
    precision: Floats
    noise_precision: float
    noise_pseudo_ratings: float
    overrelaxation: float
    seed: int


@dataclass(frozen=True)
class Draws:
    """The chain's state for one shard's members."""

    rows: Floats  # each member's bias and factors
    site_mean: float
    noise_precisions: Floats
    sums: RowSums
    squared_error: float


class Reply(NamedTuple):
    """What one sweep brings back. Replies add up over shards."""

    film_sums: Floats
    member_sums: RowSums
    squared_error: float


def prepare_members(
    shards: Sequence[Held[Viewings]], embeddings: Embeddings, attributes: Floats, films: NDArray[np.intp], pool: Pool
) -> tuple[MemberEncoder, list[Held[Members]]]:
    """Fit the scaler to all shards' features, then give each shard its part of the sampler's input."""
    held = pool.hold(embeddings), pool.hold(attributes)
    tables = [pool.start(_raw_features, shard, *held) for shard in shards]
    scaler = Scaler.fit(pool.fetch(pool.total([pool.start(ColumnStats.of, table) for table in tables])))
    members = [pool.start(_prepare, *parts, scaler, films) for parts in zip(shards, tables, strict=True)]
    return MemberEncoder(embeddings, attributes, scaler), members


def _raw_features(shard: Viewings, embeddings: Embeddings, attributes: Floats) -> Floats:
    return raw_member_features(shard.watched, embeddings, attributes)


def _prepare(shard: Viewings, raw_features: Floats, scaler: Scaler, films: NDArray[np.intp]) -> Members:
    rows = shard.raters
    features = standardise_members(raw_features, np.diff(shard.watched.indptr), scaler)[rows]
    ratings = shard.ratings[rows][:, films]
    return Members(shard.first_row + rows, ratings, ratings.T.tocsr(), features)


def encode_raters(shard: Viewings, encoder: MemberEncoder) -> Floats:
    """The features of a shard's `Members` by an earlier model's encoder, which may know fewer films."""
    return encoder.encode(shard.watched[:, : len(encoder.film_attributes)])[shard.raters]


@one_blas_thread
def feature_gram(members: Members) -> NDArray[np.float64]:
    return gram_of(members.features)


@one_blas_thread
def redraw_members(
    members: Members, features: Floats | None, last: Draws | None, request: Request, workers: int
) -> Draws:
    """Draw each member's row given the films, then their noise. `features`, if given, set the prior means."""
    ratings, count, size = members.by_member, len(members.rows), len(request.precision)
    features = members.features if features is None else features
    film_factors, film_offsets = _as_regressors(request.film_rows, request.site_mean)
    noise_precisions = last.noise_precisions if last else np.full(count, request.noise_precision, np.float32)
    draws, errors = np.empty((count, size), np.float32), np.empty(count, np.float32)

    def redraw(rows: slice) -> RowSums:
        _, draws[rows], errors[rows] = solve(
            sum_products(ratings, film_factors, offsets=film_offsets, rows=rows),
            noise_precisions[rows],
            request.precision,
            prior_shifts=features[rows] @ request.shift_weights,
            normals=normals_for(request.seed, members.rows[rows], size),
            previous_draws=last.rows[rows] if last else None,
            overrelaxation=request.overrelaxation,
        )
        return RowSums.of(members.features[rows], draws[rows])

    sums = reduce(add, _map_rows(redraw, ratings, workers))
    shapes = (np.diff(ratings.indptr).astype(np.float32) + request.noise_pseudo_ratings) / 2
    rates = (errors + request.noise_pseudo_ratings / request.noise_precision) / 2
    gammas = nearly_gamma(shapes, normals_for(~request.seed, members.rows, 1)[:, 0])
    noise_precisions = (gammas / rates).astype(np.float32)
    return Draws(draws, request.site_mean, noise_precisions, sums, float(errors.sum(dtype=np.float64)))


def sum_by_film(members: Members, draws: Draws, workers: int) -> Reply:
    factors, offsets = _as_regressors(draws.rows, draws.site_mean)

    def add_up(films: slice) -> Floats:
        return sum_products(members.by_film, factors, offsets=offsets, weights=draws.noise_precisions, rows=films)

    return Reply(np.vstack(_map_rows(add_up, members.by_film, workers)), draws.sums, draws.squared_error)


def _as_regressors(rows: Floats, site_mean: float) -> tuple[Floats, Floats]:
    """One side's rows as the other side's regression sees them: an intercept and the factors, and a known offset."""
    factors = rows.copy()
    factors[:, 0] = 1
    return factors, rows[:, 0] + site_mean


def _map_rows(work: Callable[[slice], T], ratings: Matrix, workers: int) -> list[T]:
    """Call `work` on at least one block of rows. The blocks do not depend on `workers`, so neither does rounding."""
    cost = ratings.indptr + ROW_COST * np.arange(len(ratings.indptr))
    # An even number keeps two threads equally busy.
    count = 2 * math.ceil(cost[-1] / (2 * BLOCK_COST)) if cost[-1] > BLOCK_COST else 1
    cuts = np.searchsorted(cost, np.arange(count + 1) * cost[-1] // count).tolist()
    return map_blocks(lambda block, _: work(slice(cuts[block], cuts[block + 1])), count, block=1, workers=workers)
