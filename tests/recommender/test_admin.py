import pytest
from django.utils import timezone
from pytest_django.asserts import assertContains

from recommender.engine.data import Marks
from recommender.models import Evaluation, Precompute, ReferenceSet
from recommender.services.reference import add_reference_set


def test_an_admin_runs_a_precompute_and_sees_its_state(admin_client, film):
    assertContains(admin_client.get("/admin/recommender/precompute/"), "There is no model yet")
    response = admin_client.post("/admin/recommender/precompute/add/", follow=True)
    assertContains(response, "The model in use was trained")
    assertContains(response, "Done in")


def test_the_page_reloads_while_a_job_waits(admin_client):
    Precompute.objects.create()
    response = admin_client.get("/admin/recommender/precompute/")
    assertContains(response, "Waiting for the worker")
    assert response["Refresh"] == "2"


def test_merely_opening_the_address_runs_nothing(admin_client):
    admin_client.get("/admin/recommender/precompute/add/")
    assert not Precompute.objects.exists()


def test_an_admin_sees_how_each_method_does(admin_client, club):
    response = admin_client.post("/admin/recommender/evaluation/add/", follow=True)
    assertContains(response, "Plain popularity")
    assertContains(response, "of 24 members")
    assertContains(response, "A replay of the site")


@pytest.mark.parametrize(
    ("lists", "lead", "verdict"),
    [(5, 0.05, "too few to tell"), (90, 0.01, "may be chance"), (90, 0.05, "beats"), (90, -0.05, "trails")],
)
def test_the_replay_gets_the_verdict_that_its_figures_allow(admin_client, lists, lead, verdict):
    figures = {"method": "", "ndcg": 0.123, "standard_error": 0.01, "rmse": None, "coverage": 0}
    replay = {"dates": 3, "lists": lists, "lead": lead, "error_of_lead": 0.01}
    result = {"methods": [], "replay": replay | {"default": figures, "liked_lately": figures}}
    Evaluation.objects.create(state=Evaluation.State.DONE, finished=timezone.now(), result=result)

    response = admin_client.get("/admin/recommender/evaluation/")

    assertContains(response, verdict)
    assertContains(response, "0.123 ± 0.010", count=2)


def test_an_evaluation_of_an_empty_site_says_why_it_failed(admin_client):
    assertContains(admin_client.post("/admin/recommender/evaluation/add/", follow=True), "too little to evaluate")


def test_an_admin_removes_reference_ratings(admin_client, film):
    reference, _ = add_reference_set("tiny", Marks.from_columns([0], [film.pk], [8], [0], row_count=1))
    admin_client.post(f"/admin/recommender/referenceset/{reference.pk}/delete/", {"post": "yes"})
    assert not ReferenceSet.objects.exists()
    assert not reference.folder.exists()
