"""Projects a private draft page onto the public model."""

from octavo.draft import DraftBlock, DraftPage, DraftTable, Place
from octavo.model import Block, Box, Cell, Page, Table
from octavo.prose import slice_spans


def publish(page: DraftPage) -> Page:
    blocks = [_block(block, _id((page.number, index)), page.number) for index, block in enumerate(page.blocks)]
    size = round(page.width, 2), round(page.height, 2)
    return Page(
        page.number,
        *size,
        page.reader,
        page.reader_reason,
        blocks,
        page.label,
        page.failure,
        page.warnings,
        page.timings,
    )


def _id(place: Place) -> str:
    return f"p{place[0]}-b{place[1] + 1}"


def _rounded(box: Box) -> Box:
    """To a tenth of a point, and never off the top or the left of the page."""
    left, top, right, bottom = box
    return Box(
        int(left * 10 + 0.5) / 10 if left > 0 else 0.0,
        int(top * 10 + 0.5) / 10 if top > 0 else 0.0,
        int(right * 10 + 0.5) / 10,
        int(bottom * 10 + 0.5) / 10,
    )


def _block(draft: DraftBlock, name: str, page: int) -> Block:
    block = Block(
        name,
        draft.kind,
        _rounded(draft.box),
        draft.spans,
        draft.level,
        draft.marker,
        image=draft.image,
        joiner=draft.joiner,
        evidence=draft.evidence,
        handwritten=draft.handwritten,
    )
    if draft.marker:
        block.spans = slice_spans(draft.spans, len(draft.marker))
    if draft.table:
        block.table = _table(draft.table, name, page)
    if draft.caption_of is not None:
        block.caption_of = _id((page, draft.caption_of))
    if draft.continues:
        block.continues = _id(draft.continues)
    return block


def _table(draft: DraftTable, name: str, page: int) -> Table:
    cells = [
        Cell(
            cell.row,
            cell.column,
            _rounded(cell.box),
            [_block(block, f"{name}-c{number}-b{index}", page) for index, block in enumerate(cell.blocks, 1)],
            cell.row_span,
            cell.column_span,
        )
        for number, cell in enumerate(draft.cells, 1)
    ]
    return Table(draft.rows, draft.columns, cells, draft.header_rows)
