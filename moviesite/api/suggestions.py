"""Both panels, films for a group, and predicted stars."""

from typing import Annotated, Literal

from ninja import Query, Router
from pydantic import BaseModel, Field

from moviesite.accounts import usernames
from moviesite.api.access import TokenRequest
from moviesite.api.errors import ApiError, Code, FieldProblem, replies
from moviesite.api.fields import Absent, Decade, Id, InLibrary, text
from moviesite.api.paging import MAX_LIMIT, Page, Window
from moviesite.api.screenings import existing_screening
from moviesite.api.shapes import FilmBrief, MemberBrief, Name, briefs_by_id, find_films
from moviesite.ratings.explore import Length
from moviesite.screenings.reading import companions_at
from recommender.services.choices import FilmPick, Filters, Match
from recommender.services.groups import (
    MAX_PEOPLE,
    Everyone,
    GroupPick,
    GroupTooLargeError,
    UnknownCompanionsError,
    films_for_group,
    find_companions,
)
from recommender.services.methods import AUTO, method_named
from recommender.services.people import person_cards
from recommender.services.reasons import with_reasons
from recommender.services.users import user_context

# Every page is cut from a list of this length, so that pages neither overlap nor leave gaps.
PANEL_LENGTH = 100

router = Router(tags=["suggestions"])


class ByMethod(BaseModel):
    method: Literal["auto", "pearson", "cosine", "item"] = Field(
        "auto", description="The site's model, or a classic method."
    )


class PeopleChoice(ByMethod, Window):
    pass


class FilmChoice(ByMethod, Window):
    genre: Id | Absent = None
    decade: Decade | Absent = None
    wished: bool = Field(False, description="Choose among the member's wishes.")
    series: bool = Field(False, description="TV series in place of films.")
    in_library: InLibrary = False
    obscurity: float = Field(0, ge=-1, le=1, description="From -1, popular, to 1, obscure. Only for `auto`.")


class GroupChoice(Window):
    member: list[Annotated[str, text(usernames.MAX_LENGTH)]] = Field(
        [], max_length=MAX_PEOPLE, description="A username. Repeat it for each companion."
    )
    everyone: Everyone | Absent = Field(None, description="Add all whom the member follows, or the whole site.")
    screening: Id | Absent = Field(None, description="Add those who are coming to it.")
    genre: Id | Absent = None
    theme: Id | Absent = None
    decade: Decade | Absent = None
    length: Length | Absent = None
    in_library: InLibrary = False


class FilmsToPredict(ByMethod):
    film: list[Id] = Field(min_length=1, max_length=MAX_LIMIT, description="Repeat it for each film.")


class Prediction(BaseModel):
    film: FilmBrief
    predicted: float | None = Field(description="Stars, or null where the method has nothing to go by.")


class SuggestedFilm(Prediction):
    reason: str


class GroupFilm(BaseModel):
    film: FilmBrief
    people: int = Field(description="The size of the group, with the token's member.")
    unseen: int = Field(description="How many have not marked it as watched.")
    wishing: int = Field(description="How many wish to see it, or to see it again.")
    may_dislike: int = Field(description="How many gave it 2.5 stars or fewer, or are predicted to.")
    reason: str


class SuggestedPerson(BaseModel):
    member: MemberBrief
    similarity: float
    match_percent: int | None = Field(description="Null for a classic method, or with nothing to judge by.")
    shared: int = Field(description="Films that both have rated.")
    both_love: list[Name]


@router.get(
    "/suggestions/films",
    response=replies(Page[SuggestedFilm], 422),
    operation_id="suggest_films",
    summary="Films for you",
)
def suggest_films(request: TokenRequest, asked: Query[FilmChoice]) -> Page[SuggestedFilm]:
    user = user_context(request.user)
    filters = Filters(asked.genre, asked.decade, asked.wished, asked.obscurity, asked.series, asked.in_library)
    [picks] = method_named(asked.method, user.trained).films([user], limit=PANEL_LENGTH, filters=filters)

    def show(shown: list[FilmPick]) -> list[SuggestedFilm]:
        films = briefs_by_id(request, [pick.film.pk for pick in shown])
        return [
            SuggestedFilm(film=films[pick.film.pk], predicted=pick.predicted, reason=pick.reason)
            # A reason depends on those above it, on earlier pages too.
            for pick in with_reasons([user], [picks[: asked.offset] + shown])[0][asked.offset :]
            if pick.film.pk in films
        ]

    return asked.page(request, picks, show)


@router.get(
    "/suggestions/people",
    response=replies(Page[SuggestedPerson], 422),
    operation_id="suggest_people",
    summary="People you may like",
)
def suggest_people(request: TokenRequest, asked: Query[PeopleChoice]) -> Page[SuggestedPerson]:
    user = user_context(request.user)
    [matches] = method_named(asked.method, user.trained).people([user], limit=PANEL_LENGTH)

    def show(shown: list[Match]) -> list[SuggestedPerson]:
        return [
            SuggestedPerson(
                member=MemberBrief.of(request, card.member),
                similarity=card.similarity,
                match_percent=card.percent if asked.method == AUTO else None,
                shared=card.shared,
                both_love=[Name(id=film.pk, name=film.title) for film in card.favourites],
            )
            for card in person_cards(user, shown)
        ]

    return asked.page(request, matches, show)


@router.get(
    "/suggestions/group",
    response=replies(Page[GroupFilm], 404, 422),
    operation_id="suggest_for_group",
    summary="Films to watch together",
)
def suggest_for_group(request: TokenRequest, asked: Query[GroupChoice]) -> Page[GroupFilm]:
    """The token's member is always in the group. Of the others, only public marks count."""
    coming = companions_at(request.user, existing_screening(request, asked.screening)) if asked.screening else []
    try:
        companions = find_companions(request.user, asked.member + coming, asked.everyone)
    except (GroupTooLargeError, UnknownCompanionsError) as error:
        code = Code.INVALID if isinstance(error, GroupTooLargeError) else Code.NOT_FOUND
        raise ApiError(code, str(error), [FieldProblem(field="member", message=str(error))]) from error
    filters = asked.model_dump(exclude={"member", "everyone", "screening", *Window.model_fields})
    picks = films_for_group(request.user, companions, limit=PANEL_LENGTH, **filters)

    def show(shown: list[GroupPick]) -> list[GroupFilm]:
        films = briefs_by_id(request, [pick.film_id for pick in shown])
        return [
            GroupFilm(
                film=films[pick.film_id],
                people=pick.people,
                unseen=pick.unseen,
                wishing=pick.wishing,
                may_dislike=pick.may_dislike,
                reason=pick.reason,
            )
            for pick in shown
            if pick.film_id in films
        ]

    return asked.page(request, picks, show)


@router.get(
    "/predictions", response=replies(Page[Prediction], 404, 422), operation_id="predict", summary="Predicted stars"
)
def predict(request: TokenRequest, asked: Query[FilmsToPredict]) -> Page[Prediction]:
    """One item for each film, in the order asked, all on one page."""
    film_ids, user = [film.pk for film in find_films(request, asked.film)], user_context(request.user)
    [stars] = method_named(asked.method, user.trained).stars([user], [film_ids])
    films = briefs_by_id(request, film_ids)
    items = [Prediction(film=films[pk], predicted=one) for pk, one in zip(film_ids, stars, strict=True) if pk in films]
    return Page(items=items, next=None)
