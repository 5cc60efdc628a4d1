from moviesite.catalog.models import Film, Holding
from moviesite.merging.films import merge_films


def test_a_merged_film_is_in_the_library_once_with_every_copy(film):
    assert not Holding.library_exists()
    twin = Film.objects.create(title_en="Twin")
    for key in ("hd", "4k"):
        twin.holdings.create(key=key, play_url=f"https://media.example/{key}")
    assert list(Film.objects.in_library()) == [twin]

    merge_films(film, twin)

    assert Holding.library_exists()
    assert list(Film.objects.in_library()) == [film]
    assert film.holdings.count() == 2
