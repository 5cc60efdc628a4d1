import pytest

from moviesite.catalog.models import Addition, Film, OutsideId
from moviesite.core.errors import InputError
from moviesite.imports import films
from moviesite.imports.members import settling
from moviesite.ratings.lists import create_list
from moviesite.ratings.services import rate_film
from tests.imports.members.results import catalogued, counts, letterboxd_list, tables, two_emmas

LETTERBOXD = "Date,Name,Year,Letterboxd URI,Rating"
FACTS = "Title,Year,IMDb,Genres,Directors,Chinese title"


def scores(member):
    return dict(member.marks.values_list("film", "score"))


def ambiguous(job):
    return list(job.rows.filter(outcome="ambiguous").order_by("pk").values_list("pk", flat=True))


def test_a_film_of_the_site_gains_no_name_id_or_fact(bring, mei):
    heat, up = catalogued("Heat"), catalogued("Up", 2009, imdb="tt1049413")
    before = tables("catalog")

    bring("Heat,1995,tt0113277,Crime,Someone,热", "Spam,1950,tt1049413,Horror,Nobody,垃圾", header=FACTS)

    assert scores(mei).keys() == {heat, up}
    assert tables("catalog") == before


@pytest.mark.parametrize("user", ["nobody", "mark", "list", "operator"])
def test_a_member_fills_in_a_film_that_they_added_until_someone_else_uses_it(bring, mei, omar, user):
    bring("Heat,1995")
    film = Film.objects.get()
    {
        "nobody": lambda: None,
        "mark": lambda: rate_film(omar, film, score=5, private=True),
        "list": lambda: create_list(omar, "Mine", film=film),
        "operator": lambda: catalogued("Heat", 1995),
    }[user]()

    bring("Heat,1995,,,,,tt0113277")

    assert OutsideId.objects.exists() == (user == "nobody")
    assert (mei.marks.count(), Addition.objects.count()) == (1, 0)


def test_another_members_file_does_not_fill_in_a_film(bring, omar):
    bring("Heat,1995")

    bring("Heat,1995,,,,,tt0113277", member=omar)

    assert (Film.objects.count(), OutsideId.objects.count()) == (1, 0)


def test_a_row_finds_its_film_again_after_a_namesake_arrives(bring, mei):
    first = catalogued("Emma", 1996, imdb="tt0116191")
    bring("Emma,1996,6")
    two_emmas()

    assert counts(bring("EMMA,1996,9")) == {"updated": 1}
    assert scores(mei) == {first: 9}


def test_an_id_that_was_not_stored_still_tells_namesakes_apart(bring, mei):
    known = catalogued("Emma", 1996, imdb="tt0116191")
    bring("2020-01-01,Emma,1996,https://boxd.it/one,3", header=LETTERBOXD)

    bring("2020-01-01,Emma,1996,https://boxd.it/two,4", header=LETTERBOXD)

    assert scores(mei) == {known: 6, Film.objects.latest("pk").pk: 8}


def test_two_namesakes_in_a_file_do_not_guess_which_is_the_sites(bring, mei):
    known = catalogued("Emma", 1996, imdb="tt0116191")
    lines = "2020-01-01,Emma,1996,https://boxd.it/one,3", "2020-01-01,Emma,1996,https://boxd.it/two,4"
    job = bring(*lines, header=LETTERBOXD)
    first, second = ambiguous(job)

    settling.choose_film(job, second, known)
    with pytest.raises(InputError, match="one of the films shown"):
        settling.choose_film(job, first, known)
    settling.choose_film(job, first, None)

    assert scores(mei) == {known: 8, Film.objects.latest("pk").pk: 6}
    assert (counts(job), counts(bring(*lines, header=LETTERBOXD))) == ({"added": 2}, {"unchanged": 2})


@pytest.mark.parametrize("batch_size", [1, 100])
@pytest.mark.parametrize("is_known", [True, False])
def test_one_file_does_not_give_one_film_two_years(bring, mei, monkeypatch, batch_size, is_known):
    monkeypatch.setattr(films, "FILMS_PER_BATCH", batch_size)
    if is_known:
        catalogued("Hero", 2002)

    bring("Hero,2003,4", "Hero,2002,8")

    assert dict(mei.marks.values_list("film__year", "score")) == {2002: 8, 2003: 4}


def test_a_year_out_finds_the_only_such_film(bring, mei):
    known = catalogued("Hero", 2002)

    bring("Hero,2003,4")

    assert scores(mei) == {known: 4}


def test_rows_of_one_name_are_settled_one_by_one_and_remembered(bring, mei):
    emmas, lines = two_emmas(), ["Emma,1996,6,2020-01-02,Fine,austen", "Emma,1996,9"]
    job = bring(*lines)
    assert (counts(job), scores(mei)) == ({"ambiguous": 2}, {})

    for record_id, film_id in zip(ambiguous(job), emmas, strict=True):
        settling.choose_film(job, record_id, film_id)

    assert scores(mei) == dict(zip(emmas, (6, 9), strict=True))
    assert mei.marks.values_list("date__day", "reviews__text", "tags__name").get(score=6) == (2, "Fine", "austen")
    assert (counts(job), counts(bring(*lines))) == ({"added": 2}, {"unchanged": 2})


def test_an_answer_about_one_row_does_not_settle_its_namesake_in_a_second_import(bring, mei):
    (emma, _other), lines = two_emmas(), ["Emma,1996,6", "Emma,1996,9"]
    job = bring(*lines)
    settling.choose_film(job, ambiguous(job)[0], emma)

    assert counts(bring(*lines)) == {"unchanged": 1, "ambiguous": 1}
    assert scores(mei) == {emma: 6}


def test_an_answer_holds_for_the_same_row_of_another_import_but_not_for_another_member(bring, omar):
    emma, _other = two_emmas()
    first, second = bring("Emma,1996,6"), bring("Emma,1996,6")

    settling.choose_film(second, ambiguous(second)[0], emma)

    assert (counts(first), counts(second)) == ({"unchanged": 1}, {"added": 1})
    assert counts(bring("Emma,1996,6", member=omar)) == {"ambiguous": 1}


def test_a_row_can_be_left_out_but_only_once(bring):
    two_emmas()
    job = bring("Emma,1996,6")
    [record_id] = ambiguous(job)

    settling.leave_out(job, record_id)

    assert counts(job) == {"skipped": 1}
    with pytest.raises(InputError, match="already been settled"):
        settling.choose_film(job, record_id, None)


def test_a_list_is_private_and_a_settled_film_takes_its_place_in_it(bring, mei):
    emma, _other = two_emmas()
    job = bring(letterboxd_list("Fargo", "Emma", "Scream"))
    assert (counts(job), job.result["entries_left_out"]) == ({"added": 1}, 1)

    settling.choose_film(job, ambiguous(job)[0], emma)
    bring(letterboxd_list("Fargo", "Emma", "Scream", "Twister"))

    entries = mei.lists.get(private=True, name="Rainy days", description="Wet").entries
    assert list(entries.values_list("film__title_en", flat=True)) == ["Fargo", "Emma", "Scream", "Twister"]
    assert entries.get(film=emma).note == "Note 1"


def test_a_private_list_is_not_poured_into_a_public_one_of_its_name(bring, mei):
    public = create_list(mei, "Rainy days")

    bring(letterboxd_list("Fargo"))

    assert (public.entries.count(), mei.lists.get(private=True).entries.count()) == (0, 1)


def test_lists_keep_to_their_limits_and_say_so(bring, mei, monkeypatch):
    monkeypatch.setattr("moviesite.ratings.lists.MAX_FILMS", 1)
    monkeypatch.setattr("moviesite.ratings.lists.MAX_LISTS", 1)

    assert "is full" in bring(letterboxd_list("Fargo", "Scream")).rows.get(outcome="failed").reason
    assert "Delete one" in bring(letterboxd_list("Fargo", name="Another")).result["notes"][-1]
    assert mei.lists.get().entries.count() == 1
