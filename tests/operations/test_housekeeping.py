from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone

from moviesite.operations import tasks
from moviesite.ratings import bulk
from moviesite.ratings.models import FilmScore, SiteTotal
from moviesite.ratings.services import rate_film


def test_expired_sessions_are_cleared(mei_client, omar_client):
    Session.objects.filter(pk=mei_client.session.session_key).update(expire_date=timezone.now() - timedelta(1))
    tasks.clear_expired.call_local()
    assert Session.objects.get().pk == omar_client.session.session_key


def test_scores_catch_up_with_an_import_that_was_killed_before_its_recount(monkeypatch, mei, film):
    monkeypatch.setattr(bulk, "recount_scores", lambda film_ids: None)
    bulk.store_marks([bulk.IncomingMark(mei.pk, film.pk, bulk.WATCHED, 7, None, None)])
    assert not FilmScore.objects.exists()

    tasks.recount_now_and_then.call_local()

    assert (FilmScore.objects.get().mean, SiteTotal.objects.get().points) == (7, 7)


def test_an_import_stores_smaller_batches_while_members_are_rating(mei, film):
    assert next(bulk.paced_sizes()) == bulk.MARKS_PER_BATCH
    rate_film(mei, film, score=7)
    assert next(bulk.paced_sizes()) < bulk.MARKS_PER_BATCH
