"""The ranking model's settings. They are saved with it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RankingConfig:
    candidates: int = 160  # films that the ranker scores for each list
    collaborative_candidates: int = 100  # how many of them the collaborative signals choose
    content_candidates: int = 20  # and the content signals; popular films fill the rest
    catalogue_candidates: int = 70  # content chooses up to this many more while raters are few
    club_candidates: int = 90  # on a small site, up to this many come first from what its members are watching
    club_members: int = 100  # with this many members, a site is ranked half as a club and half as a crowd
    niche_candidates: int = 30  # with the catalogue, this many more come from the member's own niches
    ease_films: int = 3000  # the most marked films that EASE covers, up to a million marks
    ease_penalty: float = 200.0  # EASE's L2 penalty
    neighbours: int = 50  # the item neighbours that each film chooses by co-occurrence
    hidden_units: int = 32  # of each ranker's network; with 0 the ranker is linear
    steps: int = 500  # of gradient descent for each ranker
    batch_size: int = 64
    learning_rate: float = 0.02
    # The rankers' L2 penalties. Each is worth this many training examples, so it fades as a site grows.
    pull_to_default: float = 30.0
    pull_to_zero: float = 40.0
    refit_growth: float = 1.2  # rankers are refitted once the marks have grown or shrunk by this factor

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if value < 0:
                raise ValueError(f"{name} must not be negative, but is {value}.")
