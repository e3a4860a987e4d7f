"""The layout of one page, step by step."""

from msgspec.structs import replace

from octavo.layout.context import PageContext, body_size, is_typewritten
from octavo.layout.detect.annotations import place_annotations, tick_inked_boxes
from octavo.layout.detect.blemishes import textures_to_pictures
from octavo.layout.detect.captions import join_caption_titles, tie_captions
from octavo.layout.detect.contents import complete_contents
from octavo.layout.detect.figures import find_figures
from octavo.layout.detect.footnotes import mark_footnotes
from octavo.layout.detect.formulas import find_formulas
from octavo.layout.detect.lists import letters_to_bullets, nest_lists, settle_items
from octavo.layout.detect.margin_numbers import find_margin_numbers, place_paragraph_numbers
from octavo.layout.detect.watermarks import find_watermarks
from octavo.layout.directions import split_by_direction
from octavo.layout.order.columns import split_side_by_side, split_text_columns, text_area
from octavo.layout.order.doubts import mark_doubtful_order
from octavo.layout.order.flow import follow_text
from octavo.layout.order.headlines import find_vertical_headlines, place_vertical_headlines
from octavo.layout.order.margins import Margins, find_margins, margin_blocks
from octavo.layout.order.narrow_gutters import open_gutters
from octavo.layout.order.overhangs import trim_overhangs
from octavo.layout.orientation import blocks_to_viewer, canvas_to_upright
from octavo.layout.rulings import Lattice, is_pale, rules_to_lattices, strokes_to_rules
from octavo.layout.scaling import scale_blocks, scale_canvas, usual_scale
from octavo.layout.tables.ruled import find_ruled_tables
from octavo.layout.tables.unruled import find_framed_tables, find_unruled_tables
from octavo.layout.text.blocks import column_to_blocks, stack
from octavo.layout.text.bullets import drawn_marks_to_text
from octavo.layout.text.drop_capitals import lower_drop_capitals
from octavo.layout.text.gaps import settle_gaps
from octavo.layout.text.leading import measure_leading
from octavo.layout.text.line_finding import runs_to_lines
from octavo.layout.text.lines import Item, TextColumn
from octavo.layout.text.numbered_titles import join_numbered_titles
from octavo.schema.canvas import Canvas
from octavo.schema.draft import DraftBlock


def lay_out(canvas: Canvas, *, is_excerpt: bool = False) -> list[DraftBlock]:
    """Return a page's blocks in reading order, in the viewer's space. An excerpt has no margins or footnotes."""
    em = body_size(canvas.runs)
    if canvas.drawn_in_order or (factor := usual_scale(em)) == 1:
        return _canvas_to_blocks(canvas, em, is_excerpt=is_excerpt)
    return scale_blocks(_canvas_to_blocks(scale_canvas(canvas, factor), em * factor, is_excerpt=is_excerpt), 1 / factor)


def _canvas_to_blocks(canvas: Canvas, em: float, *, is_excerpt: bool) -> list[DraftBlock]:
    runs = [replace(run) for run in canvas.runs]  # making lines settles the spaces between runs, in place
    watermarks, runs = find_watermarks(tick_inked_boxes(runs, canvas.annotations), em)
    blocks: list[DraftBlock] = []
    for orientation, part in split_by_direction(replace(canvas, runs=runs)):
        part_em = em if len(part.runs) == len(canvas.runs) else body_size(part.runs)
        upright = _upright_to_blocks(canvas_to_upright(part, orientation), part_em, is_excerpt=is_excerpt)
        blocks = _insert_by_height(blocks_to_viewer(upright, orientation), blocks)
    return tie_captions(place_annotations(canvas.annotations, blocks) + watermarks, em)


def _upright_to_blocks(canvas: Canvas, em: float, *, is_excerpt: bool) -> list[DraftBlock]:
    canvas, lattices, context = _read_graphics(canvas, em)
    tables, other_lattices, canvas, context = find_ruled_tables(canvas, lattices, context)
    line_numbers, paragraph_numbers, runs = find_margin_numbers(canvas.runs, canvas.width, em)
    placed, lines = find_figures(canvas, runs_to_lines(runs), tables, other_lattices, context)
    lines = settle_gaps(lines, drawn_in_order=canvas.drawn_in_order)
    lines = join_numbered_titles(open_gutters(lines, em) if context.is_scan else lines, em)
    if vertical := find_vertical_headlines(lines, em) if context.is_scan else []:
        lines = [line for line in lines if line not in vertical]
    above, lines, below = Margins([], lines, []) if is_excerpt else find_margins(lines, placed, context)
    columns = _items_to_columns(trim_overhangs([*lines, *placed], context.em), context)
    columns = place_vertical_headlines(vertical, columns, em)
    context = replace(context, leading=measure_leading(columns))

    body: list[DraftBlock] = []
    for column in columns:
        blocks = settle_items(complete_contents(column_to_blocks(column, context)))
        body += nest_lists(blocks if is_excerpt else mark_footnotes(blocks, context))
    body = place_paragraph_numbers(paragraph_numbers, mark_doubtful_order(join_caption_titles(body), columns, context))
    body.sort(key=lambda block: block.kind == "footnote")
    return margin_blocks(above, columns, context) + body + margin_blocks(below, columns, context) + line_numbers


def _items_to_columns(items: list[Item], context: PageContext) -> list[TextColumn]:
    """Return the columns in reading order, each stacked, with its formulas and unruled tables as placed blocks."""
    if not items:
        return []
    columns = []
    for column in split_text_columns(text_area(items, context), context):
        formulas, rest = find_formulas(column)
        if formulas and (framed := find_framed_tables(column, context)):  # a cell's mathematics is no display formula
            formulas, rest = find_formulas(replace(column, items=framed))
        tables, rest = find_unruled_tables(replace(column, items=[*rest, *formulas]), context)
        columns += split_side_by_side(replace(column, items=[*rest, *tables]), context)
    return follow_text([replace(column, items=stack(column.items)) for column in columns], context)


def _read_graphics(canvas: Canvas, em: float) -> tuple[Canvas, list[Lattice], PageContext]:
    """Return the canvas with drawn marks and drop capitals as ordinary text, its lattices, and the page's context."""
    fills = [fill for fill in canvas.fills if not is_pale(fill)]
    horizontals, verticals = strokes_to_rules(canvas.rules, fills)
    canvas = replace(canvas, fills=fills, runs=lower_drop_capitals(letters_to_bullets(canvas.runs), em))
    canvas, lattices = drawn_marks_to_text(canvas, rules_to_lattices(horizontals, verticals), em)
    if not canvas.drawn_in_order:
        canvas, lattices = textures_to_pictures(canvas, lattices, em)
    context = PageContext(
        width=canvas.width,
        height=canvas.height,
        em=em,
        typewritten=is_typewritten(canvas.runs, is_scan=not canvas.drawn_in_order),
        horizontals=horizontals,
        verticals=verticals,
        fills=canvas.fills,
        drawn_in_order=canvas.drawn_in_order,
    )
    return canvas, lattices, context


def _insert_by_height(part: list[DraftBlock], blocks: list[DraftBlock]) -> list[DraftBlock]:
    """Return the blocks with the part's before the first one that begins lower on the page."""
    top = min((block.box.top for block in part), default=0)
    index = next((index for index, block in enumerate(blocks) if block.box.top > top), len(blocks))
    return blocks[:index] + part + blocks[index:]
