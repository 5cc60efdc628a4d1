"""Random sequences of a member's actions, against a plain model of what they have said and what they have hidden."""

import datetime
from contextlib import suppress
from dataclasses import dataclass, field

import pytest
from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.utils import timezone
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from moviesite.catalog.models import Film
from moviesite.core.errors import InputError
from moviesite.merging.films import merge_films
from moviesite.ratings import services, writing
from moviesite.ratings.models import Review, Viewing
from moviesite.ratings.undo import undo, undoable

copies, picks = st.integers(0, 2), st.integers(0, 9)
locks = st.sampled_from([None, None, True, False])
days = st.sampled_from([0, 1, 400, 4000]).map(lambda ago: timezone.localdate() - datetime.timedelta(ago))


@dataclass
class Said:
    """Of one film."""

    texts: set = field(default_factory=set)
    days: set = field(default_factory=set)
    locked: bool = False


@dataclass
class Step:
    id: int
    film: Film
    removed: Said
    logged: set


class Actions(RuleBasedStateMachine):
    def __init__(self, member):
        super().__init__()
        self.member, self.savepoint = member, transaction.savepoint()
        self.films = [Film.objects.create(title_en=f"Copy {number}") for number in range(3)]
        self.said = {film: Said() for film in self.films}
        self.secret_texts, self.steps, self.written = set(), [], 0

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    def act(self, film, action, *, removed=None, logged=()):
        with suppress(services.MarkNotEmptyError):
            with undoable(self.member, film) as step:
                action()
            if step.pk:
                self.steps.append(Step(step.pk, film, removed or Said(), set(logged)))
        if not self.mark(film):
            self.said[film].locked = False

    def mark(self, film):
        return services.find_mark(self.member, film)

    def hide(self, film):
        self.said[film].locked = True
        self.secret_texts |= self.said[film].texts

    def marking(self, copy, private):
        """A lit lock that comes with a click hides a mark that was public."""
        film = self.films[copy]
        if private and not ((mark := self.mark(film)) and mark.private):
            self.hide(film)
        return film

    @rule(copy=copies, score=st.integers(1, 10), private=locks)
    def star(self, copy, score, private):
        film = self.marking(copy, private)
        days_before = set(self.said[film].days)
        self.act(film, lambda: services.rate_film(self.member, film, score=score, private=private))
        assert (self.mark(film).score, self.said[film].days) == (score, days_before)

    @rule(copy=copies, private=locks, action=st.sampled_from([services.wish_for, services.mark_watched]))
    def switch_on(self, copy, private, action):
        film = self.marking(copy, private)
        self.toggle(film, lambda: action(self.member, film, private=private))

    @rule(copy=copies, action=st.sampled_from([services.drop_wish, services.drop_watched]))
    def switch_off(self, copy, action):
        self.toggle(self.films[copy], lambda: action(self.member, self.films[copy]))

    def toggle(self, film, action):
        score = getattr(self.mark(film), "score", None)
        self.act(film, action)
        assert getattr(self.mark(film), "score", None) == score

    @rule(copy=copies, private=st.booleans())
    def lock(self, copy, private):
        if mark := self.mark(film := self.films[copy]):
            services.set_privacy(self.member, film, private=private)
            if private:
                self.hide(film)
            elif mark.private:
                self.said[film].locked = False
                self.secret_texts -= self.said[film].texts

    @rule(copy=copies, private=locks, tied=st.booleans())
    def review(self, copy, private, tied):
        film = self.marking(copy, private)
        said, self.written = self.said[film], self.written + 1
        mark = services.save_mark(services.open_mark(self.member, film, private=private))
        writing.add_review(
            mark, text := f"Review {self.written}", viewing=max(said.days) if tied and said.days else None
        )
        said.texts.add(text)
        self.secret_texts |= {text} if said.locked else set()

    @rule(copy=copies, day=days)
    def viewing(self, copy, day):
        film = self.films[copy]
        self.act(film, lambda: services.log_viewings(self.member, film, [day]), logged={day} - self.said[film].days)
        self.said[film].days.add(day)

    @rule(copy=copies, pick=picks)
    def delete_review(self, copy, pick):
        if texts := sorted((said := self.said[film := self.films[copy]]).texts):
            said.texts.remove(text := texts[pick % len(texts)])
            review = self.member.reviews.get(text=text)
            self.act(film, lambda: writing.remove_review(self.mark(film), review), removed=Said({text}))

    @rule(copy=copies, day=days)
    def delete_viewing(self, copy, day):
        if day in (said := self.said[film := self.films[copy]]).days:
            said.days.remove(day)
            self.act(film, lambda: services.remove_viewings(self.mark(film), [day]), removed=Said(days={day}))

    @rule(copy=copies)
    def delete_mark(self, copy):
        film = self.films[copy]
        removed, self.said[film] = self.said[film], Said()
        self.act(film, lambda: services.remove_mark(self.member, film), removed=removed)

    @precondition(lambda self: self.steps)
    @rule(pick=picks)
    def undo(self, pick):
        step = self.steps.pop(-1 - pick % len(self.steps))
        said = self.said[step.film]
        try:
            undo(self.member, step.id)
        except InputError:
            assert not step.removed.texts | step.removed.days, "Removed writing can always be put back."
            return
        said.texts |= step.removed.texts
        said.days = (said.days | step.removed.days) - step.logged
        said.locked = (said.locked or step.removed.locked) and self.mark(step.film) is not None

    @precondition(lambda self: len(self.said) > 1)
    @rule(first=copies, second=copies)
    def merge(self, first, second):
        kept, gone = self.films[first], self.films[second]
        if kept == gone:
            return
        one, other = self.said[kept], self.said.pop(gone)
        self.said[kept] = Said(one.texts | other.texts, one.days | other.days, one.locked or other.locked)
        public = set(self.member.reviews.public())
        merge_films(kept, gone)
        assert set(self.member.reviews.public()) == public
        self.films = [kept if film == gone else film for film in self.films]
        for step in self.steps:
            step.film = kept if step.film == gone else step.film

    @invariant()
    def nothing_vanishes_or_is_invented(self):
        texts = {(film.pk, text) for film, said in self.said.items() for text in said.texts}
        dates = {(film.pk, day) for film, said in self.said.items() for day in said.days}
        assert set(Review.objects.values_list("film", "text")) == texts
        assert set(Review.objects.values_list("mark__film", "text")) == texts
        assert set(Viewing.objects.values_list("mark__film", "date")) == dates
        assert set(Review.objects.exclude(viewing=None).values_list("film", "viewing")) <= dates

    @invariant()
    def marks_agree_with_their_viewings(self):
        for mark in self.member.marks.select_related("film"):
            seen = self.said[mark.film].days
            assert mark.date == max(seen, default=mark.marked_on)
            assert mark.is_watched or not (seen or mark.wish_again)

    @invariant()
    def nothing_private_is_shown(self):
        visitor = AnonymousUser()
        assert not self.member.reviews.visible_to(visitor).filter(text__in=self.secret_texts).exists()
        locked = [film for film, said in self.said.items() if said.locked]
        assert not self.member.marks.visible_to(visitor).filter(film__in=locked).exists()


@pytest.mark.django_db
def test_no_order_of_actions_loses_writing_or_reveals_it(mei):
    chosen = settings(
        max_examples=40, stateful_step_count=30, deadline=None, database=None, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(seed(0)(lambda: Actions(mei)), settings=chosen)
