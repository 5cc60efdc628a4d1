"""Long work gives way to web requests."""

import os

# Against a busy web process it still gets a tenth of a core, so it finishes. Any lower, and it would sit on the write
# lock for too long. As it is, the requests that wait for that lock leave it the processor.
BACKGROUND_NICENESS = 10


def give_way_to_requests() -> None:
    """For this thread, and those that it starts. It cannot be undone."""
    os.nice(max(BACKGROUND_NICENESS - os.nice(0), 0))
