import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from pytest_django.asserts import assertContains

from recommender.services import trained
from recommender.services.schedule import is_precompute_due
from recommender.services.trained import current_key, current_model, models_folder
from recommender.services.training import precompute
from tests.conftest import signed_in


def test_a_model_that_is_damaged_while_in_use_is_dropped_and_due_for_rebuilding(club, monkeypatch):
    assert current_model() is not None
    with (models_folder() / current_key().hex / "film_ids.npy").open("r+b") as file:
        file.truncate(20)
    later = time.monotonic() + 1
    monkeypatch.setattr(time, "monotonic", lambda: later)

    assert current_model() is None
    assert is_precompute_due()


@pytest.mark.parametrize(
    "outdate",
    [
        lambda manifest: manifest.update(version=manifest["version"] - 1),
        lambda manifest: manifest["checksums"].pop("people_ids"),
    ],
    ids=["an older format", "a field that was added since"],
)
def test_a_model_that_does_not_fit_is_set_aside_until_the_next_precompute(club, outdate):
    path = models_folder() / current_key().hex / "manifest.json"
    manifest = json.loads(path.read_text())
    outdate(manifest)
    path.write_text(json.dumps(manifest))
    trained.forget_model()
    client = signed_in(club.crime_fans[0])

    assert current_model() is None
    for url in "/", "/for-you/":
        assertContains(client.get(url), "Well liked by those who have seen it")
    assert is_precompute_due()

    precompute()
    assertContains(client.get("/for-you/"), "Because you gave")


def test_threads_that_meet_a_new_model_load_it_once(club, monkeypatch):
    key, together = current_key(), threading.Barrier(4)

    def key_for_all_at_once():
        together.wait(30)
        return key

    monkeypatch.setattr(trained, "current_key", key_for_all_at_once)
    trained.forget_model()
    with ThreadPoolExecutor(4) as threads:
        first, *others = threads.map(lambda _: current_model(), range(4))

    assert first is not None
    assert all(other is first for other in others)
