"""Backups made by released versions. Never regenerate one: add another."""

from pathlib import Path

from moviesite.ratings.models import EarlierViewing, ListEntry, Mark, Tag


def test_a_backup_of_format_version_1_restores_whole_and_trains(run):
    run("restore", Path(__file__).with_name("version-1.zip"))

    assert [model.objects.count() for model in (Mark, Tag, EarlierViewing, ListEntry)] == [40, 2, 1, 2]
    assert (
        "7 members, from 40 public marks and 8 reference ratings of 20 films" in run("precompute_recommendations").err
    )
