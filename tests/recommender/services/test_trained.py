import time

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
