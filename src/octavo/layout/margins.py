"""Sets aside what stands apart at the edges of a page. Whether it is furniture is for the whole document to say."""

from octavo.canvas import SLANTED, Rect, Run, bounds
from octavo.layout.lines import Line, rows_of
from octavo.layout.sheet import Sheet

_MARGIN = 0.115  # of the page's height
_DEEP_MARGIN = 0.2  # for a page number alone
_MOST_PARTS = 3
_WATERMARK_SIZE = 1.8  # times the body size


def is_watermark(run: Run, em: float) -> bool:
    large = run.style.size > _WATERMARK_SIZE * em
    return (large or run.style.faint) if run.turn == SLANTED else run.style.faint and run.style.size > 4 * em


def take_margins(lines: list[Line], solids: list[Rect], sheet: Sheet) -> tuple[list[Line], list[Line], list[Line]]:
    """The lines above the body, in it, and below it."""
    rows = rows_of([line for line in lines if not line.runs[0].turn])
    head = _edge_rows(rows, solids, sheet, from_top=True)
    foot = _edge_rows(rows[len(head) :][::-1], solids, sheet, from_top=False)[::-1]
    above, below = ([line for row in edge for line in row] for edge in (head, foot))
    beside = [line for line in lines if line.runs[0].turn and not 0.1 < line.center_x / sheet.width < 0.9]
    taken = {*above, *below, *beside}
    return above + beside, [line for line in lines if line not in taken], below


def _edge_rows(rows: list[list[Line]], solids: list[Rect], sheet: Sheet, *, from_top: bool) -> list[list[Line]]:
    def depth(rect: Rect) -> tuple[float, float]:
        return (rect.top, rect.bottom) if from_top else (sheet.height - rect.bottom, sheet.height - rect.top)

    count = 0
    body = min((depth(solid)[0] for solid in solids if depth(solid)[1] > _MARGIN * sheet.height), default=sheet.height)
    for index, row in enumerate(rows[:3]):
        near, far = depth(bounds(row))
        numeral = len(row) == 1 and row[0].text.strip("-–— ").isdigit()
        if near > (_DEEP_MARGIN if numeral else _MARGIN) * sheet.height or near > body or len(row) > _MOST_PARTS:
            break
        if (
            any(line.size > 1.3 * sheet.em and len(line.text) > 3 for line in row)
            or sum(line.is_long for line in row) > 1 + from_top
        ):
            break
        following = depth(bounds(rows[index + 1]))[0] if index + 1 < len(rows) else sheet.height
        if following - far > (0.5 if numeral else 1.0) * max(row[0].size, sheet.em):
            count = index + 1
            if index or not numeral:
                break
    taken = rows[:count]
    is_text = (
        len(taken) > 1 and sum(line.is_long and line.width > 0.6 * sheet.width for row in taken for line in row) > 0
    )
    return [] if is_text and from_top else taken
