"""The parts of pages that follow a member's marks.

A page includes one with `{% live "name" %}`. The browser sends those names with each mark, and gets fresh HTML.
"""

from collections.abc import Callable
from functools import partial
from itertools import islice
from typing import Any, cast

from django.http import HttpRequest, QueryDict
from django.middleware.csrf import get_token
from django.template.loader import render_to_string
from django.utils.functional import SimpleLazyObject, cached_property
from django.utils.safestring import SafeString

from moviesite.accounts.models import Member
from moviesite.catalog.models import Film, MergedFilm
from moviesite.catalog.visibility import visible_films
from moviesite.pages.cards import cards_by_id, cards_for_picks
from moviesite.pages.comparison import ComparisonPage
from moviesite.pages.forms import SuggestionForm
from moviesite.pages.navigation import id_from
from moviesite.pages.record import record_context
from moviesite.pages.screening_room import room_context
from moviesite.ratings.charts import progress, top_films
from moviesite.ratings.explore import films_of
from moviesite.ratings.models import FilmList, ListEntry
from moviesite.ratings.scores import score_box
from recommender.services.choices import Filters
from recommender.services.first_visit import first_visit_films
from recommender.services.methods import AUTO, AnyMethod, method_named
from recommender.services.people import person_cards
from recommender.services.prediction import stars_for
from recommender.services.users import UserContext, user_context

Context = dict[str, Any]

PANEL_SIZE = 10
RATINGS_FOR_A_TASTE = 10
SKIPPED_FILMS = "skipped_films"


def choices_in(query: QueryDict) -> dict[str, Any]:
    return SuggestionForm(query).chosen if query else {}


class Regions:
    """One for each request, so that its regions read the member's marks once between them."""

    def __init__(self, request: HttpRequest) -> None:
        self.request = request
        # Django would mask the token afresh for each region.
        self.csrf_token = SimpleLazyObject(lambda: get_token(request))
        self.films_asked_for: dict[int, Film | None] = {}
        self.comparisons: dict[int, ComparisonPage | None] = {}
        self.methods: dict[str, AnyMethod] = {}
        self.builders: dict[str, Callable[[QueryDict], Context]] = {
            "films_panel": self.films,
            "films_page": self.films,
            "films_aside": self.films,
            "people_panel": self.people,
            "people_page": self.people,
            "progress": self.progress,
            "to_rate": self.to_rate,
            "score_box": self.score_box,
            "prediction": self.prediction,
            "record": self.record,
            "seen": self.seen,
            "in_common": self.in_common,
            "compared_films": self.compared_films,
            "room": partial(room_context, request),
        }

    @classmethod
    def of(cls, request: HttpRequest) -> "Regions":
        if "regions" not in vars(request):
            vars(request)["regions"] = cls(request)
        return cast("Regions", vars(request)["regions"])

    @cached_property
    def user_context(self) -> UserContext:
        return user_context(cast("Member", self.request.user))

    def method(self, name: str | None) -> AnyMethod:
        if (name := name or AUTO) not in self.methods:
            self.methods[name] = method_named(name, self.user_context.trained)
        return self.methods[name]

    def film_in(self, query: QueryDict) -> Film | None:
        if (film_id := id_from(query.get("film", ""))) not in self.films_asked_for:
            film = visible_films(self.request.user, [film_id]).get(film_id)
            # The page may be older than a merge.
            self.films_asked_for[film_id] = film or MergedFilm.successor_of(film_id)
        return self.films_asked_for[film_id]

    def comparison_with(self, member_id: int) -> ComparisonPage | None:
        """None for oneself, and for a member whom the viewer may not see."""
        if member_id not in self.comparisons:
            viewer = cast("Member", self.request.user)
            other = Member.objects.visible_to(viewer).exclude(pk=viewer.pk).filter(pk=member_id).first()
            self.comparisons[member_id] = ComparisonPage(viewer, self.user_context, other) if other else None
        return self.comparisons[member_id]

    def render(self, url: str) -> SafeString:
        """`url` is a name and perhaps a query, such as `films_page?genre=3`."""
        name, _, query = url.partition("?")
        if name not in self.builders:
            return SafeString()
        context = self.builders[name](QueryDict(query)) | {"csrf_token": self.csrf_token}
        return render_to_string(f"regions/{name}.html", context, self.request)

    def films(self, query: QueryDict) -> Context:
        chosen = choices_in(query)
        filters = Filters(
            chosen.get("genre"),
            chosen.get("decade"),
            chosen.get("wished", False),
            chosen.get("obscurity") or 0,
            chosen.get("series", False),
            chosen.get("in_library", False),
        )
        method = self.method(chosen.get("method"))
        picks, workings = method.explained_films(self.user_context, limit=PANEL_SIZE, filters=filters)
        cards = cards_for_picks(self.request.user, picks)
        for card, working in zip(cards, workings, strict=False):
            card.working = working
        return {"cards": cards, "method": chosen.get("method"), "filtered": filters != Filters()}

    def people(self, query: QueryDict) -> Context:
        name = choices_in(query).get("method")
        [matches] = self.method(name).people([self.user_context], limit=PANEL_SIZE)
        people = person_cards(self.user_context, matches)
        # A textbook method shows all of its working, down to the negative correlations.
        shown = people if name and name != AUTO else [person for person in people if not person.is_weak]
        return {"people": shown, "method": name, "has_weak": len(shown) < len(people)}

    def progress(self, query: QueryDict) -> Context:
        return {"rated": self.user_context.rating_count, "enough": RATINGS_FOR_A_TASTE}

    def to_rate(self, query: QueryDict) -> Context:
        user, unseen = self.user_context, set(self.request.session.get(SKIPPED_FILMS, []))
        film_ids = first_visit_films(user.trained, answered={*user.scores, *user.hidden_films}, unseen=unseen)
        return {"cards": cards_by_id(self.request.user, list(islice(film_ids, PANEL_SIZE)))}

    def score_box(self, query: QueryDict) -> Context:
        film = self.film_in(query)
        return {"box": film and score_box(film)}

    def prediction(self, query: QueryDict) -> Context:
        film = self.film_in(query)
        is_open = film is not None and self.user_context.rating_count and self.user_context.scores.get(film.pk, 0) <= 0
        return {"predicted": stars_for(self.user_context, film) if film and is_open else None}

    def record(self, query: QueryDict) -> Context:
        film = self.film_in(query)
        return record_context(cast("Member", self.request.user), film) if film else {}

    def seen(self, query: QueryDict) -> Context:
        """How many films the member has seen of a person, of a list, or else of the Top 250."""
        member = cast("Member", self.request.user)
        if person_id := id_from(query.get("person", "")):
            film_ids = list(films_of(person_id).visible_to(member).values_list("pk", flat=True))
        elif list_id := id_from(query.get("list", "")):
            entries = ListEntry.objects.filter(film_list__in=FilmList.objects.visible_to(member).filter(pk=list_id))
            films = Film.objects.visible_to(member).filter(pk__in=entries.values("film"))
            film_ids = list(films.values_list("pk", flat=True))
        else:
            film_ids = top_films(series=bool(query.get("series")))
        return {"progress": progress(member, film_ids)}

    def in_common(self, query: QueryDict) -> Context:
        compared = self.comparison_with(id_from(query.get("member", "")))
        return compared.headline() if compared else {}

    def compared_films(self, query: QueryDict) -> Context:
        compared, name = self.comparison_with(id_from(query.get("member", ""))), query.get("section", "")
        return compared.first_films(name) if compared and name in compared.sections else {}
