"""A member's outside account, and whom they invited."""

from allauth.socialaccount.models import SocialAccount

from moviesite.accounts.invitations import guests_of
from moviesite.accounts.models import Member


def joining_records(member: Member) -> dict[str, object]:
    accounts = SocialAccount.objects.filter(user=member).order_by("pk").values_list("provider", "uid", "extra_data")
    guests = guests_of(member).order_by("pk")
    return {
        "connected_accounts": [{"issuer": issuer, "subject": subject} | more for issuer, subject, more in accounts],
        "invited": list(guests.values_list("username", flat=True)),
    }
