"""Imported once, by the process that `victims` are forked from."""

import django

django.setup()

from moviesite.operations import serving, web  # noqa: E402
from recommender.services.trained import forget_model  # noqa: E402

web.warm_up()
forget_model()
serving.close_connections()
