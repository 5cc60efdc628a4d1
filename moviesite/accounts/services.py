import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from allauth.account.forms import default_token_generator
from allauth.account.utils import user_pk_to_url_str
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import AnonymousUser
from django.db import transaction
from django.db.models import Case, Exists, Model, OuterRef, Q, QuerySet, When
from django.urls import reverse
from django.utils.translation import gettext as _

from moviesite.accounts.models import Block, Follow, Member, blocked_around
from moviesite.accounts.usernames import MAX_LENGTH, key_of, username_for
from moviesite.core.errors import InputError
from moviesite.db.prepared import Prepared, by_id, count_of

Owned = TypeVar("Owned", bound=Model)
MAX_FOLLOWS = 5000


@transaction.atomic
def follow(member: Member, other: Member) -> None:
    if other == member or not Member.objects.visible_to(member).contains(other):
        raise InputError(_("You cannot follow this member."))
    if member.follows.exclude(other=other).count() >= MAX_FOLLOWS:
        raise InputError(_("You can follow up to %(most)s members.") % {"most": f"{MAX_FOLLOWS:,}"})
    Follow.objects.get_or_create(member=member, other=other)


def unfollow(member: Member, other: Member) -> None:
    member.follows.filter(other=other).delete()


@transaction.atomic
def block(member: Member, other: Member) -> None:
    if other != member:
        Follow.objects.filter(Q(member=member, other=other) | Q(member=other, other=member)).delete()
        Block.objects.get_or_create(member=member, other=other)


def unblock(member: Member, other: Member) -> None:
    member.blocks.filter(other=other).delete()


def follows_of(member: Member, viewer: Member | AnonymousUser) -> QuerySet[Member]:
    return Member.objects.visible_to(viewer).filter(follows_received__member=member).order_by("-follows_received__pk")


@Prepared
def latest_followed(member_id: Any, blocked: Any) -> QuerySet[Follow, Any]:
    follows = Follow.objects.filter(member=member_id, other__is_active=True).exclude(other__in=blocked)
    return follows.order_by("-pk").values_list("other")


def followed_ids(member: Member, viewer: Member | AnonymousUser) -> list[int]:
    """The ids of `follows_of`."""
    return latest_followed.values(member.pk, blocked_around(viewer))


def followers_of(member: Member, viewer: Member | AnonymousUser) -> QuerySet[Member]:
    return Member.objects.visible_to(viewer).filter(follows__other=member).order_by("-follows__pk")


def follower_count(member: Member, viewer: Member | AnonymousUser) -> int:
    """As `followers_of(...).count()`, without reading each of thousands."""
    [everyone], [hidden] = count_followers.values(member.pk), count_hidden.values(member.pk, blocked_around(viewer))
    return int(everyone - hidden)


count_followers = Prepared(lambda member_id: count_of(Follow.objects.filter(other=member_id)))


@Prepared
def count_hidden(member_id: Any, blocked: Any) -> QuerySet[Member, Any]:
    hidden = Member.objects.filter(Q(pk__in=blocked) | Q(pk__in=Member.objects.inactive_ids()))
    return count_of(hidden.filter(Exists(Follow.objects.filter(other=member_id, member=OuterRef("pk")))))


def find_members(viewer: Member | AnonymousUser, text: str) -> QuerySet[Member]:
    """Those with the text in their username or display name: whole names first, then names that begin with it.

    With no text, everyone.
    """
    text = unicodedata.normalize("NFKC", text.replace("\0", ""))[:MAX_LENGTH].strip().removeprefix("@")
    if not text:
        return Member.objects.visible_to(viewer).order_by("username")
    # SQLite knows the case of ASCII letters only. Its regular expressions know them all, but are slower.
    if any(not letter.isascii() and letter.lower() != letter.upper() for letter in text):
        escaped = re.escape(text)
        whole, start, part = (named("iregex", pattern) for pattern in (f"^{escaped}$", f"^{escaped}", escaped))
    else:
        whole, start, part = (named(lookup, text) for lookup in ("iexact", "istartswith", "icontains"))
    closeness = Case(When(whole, then=0), When(start, then=1), default=2)
    return Member.objects.visible_to(viewer).filter(part).order_by(closeness, "username")


def named(lookup: str, text: str) -> Q:
    return Q((f"username__{lookup}", text)) | Q((f"display_name__{lookup}", text))


def with_members(rows: Sequence[Owned]) -> list[Owned]:
    """As `select_related("member")`, for the rows of a prepared query."""
    members = by_id(Member, {vars(row)["member_id"] for row in rows})
    rows = [row for row in rows if vars(row)["member_id"] in members]
    for row in rows:
        row._state.fields_cache["member"] = members[vars(row)["member_id"]]
    return rows


def password_reset_path(member: Member) -> str:
    """Works once, and for `PASSWORD_RESET_TIMEOUT` at most."""
    key = default_token_generator.make_token(member)
    return reverse("account_reset_password_from_key", kwargs={"uidb36": user_pk_to_url_str(member), "key": key})


class Directory:
    """Members by the names that files and commands use for them, in any letter case or character width."""

    def __init__(self) -> None:
        namesakes = Member.objects.filter(namesake_number__gt=0)
        self.namesake_ids = dict(namesakes.values_list("username", "pk"))
        self.ids = dict(namesakes.values_list("username_key", "pk"))
        self.ids.update(Member.objects.filter(namesake_number=0).values_list("username_key", "pk"))

    def get(self, name: str) -> int | None:
        return self.namesake_ids.get(name) or self.ids.get(key_of(username_for(name)))

    def require(self, name: str) -> int:
        member_id = self.get(name)
        if member_id is None:
            raise InputError(_("There is no member called “%(name)s”.") % {"name": name})
        return member_id

    def add_missing(self, names: Iterable[str], origin: Member.Origin) -> int:
        """Create those who are new, with no usable password, and return how many."""
        new: dict[str, Member] = {}
        no_password = make_password(None)
        for name in names:
            username = username_for(name)
            if (key := key_of(username)) not in self.ids:
                display_name = "" if name == username else " ".join(name.splitlines())
                member = Member(username=username, display_name=display_name, origin=origin, password=no_password)
                new.setdefault(key, member)
        Member.objects.bulk_create(new.values())
        self.ids.update((key, member.pk) for key, member in new.items())
        return len(new)
