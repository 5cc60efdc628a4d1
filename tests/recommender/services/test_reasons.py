import pytest
from django.utils import translation

from moviesite.accounts.models import Block, Follow, Member
from moviesite.catalog.models import Film, Genre, Person, Series, Theme
from moviesite.ratings.services import rate_film
from recommender.engine.ranking import Reason
from recommender.services.choices import FilmPick
from recommender.services.reasons import choose_reasons, with_reasons
from recommender.services.users import user_context
from recommender.services.wording import Cause, read_names

NOTHING_PERSONAL = "General pick · Waiting for its first rating"


@pytest.fixture
def films(db):
    return [Film.objects.create(title_en=title) for title in ("Seen", "One", "Two", "Three")]


def reasons(member, *films):
    [picks] = with_reasons([user_context(member)], [[FilmPick(film, None, standing=Reason.NEW) for film in films]])
    return [pick.reason for pick in picks]


def test_a_reason_names_the_most_recognisable_tie(mei, films):
    seen, new = films[:2]
    rate_film(mei, seen, score=9)
    assert reasons(mei, new) == [NOTHING_PERSONAL]
    Person.objects.create(name_en="Hsu Feng").acted_in.add(seen, new)
    assert reasons(mei, new) == ["With Hsu Feng, like Seen, which you gave 4.5 stars"]
    Theme.objects.create(name_en="Wuxia").films.add(seen, new)
    assert reasons(mei, new) == ["Wuxia, like Seen, which you gave 4.5 stars"]
    Person.objects.create(name_en="King Hu", name_zh="胡金铨").directed.add(seen, new)
    assert reasons(mei, new) == ["By King Hu, like Seen, which you gave 4.5 stars"]
    with translation.override("zh-hans"):
        assert reasons(mei, new) == ["胡金铨作品，你给《Seen》打过 4.5 星"]
    Series.objects.create(name_en="Inn").films.add(seen, new)
    assert reasons(mei, new) == ["In the same series as Seen, which you gave 4.5 stars"]


def test_a_disliked_film_is_no_tie(mei, films):
    rate_film(mei, films[0], score=4)
    Person.objects.create(name_en="King Hu").directed.add(*films)
    assert reasons(mei, films[1]) == ["General pick · Directed by King Hu"]


def test_a_list_repeats_no_sentence_while_there_is_another(mei, films):
    rate_film(mei, films[0], score=10)
    Person.objects.create(name_en="King Hu").directed.add(*films)
    Theme.objects.create(name_en="Wuxia").films.add(*films)
    assert reasons(mei, *films[1:]) == [
        "By King Hu, like Seen, which you gave 5 stars",
        "Wuxia, like Seen, which you gave 5 stars",
        "General pick · Directed by King Hu",
    ]


def test_a_broad_theme_yields_to_a_fan_unless_it_runs_through_the_favourites(mei, omar, films):
    *seen, new = films
    others = Film.objects.bulk_create(Film(title_en=f"Film {number}") for number in range(150))
    Theme.objects.create(name_en="Grief").films.add(*films, *others)
    rate_film(omar, new, score=10)
    rate_film(mei, seen[0], score=10)
    assert reasons(mei, new) == ["omar gave it 5 stars"]
    for film in seen[1:]:
        rate_film(mei, film, score=8)
    assert reasons(mei, new) == ["Grief, like Seen, which you gave 5 stars"]


def test_a_theme_does_not_tie_films_of_different_genres(mei, films):
    seen, new = films[:2]
    rate_film(mei, seen, score=10)
    Theme.objects.create(name_en="Grief").films.add(seen, new)
    seen.genres.add(Genre.objects.create(name_en="Horror"))
    new.genres.add(Genre.objects.create(name_en="Romance"))
    assert reasons(mei, new) == ["General pick · Grief"]


@pytest.mark.parametrize("relation", ["genres", "countries"])
def test_a_mark_that_lifts_a_film_is_named_only_if_they_are_alike(mei, films, relation):
    seen, new = films[:2]
    rate_film(mei, seen, score=10)

    def reason():
        causes = {(mei.pk, new.pk): Cause(Reason.MARKS, [seen.pk])}
        [choice] = choose_reasons([user_context(mei)], {mei.pk: [new.pk]}, causes).values()
        return choice.text(read_names([choice]))

    ours, _theirs = (getattr(film, relation).create(name_en=film.title) for film in (seen, new))
    assert reason().startswith("From your ratings overall · ")
    getattr(new, relation).add(ours)
    assert reason() == "Because you gave 5 stars to Seen"


def test_fans_are_counted_and_a_followed_one_is_named(mei, film):
    fans = [Member.objects.create_user(name) for name in ("ann", "bo", "cy", "di")]
    for fan, score in zip(fans, (10, 10, 10, 9), strict=True):
        rate_film(fan, film, score=score)
    Follow.objects.create(member=mei, other=fans[1])
    assert reasons(mei, film) == ["General pick · bo and 2 others gave it 5 stars"]


@pytest.mark.parametrize(
    "hide",
    [
        lambda mei, omar: omar.marks.update_unrecorded(private=True),
        lambda mei, omar: Block.objects.create(member=mei, other=omar),
        lambda mei, omar: Block.objects.create(member=omar, other=mei),
        lambda mei, omar: Member.objects.filter(pk=omar.pk).update(is_active=False),
        lambda mei, omar: Member.objects.filter(pk=omar.pk).update(opted_out=True),
    ],
    ids=["private", "blocked", "blocking", "inactive", "opted out"],
)
def test_a_fan_is_named_only_from_a_mark_that_the_reader_may_see(mei, omar, films, hide):
    rate_film(omar, films[0], score=10)
    assert reasons(mei, films[0]) == ["General pick · omar gave it 5 stars"]
    hide(mei, omar)
    assert reasons(mei, films[0]) == [NOTHING_PERSONAL]
