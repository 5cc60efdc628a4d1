import threading
import time
from concurrent.futures import ThreadPoolExecutor

from recommender.services import trained
from recommender.services.schedule import is_precompute_due
from recommender.services.trained import current_key, current_model, models_folder


def test_a_model_that_is_damaged_while_in_use_is_dropped_and_due_for_rebuilding(club, monkeypatch):
    assert current_model() is not None
    with (models_folder() / current_key().hex / "film_ids.npy").open("r+b") as file:
        file.truncate(20)
    later = time.monotonic() + 1
    monkeypatch.setattr(time, "monotonic", lambda: later)

    assert current_model() is None
    assert is_precompute_due()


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
