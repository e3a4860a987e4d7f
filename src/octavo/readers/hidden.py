"""Sets aside the text that a viewer does not show."""

from msgspec.structs import replace

from octavo.layout.text.line_finding import runs_to_lines
from octavo.layout.text.lines import rows_of
from octavo.schema.canvas import Canvas, Run
from octavo.schema.draft import DraftBlock
from octavo.schema.geometry import Rect, bounds
from octavo.schema.public import Span

_MAX_SHAPES = 500  # that are searched for one that invisible text transcribes


def split_hidden_text(canvas: Canvas) -> tuple[Canvas, list[DraftBlock]]:
    """Return the canvas without its hidden text, and that text as furniture.

    To what the source found hidden, this adds text in the invisible mode that transcribes no picture or shape.
    """
    blocks = [block for reason, runs in canvas.hidden.items() for block in _furniture(runs, ["invisible", reason])]
    invisible = [run for run in canvas.runs if run.style.invisible]
    if len(invisible) in (0, len(canvas.runs)):
        return canvas, blocks
    drawn: list[Rect] = [*canvas.pictures, *canvas.shapes[:_MAX_SHAPES]]
    hidden = [run for run in invisible if not any(part.touches(run) for part in drawn)]
    gone = set(hidden)
    visible = replace(canvas, runs=[run for run in canvas.runs if run not in gone])
    return visible, _furniture(hidden, ["invisible"]) + blocks


def _furniture(runs: list[Run], evidence: list[str]) -> list[DraftBlock]:
    """Return a block for each row of these runs."""
    rows = rows_of(runs_to_lines(runs))
    texts = [" ".join(line.text for line in row) for row in rows]
    return [
        DraftBlock("watermark", bounds(row).box, [Span(text)], evidence=evidence)
        for row, text in zip(rows, texts, strict=True)
    ]
