"""Finding and merging duplicate films."""
