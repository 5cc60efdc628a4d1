"""A member's e-mail address, which serves to reset their password, and for the digest if they ask for it."""

from allauth.account import forms
from allauth.account.models import EmailAddress

from moviesite.accounts.models import Member


class ResetPasswordForm(forms.ResetPasswordForm):  # type: ignore[misc]
    def clean_email(self) -> str:
        """Only a member's current, confirmed address gets a link. The page answers the same for any other."""
        email: str = super().clean_email()
        confirmed = EmailAddress.objects.filter(email__iexact=email, verified=True).values("user")
        self.users = list(Member.objects.filter(pk__in=confirmed, email__iexact=email, is_active=True))
        return email


def drop_other_addresses(member: Member) -> None:
    """After an admin has changed `member.email`. The member still has to confirm the new address."""
    addresses = EmailAddress.objects.filter(user=member)
    addresses.exclude(email=member.email.lower()).delete()
    if member.email:
        addresses.update_or_create(user=member, email=member.email.lower(), defaults={"primary": True})
