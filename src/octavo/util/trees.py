"""Scores a row of named features with gradient-boosted trees that were fitted elsewhere."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from octavo.util import kernel

T = TypeVar("T")


class Trees(Struct, frozen=True, dict=True):
    """A fitted model, as its JSON file holds it.

    A tree is a number, or a list: a feature's index, a threshold, the tree for values up to it, and that for the rest.
    """

    features: list[str]
    bias: float
    trees: list[Any]

    def score(self, features: Mapping[str, float]) -> float:
        """Return the log-odds that the answer is yes."""
        row, total = list(map(features.__getitem__, self.features)), self.bias
        if kernel.compiled:
            return kernel.compiled.add_leaves(self._packed, row, total)
        for node in self.trees:
            while type(node) is list:
                node = node[2] if row[node[0]] <= node[1] else node[3]
            total += node
        return total

    @cached_property
    def _packed(self) -> bytes:
        return kernel.compiled.pack_trees(self.trees) if kernel.compiled else b""


def weights_beside(module_file: str, name: str) -> Path:
    """Return the path of a weights file that ships beside a module."""
    return Path(module_file).with_name(name)


def read_weights(path: Path, kind: type[T]) -> T:
    """Read fitted weights. They are part of the package, so pure code may depend on them."""
    return msgspec.json.decode(path.read_bytes(), type=kind)
