from typing import Any

from django.dispatch import receiver

from moviesite.chat.announcing import announce
from moviesite.screenings.models import Screening
from moviesite.screenings.signals import Kind, news


@receiver(news)
def announce_news(screening: Screening, kind: Kind, **kwargs: Any) -> None:
    announce(screening, kind)
