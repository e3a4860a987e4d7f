"""Marks the text that a line is drawn through."""

from bisect import bisect_right
from collections.abc import Callable
from itertools import pairwise
from operator import attrgetter

import numpy as np
from msgspec.structs import replace

from octavo.schema.canvas import Canvas, Graphic, Run
from octavo.schema.geometry import Rect, bounds
from octavo.schema.public import Box
from octavo.sources.base import Pixels

# Distances are in ems.
_MIN_RISE, _MAX_RISE = 0.15, 0.5  # above the baseline: lower is an underline, and higher an overline
_MAX_THICKNESS = 0.16
_MAX_OVERHANG = 0.7  # past the text at either end: a space may be struck too, but a chart's grid line runs on
_MAX_GAP = 2.5  # between two struck runs, as after a clause's number
_MIN_TEXT_SHARE = 0.6  # of the line's length
_MAX_SIZE = 40  # points: a line through larger type is part of a design

_PIXELS_PER_POINT = 2
_SURROUND = 5  # points above and below a line, whose usual colour is its ground
_MIN_CONTRAST = 30  # of 255
_MIN_INKED_SHARE = 0.9  # of a line's length


def mark_struck_text(canvas: Canvas, render: Callable[[Box, float], Pixels]) -> None:
    """Give a struck style to the text under each line that strikes it, and take those lines from the rules."""
    if not (lines := [rule for rule in canvas.rules if rule.right - rule.left > rule.bottom - rule.top]):
        return
    lines.sort(key=attrgetter("center_y"))
    heights = [line.center_y for line in lines]
    crossed: dict[Graphic, list[Run]] = {}
    for run in canvas.runs:
        size = run.style.size
        first = bisect_right(heights, run.baseline - _MAX_RISE * size)
        while first < len(lines) and heights[first] < run.baseline - _MIN_RISE * size:
            if _crosses(lines[first], run):
                crossed.setdefault(lines[first], []).append(run)
            first += 1
    strikes = [line for line, runs in crossed.items() if _fits(line, runs)]
    if strikes := _visible(strikes, render):
        for line in strikes:
            strike(canvas, line)
        canvas.rules = [rule for rule in canvas.rules if rule not in strikes]


def _visible(lines: list[Graphic], render: Callable[[Box, float], Pixels]) -> list[Graphic]:
    """Return the lines that show as lines. One may be covered, or be the middle of a highlighter's broad stroke."""
    if not lines:
        return []
    whole = bounds(lines)
    area = Box(whole.left, whole.top - _SURROUND, whole.right, whole.bottom + _SURROUND)
    gray = render(area, 72 * _PIXELS_PER_POINT).mean(axis=2)
    scale = gray.shape[0] / (area.bottom - area.top)

    def shows(line: Rect) -> bool:
        left, right = (round((x - area.left) * scale) for x in (line.left, line.right))
        top, bottom = (max(round((line.center_y - area.top + y) * scale), 0) for y in (-_SURROUND, _SURROUND))
        strip, middle = gray[top:bottom, left:right], (bottom - top) // 2
        if not strip.size:
            return False
        inked = np.abs(strip[max(middle - _PIXELS_PER_POINT, 0) : middle + _PIXELS_PER_POINT] - np.median(strip))
        return bool((inked > _MIN_CONTRAST).mean(axis=1).max() > _MIN_INKED_SHARE)

    return list(filter(shows, lines))


def strike(canvas: Canvas, place: Rect) -> None:
    """Mark the characters that the middle of this box runs through, splitting runs at its ends."""
    for index, run in reversed(list(enumerate(canvas.runs))):
        if run.turn or not (run.top < place.center_y < run.baseline and run.overlap_x(place) > 0):
            continue
        start, stop = run.index_at(place.left), run.index_at(place.right)
        if struck := run.part(start, stop):
            struck.style = replace(run.style, struck=True)
            canvas.runs[index : index + 1] = filter(None, (run.part(0, start), struck, run.part(stop, len(run.text))))


def _crosses(line: Rect, run: Run) -> bool:
    """Whether a thin line at the height of the run's small letters passes through it."""
    style = run.style
    if run.turn or style.math or style.invisible or style.size > _MAX_SIZE:
        return False
    return run.left < line.right and line.left < run.right and line.height < _MAX_THICKNESS * style.size + 1


def _fits(line: Rect, crossed: list[Run]) -> bool:
    """Whether the line begins and ends with words, and is as long as they are."""
    crossed.sort(key=lambda run: run.left)
    size = crossed[0].style.size
    text = "".join(run.text[run.index_at(line.left) : run.index_at(line.right)] for run in crossed)
    overhang = max(crossed[0].left - line.left, line.right - crossed[-1].right)
    widest_gap = max((after.left - before.right for before, after in pairwise(crossed)), default=0)
    return (
        any(map(str.isalnum, text))
        and overhang < _MAX_OVERHANG * size
        and widest_gap < _MAX_GAP * size
        and sum(run.overlap_x(line) for run in crossed) > _MIN_TEXT_SHARE * line.width
    )
