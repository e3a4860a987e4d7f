"""Scales a scan so that its type has a usual size, and its blocks back.

Some tolerances of layout are in points. A photograph or a crop has no true size, so its body text may measure three
points or thirty.
"""

from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from octavo.schema.canvas import Canvas, Run
from octavo.schema.draft import DraftBlock, walk
from octavo.schema.geometry import Rect, scaled

_USUAL_SIZE, _SMALLEST, _LARGEST = 10, 7, 14  # points

R = TypeVar("R", bound=Rect)


def usual_scale(em: float) -> float:
    """Return the factor that brings body text of this size among the usual ones: 1 if it is."""
    return 1 if _SMALLEST <= em <= _LARGEST or em <= 0 else _USUAL_SIZE / em


def scale_canvas(canvas: Canvas, factor: float) -> Canvas:
    def moved(rects: Sequence[R]) -> list[R]:
        return [rect.moved_to(scaled(rect, factor)) for rect in rects]

    return replace(
        canvas,
        width=canvas.width * factor,
        height=canvas.height * factor,
        runs=[_with_scaled_type(run, factor) for run in moved(canvas.runs)],
        rules=moved(canvas.rules),
        fills=moved(canvas.fills),
        shapes=moved(canvas.shapes),
        pictures=moved(canvas.pictures),
        annotations=moved(canvas.annotations),
    )


def scale_blocks(blocks: list[DraftBlock], factor: float) -> list[DraftBlock]:
    """Scale the blocks in place, with their cells and their type, and return them."""
    for block in walk(blocks):
        block.box = scaled(block.box, factor)
        if block.metrics:
            block.metrics = replace(block.metrics, size=round(block.metrics.size * factor, 1))
        if block.table:
            block.table.edges = [edge * factor for edge in block.table.edges]
            for cell in block.table.cells:
                cell.box = scaled(cell.box, factor)
    return blocks


def _with_scaled_type(run: Run, factor: float) -> Run:
    style = replace(run.style, size=run.style.size * factor)
    return replace(run, baseline=run.baseline * factor, edges=run.edges * factor, style=style)
