"""What pages and other apps ask for. Each only writes rows, and leaves the sending to the worker."""

from django.conf import settings
from django.db import transaction
from django.utils import timezone, translation
from django.utils.translation import gettext as _

from moviesite.chat import delivery, wording
from moviesite.chat.models import LONGEST_ADDRESS, Channel, Message
from moviesite.conversation.preferences import next_digest_time
from moviesite.core.errors import InputError
from moviesite.screenings.models import Screening
from moviesite.screenings.signals import Kind

MOST_CHANNELS = 5
ANNOUNCED = (Kind.PROPOSED, Kind.CHANGED, Kind.CANCELLED, Kind.DECIDED, Kind.REMINDER)


def add_channel(typed: str, language: str) -> Channel:
    """Giving an address again changes its language."""
    if len(address := delivery.apprise_address(typed.strip())) > LONGEST_ADDRESS:
        raise InputError(_("An address can have at most %(count)d characters.") % {"count": LONGEST_ADDRESS})
    if language not in dict(settings.LANGUAGES):
        raise InputError(_("Choose the language of the announcements."))
    chosen = {"service": delivery.service_of(address), "language": language}
    with transaction.atomic():
        if Channel.objects.exclude(address=address).count() >= MOST_CHANNELS:
            raise InputError(_("A site can have at most %(count)d chats.") % {"count": MOST_CHANNELS})
        fresh = chosen | {"digest_due": next_digest_time()}
        return Channel.objects.update_or_create(address=address, defaults=chosen, create_defaults=fresh)[0]


@transaction.atomic
def queue_test(channel: Channel) -> None:
    """Messages go in order, so those that wait for another try get it now."""
    channel.messages.filter(state=Message.State.WAITING).update(due=timezone.now())
    with translation.override(channel.language):
        channel.messages.get_or_create(text=wording.trial_text(), state=Message.State.WAITING, is_test=True)


def announce(screening: Screening, kind: Kind) -> None:
    if kind not in ANNOUNCED:
        return
    for channel in Channel.objects.all():
        with translation.override(channel.language):
            text = wording.screening_text(screening, kind)
        # A host who saves several changes within the minute is announced once.
        channel.messages.filter(text=text, state=Message.State.WAITING, attempts=0).delete()
        channel.messages.create(text=text)


def queue_due_digests() -> None:
    due = Channel.objects.filter(digest_due__lte=timezone.now())
    for channel in due:
        with translation.override(channel.language):
            texts = wording.digest_texts()
        with transaction.atomic():
            if due.filter(pk=channel.pk).update(digest_due=next_digest_time()):
                Message.objects.bulk_create(Message(channel=channel, text=text) for text in texts)
