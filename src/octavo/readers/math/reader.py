"""The step that reads a page's formulas before it is laid out, and what it leaves for the report."""

import re

from octavo.readers.base import OpenPage, PageWork, Step
from octavo.schema.canvas import Canvas
from octavo.schema.draft import DraftBlock, DraftDoubt, DraftPage, walk
from octavo.schema.geometry import Rect

# What a maths font draws only in formulas. Prose takes bullets, marks, ± and ≤ from it, and the μ of a unit.
_ONLY_IN_FORMULAS = re.compile("[A-Za-z=ℂ-ⅉ∀-∑√∞∩-∳⊂-⊋⋀-⋃⨀-⨆\U0001d400-\U0001d7ff]")
_OPERATOR = re.compile("[+−<>≤≥≠≈×Α-λν-ϵ]")
_TIGHT_EQUALS, _MIN_EQUALS = re.compile(r"[^\s=]=[^\s=]"), 4
_MAX_VARIABLE_LENGTH = 2  # letters: longer italics are words


def has_signs_of_maths(canvas: Canvas) -> bool:
    """Return whether the page is worth the search for formulas. Most pages have no maths font at all."""
    if not canvas.inks:
        return False
    signs = "".join([run.text for run in canvas.runs if run.style.math])
    if _ONLY_IN_FORMULAS.search(signs):
        return True
    return bool(_OPERATOR.search(signs)) and any(
        run.style.italic and len(run.text) <= _MAX_VARIABLE_LENGTH and run.text.isalpha() for run in canvas.runs
    )


def hides_formulas(canvas: Canvas) -> bool:
    """Return whether a scan's hidden text has traces of formulas, which only its pixels can give whole."""
    from octavo.math.signs import MIN_TRACES, count_traces  # few documents have such text

    text = " ".join([run.text for run in canvas.runs])
    traces = count_traces([text])
    # Older OCR garbles the variables, and leaves little but the equals signs.
    return traces >= MIN_TRACES or (traces > 0 and len(_TIGHT_EQUALS.findall(text)) >= _MIN_EQUALS)


def read_formulas(page: OpenPage, step: Step, work: PageWork) -> DraftPage:
    """Make each formula one run of the canvas, so that the text reader that follows lays it out as a word."""
    from octavo.readers.math.runs import with_formulas  # a document with no maths never loads the parser

    page.canvas = with_formulas(page.canvas)
    return work.draft


def report_unread_formulas(draft: DraftPage, canvas: Canvas) -> None:
    """Put in doubt each formula of a page that has no LaTeX."""
    draft.doubts += unread_formulas(draft.blocks, canvas)


def unread_formulas(blocks: list[DraftBlock], canvas: Canvas) -> list[DraftDoubt]:
    """Mark the displays that have no LaTeX as doubtful, and return a doubt for each such formula in running text."""
    formulas = [run for run in canvas.runs if run.formula]
    unread = [run for run in formulas if not run.latex]
    doubts = []
    for block in walk(blocks) if formulas else ():
        if block.kind == "formula":
            block.doubt = None if block.spans and block.spans[0].math else "formula"
        elif block.spans and block.kind != "figure":
            doubts += [DraftDoubt(run.box, "formula", text=run.text) for run in unread if Rect(*block.box).holds(run)]
    return doubts
