import pytest

from moviesite.accounts.models import Block

pytestmark = pytest.mark.django_db


def test_blocks_are_read_once_and_afresh_afterwards(mei, omar, django_assert_num_queries):
    block = Block.objects.create(member=omar, other=mei)
    with mei.blocks_read_once(), django_assert_num_queries(1):
        mei.blocked_either_way().clear()
        assert mei.blocked_either_way() == {omar.pk}

    block.delete()

    assert mei.blocked_either_way() == set()
