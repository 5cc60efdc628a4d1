"""The true things that can be said of a suggested film, and the choice among them down a list."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film
from moviesite.db.prepared import with_ids
from recommender.engine.data import UNSCORED, WISH
from recommender.engine.ranking import Reason
from recommender.services.ties import Fact, Fans, Label, Labels

# How readily a person recognises each kind of reason.
TIE_STRENGTHS: dict[int, float] = {Fact.SERIES: 11, Fact.DIRECTOR: 8, Fact.THEME: 6.5, Fact.ACTOR: 5}
MARKS_STRENGTH, FANS_STRENGTH, STANDING_STRENGTH = 4.2, 4, 3
DESCRIPTION_STRENGTHS: dict[int, float] = {Fact.DIRECTOR: 2.9, Fact.THEME: 2.5, Fact.ACTOR: 0, Fact.GENRE: -3}
# A theme says less each time that its films double, unless it runs through the member's favourites.
FILMS_OF_A_NARROW_THEME, PENALTY_PER_DOUBLING = 25, 1.5
RECURRING_SHARE, RECURRING_FILMS, RECURRING_BONUS = 0.15, 3, 2
# A tie is stronger for each further fact that the two films share, and if the model leaned on that mark.
SHARED_FACT_BONUS, CAUSE_BONUS = 0.3, 0.7
# What a reason loses for each one above it of the same kind, and for each that names the same thing.
SAME_KIND_PENALTY, SAME_SUBJECT_PENALTY = 0.5, 1.2
CHOICES_PER_QUERY = 2000


class Cause(NamedTuple):
    reason: Reason
    film_ids: list[int]  # the member's own marks that lifted the film most


@dataclass
class Names:
    """The films and members that the chosen reasons name."""

    films: dict[int, Film]
    members: dict[int, Member]


@dataclass(frozen=True)
class Option:
    kind: object
    strength: float
    say: Callable[[Names], str]  # empty if what it names has been deleted meanwhile
    label: Label | None = None
    film_ids: Sequence[int] = ()
    member_ids: Sequence[int] = ()
    count: int = 0  # of fans

    @property
    def sentence(self) -> object:
        """The same for two options that would read the same."""
        return self.kind, self.label, *self.film_ids, *self.member_ids, self.count

    @property
    def subjects(self) -> list[object]:
        labels = [self.label] if self.label else []
        return [*labels, *self.film_ids[:1], *((Member, pk) for pk in self.member_ids)]


class Choice(NamedTuple):
    option: Option
    reason: Reason
    is_personal: bool

    def text(self, names: Names) -> str:
        said = self.option.say(names) or standing(self.reason)
        if self.is_personal:
            return said
        basis = _("From your ratings overall") if self.reason == Reason.MARKS else _("General pick")
        return f"{basis} · {said}"


@dataclass
class Chooser:
    """Chooses for one member's list, from the top down."""

    scores: dict[int, int]
    liked: list[int]
    labels: Labels
    theme_sizes: dict[int, int]
    fans: dict[int, Fans]
    used: Counter[object] = field(default_factory=Counter)

    def choose(self, film_id: int, cause: Cause) -> Choice:
        """A sentence is repeated only for a film of which there is nothing else to say."""
        personal = self.unsaid([*self.ties(film_id, cause), *self.marks(film_id, cause)])
        options = [*(personal or self.general(film_id, cause.reason)), *self.loved_by(film_id)]
        best = max(self.unsaid(options) or options, key=self.merit, default=standing_option(cause.reason))
        self.used.update([best.sentence, (Option, best.kind), *best.subjects])
        return Choice(best, cause.reason, bool(personal))

    def unsaid(self, options: list[Option]) -> list[Option]:
        return [option for option in options if option.sentence not in self.used]

    def merit(self, option: Option) -> float:
        repeats = sum(self.used[subject] for subject in option.subjects)
        return option.strength - SAME_KIND_PENALTY * self.used[Option, option.kind] - SAME_SUBJECT_PENALTY * repeats

    def ties(self, film_id: int, cause: Cause) -> Iterator[Option]:
        """A theme or an actor ties only films of one genre: grief in a ghost story is not grief in a romance."""
        own = self.labels[film_id]
        strengths = {one: TIE_STRENGTHS[one.fact] - self.vagueness(one) for one in own if one.fact in TIE_STRENGTHS}
        if not strengths:
            return
        genres = self.facts(film_id, Fact.GENRE)
        for other in self.liked:
            if strengths.keys().isdisjoint(shared := own & self.labels[other]):
                continue
            for label in sorted(shared.intersection(strengths)):
                if label.fact in (Fact.SERIES, Fact.DIRECTOR) or genres & shared or not genres:
                    bonus = SHARED_FACT_BONUS * (len(shared) - 1) + CAUSE_BONUS * (other in cause.film_ids)
                    say = partial(tie, label, other, self.scores[other])
                    yield Option(label.fact, strengths[label] + bonus, say, label, [other])

    def vagueness(self, label: Label) -> float:
        if label.fact != Fact.THEME:
            return 0
        doublings = math.log2(max(self.theme_sizes.get(label.pk, 0) / FILMS_OF_A_NARROW_THEME, 1))
        recurs = self.liked_labels[label] >= max(RECURRING_FILMS, RECURRING_SHARE * len(self.liked))
        return max(PENALTY_PER_DOUBLING * doublings - RECURRING_BONUS * recurs, 0)

    @cached_property
    def liked_labels(self) -> Counter[Label]:
        return Counter(label for film_id in self.liked for label in self.labels[film_id])

    def marks(self, film_id: int, cause: Cause) -> Iterator[Option]:
        """A mark can lift a film that is nothing like it. Naming that mark would convince nobody."""
        facts = Fact.GENRE, Fact.COUNTRY
        alike = [pk for pk in cause.film_ids if all(self.have_in_common(film_id, pk, fact) for fact in facts)]
        # The sentence has room for a second film only if both have stars.
        pairs = [alike] if len(alike) > 1 and all(self.scores[pk] > UNSCORED for pk in alike) else []
        for named in [*pairs, *([pk] for pk in alike)]:
            yield Option("marks", MARKS_STRENGTH, partial(because_of, named, self.scores), film_ids=named)

    def have_in_common(self, film_id: int, other: int, fact: Fact) -> bool:
        """True as well where the fact is unknown."""
        ours, theirs = self.facts(film_id, fact), self.facts(other, fact)
        return bool(ours & theirs) or not (ours and theirs)

    def facts(self, film_id: int, fact: Fact) -> set[Label]:
        return {label for label in self.labels[film_id] if label.fact == fact}

    def loved_by(self, film_id: int) -> Iterator[Option]:
        if fans := self.fans.get(film_id):
            say = partial(five_stars_from, fans)
            yield Option("fans", FANS_STRENGTH, say, member_ids=[fans.named_id], count=fans.total)

    def general(self, film_id: int, reason: Reason) -> Iterator[Option]:
        if reason in (Reason.POPULAR_NOW, Reason.WELL_LIKED):
            yield standing_option(reason)
        for label in sorted(self.labels[film_id]):
            if label.fact in DESCRIPTION_STRENGTHS:
                strength = DESCRIPTION_STRENGTHS[label.fact] - self.vagueness(label)
                yield Option((label.fact, "alone"), strength, partial(description, label), label)


def standing_option(reason: Reason) -> Option:
    return Option(("standing", reason), STANDING_STRENGTH, lambda names: standing(reason))


def read_names(choices: Sequence[Choice]) -> Names:
    """Two queries for a list, whichever reasons it has."""
    names = Names({}, {})
    for start in range(0, len(choices), CHOICES_PER_QUERY):
        options = [choice.option for choice in choices[start : start + CHOICES_PER_QUERY]]
        films = with_ids(Film).objects({pk for option in options for pk in option.film_ids})
        members = with_ids(Member).objects({pk for option in options for pk in option.member_ids})
        names.films |= {film.pk: film for film in films}
        names.members |= {member.pk: member for member in members}
    return names


def standing(reason: Reason) -> str:
    if reason == Reason.POPULAR_NOW:
        return _("Popular here now")
    if reason == Reason.WELL_LIKED:
        return _("Well liked by those who have seen it")
    if reason == Reason.NEW:
        return _("Waiting for its first rating")
    return _("Something different to try")


def description(label: Label, names: Names) -> str:
    if label.fact == Fact.DIRECTOR:
        return _("Directed by %(name)s") % {"name": label.name}
    return _("With %(name)s") % {"name": label.name} if label.fact == Fact.ACTOR else label.name


def tie(label: Label, film_id: int, score: int, names: Names) -> str:
    if film_id not in names.films:
        return ""
    words = {"name": label.name, "film": names.films[film_id].title, "stars": f"{score / 2:g}"}
    if label.fact == Fact.SERIES:
        return _("In the same series as %(film)s, which you gave %(stars)s stars") % words
    if label.fact == Fact.DIRECTOR:
        return _("By %(name)s, like %(film)s, which you gave %(stars)s stars") % words
    if label.fact == Fact.ACTOR:
        return _("With %(name)s, like %(film)s, which you gave %(stars)s stars") % words
    return _("%(name)s, like %(film)s, which you gave %(stars)s stars") % words


def five_stars_from(fans: Fans, names: Names) -> str:
    if (member := names.members.get(fans.named_id)) is None:
        return ""
    name = _("%(name)s (simulated)") % {"name": member} if member.is_simulated else str(member)
    if not (others := fans.total - 1):
        return _("%(name)s gave it 5 stars") % {"name": name}
    return ngettext(
        "%(name)s and %(count)s other gave it 5 stars", "%(name)s and %(count)s others gave it 5 stars", others
    ) % {"name": name, "count": others}


def because_of(film_ids: Sequence[int], scores: dict[int, int], names: Names) -> str:
    if not (marks := [(names.films[pk], scores[pk]) for pk in film_ids if pk in names.films]):
        return ""
    (film, score), *others = marks
    words = {"film": film.title, "stars": f"{score / 2:g}"}
    if score == WISH:
        return _("Because you want to see %(film)s") % words
    if score == UNSCORED:
        return _("Because you watched %(film)s") % words
    if others:
        words |= {"other": others[0][0].title, "other_stars": f"{others[0][1] / 2:g}"}
        if others[0][1] == score:
            return _("Because you gave %(stars)s stars to %(film)s and %(other)s") % words
        return _("Because you gave %(stars)s stars to %(film)s and %(other_stars)s to %(other)s") % words
    return _("Because you gave %(stars)s stars to %(film)s") % words
