"""A member's outside account, and whom they invited."""

from allauth.socialaccount.models import SocialAccount

from moviesite.accounts.models import Member


def joining_records(member: Member) -> dict[str, object]:
    accounts = SocialAccount.objects.filter(user=member).order_by("pk").values_list("provider", "uid", "extra_data")
    guests = Member.objects.visible_to(member).filter(pk__in=member.invitations.values("guest")).order_by("pk")
    return {
        "connected_accounts": [{"issuer": issuer, "subject": subject} | more for issuer, subject, more in accounts],
        "invited": list(guests.values_list("username", flat=True)),
    }
