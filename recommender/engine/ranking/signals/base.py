"""What a signal is. `docs/adding-a-signal.md` shows how to write one."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from recommender.engine.data import Floats, Marks, TrainingSet
from recommender.engine.kernels.history_sums import sum_neighbours
from recommender.engine.pools import Pool
from recommender.engine.ranking.config import RankingConfig
from recommender.engine.ranking.histories import Films, Histories, View
from recommender.engine.ranking.matrices import arrays, compact, pair_scores
from recommender.engine.ranking.pair_counts import PairCounts, count_film_pairs
from recommender.engine.ranking.statistics import FilmStatistics, Totals, measure_films

DAMPING = 0.5  # so that a history of one lukewarm mark says less than one of a loved film


@dataclass(frozen=True)
class Feature:
    """One input of the rankers, with its default weight in each."""

    name: str
    returning: float = 0.0
    just_rated: float = 0.0
    always_positive: bool = False  # training may not turn its weight against it
    is_trend: bool = False  # zero on a site where nobody has been lately


@dataclass(frozen=True)
class Similarity:
    """A film-to-film score. Its sums over a history are features."""

    name: str
    gain: float = 1.0  # brings those sums near 1, where asinh starts to flatten them
    averaged: bool = False  # true if most of a history is somewhat like any film, so that a sum would only count marks

    def feature(self, view: View, returning: float, just_rated: float, *, positive: bool = False) -> "HistorySum":
        # Whatever a site's past says, a low rating counts against similar films.
        positive = positive or view == View.OPINION
        name = f"{self.name}.{view.name.lower()}"
        return HistorySum(name, returning, just_rated, positive, similarity=self, view=view)


@dataclass(frozen=True, kw_only=True)
class HistorySum(Feature):
    """A candidate's similarity to each marked film, summed with the weights of one view."""

    similarity: Similarity
    view: View


@dataclass(frozen=True)
class Training:
    """What a signal is fitted on. In a temporal holdout, `data` has only the marks before the cut."""

    data: TrainingSet
    totals: Totals
    statistics: FilmStatistics
    config: RankingConfig
    pool: Pool

    @classmethod
    def prepare(cls, data: TrainingSet, config: RankingConfig, pool: Pool) -> Self:
        return cls(data, *measure_films(data, pool), config, pool)

    @cached_property
    def pairs(self) -> PairCounts:
        counts, squares = self.statistics.counts, self.totals["liking_squares"]
        return count_film_pairs(self.data.marks, counts, squares, self.config, self.pool)


@dataclass(frozen=True)
class Seeds:
    """The marks that candidates are retrieved from. Each row's weights have about unit length."""

    marks: Marks
    whole: Floats
    recent: Floats


class Family(Enum):
    """Each family of signals chooses its own share of the candidates."""

    COLLABORATIVE = auto()  # from who marked what
    CONTENT = auto()  # from the catalogue
    NICHES = auto()  # from the catalogue, in the proportions of the member's own films
    CLUB = auto()  # from what a small site's own members are watching


class Signal(ABC):
    """One kind of evidence that a member will like a film.

    A signal is a frozen dataclass of arrays, CSR matrices and numbers, which is all that saving it or sending it to
    a cluster needs. Only `fit` and `compute_features` are required. Arrays of films are padded with NO_FILM, and
    what a signal returns for those places is ignored, but must be finite.
    """

    features: ClassVar[Sequence[Feature]] = ()  # of a history and a film
    context: ClassVar[Sequence[Feature]] = ()  # of a history alone, which only a ranker's network can use
    family: ClassVar[Family] = Family.COLLABORATIVE

    @classmethod
    @abstractmethod
    def fit(cls, training: Training) -> Self: ...

    @abstractmethod
    def compute_features(self, histories: Histories, candidates: Films) -> dict[str, Floats]:
        """By name: rows by candidates for each of `features`, and one value a row for each of `context`."""

    def add_candidate_scores(self, seeds: Seeds, scores: Floats) -> None:
        """Add a cheap estimate to `scores`, rows by all films. The family's highest become candidates."""
        return

    def contributions(self, marks: Marks, films: Films) -> Floats | float:
        """Marks by ranks: how much each mark speaks for each of its row's `films`, on the scale of a cosine."""
        return 0.0

    def similar_to(self, film: int) -> Floats | float:
        """Every film's similarity to this one, for its list of similar films."""
        return 0.0


@dataclass(frozen=True)
class NeighbourSignal(Signal):
    """A signal that is one sparse film-by-film matrix. A subclass gives `features` and `fit_matrix`."""

    features: ClassVar[Sequence[HistorySum]]
    candidate_weight: ClassVar[float] = 1.0

    matrix: sparse.csr_array

    @classmethod
    @abstractmethod
    def fit_matrix(cls, training: Training) -> sparse.csr_array:
        """At [film, other], how much a mark of `other` speaks for `film`."""

    @classmethod
    def fit(cls, training: Training) -> Self:
        return cls(compact(cls.fit_matrix(training)))

    def compute_features(self, histories: Histories, candidates: Films) -> dict[str, Floats]:
        indptr, indices, data = arrays(self.matrix)
        wanted = wanted_sums(self.features, [self.features[0].similarity])
        sums = sum_neighbours(indptr, indices, (data,), histories.marks, histories.weights, candidates, wanted)
        return normalise(self.features, sums, histories)

    def add_candidate_scores(self, seeds: Seeds, scores: Floats) -> None:
        if self.matrix.nnz:
            liking = compact(seeds.marks.to_matrix(scores.shape[1], self.candidate_weight * seeds.whole).T)
            scores += (self.matrix @ liking).T.toarray()

    def contributions(self, marks: Marks, films: Films) -> Floats:
        return pair_scores(arrays(self.matrix), self.matrix.shape[1], marks, films)

    def similar_to(self, film: int) -> Floats | float:
        return np.asarray(self.matrix[[film]].toarray()[0])


def wanted_sums(features: Sequence[HistorySum], similarities: Sequence[Similarity]) -> NDArray[np.uint32]:
    """Each feature's similarity and view as numbers, for a kernel of `kernels/history_sums.py`."""
    names = [similarity.name for similarity in similarities]
    return np.array([(names.index(feature.similarity.name), feature.view) for feature in features], np.uint32)


def normalise(features: Sequence[HistorySum], sums: Floats, histories: Histories) -> dict[str, Floats]:
    """Make such a kernel's sums comparable between long and short histories, in place, and name them."""
    views = [feature.view.value for feature in features]
    gains = np.array([[feature.similarity.gain] for feature in features], np.float32)
    averaged = [[feature.similarity.averaged] for feature in features]
    sizes = np.where(averaged, histories.totals[views] + DAMPING, np.sqrt(histories.squares[views] + DAMPING))
    sums *= (gains / sizes)[..., None]
    return {feature.name: values for feature, values in zip(features, np.arcsinh(sums, out=sums), strict=True)}
