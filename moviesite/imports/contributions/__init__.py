"""Films that members have brought to the catalogue: who sees them, how long they last, and removing them."""
