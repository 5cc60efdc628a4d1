from django.contrib.auth.models import AnonymousUser

from moviesite.accounts.models import Member
from moviesite.accounts.services import block, follow, follower_count, followers_of


def test_followers_are_counted_as_they_are_listed(mei, omar):
    fans = [Member.objects.create_user(f"fan{number}", opted_out=number == 4) for number in range(6)]
    for fan in fans[:5]:
        follow(fan, mei)
    Member.objects.filter(pk__in=[fans[0].pk, fans[1].pk, fans[5].pk]).update(is_active=False)
    block(omar, fans[1])
    block(fans[2], omar)

    for viewer, count in (AnonymousUser(), 3), (omar, 2):
        assert follower_count(mei, viewer) == followers_of(mei, viewer).count() == count
