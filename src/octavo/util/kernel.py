"""The compiled inner loops, if this install has them. Their users do the same work in Python if it has not."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any, Protocol


class Kernel(Protocol):
    """What `_kernel.c` offers."""

    def call_each(self, function: int, result: str, arguments: tuple[int | Sequence[int], ...], out: Any, /) -> None:
        """Fill an array of int64 with the results of the C function at an address, whose ctypes code is `result`.

        Each argument is an int for all the calls, or a list or a range with an item for each.
        """

    def pack_trees(self, trees: list[Any], /) -> bytes:
        """Return nested trees as one array of nodes."""

    def add_leaves(self, packed: bytes, row: list[float], total: float, /) -> float:
        """Add to `total` the leaf that a row of features comes to in each tree."""


def _load() -> Kernel | None:
    try:
        return import_module("octavo.util._kernel")
    except ImportError:
        return None


compiled = _load()
