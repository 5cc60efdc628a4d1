"""The `moviesite` command."""

import atexit
import gc
import os
import sys
from importlib import import_module

INTERRUPTED = 130
# With Python's default of 700, garbage collection takes a quarter of the start-up time.
OBJECTS_BETWEEN_COLLECTIONS = 1_000_000


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Skips the full garbage collection at exit.
    run_command()


def run_command() -> None:
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line

    from moviesite.core.outages import describe_outage

    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "moviesite.settings")
    try:
        # Left to itself, Django carries on without settings that are wrong.
        import_module(os.environ["DJANGO_SETTINGS_MODULE"])
        execute_from_command_line(["moviesite", *sys.argv[1:]])
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception as error:
        if "--traceback" in sys.argv or not (outage := describe_outage(error)):
            raise
        sys.exit(outage)
