from importlib import import_module

from django.apps import apps

from moviesite.catalog.models import Film
from moviesite.ratings import lists
from moviesite.ratings.explore import Order, Selection
from moviesite.ratings.models import Tag
from moviesite.ratings.services import change_tags, rate_film


def test_a_tag_is_found_in_either_script_and_keeps_its_punctuation(mei, film):
    change_tags(rate_film(mei, film, score=8), add=["經典", "经典", "C++", "C"])

    assert sorted(Tag.objects.values_list("name", flat=True)) == ["C", "C++", "經典"]
    assert [Selection(mei, tag=tag).film_ids(Order.POPULAR, 5) for tag in ("经典", "經典")] == [[film.pk]] * 2


def test_older_tags_get_their_new_keys_and_none_is_lost(mei, film):
    other = Film.objects.create(title_en="Other")
    both, one = (rate_film(mei, each, score=8) for each in (film, other))
    written = [(both.pk, "經典"), (both.pk, "经典"), (both.pk, "綫"), (both.pk, "線"), (one.pk, "經典")]
    Tag.objects.bulk_create(Tag(mark_id=mark, name=name, key=name) for mark, name in written)

    import_module("moviesite.ratings.migrations.0007_tags_in_either_script").fold_keys(apps, None)

    assert list(Tag.objects.order_by("pk").values_list("mark", "name")) == written
    assert set(Selection(mei, tag="经典").film_ids(Order.POPULAR, 5)) == {film.pk, other.pk}
    assert Selection(mei, tag="线").film_ids(Order.POPULAR, 5) == [film.pk]


def test_a_list_is_found_in_either_script(client, mei, film):
    names = ["華語經典", "华语经典", "Other"]
    for name in names:
        lists.create_list(mei, name, private=False, film=film)

    for query in ("经典", "經典"):
        page = client.get("/lists/", {"q": query}).text
        assert [name for name in names if name in page] == names[:2]
