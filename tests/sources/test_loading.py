from functools import partial
from importlib import import_module
from itertools import permutations

import pytest
from django.apps import apps
from django.contrib.auth.models import AnonymousUser
from django.urls import reverse

from moviesite.accounts.models import Member
from moviesite.catalog.models import Authority, Film, MergedFilm, Provenance
from moviesite.catalog.provenance import facts_from
from moviesite.core import locks
from moviesite.imports.films import store_films
from moviesite.imports.rows import FilmRow, Name
from moviesite.merging.films import merge_films
from moviesite.ratings.explore import Order, Selection
from moviesite.ratings.models import FilmScore
from moviesite.ratings.services import rate_film
from moviesite.sources.builtin import load_built_in
from moviesite.sources.loading import load_films

pytestmark = pytest.mark.django_db
TOTALS = ("TOTAL", "INITIAL")
WONG = Name("Wong Kar-wai", "王家卫")
ROW = FilmRow(
    Name("Happy Together", "春光乍泄"),
    1997,
    directors=(WONG,),
    kind="film",
    minutes=96,
    series=Name("Love", "爱"),
    themes=(Name("Longing", "思念"),),
    fame=4,
    regard=9,
)


def test_a_douban_copy_and_a_movielens_copy_become_one_film_with_everything(mei, omar):
    english = FilmRow(Name("Happy Together", ""), 1997, (("imdb", "tt0118845"),))
    chinese = FilmRow(Name("", "春光乍泄"), 1997, (("douban", "1292679"),))
    store_films([english, chinese])
    for member, film in zip((mei, omar), Film.objects.all(), strict=True):
        rate_film(member, film, score=9)

    loaded = load_films([ROW], Authority.BUILT_IN)

    film = Film.objects.get()
    assert (loaded.added, loaded.updated, loaded.joined) == (0, 1, 1)
    assert (film.title_en, film.title_zh, film.minutes, film.series.name_zh) == ("Happy Together", "春光乍泄", 96, "爱")
    assert (film.marks.count(), film.outside_ids.count(), film.themes.get().name_zh) == (2, 2, "思念")


def edit(admin_client, film, **changes):
    """Post the admin's form for the film, with these fields changed."""
    url = reverse("admin:catalog_film_change", args=[film.pk])
    page = admin_client.get(url).context
    formsets = [inline.formset for inline in page["inline_admin_formsets"]]
    forms = [page["adminform"].form, *(form for one in formsets for form in (one.management_form, *one.initial_forms))]
    shown = {field.html_name: field.value() for form in forms for field in form if field.value() not in (None, False)}
    totals = {f"{one.prefix}-TOTAL_FORMS": one.initial_form_count() for one in formsets}
    initial = {f"{one.prefix}-INITIAL_FORMS": one.initial_form_count() for one in formsets}
    assert admin_client.post(url, shown | totals | initial | changes).status_code == 302


def names(labels):
    return [label.name_en for label in labels.all()]


def test_loading_again_changes_nothing():
    load_built_in(rows=[ROW])

    loaded = load_built_in(rows=[ROW])

    assert (loaded.added, loaded.updated, loaded.ids) == (0, 0, {ROW: Film.objects.get().pk})


@pytest.mark.parametrize("order", list(permutations(range(3))))
def test_the_better_source_stands_in_any_order_and_other_titles_become_other_names(order):
    imdb = ("imdb", "tt0118845")
    data_set = FilmRow(Name("Happy Together (Chun gwong cha sit)", ""), 1997, (imdb,), genres=(Name("Comedy", ""),))
    built_in = ROW._replace(ids=(imdb,), genres=(Name("Drama", "剧情"),))
    wikidata = FilmRow(Name("", "春光乍洩记"), 1997, (imdb, ("wikidata", "Q1")), minutes=97)
    steps = [
        partial(store_films, [data_set]),
        partial(load_films, [built_in], Authority.BUILT_IN),
        partial(load_films, [wikidata], Authority.WIKIDATA),
    ]
    for step in order:
        steps[step]()

    film = Film.objects.get()
    assert (film.title_en, film.title_zh, film.minutes, film.fame) == ("Happy Together", "春光乍洩记", 97, 4)
    assert names(film.genres) == ["Drama"]
    assert {"春光乍泄", data_set.title.english} <= {alias.name for alias in film.aliases.all()}


def test_a_corrected_row_changes_all_but_what_an_admin_set_emptied_or_removed(admin_client):
    load_built_in(rows=[ROW._replace(aliases=("Wrong",))])
    film = Film.objects.get()
    edit(admin_client, film, title_en="Buenos Aires Affair", themes=[], kind="series", **{"aliases-0-DELETE": "on"})

    load_built_in(rows=[ROW._replace(aliases=("Wrong",), year=1998, minutes=None, fame=5)])

    film = Film.objects.get()
    assert (film.title_en, film.kind, names(film.themes), film.aliases.count()) == (
        "Buenos Aires Affair",
        "series",
        [],
        0,
    )
    assert (film.year, film.minutes, film.fame) == (1998, None, 5)


def test_saving_a_film_in_the_admin_leaves_its_kind_assumed(admin_client, film):
    edit(admin_client, film, minutes=98)

    film.refresh_from_db()
    assert (film.kind, film.kind_is_certain, facts_from(film.pk, Authority.ADMIN)) == ("film", False, {"minutes"})


def test_a_film_that_an_admin_deleted_comes_back_from_no_source(admin_client):
    row = ROW._replace(ids=(("imdb", "tt0118845"),))
    load_built_in(rows=[row])
    admin_client.post(reverse("admin:catalog_film_delete", args=[Film.objects.get().pk]), {"post": "yes"})

    corrected = load_built_in(rows=[ROW._replace(title=Name("Happy Together", "一起快乐"))])
    item = load_films([FilmRow(Name("Other", ""), 1997, (*row.ids, ("wikidata", "Q1")))], Authority.WIKIDATA)

    assert (corrected.deleted, item.deleted, Film.objects.count()) == (1, 1, 0)


def test_films_that_an_admin_merged_stay_one():
    other = FilmRow(Name("Buenos Aires Zero Degree", "摄氏零度"), 1999)
    ids = load_built_in(rows=[ROW, other]).ids
    merge_films(Film.objects.get(pk=ids[ROW]), Film.objects.get(pk=ids[other]))

    load_built_in(rows=[ROW, other._replace(minutes=59)])

    film = Film.objects.get()
    assert (film.title_en, film.year, film.minutes) == ("Happy Together", 1997, 96)


def test_a_merge_keeps_the_better_sources_facts(admin_client):
    kept = Film.objects.create(title_en="Chun gwong cha sit", year=1996)
    edit(admin_client, kept, minutes=100)
    gone = Film.objects.get(pk=load_built_in(rows=[ROW]).ids[ROW])

    film = merge_films(kept, gone)

    assert (film.title_en, film.year, film.minutes, film.series.name_en) == ("Happy Together", 1997, 100, "Love")
    assert (names(film.themes), film.aliases.get().name) == (["Longing"], "Chun gwong cha sit")
    assert {"title_en", "themes"} <= facts_from(film.pk, Authority.BUILT_IN)


def test_two_rows_with_a_claim_on_one_film_both_leave_it_alone():
    emma = Film.objects.create(title_en="Emma", year=1996)
    rows = [FilmRow(Name("Emma", "艾玛"), 1996, directors=(Name(name, ""),)) for name in ("McGrath", "Lawrence")]

    loaded = load_built_in(rows=rows)

    assert len({emma.pk, *loaded.ids.values()}) == 3
    assert loaded.doubtful == rows
    assert load_built_in(rows=rows).ids == loaded.ids


def test_a_film_a_year_out_is_taken_and_reported_unless_a_row_names_it_exactly():
    near, exact = (Film.objects.create(title_en=title, year=1998) for title in ("Happy Together", "The Hole"))
    holes = [FilmRow(Name("The Hole", chinese), year) for chinese, year in (("洞穴", 1997), ("洞", 1998))]

    loaded = load_built_in(rows=[ROW, *holes])

    assert (loaded.ids[ROW], loaded.ids[holes[1]], Film.objects.count()) == (near.pk, exact.pk, 3)
    assert loaded.likely == [(ROW, "Happy Together (1998)")]


def test_copies_with_different_ids_of_one_kind_are_not_joined():
    store_films([FilmRow(Name.of(title), 1997, (("imdb", f"tt000000{n}"),)) for n, title in enumerate(ROW.title)])

    assert load_built_in(rows=[ROW]).joined == 0
    assert Film.objects.filter(outside_ids__source="imdb").distinct().count() == 2


def test_twins_wait_while_an_import_runs():
    store_films([FilmRow(Name.of(title), 1997) for title in ROW.title])
    with locks.lock(locks.IMPORT):
        assert load_built_in(rows=[ROW]).put_off == 1

    assert (load_built_in(rows=[ROW]).joined, Film.objects.count()) == (1, 1)


@pytest.mark.parametrize("has_listed_twin", [False, True])
def test_an_unlisted_film_joins_its_row_and_leaves_no_sign(mei, has_listed_twin):
    if has_listed_twin:
        Film.objects.create(title_en="Happy Together", year=1997)
    hidden = Film.objects.create(title_zh="春光乍泄", year=1997, origin="import", listed=False, added_by=mei)
    mei.private_by_default = True
    mei.save()
    rate_film(mei, hidden, score=8)

    loaded = load_built_in(rows=[ROW])

    film = Film.objects.get()
    assert (loaded.added, loaded.updated, loaded.joined) == (not has_listed_twin, has_listed_twin, 0)
    assert (film.listed, film.added_by, film.marks.get().private) == (True, None, True)
    assert not MergedFilm.objects.exclude(title="").exists()


def test_the_page_says_that_facts_are_model_written_only_while_they_are(client, admin_client):
    row = FilmRow(ROW.title, 1997, minutes=96, series=ROW.series, themes=ROW.themes, fame=4)
    film = Film.objects.get(pk=load_built_in(rows=[row]).ids[row])
    page = client.get(film.get_absolute_url()).text
    for text in ("96 min", "<dd>Love</dd>", f"?theme={film.themes.get().pk}", "model-written", "model-labelled"):
        assert text in page

    load_films([row._replace(ids=(("wikidata", "Q1"),), themes=(), fame=None)], Authority.WIKIDATA)
    page = client.get(film.get_absolute_url()).text
    assert ("model-written" in page, "model-labelled" in page, "TV series" in page) == (False, True, False)

    edit(admin_client, film, themes=[], kind="series")
    page = client.get(film.get_absolute_url()).text
    assert ("model-labelled" in page, "TV series" in page) == (False, True)


def test_the_api_gives_kind_minutes_themes_and_series(client):
    film_id = load_built_in(rows=[ROW]).ids[ROW]

    film = client.get(f"/api/v1/films/{film_id}").json()

    assert (film["kind"], film["minutes"], film["series"]["name"]) == ("film", 96, "Love")
    assert [theme["name"] for theme in film["themes"]] == ["Longing"]


def test_fame_and_regard_order_films_until_ratings_outweigh_them():
    hit = FilmRow(Name("Hit", ""), 2000, fame=5, regard=6)
    gem = FilmRow(Name("Gem", ""), 2001, fame=2, regard=9)
    ids = load_built_in(rows=[hit, gem]).ids
    first = lambda order: Selection(AnonymousUser()).film_ids(order, 1)  # noqa: E731
    assert (first(Order.POPULAR), first(Order.BEST), FilmScore.objects.count()) == ([ids[hit]], [ids[gem]], 0)

    for number in range(15):
        rate_film(Member.objects.create(username=f"m{number}"), Film.objects.get(pk=ids[gem]), score=2)

    assert (first(Order.POPULAR), first(Order.BEST), FilmScore.objects.get().mean) == ([ids[gem]], [ids[hit]], 2)


def test_the_admins_log_tells_which_older_facts_were_edited(admin_client, film):
    edit(admin_client, film, title_zh="花样的年华")
    admin_client.post(
        reverse("admin:catalog_film_add"),
        {"title_en": "Home Movie", **{f"{one}-{n}_FORMS": 0 for one in ("aliases", "outside_ids") for n in TOTALS}},
    )
    Provenance.objects.all().delete()

    import_module("moviesite.catalog.migrations.0005_keep_admins_edits").keep_edits(apps, None)

    assert [facts_from(one.pk, Authority.ADMIN) for one in Film.objects.order_by("pk")] == [{"title_zh"}, {"title_en"}]
