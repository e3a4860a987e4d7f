"""Annotations: where each stands in the reading order, and the boxes that ink has ticked."""

from collections import defaultdict

from octavo.canvas import Canvas, Note, Rect
from octavo.draft import DraftBlock
from octavo.model import Span

_EMPTY_BOXES = "☐□❏❐❑❒"
_LARGEST_TICK = 4.0


def tick_inked_boxes(canvas: Canvas) -> None:
    for note in canvas.notes:
        if note.kind != "ink":
            continue
        boxes = [
            (abs(run.edges[index].mean() - note.center_x) + abs(run.center_y - note.center_y), run, index)
            for run in canvas.runs
            if not run.turn and run.touches(note) and max(note.width, note.height) < _LARGEST_TICK * run.style.size
            for index, character in enumerate(run.text)
            if character in _EMPTY_BOXES
        ]
        if boxes:
            distance, run, index = min(boxes, key=lambda box: box[0])
            if distance < 1.5 * run.style.size:
                run.text = run.text[:index] + "☑" + run.text[index + 1 :]


def place_notes(notes: list[Note], blocks: list[DraftBlock]) -> list[DraftBlock]:
    """Each annotation follows the block that it is nearest to."""
    following: defaultdict[int, list[DraftBlock]] = defaultdict(list)
    places = [Rect(*block.box) for block in blocks] if notes else []
    for note in sorted(notes, key=lambda note: (round(note.center_y / 8), note.left)):
        distances = [max(-place.overlap_x(note), 0) + 3 * max(-place.overlap_y(note), 0) for place in places]
        spans = [Span(note.text)] if note.text else []
        block = DraftBlock("annotation", note.box, spans, handwritten=note.kind == "ink")
        following[distances.index(min(distances)) if distances else -1].append(block)
    return following[-1] + [each for index, block in enumerate(blocks) for each in (block, *following.get(index, ()))]
