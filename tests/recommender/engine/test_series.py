import pytest

from recommender.engine.series import series_numbers


@pytest.mark.parametrize(
    "titles",
    [
        ["The Godfather", "The Godfather: Part II", "The Godfather Part III"],
        ["Toy Story", "Toy Story 2"],
        ["Star Wars: Episode IV - A New Hope", "Star Wars: Episode V - The Empire Strikes Back"],
        ["Harry Potter and the Goblet of Fire", "Harry Potter and the Deathly Hallows: Part 1"],
        ["The Matrix", "The Matrix Reloaded"],
        ["Kill Bill: Vol. 1", "Kill Bill Vol. 2"],
        ["无间道", "无间道2", "无间道3：终极无间"],
        ["大话西游之月光宝盒", "大话西游之大圣娶亲"],
    ],
)
def test_parts_of_a_series_share_a_number(titles):
    assert len(set(series_numbers(titles))) == 1


def test_unrelated_films_do_not():
    titles = [
        "2046",
        "2012",
        "204",
        "9",
        "(500) Days of Summer",
        "Apollo 13",
        "Apollo 1",
        "Up",
        "M",
        "天空之城",
        "天空",
    ]
    assert len(set(series_numbers(titles))) == len(titles)


def test_the_catalogues_series_joins_unlike_titles_and_parts_namesakes():
    titles = ["Dr. No", "Skyfall", "Skyfall 2", "Twilight", "Twilight: Another Saga", "Heat"]

    no, skyfall, sequel, twilight, namesake, heat = series_numbers(titles, [7, 7, 0, 9, 12, 0])

    assert no == skyfall == sequel
    assert len({no, twilight, namesake, heat}) == 4
