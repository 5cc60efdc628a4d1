"""What the apps below tell or ask this one. The clock cancels any screening that has lost its host."""

from typing import Any

from django.db.models import QuerySet
from django.db.models.signals import post_save, pre_delete
from django.dispatch import receiver
from django.utils import timezone

from moviesite.accounts.deletion import members_leaving
from moviesite.accounts.models import Block, Member
from moviesite.ratings.bursts import who_screened
from moviesite.screenings.attending import fill_places
from moviesite.screenings.models import Approval, Screening


@receiver(post_save, sender=Block)
def part_host_and_guest(instance: Block, **kwargs: Any) -> None:
    """The guest can no longer see the screening, so they could not give up their place or their votes."""
    for host, guest in ((instance.member_id, instance.other_id), (instance.other_id, instance.member_id)):
        for screening in Screening.objects.not_started().filter(host=host):
            screening.attendances.filter(member=guest).delete()
            Approval.objects.filter(nomination__screening=screening, member=guest).delete()
            screening.nominations.filter(member=guest, approvals=None).delete()
            fill_places(screening)


@receiver(pre_delete, sender=Member)
def forget_hosts_details(instance: Member, **kwargs: Any) -> None:
    """The evenings stay in the club's archive, without what may be the address of someone who has left."""
    instance.screenings.update(place="", link="", description="")


@receiver(members_leaving)
def remove_simulated_evenings(members: QuerySet[Member], **kwargs: Any) -> None:
    """Without its simulated host, one would pass for part of the club's real archive."""
    Screening.objects.filter(host__in=members.filter(origin=Member.Origin.SIMULATED)).delete()


@receiver(who_screened)
def name_hosts(film_id: int, **kwargs: Any) -> list[int]:
    shown = Screening.objects.going_ahead().filter(film=film_id, starts__lte=timezone.now(), host__isnull=False)
    return list(shown.values_list("host", flat=True))
