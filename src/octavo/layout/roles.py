"""What a block is, where that depends on its neighbours: footnotes, nested lists, captions, run-on paragraphs."""

import re

from octavo.canvas import Rect
from octavo.draft import DraftBlock
from octavo.layout.sheet import Sheet
from octavo.numbering import read_label
from octavo.prose import is_caption

_NOTE_MARK = re.compile(r"(?:\d{1,3}[.)]? ?(?=[^\d.,%)])|[*†‡§¶①-⑳]|注 ?\d*[:：])")
_CAPTION_REACH = 5.0
_NESTING_STEP = 0.6


def mark_footnotes(blocks: list[DraftBlock], sheet: Sheet) -> None:
    """In one flow: small type at the foot, under a short rule or led by a raised mark."""
    start = len(blocks)
    while start and blocks[start - 1].setting and blocks[start - 1].kind != "caption":
        start -= 1
    if not blocks or blocks[-1].box.bottom < 0.6 * sheet.height:
        return
    for index in range(start, len(blocks)):
        block, setting = blocks[index], blocks[index].setting
        if setting is None or setting.space_above < 0.3:
            continue
        above = [other.setting.size for other in blocks[:index] if other.setting and other.setting.lines > 1]
        if setting.size > 0.95 * max([*above, sheet.em]):
            continue
        if any(other.setting and other.setting.size > 1.08 * setting.size for other in blocks[index:]):
            continue
        raised, numbered = block.spans[0].script == "super", bool(_NOTE_MARK.match(block.text))
        follows_table = index and blocks[index - 1].table and setting.space_above < 2.5
        ruled = _has_separator(block, blocks[index - 1].box.bottom if index else 0, sheet)
        if not follows_table and (
            raised or ruled or (numbered and setting.space_above > 1.2 and block.box.top > 0.7 * sheet.height)
        ):
            for note in blocks[index:]:
                note.kind, note.marker = "footnote", None
            return


def _has_separator(block: DraftBlock, ceiling: float, sheet: Sheet) -> bool:
    left, top = block.box.left, block.box.top
    return any(
        max(ceiling + 0.3 * sheet.em, top - 2.5 * sheet.em) < rule.top < top + 1
        and abs(rule.left - left) < 4 * sheet.em
        and 2 * sheet.em < rule.width < 0.36 * sheet.width
        for rule in sheet.horizontals
    )


def nest_lists(blocks: list[DraftBlock]) -> None:
    """Give each item of one flow its depth. Text that is indented under an item belongs to it."""
    open_items: list[tuple[float, set[str]]] = []
    for block in blocks:
        setting = block.setting
        if setting is None:
            continue
        if block.kind == "list_item" and (label := read_label(block.text)):
            schemes = {reading.scheme for reading in label.readings} or {label.text}
            while open_items and _closes(open_items, setting.indent, schemes):
                open_items.pop()
            open_items.append((setting.indent, schemes))
            block.level = len(open_items)
        elif open_items:
            while open_items and min(setting.indent, setting.hang) < open_items[-1][0] + _NESTING_STEP:
                open_items.pop()
            if open_items and block.kind in ("code", "paragraph") and not setting.centered:
                block.level = len(open_items)
            else:
                open_items.clear()


def _closes(open_items: list[tuple[float, set[str]]], indent: float, schemes: set[str]) -> bool:
    """Whether a new item is a sibling or an elder of the innermost open one."""
    shift = indent - open_items[-1][0]
    if shift > _NESTING_STEP and not (schemes & open_items[-1][1] and shift < 1.3):
        return False
    return shift < -1.3 or any(schemes & known for _, known in open_items) or len(open_items) > 4


def tie_captions(blocks: list[DraftBlock], em: float) -> None:
    targets = [(index, block) for index, block in enumerate(blocks) if block.kind in ("table", "figure")]
    taken: set[int] = set()
    for block in blocks:
        if block.kind != "caption" or not (label := is_caption(block.text)):
            continue
        place, choices = Rect(*block.box), []
        for index, target in targets:
            other = Rect(*target.box)
            distance = max(-place.overlap_y(other), 0) + 2 * max(-place.overlap_x(other), 0)
            if distance < _CAPTION_REACH * em:
                wrong_kind = bool(label["table"]) != (target.kind == "table")
                choices.append((wrong_kind, index in taken, distance, index))
        if choices:
            block.caption_of = min(choices)[-1]
            taken.add(block.caption_of)
        elif block.setting and block.setting.lines > 3:
            block.kind = "paragraph"
