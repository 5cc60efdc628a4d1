import pytest

from moviesite.catalog import adding
from moviesite.catalog.models import Country, Film, Person
from moviesite.imports.films import store_films
from moviesite.imports.rows import FilmRow, Name
from moviesite.pages.film_form import FilmForm

pytestmark = pytest.mark.django_db
NOLAN = Name("Christopher Nolan", "克里斯托弗·诺兰")


@pytest.fixture(params=["import", "form"])
def add(request, mei):
    def add_film(title, **names):
        if request.param == "form":
            return adding.add_film(mei.pk, adding.NewFilm(title_en=title, **{key: [names[key]] for key in names}))
        row = FilmRow(Name.of(title), **{relation: (Name.of(name),) for relation, name in names.items()})
        return Film.objects.get(pk=store_films([row]).ids[row])

    return add_film


def directed_by(*directors):
    store_films(FilmRow(Name.of(f"By {name.english}"), directors=(name,)) for name in directors)


@pytest.mark.parametrize(
    ("spellings", "names"),
    [
        (["中国", "China", "中國大陸"], ("China", "中国大陆")),
        (["香港", "hong kong", "中国香港"], ("Hong Kong", "中国香港")),
        (["UK", "英国", "U.K."], ("United Kingdom", "英国")),
        (["USA", "United States of America"], ("United States", "美国")),
        (["Atlantis", "ATLANTIS"], ("Atlantis", "")),
    ],
)
def test_a_country_is_stored_once_under_its_usual_names(add, spellings, names):
    for spelling in spellings:
        add(f"From {len(Film.objects.all()) * 'a'}", countries=spelling)

    assert list(Country.objects.values_list("name_en", "name_zh")) == [names]


def test_a_country_stored_under_another_spelling_is_used(add):
    stored = Country.objects.create(name_zh="香港")

    assert add("Days", countries="Hong Kong").countries.get() == stored


@pytest.mark.parametrize("surname", ["诺兰", "諾蘭", "nolan"])
def test_a_surname_is_the_only_director_who_has_it(add, surname):
    directed_by(NOLAN)

    assert add("Tenet", directors=surname).directors.get().name_en == "Christopher Nolan"


@pytest.mark.parametrize("name", ["科恩", "Joel"])
def test_a_shared_surname_or_a_first_name_is_not_guessed(add, name):
    directed_by(Name("Joel Coen", "乔尔·科恩"), Name("Ethan Coen", "伊桑·科恩"))

    assert str(add("Fargo", directors=name).directors.get()) == name


def test_two_people_may_have_one_english_name_and_one_person_two_transliterations():
    names = ["陈咏燊", "陈锦鸿", "陈咏燊"], ["佐米·希尔拉", "饶默·科列特-塞拉"]
    for english, spellings in zip(("Sunny Chan", "Jaume Collet-Serra"), names, strict=True):
        for year, chinese in enumerate(spellings):
            store_films([FilmRow(Name.of(english), 1990 + 9 * year, directors=(Name(english, chinese),))])

    assert sorted(Person.objects.values_list("name_zh", flat=True)) == ["佐米·希尔拉", "陈咏燊", "陈锦鸿"]


def test_a_name_from_douban_is_never_a_surname():
    directed_by(Name("David Lynch", "大卫·林奇"))

    store_films([FilmRow(Name.of("山"), ids=(("douban", "1"),), directors=(Name.of("林奇"),))])

    assert Person.objects.count() == 2


def test_the_form_shows_a_film_under_another_spelling(film):
    film.title_en = "Guardians of the Galaxy 2"
    film.save()

    assert adding.likely_duplicates(adding.NewFilm(title_en="Guardians of the Galaxy Vol. II")) == [film.pk]


def test_the_form_offers_no_format_as_a_genre():
    offered = dict(FilmForm().fields["genres"].choices)

    assert "Drama" in offered
    assert offered.keys().isdisjoint({"IMAX", "News", "Adult"})
