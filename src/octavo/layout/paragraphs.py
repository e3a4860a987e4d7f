"""Groups the lines of one flow into paragraphs."""

import re
from collections import defaultdict
from itertools import pairwise

from octavo.layout.columns import Flow
from octavo.layout.lines import Line
from octavo.layout.sheet import Sheet
from octavo.numbering import CHECKBOXES, read_label
from octavo.prose import ends_clause, ends_sentence, has_cjk, is_caption, is_source_note

_USUAL_LEADING, _WIDEST_LEADING = 1.45, 2.9
_EXTRA_SPACE = 0.22  # beyond the leading, which parts two paragraphs
_INDENT = 0.7
_SAME_SIZE = 0.07
_DISPLAY_SIZE = 1.18  # times the body size: type this large is broken for sense, not to fill the line

has_leader = re.compile(r"(?:[.·…_‥․] ?){4,} ?[-–\w]{1,9}$|……\s*\d+$").search


def measure_leading(flows: list[list[Line]]) -> dict[float, float]:
    """For each size, the usual distance between two lines of one sentence."""
    pitches = defaultdict(list)
    for lines in flows:
        for one, other in pairwise(lines):
            pitch = other.baseline - one.baseline
            wraps = one.size == other.size and one.is_long and one.right > other.right - 6 * one.size
            if wraps and 0.8 * one.size < pitch < _WIDEST_LEADING * one.size and not ends_clause(one.text):
                if other.text[0].islower() or (has_cjk(one.text[-1]) and one.right > other.right - one.size):
                    pitches[one.size].append(pitch)
    return {size: _widest_usual(sorted(found)) for size, found in pitches.items()}


def _widest_usual(pitches: list[float]) -> float:
    """A double-spaced page may have single-spaced notes and quotations in the same type."""
    middle = pitches[len(pitches) // 2]
    return pitches[-1] if pitches[-1] > 1.6 * pitches[0] and pitches[-1] > 1.5 * middle else middle


def group_paragraphs(lines: list[Line], flow: Flow, sheet: Sheet) -> list[list[Line]]:
    groups = [[lines[0]]]
    for index in range(1, len(lines)):
        if _carries_on(groups[-1], lines, index, flow, sheet):
            groups[-1].append(lines[index])
        else:
            groups.append([lines[index]])
    return groups


def is_code(line: Line, sheet: Sheet) -> bool:
    return line.runs[0].style.mono and not sheet.typewritten and line.mono


def _carries_on(group: list[Line], lines: list[Line], index: int, flow: Flow, sheet: Sheet) -> bool:
    last, line = group[-1], lines[index]
    em = last.size
    pitch = line.baseline - last.baseline
    if line.runs[0].turn or last.runs[0].turn:
        return line.runs[0].turn == last.runs[0].turn and last.touches(line, 0.6 * em)
    if is_code(group[0], sheet) and is_code(last, sheet):
        if is_code(line, sheet) or (line.runs[0].style.mono and line.style.mono):
            return pitch < 3.2 * em
        return False
    if abs(line.size - em) > _SAME_SIZE * em and not _shares_size(last, line):
        return False
    if line.left > last.right or line.right < last.left - 3 * em or has_leader(last.text[-30:]):
        return False

    if ends_with_page_number(last) and not line.text[0].islower():
        return False

    mid_sentence = line.text[0].islower() and not ends_clause(last.text)
    leading = sheet.leading.get(em, 0)
    if len(group) > 1:
        own = last.baseline - group[-2].baseline
        leading = own if leading > 1.5 * own else max(leading, own)
    if not leading:
        leading = (2.1 if mid_sentence or has_cjk(last.text) else _USUAL_LEADING) * em
    if pitch > leading + _EXTRA_SPACE * em and not (mid_sentence and pitch < min(leading + 0.9 * em, 2.6 * em)):
        return False
    if len(group) > 2 and pitch > last.baseline - group[-2].baseline + _EXTRA_SPACE * em and ends_sentence(last.text):
        return False

    room = _right_edge(lines, index - 1, flow) - last.right
    centered = _centered_together(last, line)
    full = room < 2.2 * em or room + (last.left - flow.left if centered else 0) < line.first_word + 1.2 * em
    if _opens_block(line, group, full):
        return False
    if is_code(line, sheet) and not full:
        return False
    if last.style is not line.style and _changes_voice(last, line, full, mid_sentence):
        return False

    shift = line.left - last.left
    if abs(shift) > _INDENT * em and not centered:
        if not _may_shift(group, line, shift, full, mid_sentence) or _is_first_line(lines, index, flow):
            return False
    if full:
        return True
    if em > _DISPLAY_SIZE * sheet.em or (centered and last.bold):
        return not ends_clause(last.text) and pitch < 1.75 * em and (centered or last.width > 0.4 * line.width)
    return mid_sentence and last.width > 0.6 * line.width and (last.is_long or room < 8 * em)


def _shares_size(last: Line, line: Line) -> bool:
    """Small capitals, or a long stretch of code, can change a line's main size inside a paragraph."""
    return any(run.style.size == last.size and len(run.text) > 3 for run in line.runs) or any(
        run.style.size == line.size and len(run.text) > 3 for run in last.runs[-2:]
    )


def _right_edge(lines: list[Line], index: int, flow: Flow) -> float:
    """Where a line had to break: the column's edge, unless its neighbours show a narrower measure."""
    line = lines[index]
    if flow.right - line.right < 2 * line.size or not line.is_long:
        return flow.right
    near = [other for other in lines[max(index - 3, 0) : index + 4] if other.size == line.size and other.is_long]
    near = [other for other in near if abs(other.left - line.left) < 2.5 * line.size and not ends_clause(other.text)]
    if sum(abs(other.right - line.right) < 0.12 * line.size for other in near) >= (2 if line.text.isascii() else 3):
        return line.right
    widest = max((other.right for other in near), default=0)
    return widest if sum(widest - other.right < 3 * line.size for other in near) >= 4 else flow.right


def _centered_together(one: Line, other: Line) -> bool:
    return abs(one.center_x - other.center_x) < 0.4 * one.size < abs(one.left - other.left)


def _opens_block(line: Line, group: list[Line], full: bool) -> bool:
    """Whether the line begins with a bullet, a number or a caption's label, and not with a reference to one."""
    last, first = group[-1], group[0]
    text = line.text
    ended = not full or ends_clause(last.text)
    if text[0] in CHECKBOXES or text[0] in "□√" or any(run.field for run in line.runs):
        return True
    if starts_with_note_mark(line):
        return ended or starts_with_note_mark(first)
    label = read_label(text)
    if label is None:
        return ended and bool(is_caption(text) or is_source_note(text))
    if label.form == "bullet":
        return ended or label.text not in "-–*→" or first.text[0] == label.text
    if label.form == "bare":
        return not full or (ended and line.left < last.left - _INDENT * line.size)
    tabbed = (
        len(line.runs) > 1
        and line.runs[0].text == label.text
        and line.runs[1].left - line.runs[0].right > 0.6 * line.size
    )
    is_indented_style = first.left - line.left > 1.5 * line.size and (last is first or abs(last.left - line.left) < 1)
    if full and is_indented_style and line.is_long and not (tabbed or line.bold or ends_sentence(last.text)):
        return False
    opener = read_label(first.text)
    if opener and abs(line.left - first.left) < 1.2 * line.size:
        hangs = last.left > first.left + _INDENT * line.size or last is first
        if hangs and {r.scheme for r in opener.readings} & {r.scheme for r in label.readings}:
            return True
    if label.form == "division" and full and not line.bold and abs(line.left - last.left) < _INDENT * line.size:
        return False
    return ended or tabbed or (line.bold and (opener is not None or not last.bold))


def starts_with_note_mark(line: Line) -> bool:
    mark = line.runs[0]
    return line.baseline - mark.baseline > 0.15 * line.size and mark.style.size < 0.9 * line.size and len(mark.text) < 5


def _changes_voice(last: Line, line: Line, full: bool, mid_sentence: bool) -> bool:
    """A line wholly in another weight, slope, face or colour is a heading or follows one."""
    before, after = last.runs[-1].style, line.runs[0].style
    if last.bold != line.bold and last.style.bold != line.style.bold:
        if last.bold:
            return not (full and (after.bold or mid_sentence))
        return not (full and (before.bold or not ends_clause(last.text)))
    leaves_italics = last.style.italic and before.italic and not (after.italic or line.style.italic)
    if leaves_italics and not line.text[0].islower() and read_label(last.text):
        return True
    if full and (mid_sentence or not ends_clause(last.text)):
        return False
    looks = [{(run.style.italic, run.style.color, run.style.font) for run in each.runs} for each in (last, line)]
    return not looks[0] & looks[1] and not mid_sentence


def _may_shift(group: list[Line], line: Line, shift: float, full: bool, mid_sentence: bool) -> bool:
    """The left edge moves after a paragraph's first line, or around a picture, but a new indent starts a paragraph."""
    last = group[-1]
    unfinished = mid_sentence or (full and not ends_clause(last.text))
    if len(group) > 1:
        return mid_sentence or (unfinished and shift < 0 and abs(last.left - group[0].left) < _INDENT * last.size)
    if shift < 0 or unfinished:
        return True
    label = read_label(last.text)
    start = last.x_of(len(label.text) + 1) if label else last.runs[min(1, len(last.runs) - 1)].left
    return abs(line.left - start) < 1.1 * line.size and start > last.left


def _is_first_line(lines: list[Line], index: int, flow: Flow) -> bool:
    """An indented line that runs on into one that is not."""
    line, following = lines[index], lines[min(index + 1, len(lines) - 1)]
    runs_on = following.text[0].islower() and not ends_clause(line.text) and flow.right - line.right < 6 * line.size
    return (
        runs_on
        and line.left - following.left > _INDENT * line.size
        and not line.text[0].islower()
        and not read_label(following.text)
    )


def ends_with_page_number(line: Line) -> bool:
    """As a contents entry with no leader does."""
    return (
        len(line.runs) > 1 and line.runs[-1].text.isdigit() and line.runs[-1].left - line.runs[-2].right > 2 * line.size
    )
