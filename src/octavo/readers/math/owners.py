"""Tells which of the characters that the line recognizer read lie on a formula's ink."""

from itertools import groupby

import numpy as np

from octavo.math.page import Formula
from octavo.math.symbols import Symbol
from octavo.ocr.formulas.page import Reading
from octavo.schema.canvas import Run
from octavo.schema.geometry import Rect
from octavo.text.scripts import has_cjk

# In ems.
_REACH = 0.5  # from a character, as the recognizer placed it, to its ink
_SAME_CHARACTER_BONUS = 0.25

Owner = Formula | Symbol


class Owners:
    """Finds the formula or the mark beside one, if any, whose ink a recognised character was read from."""

    def __init__(self, reading: Reading, marks: list[Symbol]) -> None:
        formula_of: dict[Rect, Owner] = {mark: mark for mark in marks}
        formula_of |= {source: formula for formula in reading.formulas for source in formula.sources}
        self._places = list(dict.fromkeys([*reading.symbols, *formula_of]))
        self._formulas = [formula_of.get(place) for place in self._places]
        self._boxes = np.array([place.box for place in self._places]).T

    def parts_of(self, run: Run) -> list[tuple[Owner | None, Run]]:
        """Return the stretches of a run, each with its formula."""
        size, (left, top, right, bottom) = run.style.size, self._boxes
        down = np.maximum(top - (run.baseline - 0.2 * size), run.baseline - 0.5 * size - bottom).clip(0)
        near = np.flatnonzero((down < _REACH * size) & (right > run.left - size) & (left < run.right + size))
        if run.turn or not any(self._formulas[index] for index in near):
            return [(None, run)]
        x = run.edges.mean(axis=1, keepdims=True)
        distances = (np.maximum(left[near] - x, x - right[near]).clip(0) + down[near]) / size
        texts = [getattr(self._places[index], "text", "") for index in near]
        is_same = np.array([[each in text for text in texts] for each in run.text])
        is_word = np.array([len(text) > 1 or bool(has_cjk(text)) for text in texts])  # which is what was read of it
        distances += _SAME_CHARACTER_BONUS * np.where(is_same, -1 - is_word, is_word)
        owners = [self._formulas[near[row.argmin()]] if row.min() < _REACH else None for row in distances]
        parts = []
        for owner, group in groupby(range(len(owners)), owners.__getitem__):
            indexes = list(group)
            if part := run.part(indexes[0], indexes[-1] + 1):
                parts.append((owner, part))
        return parts
