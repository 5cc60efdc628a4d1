"""The settings of the taste matches."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PeopleConfig:
    comparison_films: int = 6_000  # More gain nothing, and push the query profiles out of the processor's cache.
    # A cluster's candidates hold this share of the ratings between them, within the two bounds.
    candidate_share: float = 1 / 4
    fewest_candidate_ratings: int = 2**20  # A site with no more than this needs no clusters.
    most_candidate_ratings: int = 2**23
    members_per_cluster: int = 256
    most_clusters: int = 1024
    fewest_candidates: int = 100  # If no more of a cluster's may be offered, everyone is searched.

    def __post_init__(self) -> None:
        if not 1 <= self.comparison_films < 2**16:  # A film's position is stored in 16 bits.
            raise ValueError(f"`comparison_films` must be from 1 to 65535, not {self.comparison_films}.")
