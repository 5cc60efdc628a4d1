from types import SimpleNamespace

from moviesite.db import pacing


def test_a_pause_follows_each_stretch_of_work(monkeypatch):
    done, pauses = [], []
    clock = SimpleNamespace(monotonic=lambda: 0.25 * len(done), sleep=lambda _seconds: pauses.append(len(done)))
    monkeypatch.setattr(pacing, "time", clock)

    done.extend(pacing.with_pauses("abcdef"))

    assert ("".join(done), pauses) == ("abcdef", [2, 4])
