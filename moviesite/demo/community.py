"""Give the simulated members reviews, votes, tags, rewatches, bios, favourites, lists and follows to fit."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

import numpy as np
from numpy.typing import NDArray

from moviesite.accounts.models import Follow, Member
from moviesite.catalog.names import is_chinese
from moviesite.db.bulk import insert_rows, integer_columns
from moviesite.demo.catalogue import DemoFilm
from moviesite.demo.simulation import SimulatedMember
from moviesite.demo.writings import read_bios, read_lists, read_reviews, read_tags
from moviesite.ratings.models import MAX_FAVOURITES, Favourite, FilmList, ListEntry, Mark, Review, Tag, Viewing, Vote

LOVED, INDIFFERENT = 9, 7
TAGGING_MEMBERS, TAGGED_MARKS, MOST_TAGS = 0.4, 0.45, 3
REWATCHED_FAVOURITES = 0.06
USUAL_FOLLOWS, FOLLOWED_BACK = 5, 0.35
NEWCOMER_FOLLOWS, NEWCOMER_FRIENDS = 8, 3


class Community:
    """The stored members and marks as small tables: a row for each member, a column for each film."""

    def __init__(
        self,
        members: Sequence[SimulatedMember],
        member_ids: Sequence[int],
        films: Sequence[DemoFilm],
        film_ids: Sequence[int],
    ) -> None:
        self.rng = np.random.default_rng(0)
        self.films, self.member_ids, self.film_ids = films, member_ids, film_ids
        self.chinese = np.array([is_chinese(member.display_name) for member in members])
        self.columns = {film.title_zh: column for column, film in enumerate(films)}
        # Zero where there is no rating.
        self.scores, self.moments, self.mark_ids = np.zeros((3, len(members), len(films)), np.int64)
        stored = integer_columns(Mark.objects.filter(member__in=member_ids).values_list("member", "film", "pk"))
        mark_ids = {(member_id, film_id): pk for member_id, film_id, pk in stored.T.tolist()}
        for row, member in enumerate(members):
            for mark in member.marks:
                if mark.score:
                    self.scores[row, mark.film] = mark.score
                    self.moments[row, mark.film] = mark.moment.timestamp()
                    self.mark_ids[row, mark.film] = mark_ids[member_ids[row], film_ids[mark.film]]
        self.rated = self.scores > 0

    def bring_to_life(self, newcomer: Member) -> None:
        self.add_reviews()
        self.add_tags()
        self.add_rewatches()
        self.add_bios()
        self.add_favourites()
        self.add_lists()
        self.add_follows()
        self.welcome(newcomer)

    def add_reviews(self) -> None:
        """Each goes to a member who gave fitting stars in its language. One that fits nobody is left out."""
        free, reviews, votes = self.rated.copy(), [], []
        # Some members write far more than others, and few write about what they saw long ago.
        eagerness = self.rng.normal(size=(len(free), 1)) + (self.moments - self.moments.max()) / (120 * 86_400)
        for review in read_reviews():
            column = self.columns[review.film]
            speakers = free[:, column] & (self.chinese == is_chinese(review.text))
            rows = np.flatnonzero(speakers & np.isin(self.scores[:, column], review.scores))
            if not len(rows):
                continue
            misfit = np.array([review.scores.index(score) for score in self.scores[rows, column]])
            (author,) = self.draw(rows, eagerness[rows, column] - misfit, 1)
            free[author, column] = False
            stored = Review(
                mark_id=int(self.mark_ids[author, column]),
                member_id=self.member_ids[author],
                film_id=self.film_ids[column],
                text=review.text,
                spoiler=review.spoiler,
                viewing=self.when(author, column).date(),
                moment=int(self.moments[author, column]),
            )
            reviews.append(stored)
            readers = np.setdiff1d(np.flatnonzero(self.rated[:, column]), author)
            agreement = -np.abs(self.scores[readers, column] - self.scores[author, column])
            voters = self.draw(readers, agreement, int(len(readers) * self.rng.beta(0.5, 5)))
            votes += [(stored, self.member_ids[voter]) for voter in voters]
        Review.objects.bulk_create(reviews)
        insert_rows(Vote, ["review_id", "member_id"], [(stored.pk, voter) for stored, voter in votes])

    def add_tags(self) -> None:
        tags, rows = read_tags(), []
        taggers = self.rng.random((len(self.scores), 1)) < TAGGING_MEMBERS
        tagged = self.rated & taggers & (self.rng.random(self.scores.shape) < TAGGED_MARKS)
        for column, film in enumerate(self.films):
            labels = {film.title_zh, *film.tastes, *(genre.english for genre in film.row.genres)}
            fitting = [*film.row.directors[:1], *film.row.countries[:1], *(tag for tag in tags if tag.fits & labels)]
            for row in np.flatnonzero(tagged[:, column]):
                for index in self.rng.permutation(len(fitting))[: self.rng.integers(MOST_TAGS) + 1]:
                    name = fitting[index].chinese if self.chinese[row] else fitting[index].english
                    rows.append((int(self.mark_ids[row, column]), name, Tag.key_for(name)))
        insert_rows(Tag, ["mark_id", "name", "key"], rows)

    def add_rewatches(self) -> None:
        rewatched = (self.scores >= LOVED) & (self.rng.random(self.scores.shape) < REWATCHED_FAVOURITES)
        viewings = []
        for row, column in np.argwhere(rewatched):
            day = self.when(row, column).date()
            for _ in range(self.rng.geometric(0.7)):
                day -= timedelta(days=int(self.rng.integers(30, 700)))
                if day.year > self.films[column].year:
                    viewings.append(Viewing(mark_id=int(self.mark_ids[row, column]), date=day))
        Viewing.objects.bulk_create(viewings)

    def add_bios(self) -> None:
        bios: dict[int, str] = {}
        for taste, text in read_bios():
            columns = [column for column, film in enumerate(self.films) if taste in film.tastes]
            bios[next(row for row in self.fans(columns, text) if row not in bios)] = text
        Member.objects.bulk_update([Member(pk=self.member_ids[row], bio=text) for row, text in bios.items()], ["bio"])

    def add_favourites(self) -> None:
        """Every other member names the films that they rated highest."""
        best = np.argsort(-self.scores, axis=1, kind="stable")[:, :MAX_FAVOURITES]
        Favourite.objects.bulk_create(
            Favourite(member_id=self.member_ids[row], film_id=self.film_ids[column], position=position)
            for row in range(0, len(best), 2)
            for position, column in enumerate(best[row])
            if self.scores[row, column] >= LOVED
        )

    def add_lists(self) -> None:
        owners: set[int] = set()
        for wanted in read_lists():
            columns = [self.columns[title] for title in wanted.notes]
            owner = next(row for row in self.fans(columns, wanted.name) if row not in owners)
            owners.add(owner)
            made = FilmList.objects.create(
                member_id=self.member_ids[owner], name=wanted.name, description=wanted.description
            )
            ListEntry.objects.bulk_create(
                ListEntry(
                    film_list=made,
                    film_id=self.film_ids[column],
                    position=position,
                    note=note,
                    added_by_id=made.member_id,
                )
                for position, (column, note) in enumerate(zip(columns, wanted.notes.values(), strict=True), 1)
            )
            # Saving stamps a list with the present.
            seen = [self.when(owner, column) for column in columns if self.rated[owner, column]]
            FilmList.objects.filter(pk=made.pk).update(created=min(seen), updated=max(seen))

    def add_follows(self) -> None:
        enthusiasm = self.rated * (self.scores - INDIFFERENT)
        directions = enthusiasm / np.linalg.norm(enthusiasm, axis=1, keepdims=True).clip(min=1)
        everyone, pairs = np.arange(len(directions)), set()
        prominence = np.log1p(self.rated.sum(1))
        for row in range(len(directions)):
            others = np.delete(everyone, row)
            pull = 12 * directions @ directions[row] + prominence + (self.chinese == self.chinese[row])
            for other in self.draw(others, pull[others], int(self.rng.lognormal(np.log(USUAL_FOLLOWS), 0.7))):
                pairs.add((row, other))
                if self.rng.random() < FOLLOWED_BACK:
                    pairs.add((other, row))
        follow([(self.member_ids[row], self.member_ids[other]) for row, other in sorted(pairs)])

    def welcome(self, newcomer: Member) -> None:
        """Fill their feed and 一起看 with lately active members, leaving their matches for them to find."""
        own = np.isin(self.film_ids, list(newcomer.marks.values_list("film", flat=True)))
        lately = (self.moments > self.moments.max() - 30 * 86_400).sum(1)
        strangers = np.flatnonzero(self.rated[:, own].sum(1) <= 1)
        busiest = strangers[np.argsort(-lately[strangers], kind="stable")[:NEWCOMER_FOLLOWS]]
        pairs = [(newcomer.pk, self.member_ids[row]) for row in busiest]
        follow(pairs + [(other, member) for member, other in pairs[:NEWCOMER_FRIENDS]])

    def fans(self, columns: list[int], text: str) -> list[int]:
        """Members who write in the language of `text`, those keenest on the films first."""
        keenness = (self.rated * (self.scores - INDIFFERENT))[:, columns].sum(1)
        speakers = np.flatnonzero(self.chinese == is_chinese(text))
        return sorted(speakers.tolist(), key=lambda row: -keenness[row])

    def draw(self, rows: NDArray[np.intp], pull: NDArray[np.float64], count: int) -> list[int]:
        """A draw without replacement, weighted by the exponential of `pull`."""
        return [int(row) for row in rows[np.argsort(-(pull + self.rng.gumbel(size=len(rows))))[:count]]]

    def when(self, row: int, column: int) -> datetime:
        return datetime.fromtimestamp(int(self.moments[row, column]), UTC)


def follow(pairs: list[tuple[int, int]]) -> None:
    Follow.objects.bulk_create(Follow(member_id=member, other_id=other) for member, other in pairs)
