"""What the apps below tell this one."""

from collections.abc import Collection
from typing import Any

from django.db.models.signals import post_save, pre_delete
from django.dispatch import receiver

from moviesite.accounts.models import Follow, Member
from moviesite.conversation.models import NotificationKind
from moviesite.conversation.moderation import carry_out
from moviesite.conversation.notifications import tell_of_deletion, tell_of_screening, tell_once
from moviesite.core.deletion import model_deleted
from moviesite.ratings.models import FilmList, Report, Vote
from moviesite.ratings.moderation import content_judged
from moviesite.screenings.models import Screening
from moviesite.screenings.signals import news


@receiver(post_save, sender=Follow)
def tell_of_follow(instance: Follow, **kwargs: Any) -> None:
    tell_once(instance.other_id, NotificationKind.FOLLOW, instance.member_id)


@receiver(post_save, sender=Vote)
def tell_of_vote(instance: Vote, **kwargs: Any) -> None:
    tell_once(instance.review.member_id, NotificationKind.VOTE, instance.member_id, review=instance.review)


@receiver(pre_delete, sender=FilmList)
def tell_contributors(instance: FilmList, origin: Any, **kwargs: Any) -> None:
    # A list goes with its owner's account only if all who added to it are leaving too.
    if model_deleted(origin) is not Member:
        tell_of_deletion(instance)


@receiver(news)
def pass_on_news(screening: Screening, kind: str, member_ids: Collection[int], **kwargs: Any) -> None:
    tell_of_screening(screening, kind, member_ids)


@receiver(content_judged)
def judge_replies(report_ids: Collection[int], state: Report.State, **kwargs: Any) -> int:
    return carry_out(report_ids, state)
