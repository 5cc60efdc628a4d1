"""Outside services that know about films."""
