"""On a large site, each cluster of members with like taste shares a list of candidates, which bounds a query's cost."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from recommender.engine.blas import one_blas_thread
from recommender.engine.data import Floats, Marks, starts_of
from recommender.engine.kernels.similarity import Raters
from recommender.engine.people.config import PeopleConfig
from recommender.engine.people.profiles import ComparisonFilms, QueryProfiles
from recommender.engine.pools import Pool, Shard
from recommender.engine.rows import check_range
from recommender.engine.stars import StarsModel, fold_in_users
from recommender.engine.stars.embeddings import unit_rows
from recommender.engine.threads import map_blocks

SAMPLED_PER_CLUSTER = 32
KMEANS_PASSES = 5
# A long history takes the room of several short ones among the candidates, so it must agree a little better.
LENGTH_PENALTY = 0.045
MEMBERS_PER_BLOCK = 1024
CLUSTERS_PER_BLOCK = 32  # Each takes a float for every member.


@dataclass(frozen=True)
class Clusters:
    """Every list of people runs from the most active to the least."""

    everyone: NDArray[np.int32]
    centres: Floats  # unit vectors; none on a small site
    starts: NDArray[np.int64]
    people: NDArray[np.int32]  # with `starts`, each cluster's candidates in CSR layout

    @classmethod
    def of(
        cls, members: Marks, raters: Raters, films: ComparisonFilms, stars: StarsModel, config: PeopleConfig, pool: Pool
    ) -> Self:
        everyone = np.argsort(-members.rated().lengths, kind="stable").astype(np.int32)
        fewest, most = config.fewest_candidate_ratings, config.most_candidate_ratings
        if len(raters.films) <= fewest:
            return cls(everyone, np.zeros((0, 0), np.float32), np.zeros(1, np.int64), everyone[:0])
        budget = int(np.clip(config.candidate_share * len(raters.films), fewest, most))
        # Only a sample is clustered, which stays small however large the site.
        count = min(len(members) // config.members_per_cluster + 1, config.most_clusters)
        size = min(SAMPLED_PER_CLUSTER * count, len(members))
        sample = members.take(np.random.default_rng(0).choice(len(members), size, replace=False))
        held_stars = pool.hold(stars)
        vectors = [pool.start(_embed_shard, shard, held_stars, pool.workers) for shard in pool.split(sample)]
        centres, labels = _kmeans(np.vstack([pool.fetch(part) for part in vectors]), count, pool.workers)

        clusters = [sample.take(np.flatnonzero(labels == label)[:SAMPLED_PER_CLUSTER]) for label in range(len(centres))]
        held = pool.hold(everyone), pool.hold(raters), pool.hold(films), held_stars
        step = CLUSTERS_PER_BLOCK * math.ceil(len(clusters) / (CLUSTERS_PER_BLOCK * pool.width))
        shares = pool.deal([clusters[first : first + step] for first in range(0, len(clusters), step)])
        started = [pool.start(_choose_candidates, share, *held, budget, pool.workers) for share in shares]
        lists = [rows for part in started for rows in pool.fetch(part)]
        return cls(everyone, centres, starts_of(np.array([len(rows) for rows in lists])), np.concatenate(lists))

    def assign(self, histories: Marks, stars: StarsModel, workers: int) -> NDArray[np.intp]:
        """Each row's nearest cluster, or 0 on a site without clusters."""
        check_range("film", histories.films, len(stars.film_stars))
        if not len(self.centres) or not len(histories):
            return np.zeros(len(histories), np.intp)
        return _nearest(_embed(histories, stars, workers), self.centres, workers)

    def candidates(self, cluster: int, allowed: NDArray[np.bool_] | None, fewest: int) -> NDArray[np.int32]:
        """The cluster's candidates who are allowed. If that leaves `fewest` or less, everyone who is allowed."""
        own = self.people[self.starts[cluster] : self.starts[cluster + 1]] if len(self.centres) else self.everyone
        for listed in (own, self.everyone):
            rows = listed if allowed is None else listed[allowed[listed]]
            if len(rows) > fewest:
                break
        return rows


def _embed_shard(shard: Shard, stars: StarsModel, workers: int) -> Floats:
    return _embed(shard.marks, stars, workers)


def _embed(histories: Marks, stars: StarsModel, workers: int) -> Floats:
    """Two unit vectors for each member: what they watch, and what they rate higher than others do."""
    film_count = len(stars.film_stars)

    def embed(start: int, stop: int) -> Floats:
        block = histories.block(start, stop)
        rated = block.rated()
        residuals = rated.stars - stars.film_stars.take(rated.films)
        means = np.bincount(rated.rows, residuals, len(rated)) / rated.lengths.clip(1)
        residuals -= np.repeat(means.astype(np.float32), rated.lengths)
        likes = unit_rows(rated.to_matrix(film_count, residuals) @ stars.film_vectors)
        return np.hstack([stars.embeddings.of_members(block.watched().to_matrix(film_count)), likes])

    return np.vstack(map_blocks(embed, len(histories), block=MEMBERS_PER_BLOCK, workers=workers))


def _nearest(vectors: Floats, centres: Floats, workers: int) -> NDArray[np.intp]:
    def search(start: int, stop: int) -> NDArray[np.intp]:
        return np.asarray((vectors[start:stop] @ centres.T).argmax(axis=1))

    return np.concatenate(map_blocks(search, len(vectors), block=MEMBERS_PER_BLOCK, workers=workers))


def _kmeans(vectors: Floats, count: int, workers: int) -> tuple[Floats, NDArray[np.intp]]:
    """Spherical k-means, started from the first vectors: the centres and each vector's label. Empty clusters go."""
    centres = unit_rows(vectors[:count])
    for _ in range(KMEANS_PASSES):
        used, labels = np.unique(_nearest(vectors, centres, workers), return_inverse=True)
        sums = np.zeros((len(used), vectors.shape[1]), np.float32)
        np.add.at(sums, labels, vectors)
        centres = unit_rows(sums)
    return centres, labels


@one_blas_thread
def _choose_candidates(
    clusters: list[Marks],
    everyone: NDArray[np.int32],
    raters: Raters,
    films: ComparisonFilms,
    stars: StarsModel,
    budget: int,
    workers: int,
) -> list[NDArray[np.int32]]:
    """For each cluster, the people most similar to its mean profile, with up to `budget` ratings between them."""
    lengths = np.diff(raters.starts)[everyone]
    penalties = LENGTH_PENALTY * np.log1p(lengths, dtype=np.float32)

    def choose(start: int, stop: int) -> list[NDArray[np.int32]]:
        similarities = _mean_profiles(clusters[start:stop], films, stars).similarities(raters, everyone).T.copy()
        return [everyone[_best_within(row - row.max() * penalties, lengths, budget)] for row in similarities]

    blocks = map_blocks(choose, len(clusters), block=CLUSTERS_PER_BLOCK, workers=workers)
    return [rows for block in blocks for rows in block]


def _mean_profiles(clusters: list[Marks], films: ComparisonFilms, stars: StarsModel) -> QueryProfiles:
    weights, weighted = np.zeros((2, len(clusters), len(films)), np.float32)
    for cluster, members in enumerate(clusters):
        profiles = QueryProfiles.of(members, fold_in_users(stars, members), films)
        weights[cluster] = profiles.weights.mean(axis=0)
        weighted[cluster] = (profiles.weights * profiles.preferences).mean(axis=0)
    return QueryProfiles(weights, weighted / weights.clip(1e-9), np.ones(len(clusters), np.float32))


def _best_within(scores: Floats, lengths: NDArray[np.int64], budget: int) -> NDArray[np.bool_]:
    """Who has the highest scores, while their lengths add up to at most `budget`."""
    # numpy sorts 16-bit integers in linear time.
    order = np.argsort((scores * np.float32(-(2**14))).astype(np.int16), kind="stable")
    chosen = np.zeros(len(scores), np.bool_)
    chosen[order[: np.searchsorted(np.cumsum(lengths[order]), budget, "right")]] = True
    return chosen
