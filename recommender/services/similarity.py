"""People you may like, and how well two members match, by the default method."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from recommender.engine.data import LIKED_SCORE
from recommender.engine.people import Matches, match_people, match_with
from recommender.engine.rows import NOBODY
from recommender.services.cache import Cache
from recommender.services.changes import ChangeCounts, Snapshot
from recommender.services.choices import Match
from recommender.services.marks import ABSENT, NO_MARKS, in_columns, positions
from recommender.services.own_marks import USERS_CACHED, fold_in_together
from recommender.services.trained import Trained
from recommender.services.users import UserContext

# Extra matches, enough to fill a list after a few of the model's people have left.
SPARE = 5
NEWCOMERS_CONSIDERED = 200
# Up to this many people are all ranked at once, which then serves each of a member's pages until their next mark.
MOST_RANKED = 1000

recent_rankings = Cache[Matches](USERS_CACHED)


@dataclass(frozen=True)
class News:
    """What has become of some of the model's people. Whoever may no longer be matched is in neither part."""

    unchanged: set[int]
    changed: Snapshot

    @classmethod
    def of(cls, trained: Trained | None, matches: Iterable[Match]) -> Self:
        counts = ChangeCounts.read({match.other_id for match in matches})
        rows = trained.snapshot.counts.unchanged_rows(counts) if trained else counts.member_ids
        changed = counts.where(rows == ABSENT)
        marks = Snapshot.take(changed, None) if len(changed.member_ids) else Snapshot(changed, NO_MARKS)
        return cls(set(counts.member_ids[rows != ABSENT].tolist()), marks)

    def changed_among(self, matches: Iterable[Match]) -> list[int]:
        return [match.other_id for match in matches if match.other_id not in self.unchanged]

    def marks_of(self, member_ids: list[int]) -> Snapshot:
        keep = np.isin(self.changed.counts.member_ids, member_ids)
        return Snapshot(self.changed.counts.where(keep), self.changed.marks.take(np.flatnonzero(keep)))


def people_for_each(users: Sequence[UserContext], *, limit: int) -> list[list[Match]]:
    """The model says whom to consider. Whether they may be shown, and on what marks, is checked as of now."""
    if not users:
        return []
    lists = [known_people(user, limit) for user in users]
    news = News.of(users[0].trained, chain.from_iterable(lists))
    pairs = list(zip(users, lists, strict=True))
    fold_in_together([user.own for user, matches in pairs if news.changed_among(matches)])
    return [complete_list(user, matches, news, limit) for user, matches in pairs]


def closest_among(user: UserContext, member_ids: ArrayLike, *, limit: int) -> list[Match]:
    """The user's best matches among these members, whether or not they are followed."""
    if (trained := user.trained) is None:
        return []
    allowed = np.isin(trained.people_ids, member_ids) & others_than(trained, {user.member_id, *user.blocked})
    found = search(user, trained, limit, allowed) if allowed.any() else []
    matches = bring_up_to_date(user, found, News.of(trained, found))
    return sorted((match for match in matches if match.similarity > 0), key=lambda match: -match.similarity)


def known_people(user: UserContext, limit: int) -> list[Match]:
    trained = user.trained
    if trained is None:
        return []
    if (row := user.stored_row(trained)) is not None:
        stored = read_row(trained.panels.people, row, trained)
        if len(stored := [match for match in stored if match.other_id not in user.not_suggested]) >= limit + SPARE:
            return stored[: limit + SPARE]
    return search(user, trained, limit + SPARE, others_than(trained, user.not_suggested))


def others_than(trained: Trained, member_ids: Iterable[int]) -> NDArray[np.bool_]:
    rows, allowed = positions(trained.people_ids, list(member_ids)), np.ones(len(trained.people_ids), np.bool_)
    allowed[rows[rows != ABSENT]] = False
    return allowed


def search(user: UserContext, trained: Trained, limit: int, allowed: NDArray[np.bool_]) -> list[Match]:
    if (everyone := len(trained.people_ids)) > MOST_RANKED:
        return read_row(rank_people(user, trained, limit, allowed), 0, trained)
    ranked = recent_rankings.get(trained, user.changes, lambda _: rank_people(user, trained, everyone), user.member_id)
    [others] = ranked.others
    best = np.flatnonzero((others != NOBODY) & allowed[others])[:limit]
    return read_row(Matches(ranked.others[:, best], ranked.similarities[:, best], ranked.shared[:, best]), 0, trained)


def rank_people(user: UserContext, trained: Trained, limit: int, allowed: NDArray[np.bool_] | None = None) -> Matches:
    model, own_row = trained.model, positions(trained.people_ids, [user.member_id])
    return match_people(
        model.people, model.stars, user.history, own_row, limit=limit, allowed=allowed, user_factors=user.user_factors
    )


def read_row(matches: Matches, row: int, trained: Trained) -> list[Match]:
    listed = matches.others[row] != NOBODY
    columns = (
        trained.people_ids[matches.others[row, listed]],
        matches.similarities[row, listed],
        matches.shared[row, listed],
    )
    return list(map(Match, *(column.tolist() for column in columns)))


def bring_up_to_date(user: UserContext, matches: list[Match], news: News) -> list[Match]:
    current = [match for match in matches if match.other_id in news.unchanged]
    if changed := news.changed_among(matches):
        current += matches_with(user, news.marks_of(changed))
    return current


def complete_list(user: UserContext, matches: list[Match], news: News, limit: int) -> list[Match]:
    current = bring_up_to_date(user, matches, news)
    if len(current) < limit:
        current += matches_with(user, public_marks(user, further_people(user, matches, limit)))
    return sorted(current, key=lambda match: -match.similarity)[:limit]


def further_people(user: UserContext, considered: list[Match], limit: int) -> list[int]:
    """For a short list: the model's next best who are still here, and the most active whom it does not know."""
    everyone = ChangeCounts.current(user.trained)
    left_out = user.not_suggested | {match.other_id for match in considered}
    newcomers = everyone.member_ids[np.argsort(-everyone.public_changes, kind="stable")]
    found = []
    if trained := user.trained:
        gone = np.setdiff1d(trained.people_ids, everyone.member_ids).tolist()
        found = [match.other_id for match in search(user, trained, limit, others_than(trained, [*left_out, *gone]))]
        newcomers = newcomers[~np.isin(newcomers, trained.people_ids)]
    return [*found, *newcomers[~np.isin(newcomers, list(left_out))][:NEWCOMERS_CONSIDERED].tolist()]


def public_marks(user: UserContext, member_ids: Iterable[int]) -> Snapshot:
    """The public marks, as of now, of those among these members who may be matched."""
    return Snapshot.take(ChangeCounts.read(member_ids), user.trained.snapshot if user.trained else None)


def matches_with(user: UserContext, others: Snapshot) -> list[Match]:
    """Leaves out anyone with no public mark. With no model, nothing is claimed about taste."""
    rated = others.marks.rated()
    shared = np.bincount(rated.rows[np.isin(rated.films, user.marks.rated().films)], minlength=len(rated))
    similarities = np.zeros(len(rated), np.float32)
    if (trained := user.trained) and len(rated):
        model, theirs = trained.model, in_columns(others.marks, trained.film_ids)
        similarities, _ = match_with(model.people, model.stars, user.history, theirs, user_factors=user.user_factors)
    listed = np.flatnonzero(others.marks.lengths)
    listed = listed[np.argsort(-shared[listed], kind="stable")]
    return list(map(Match, *(column[listed].tolist() for column in (others.counts.member_ids, similarities, shared))))


def shared_favourites(user: UserContext, others: Snapshot, *, limit: int) -> dict[int, list[int]]:
    """For each of these members, films that both they and the user love. What few of the others love goes first."""
    loved = user.marks.where(user.marks.scores >= LIKED_SCORE)
    theirs = others.marks.where((others.marks.scores >= LIKED_SCORE) & np.isin(others.marks.films, loved.films))
    own_scores = np.array([user.scores[film_id] for film_id in theirs.films.tolist()], np.int8)
    fans = np.bincount(theirs.films)[theirs.films]
    films = theirs.films[np.lexsort((theirs.films, fans, -(theirs.scores + own_scores), theirs.rows))]
    rows = np.split(films, theirs.starts[1:-1])
    return {pk: row[:limit].tolist() for pk, row in zip(others.counts.member_ids.tolist(), rows, strict=False)}
