"""Turns the items of one column into blocks: paragraphs, list items, code, captions and contents entries."""

from itertools import groupby, pairwise
from statistics import median

from msgspec.structs import replace

from octavo.layout.context import PageContext
from octavo.layout.text.lines import Item, Line, TextColumn, blocks_in, join_lines, lines_in, rows_of
from octavo.layout.text.paragraphs import is_code, lines_to_paragraphs
from octavo.layout.text.spans import lines_to_spans
from octavo.schema.canvas import Graphic
from octavo.schema.draft import OPEN_SPACE, DraftBlock, TextMetrics
from octavo.schema.geometry import Rect, bounds
from octavo.schema.public import Kind, Span
from octavo.text.numbering import read_label
from octavo.text.patterns import ends_in_leader, is_caption, without_leaders

_UNDERLINE_DEPTH = 0.35  # ems below the baseline: a lower rule is a border
_STYLE_LINES = 3  # the longest of a block's first lines gives its style, since the very first may be a run-in heading

# Centred text, in ems.
_MIN_CENTERED_LEFT, _MIN_CENTERED_RIGHT = 2, 0.8  # free beside it: more than an indent, and more than a rag
_COLUMN_CENTER_SLACK = 2.2  # between those two spaces, since a column's edges are only estimated
_PAGE_CENTER_SLACK = 0.5  # from the middle of the page, which is exact

# Listings.
_MIN_CHARACTER_WIDTH = 0.1  # points: guards against runs of no width
_MAX_CODE_LEADING = 1.5  # ems: assumed where every line is followed by a blank one
_BLANK_LINE = 1.6  # times the leading
_MAX_SPACES = 200  # in a row: no page is wider


def stack(items: list[Item]) -> list[Item]:
    """Return a column's items from top to bottom, with each row's lines made one."""
    lines = [item for item in items if isinstance(item, Line) and not item.runs[0].turn]
    stacked: list[Item] = [join_lines(row) for row in rows_of(lines)]
    if len(lines) < len(items):
        turned = [line for line in lines_in(items) if line.runs[0].turn]
        top = min((line.top for line in turned), default=0)
        stacked += sorted(turned, key=lambda line: line.order or 0)
        stacked += blocks_in(items)
        stacked.sort(key=lambda item: top if item in turned else item.top)
    return stacked


def column_to_blocks(column: TextColumn, context: PageContext) -> list[DraftBlock]:
    """Return the blocks of a column whose items are stacked, with the space above and below each."""
    blocks: list[DraftBlock] = []
    for _, group in groupby(column.items, key=type):
        items = list(group)
        if lines := lines_in(items):
            blocks += [lines_to_block(each, column, context) for each in lines_to_paragraphs(lines, column, context)]
        else:
            blocks += [_with_own_metrics(placed.block) for placed in blocks_in(items)]
    for above, below in pairwise(blocks):
        gap = below.box.top - above.box.bottom
        if above.metrics:
            above.metrics.space_below = gap / above.metrics.size
        if below.metrics:
            below.metrics.space_above = gap / below.metrics.size
    return blocks


def _with_own_metrics(block: DraftBlock) -> DraftBlock:
    return replace(block, metrics=replace(block.metrics)) if block.metrics else block


def lines_to_block(lines: list[Line], column: TextColumn, context: PageContext) -> DraftBlock:
    """Return one paragraph's block, of the kind that its own text and type show."""
    first = lines[0]
    place = bounds(lines)
    for line in lines:
        if line.runs[-1].right > place.right:  # an overfull line was trimmed
            place.right = line.runs[-1].right
    metrics = _measure(lines, place, column, context)
    if is_code(first, context) and all(line.style.mono for line in lines) and not _is_address(lines):
        return DraftBlock("code", place.box, [Span(_code_text(lines))], metrics)

    spans = lines_to_spans(lines, code_is_plain=context.typewritten)
    kind: Kind = "paragraph"
    marker = None
    if ends_in_leader(lines[-1].text):
        if any(span.math for span in spans):  # an entry is one span, so it has its formulas as they are printed
            spans = [Span(" ".join(line.text for line in lines), link=spans[0].link)]
        text = without_leaders("".join(span.text for span in spans))
        kind, spans = "contents_entry", [replace(spans[0], text=text, script=None)]
    elif first.has_field:
        kind = "form_field"
    elif not first.runs[0].formula and (label := read_label(first.text)):
        if label.form in ("bullet", "ordinal") and len(first.text) > len(label.text):
            kind, marker = "list_item", label.text
    elif is_caption(first.text):
        kind = "caption"
    return DraftBlock(kind, place.box, spans, metrics, marker=marker)


def _measure(lines: list[Line], place: Rect, column: TextColumn, context: PageContext) -> TextMetrics:
    first, last = lines[0], lines[-1]
    main = first if len(lines) == 1 else max(lines[:_STYLE_LINES], key=lambda line: len(line.text))
    if main.text.isupper():
        main = next((line for line in lines[:_STYLE_LINES] if line.small_caps), main)
    em, style = main.size, main.style
    under_first = _rules_under(first, context)
    under_last = under_first if last is first else _rules_under(last, context) if len(lines) <= _STYLE_LINES else []
    return TextMetrics(
        size=em,
        font=style.font,
        color=style.color,
        bold=style.bold and all(line.bold for line in lines),
        italic=style.italic and all(line.style.italic for line in lines),
        lines=len(lines),
        centered=_is_centered(place, em, column, context) and abs(first.center_x - last.center_x) < em,
        indent=(first.left - column.left) / em,
        hang=(last.left - column.left) / em,
        first_word=first.first_word / em,
        room=(column.right - last.right) / em,
        space_above=OPEN_SPACE,
        space_below=OPEN_SPACE,
        small_caps=main.small_caps,
        underlined=bool(under_last) and _is_underlined(last, under_last),
        underlined_lead=_underlined_lead(first, under_first) if under_first else 0,
    )


def _rules_under(line: Line, context: PageContext) -> list[Graphic]:
    """Return the rules at the height of an underline."""
    if not context.horizontals:
        return []
    highest, lowest = line.baseline, line.baseline + _UNDERLINE_DEPTH * line.size
    return [rule for rule in context.horizontals if highest <= rule.top < lowest]


def _is_underlined(line: Line, rules: list[Graphic]) -> bool:
    """Return whether one of the rules runs along a line's words. It may spare a number at the start."""
    return any(
        abs(rule.right - line.right) < line.size and line.left - line.size < rule.left < line.center_x for rule in rules
    )


def _underlined_lead(line: Line, rules: list[Graphic]) -> int:
    """Return the length of a line's number and the underlined words after it, or 0 if none are."""
    if not (label := read_label(line.text)):
        return 0
    start = line.x_of(len(label.text) + 1)
    rule = next((rule for rule in rules if line.left - line.size < rule.left < start + line.size < rule.right), None)
    ends = [index for index, letter in enumerate(line.text) if letter == " " and index > len(label.text)]
    if not (rule and ends) or rule.right > line.right - line.size:
        return 0
    return min(ends, key=lambda index: abs(line.x_of(index) - rule.right))


def _is_centered(place: Rect, em: float, column: TextColumn, context: PageContext) -> bool:
    """Return whether text stands in the middle of its column, or of the page."""
    before, after = place.left - column.left, column.right - place.right
    if before <= _MIN_CENTERED_LEFT * em:
        return False
    in_column = abs(before - after) < _COLUMN_CENTER_SLACK * em and after > _MIN_CENTERED_RIGHT * em
    return in_column or abs(place.center_x - context.width / 2) < _PAGE_CENTER_SLACK * em


def _is_address(lines: list[Line]) -> bool:
    return len(lines) == 1 and " " not in lines[0].text and "://" in lines[0].text


def _code_text(lines: list[Line]) -> str:
    """Return monospaced text, with each run in the column where it was drawn."""
    runs = [run for line in lines for run in line.runs if run.style.mono]
    pitch = max(median(run.width / len(run.text) for run in runs), _MIN_CHARACTER_WIDTH)
    margin = min(line.left for line in lines)
    steps = [other.baseline - one.baseline for one, other in pairwise(lines)]
    leading = min([*steps, _MAX_CODE_LEADING * lines[0].size])
    text = ""
    for line, step in zip(lines, [0.0, *steps], strict=True):
        if step > _BLANK_LINE * leading:
            text += "\n\n"
        elif text:
            text += "\n"
        reached = margin
        for number, run in enumerate(line.runs):
            spaces = max(round((run.left - reached) / pitch), 1 if number and run.spaced else 0)
            text += " " * min(spaces, _MAX_SPACES) + run.text
            reached = run.right
    return text
