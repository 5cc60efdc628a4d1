from datetime import date

import pytest
from django.utils import timezone

from moviesite.catalog.models import Film, Series
from recommender.engine.data import UNDATED
from recommender.services.facts import read_facts


@pytest.mark.django_db
def test_the_engine_is_told_the_catalogues_series_and_the_dates_of_recent_films():
    year, bond = timezone.now().year, Series.objects.create(name_en="James Bond")
    Film.objects.create(title_en="Dr. No", year=1962, series=bond, released=date(year, 1, 1))  # a revival
    Film.objects.create(title_en="Heat", year=year)
    Film.objects.create(title_en="Skyfall", year=year, series=bond, released=date(year, 10, 1))

    _, facts = read_facts()

    assert facts.series[0] == facts.series[2] != facts.series[1]
    assert facts.released[0] == UNDATED
    assert facts.release_years() == pytest.approx([1962.5, year + 0.5, year + 0.75], abs=0.01)
