"""Less time in Python's garbage collector, for the processes that a command starts."""

import atexit
import gc


def collect_seldom() -> None:
    """At its usual pace it searches the libraries' million objects again and again, and at exit."""
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


# The same, as a line for another Python process to run.
SELDOM = "from replication.garbage import collect_seldom; collect_seldom()"
