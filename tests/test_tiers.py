from pathlib import Path

import pytest

from tests.tiers import SLOW


@pytest.mark.parametrize("entry", SLOW)
def test_each_slow_entry_names_something_that_exists(entry):
    name, _, test = entry.partition("::")
    path = Path(__file__).parent / name

    assert path.exists()
    assert not test or f"def {test}" in path.read_text("utf-8")


def test_a_test_with_a_database_fixture_is_marked_for_postgresql(mei, request):
    assert request.node.get_closest_marker("database")
