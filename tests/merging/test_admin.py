import pytest
from django.contrib.auth.models import Permission
from pytest_django.asserts import assertContains

from moviesite.catalog.models import Film
from moviesite.merging.duplicates import likely_duplicates
from moviesite.ratings.services import rate_film

PAGE = "/admin/catalog/mergedfilm/add/"


def test_an_admin_picks_two_films_compares_them_and_chooses_which_stays(admin_client, kept, gone, mei):
    rate_film(mei, gone, score=8, private=True)
    picked = {"action": "merge_selected", "_selected_action": [kept.pk, gone.pk]}
    address = admin_client.post("/admin/catalog/film/", picked).url

    page = admin_client.get(address)
    assertContains(page, "Douban 1291560")
    assert dict(page.context["rows"])["public marks"] == [0, 0]
    assertContains(admin_client.post(address), "Choose the film that stays")
    assert Film.objects.count() == 2

    assertContains(admin_client.post(address, {"kept": gone.pk}, follow=True), "is now part of")
    assert Film.objects.get() == gone
    assertContains(admin_client.get("/admin/catalog/mergedfilm/"), "My Neighbor Totoro (1988)")
    assertContains(admin_client.post(address, {"kept": gone.pk}), "already been merged")


def test_different_ids_of_one_kind_bring_a_warning(admin_client, kept, gone):
    gone.outside_ids.create(source="imdb", value="tt0000001")
    assertContains(admin_client.get(PAGE, {"first": kept.pk, "second": gone.pk}), "Their ids differ (IMDb)")


@pytest.mark.parametrize("second", ["", "x", "9" * 30, "\0"])
def test_a_bad_choice_is_asked_for_again(admin_client, kept, second):
    for choice in (second, kept.pk):
        assertContains(admin_client.get(PAGE, {"first": kept.pk, "second": choice}), 'class="error"')


def test_merging_takes_the_right_to_delete_films(mei, mei_client, kept, gone):
    mei.is_staff = True
    mei.save()
    mei.user_permissions.add(*Permission.objects.filter(codename__in=["change_film", "add_mergedfilm"]))
    assert mei_client.post(f"{PAGE}?first={kept.pk}&second={gone.pk}", {"kept": kept.pk}).status_code == 403


def test_likely_duplicates_share_a_name_and_nothing_tells_them_apart(admin_client, kept):
    twin, _remake, namesake = (Film.objects.create(title_en="my neighbor Totoro!", year=y) for y in (1989, 2020, 1987))
    namesake.outside_ids.create(source="imdb", value="tt0000001")

    assert likely_duplicates() == [(kept.pk, twin.pk), (twin.pk, namesake.pk)]
    assertContains(admin_client.get(PAGE), f"?first={kept.pk}&amp;second={twin.pk}")
