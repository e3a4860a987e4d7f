"""Tunes the garbage collector, in the processes that are Octavo's own."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uncollected_imports() -> Iterator[None]:
    """Stop the collector for a block of imports, which make many objects and little garbage."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def collect_less_often() -> None:
    """Raise the collector's threshold, once everything is imported. Reading makes many objects, and few cycles."""
    gc.freeze()
    gc.set_threshold(30_000)
