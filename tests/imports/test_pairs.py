import pytest

from moviesite.core.errors import InputError
from recommender.management.commands.predict import Pair, read_pairs


@pytest.fixture
def read(tmp_path, mei, film):
    film.outside_ids.create(source="imdb", value="tt0118694")

    def read_text(text):
        (tmp_path / "pairs.csv").write_text(text, encoding="utf-8")
        return read_pairs(tmp_path / "pairs.csv")

    return read_text


def test_pairs_name_a_film_by_id_or_by_title(read, mei, film):
    assert read("IMDb ID;Member\n118694;MEI\n") == ("imdb_id", [Pair("MEI", "tt0118694", mei.pk, film.pk)])
    assert read("member,title\nmei,花样年华\n") == ("title", [Pair("mei", "花样年华", mei.pk, film.pk)])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("member,imdb_id\nnobody,tt0118694\n", "line 2: There is no member called “nobody”"),
        ("member,imdb_id\nmei,tt0000001\n", "line 2: No film has the imdb_id “tt0000001”"),
        ("member\nmei\n", "no “imdb_id” column"),
    ],
)
def test_a_pair_that_the_site_lacks_is_named(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)
