"""Backups made by released versions. Never regenerate one: add another."""

from pathlib import Path

from django.db.models import F

from moviesite.catalog.models import Film
from moviesite.ratings.models import ListEntry, Mark, Tag, Viewing


def test_a_backup_of_format_version_1_restores_whole_and_trains(run):
    run("restore", Path(__file__).with_name("version-1.zip"))

    assert [model.objects.count() for model in (Mark, Tag, ListEntry)] == [40, 2, 2]
    assert Viewing.objects.exclude(date=F("mark__marked_on")).count() == 1
    assert (Film.objects.count(), Film.objects.unlisted().get().marks.filter(private=False).count()) == (20, 0)
    assert (
        "7 members, from 40 public marks and 8 reference ratings of 19 films" in run("precompute_recommendations").err
    )
