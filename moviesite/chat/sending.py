"""The worker's side: each channel's messages in order, with a few tries each."""

from datetime import timedelta

from django.utils import timezone, translation
from django.utils.translation import gettext as _

from moviesite.chat.delivery import NotDeliveredError, deliver
from moviesite.chat.models import Channel, Message

RETRY_AFTER = [timedelta(minutes=minutes) for minutes in (2, 10, 60)]
STALE_AFTER = timedelta(hours=6)
KEPT_FOR = timedelta(days=30)
MOST_AT_ONCE = 5  # for each channel, so that the worker's other jobs get their turn


def send_due_messages() -> None:
    for channel in Channel.objects.all():
        with translation.override(channel.language):
            for message in channel.messages.filter(state=Message.State.WAITING).order_by("pk")[:MOST_AT_ONCE]:
                if message.due > timezone.now() or not settle(message):
                    break


def settle(message: Message) -> bool:
    """Whether the message is done with, so that the next may go."""
    row, now, tried = Message.objects.filter(pk=message.pk), timezone.now(), message.attempts
    if tried > len(RETRY_AFTER) or message.created < now - STALE_AFTER:
        row.update(state=Message.State.FAILED, text="", error=message.error or _("The worker did not send it in time."))
        return True
    # Counted before it is sent, so that two workers never both send it, and a crash uses up a try.
    next_try = now + RETRY_AFTER[min(tried, len(RETRY_AFTER) - 1)]
    if not row.filter(attempts=tried).update(attempts=tried + 1, due=next_try):
        return False
    try:
        deliver(message.channel.address, message.text)
    except NotDeliveredError as cause:
        if not message.is_test and tried < len(RETRY_AFTER):
            row.update(error=str(cause))
            return False
        row.update(state=Message.State.FAILED, text="", error=str(cause))
    else:
        row.update(state=Message.State.SENT, text="", error="")
    return True


def forget_old_messages() -> None:
    Message.objects.filter(created__lt=timezone.now() - KEPT_FOR).delete()
