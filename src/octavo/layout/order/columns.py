"""Splits a region at its gutters, into columns that each read straight down."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from math import inf
from operator import itemgetter

from msgspec.structs import replace

from octavo.layout.context import PageContext
from octavo.layout.order.channels import Band, Channel, bands_to_channels, items_to_bands
from octavo.layout.order.gutters import (
    MIN_COLUMN_ROWS,
    Sides,
    are_parallel_texts,
    are_prose_columns,
    are_separate_blocks,
    are_side_headings,
    are_text_columns,
    is_prose,
)
from octavo.layout.order.headlines import find_tiers, widen_headlines
from octavo.layout.text.lines import Item, Line, TextColumn, blocks_in, by_baseline, by_top, lines_in
from octavo.layout.thresholds import MIN_GUTTER
from octavo.text.scripts import has_cjk
from octavo.text.sentences import ends_clause

_USUAL_GUTTER = 2  # ems: assumed beside a column of short lines
_SECTION_GAP = 3.0  # ems of white space that end a set of columns
_MAX_LINE_GAP = 0.6  # of a line's height, between two lines of one paragraph
_MAX_CENTER_SHIFT = 0.4  # ems between the centres of centred lines
_NEAR_BANDS = 2  # that hold the last line of each side, where their lines are not level
_MAX_TITLE_BANDS = 2  # above a set of columns, on the left alone
_MAX_SIDE_HEADING_SHARE = 0.5  # of the number of lines beside them
_MIN_COLUMN_ITEMS = 3  # a stray word or two is no column
_MAX_CREDITS = 4  # more turned lines are a passage, or the headings of a table
_MAX_CHOICES = 5  # of gutters that are compared for one cut
_MIN_TABLE_ROWS, _MAX_CELL_LINES = 3, 16  # of a table whose cells hold running text
_MAX_DEPTH = 12  # of splits within splits: bounds the work on scattered text

# The right edge of the page's text.
_MAX_OVERFULL_LINES = 2  # that stick out past it
_SAME_RIGHT = 2  # ems between the ends of lines that reach it
_MIN_AGREEING, _MIN_AGREEING_NARROW = 3, 6  # lines that must reach it; more, if that leaves a wide margin
_NARROW_TEXT = 0.78  # of the page's width: an edge further left leaves a wide margin
_USUAL_RIGHT = 0.85  # of the page's width: assumed where the lines show no edge

GutterTest = Callable[[list[Band], Channel, range, PageContext], bool]  # is the channel a gutter in these bands?


def text_area(items: list[Item], context: PageContext) -> TextColumn:
    """Return all the items as one column, between the margins of the page's text.

    Running text shows those best: tables overhang them, and a page of short lines never reaches them.
    """
    lines = lines_in(items)
    left = min([item.left for item in lines or items])
    rights = sorted((line.right for line in lines if line.is_long), reverse=True)
    for index, right in enumerate(rights[: _MAX_OVERFULL_LINES + 1]):
        needed = _MIN_AGREEING if right > _NARROW_TEXT * context.width else _MIN_AGREEING_NARROW
        if sum(right - other < _SAME_RIGHT * context.em for other in rights[index : index + needed]) >= needed:
            return TextColumn(items, left, right)
    return TextColumn(items, left, max([min(context.width - left, _USUAL_RIGHT * context.width), *rights[:1]]))


def split_text_columns(region: TextColumn, context: PageContext) -> list[TextColumn]:
    """Return a region's columns in reading order, leaving whole whatever may be a table."""
    if not (context.is_scan and (widened := widen_headlines(region.items, context.em))):
        return _split_upright(region, context, _parts_text_columns)
    originals = {wide: line for line, wide in widened.items()}
    region = replace(region, items=[widened.get(item, item) for item in region.items])
    columns = _split_upright(region, context, _parts_text_columns)
    return [replace(column, items=[originals.get(item, item) for item in column.items]) for column in columns]


def split_side_by_side(column: TextColumn, context: PageContext) -> list[TextColumn]:
    """Return the parts of a column in reading order, once its tables are placed blocks and cannot be cut."""
    return _split_upright(column, context, _parts_blocks)


def _split_upright(region: TextColumn, context: PageContext, is_gutter: GutterTest) -> list[TextColumn]:
    """Split a region without its turned lines, then give each to the nearest item's column.

    A picture's credit often runs up the gutter beside it.
    """
    turned = [line for line in lines_in(region.items) if line.runs[0].turn]
    upright = [item for item in region.items if item not in turned] if turned else region.items
    if not upright or len(turned) > _MAX_CREDITS:
        return _split(region, context, is_gutter, depth=0)
    columns = _split(TextColumn(upright, region.left, region.right), context, is_gutter, depth=0)
    for line in turned:
        nearest = min(columns, key=lambda column: min(_distance(line, item) for item in column.items))
        nearest.items.append(line)
    return columns


def _distance(one: Item, other: Item) -> float:
    return max(-one.overlap_x(other), 0) + max(-one.overlap_y(other), 0)


def _parts_text_columns(bands: list[Band], channel: Channel, group: range, context: PageContext) -> bool:
    items = bands[group.start].items
    if len(group) == 1 and not blocks_in(items) and len(set(map(by_baseline, items))) < _MIN_COLUMN_ITEMS:
        return False  # one row of a table, most often
    sides = _sides(bands[group.start : group.stop], channel.x)
    return bool(sides.left and sides.right) and are_text_columns(sides, context)


def _parts_blocks(bands: list[Band], channel: Channel, group: range, context: PageContext) -> bool:
    sides = _sides(bands[group.start : group.stop], channel.x)
    if not (sides.left and sides.right):
        return False
    if group.stop < channel.stop:  # the right side alone may go on for another line
        below = bands[group.stop]
        if below.is_right_of(channel.x) and _is_next_line(below, bands[group.stop - 1].bottom):
            sides.right += below.items
    return are_separate_blocks(sides, context)


def _split(region: TextColumn, context: PageContext, is_gutter: GutterTest, depth: int) -> list[TextColumn]:
    """Cut a region along its best gutter, and then each part in the same way."""
    if len(region.items) < 2 or depth > _MAX_DEPTH:
        return [region]
    bands = items_to_bands(region.items)
    if len(bands) == len(region.items):
        return [region]
    if context.is_scan and (tiers := find_tiers(bands, context)):
        stories = [replace(region, items=_items(bands[a:b])) for a, b in pairwise([0, *tiers, len(bands)])]
        return [leaf for story in stories for leaf in _split(story, context, is_gutter, depth + 1)]
    if not (best := _best_gutters(bands, context, is_gutter)):
        return [region]
    x, gutters = best
    parts: list[TextColumn] = []
    done = 0
    for gutter in gutters:
        parts.append(TextColumn(_items(bands[done : gutter.start]), region.left, region.right))
        parts += _sides_to_columns(_sides(bands[gutter.start : gutter.stop], x), region, context)
        done = gutter.stop
    parts.append(TextColumn(_items(bands[done:]), region.left, region.right))
    return [leaf for part in parts if part.items for leaf in _split(part, context, is_gutter, depth + 1)]


def _best_gutters(bands: list[Band], context: PageContext, is_gutter: GutterTest) -> tuple[float, list[range]] | None:
    """Return the place and the bands of the tallest gutter, among those whose ends cut the fewest paragraphs in two.

    Under a headline that spans some of the columns, the tallest gutter of all would cut off the heads of the others.
    """
    choices: list[tuple[int, float, list[range]]] = []
    for channel in bands_to_channels(bands, MIN_GUTTER * context.em):
        if choices and (not choices[-1][0] or len(choices) == _MAX_CHOICES):
            break
        if gutters := _find_gutters(bands, channel, context, is_gutter):
            ends = {end for gutter in gutters for end in (gutter.start, gutter.stop) if 0 < end < len(bands)}
            choices.append((sum(_count_cut_paragraphs(bands, end) for end in ends), channel.x, gutters))
    return min(choices, key=itemgetter(0))[1:] if choices else None


def _count_cut_paragraphs(bands: list[Band], index: int) -> int:
    """Count the sentences that run from above the band at `index` into it, or into the one after."""
    upper, lower = _items(bands[max(index - _NEAR_BANDS, 0) : index]), _items(bands[index : index + _NEAR_BANDS])
    top = bands[index].top
    nearest = [line for line in lines_in(upper) if top - line.bottom < line.size]
    return sum(_runs_across([line], [item for item in lower if item.overlap_x(line) > 0]) for line in nearest)


def _sides_to_columns(sides: Sides, region: TextColumn, context: PageContext) -> tuple[TextColumn, TextColumn]:
    """Return a column for each side. Short lines do not show its width, so it reaches to whatever is beside it."""
    left, right = _column_around(sides.left), _column_around(sides.right)
    if not is_prose(lines_in(sides.left), min_lines=2):
        left.right = max(left.right, right.left - _USUAL_GUTTER * context.em)
    if not is_prose(lines_in(sides.right), min_lines=2):
        right.right = max(right.right, region.right)
    return left, right


def _column_around(items: list[Item]) -> TextColumn:
    return TextColumn(items, min([item.left for item in items]), max([item.right for item in items]))


def _items(bands: Sequence[Band]) -> list[Item]:
    return [item for band in bands for item in band.items]


def _sides(bands: Sequence[Band], x: float) -> Sides:
    items = _items(bands)
    return Sides([item for item in items if item.left < x], [item for item in items if item.left >= x], x)


def _find_gutters(bands: list[Band], channel: Channel, context: PageContext, is_gutter: GutterTest) -> list[range]:
    """Return the ranges of bands over which the channel is a gutter."""
    x = channel.x
    groups = _group_bands(bands, channel, context)
    found = [group for group in groups if is_gutter(bands, channel, group, context)]
    whole = _sides(bands[channel.start : channel.stop], x)
    if found and is_gutter is _parts_text_columns and _are_table_rows(bands, groups, x):
        return []
    if len(found) < len(groups) and are_parallel_texts(whole, context):
        return [group for group in groups if all(_has_side(bands[group.start : group.stop], x))]
    if found:
        found = _extend_along_text(bands, found, groups, x)
    elif len(groups) >= MIN_COLUMN_ROWS and are_prose_columns(whole, context):
        found = [range(channel.start, channel.stop)]  # columns that were drawn row by row
    else:
        return []
    gutters: list[range] = []
    for group, limit in zip(found, [*(later.start for later in found[1:]), channel.stop], strict=True):
        floor = gutters[-1].stop if gutters else channel.start
        gutters.append(range(_extend_up(bands, group.start, floor, x), _extend_down(bands, group.stop, limit, x)))
    return gutters


def _are_table_rows(bands: list[Band], groups: list[range], x: float) -> bool:
    """Return whether the groups are rows of three cells or more, drawn in turn. Two tall cells look like columns."""
    parts = [bands[group.start : group.stop] for group in groups]
    if any(len(part) > _MAX_CELL_LINES or blocks_in(_items(part)) for part in parts):
        return False
    rows = [part for part in parts if all(_has_side(part, x)) and any(len(band.items) > 2 for band in part)]
    return len(rows) >= max(_MIN_TABLE_ROWS, len(parts) / 3)


def _has_side(bands: list[Band], x: float) -> tuple[bool, bool]:
    sides = _sides(bands, x)
    return bool(sides.left), bool(sides.right)


def _extend_along_text(bands: list[Band], found: list[range], groups: list[range], x: float) -> list[range]:
    """Return the gutters, each grown over the groups that a sentence of either side runs on into."""
    tied = [[groups[0]]]
    for above, group in pairwise(groups):
        upper, lower = (
            _sides(bands[above.start : above.stop][-_NEAR_BANDS:], x),
            _sides(bands[group.start :][:_NEAR_BANDS], x),
        )
        halves = (upper.left, lower.left), (upper.right, lower.right)
        if any(_runs_across(*half) for half in halves) or all(_are_centered_stack(*half) for half in halves):
            tied[-1].append(group)
        else:
            tied.append([group])
    return [range(each[0].start, each[-1].stop) for each in tied if any(group in found for group in each)]


def _runs_across(upper: list[Item], lower: list[Item]) -> bool:
    """Return whether the lowest of the upper items is a line whose sentence goes on in the highest of the lower."""
    last, first = max(upper, key=by_top, default=None), min(lower, key=by_top, default=None)
    if not isinstance(last, Line) or not isinstance(first, Line) or last.overlap_x(first) <= 0:
        return False
    is_next = first.top - last.bottom < _MAX_LINE_GAP * last.size and first.style == last.style
    may_go_on = first.is_long or first.text[0].islower() or bool(has_cjk(last.text[-1])) or ends_clause(first.text)
    return is_next and last.is_long and not ends_clause(last.text) and may_go_on


def _are_centered_stack(upper: list[Item], lower: list[Item]) -> bool:
    """Return whether the lower items stand close under the upper and centred on them, as a title does under a name."""
    if not upper or not lower or not isinstance(last := max(upper, key=by_top), Line):
        return False
    first = min(lower, key=by_top)
    is_centered = abs(first.center_x - last.center_x) < _MAX_CENTER_SHIFT * last.size < abs(first.left - last.left)
    return is_centered and first.top - last.bottom < last.size


def _is_next_line(band: Band, bottom_above: float) -> bool:
    return band.top - bottom_above < _MAX_LINE_GAP * (band.bottom - band.top)


def _group_bands(bands: list[Band], channel: Channel, context: PageContext) -> list[range]:
    """Cut a channel's bands into the groups that are judged one by one.

    A cut falls wherever all above was drawn before all below, under a title, and above each side heading.
    """
    inside, x, em = bands[channel.start : channel.stop], channel.x, context.em
    cuts = _breaks_in_order(inside) if context.drawn_in_order else _breaks_in_space(inside, x, em)
    cuts -= _under_top_figure(inside, x)
    first_right = next((i for i, band in enumerate(inside) if not band.is_left_of(x)), 0)
    cuts.update(
        i for i in range(1, min(first_right, _MAX_TITLE_BANDS) + 1) if _gap_above(inside, i) > _SECTION_GAP * em
    )
    if len(cuts) < len(inside) - 1:
        sides = _sides(inside, x)
        if len(sides.left) < _MAX_SIDE_HEADING_SHARE * len(sides.right) and are_side_headings(sides):
            headed = [not band.is_right_of(x) for band in inside]
            cuts = {i for i in range(1, len(inside)) if headed[i] != headed[i - 1]}
    edges = [channel.start, *(channel.start + cut for cut in sorted(cuts)), channel.stop]
    return [range(start, stop) for start, stop in pairwise(edges)]


def _under_top_figure(bands: list[Band], x: float) -> set[int]:
    """Return the indexes down to where the right column's text begins, if a figure stands at its head.

    A figure has no place in the drawing order, so the left column's lines beside it only seem to have come first.
    """
    right = ((i, item) for i, band in enumerate(bands) for item in band.items if item.left >= x)
    first_text = next((i for i, item in right if item.order is not None), 0)
    first_figure = next((i for i, band in enumerate(bands[:first_text]) if not band.is_left_of(x)), first_text)
    below = _sides(bands[first_text:], x) if first_figure < first_text else None
    if below and all(is_prose(lines_in(side), MIN_COLUMN_ROWS) for side in (below.left, below.right)):
        return set(range(first_figure + 1, first_text + 1))
    return set()


def _gap_above(bands: list[Band], index: int) -> float:
    return bands[index].top - bands[index - 1].bottom


def _breaks_in_order(bands: list[Band]) -> set[int]:
    """Return the indexes at which all the bands above were drawn before all those below."""
    latest = list(accumulate([band.last_drawn for band in bands], max))
    earliest = list(accumulate([band.first_drawn for band in reversed(bands)], min))[::-1]
    return {i for i in range(1, len(bands)) if latest[i - 1] <= earliest[i]}


def _breaks_in_space(bands: list[Band], x: float, em: float) -> set[int]:
    """Return the indexes under a wide space right across the page, or all of them if one side is nearly empty."""
    sides = _sides(bands, x)
    is_one_sided = any(len(side) < _MIN_COLUMN_ITEMS and not blocks_in(side) for side in (sides.left, sides.right))
    if is_one_sided and len(bands) > MIN_COLUMN_ROWS:
        return set(range(1, len(bands)))
    return {i for i in range(1, len(bands)) if _gap_above(bands, i) > _SECTION_GAP * em}


def _extend_up(bands: list[Band], start: int, floor: int, x: float) -> int:
    """Return where a gutter starts with the top of a left column that begins higher: under the widest gap there."""
    first = start
    while first > floor and bands[first - 1].is_left_of(x):
        first -= 1
    starts = [i for i in range(first, start) if not i or not _count_cut_paragraphs(bands, i)]
    return max([*starts, start], key=lambda i: round(_gap_above(bands, i)) if i else inf)


def _extend_down(bands: list[Band], stop: int, limit: int, x: float) -> int:
    """Return where a gutter stops with the foot of a longer right column, or the rest of a paragraph on the left."""
    while stop < limit:
        band = bands[stop]
        above = max((item.bottom for item in _items(bands[max(stop - 2, 0) : stop]) if item.left < x), default=-inf)
        if not (band.is_right_of(x) or (band.is_left_of(x) and _is_next_line(band, above))):
            break
        stop += 1
    return stop
