import datetime

import pytest
from django.utils import timezone, translation

from moviesite.screenings.models import Screening
from moviesite.screenings.wording import readers_time_of, time_of


@pytest.mark.parametrize("language", ["en", "zh-hans"])
@pytest.mark.parametrize("worded", [time_of, readers_time_of])
@pytest.mark.parametrize("years_ahead", [-1, 0, 1])
def test_a_screenings_time_names_any_year_but_this_one(language, worded, years_ahead):
    year = timezone.localdate().year + years_ahead
    screening = Screening(starts=datetime.datetime(year, 6, 15, 12, tzinfo=datetime.UTC), zone="Asia/Shanghai")

    with translation.override(language):
        assert (str(year) in worded(screening)) == bool(years_ahead)
