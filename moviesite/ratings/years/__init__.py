"""A year in review, of one member or of the whole club."""
