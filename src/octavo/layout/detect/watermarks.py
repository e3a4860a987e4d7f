"""Finds the text that is stamped across a page."""

from octavo.layout.text.line_finding import runs_to_lines
from octavo.schema.canvas import SLANTED, Run
from octavo.schema.draft import DraftBlock
from octavo.schema.public import Span

_MIN_SLANTED_SIZE = 1.8  # times the body size: smaller slanted text in full ink labels a chart
_MIN_LEVEL_SIZE = 4  # smaller faint text that is level is only a pale heading


def find_watermarks(runs: list[Run], em: float) -> tuple[list[DraftBlock], list[Run]]:
    """Return the watermarks, and the other runs."""
    stamped = [run for run in runs if (run.turn == SLANTED or run.style.faint) and _is_watermark(run, em)]
    if not stamped:
        return [], runs
    blocks = [DraftBlock("watermark", line.box, [Span(line.text)]) for line in runs_to_lines(stamped)]
    taken = set(stamped)
    return blocks, [run for run in runs if run not in taken]


def _is_watermark(run: Run, em: float) -> bool:
    if run.turn == SLANTED:
        return run.style.faint or run.style.size > _MIN_SLANTED_SIZE * em
    return run.style.faint and run.style.size > _MIN_LEVEL_SIZE * em
