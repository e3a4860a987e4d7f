"""Groups the lines of one column into paragraphs."""

from octavo.layout.context import PageContext
from octavo.layout.text.block_start import LineBreak, opens_block
from octavo.layout.text.lines import Line, TextColumn
from octavo.layout.thresholds import DISPLAY_TYPE, HEADLINE_TYPE
from octavo.text.numbering import is_label, read_label
from octavo.text.patterns import ends_in_leader
from octavo.text.scripts import has_cjk
from octavo.text.sentences import ends_clause, ends_sentence, is_dangling
from octavo.text.typesetting import INDENT, is_full_line

# Between baselines, in ems.
_USUAL_LEADING, _LOOSE_LEADING = 1.45, 2.1  # assumed where the page shows none; loose for CJK, or in mid-sentence
_EXTRA_SPACE = 0.22  # beyond the leading, which parts two paragraphs
_MAX_PUSH, _MAX_PUSHED_LEADING = 0.9, 2.6  # where a tall formula pushes two lines of one sentence apart
_MAX_CODE_LEADING = 3.2  # a listing goes on past blank lines
_MAX_DISPLAY_LEADING = 1.75  # between the lines of one title
_DOUBLE_SPACING = 1.5  # a ratio: the page's leading is no guide to a paragraph that is set this much tighter

# Along the line, in ems.
_TURNED_REACH = 0.6  # between lines of text at an angle
_MAX_OUTDENT = 3  # a line that ends this far left of the last one's start is not under it
_MIN_PAGE_NUMBER_GAP = 2  # before the number that ends a contents entry with no leader
_MAX_CENTER_SHIFT = 0.4  # between the centres of centred lines
_HANG_SLACK = 1.1  # between a hanging line and the text after its label
_MAX_RAG = 6  # the room that a line may leave and still run on: one long word
_MAX_SHORT_LINE_RAG = 8  # the same in a narrow column, in mid-sentence

# Finding a measure that is narrower than the column, as in a quotation or beside a picture. In ems.
_AT_EDGE = 2  # a line that ends this near the column's edge uses all of it
_MEASURE_LINES = 3  # lines above and below that show the measure
_SAME_LEFT = 2.5  # between their left edges, which allows for an indent
_JUSTIFIED = 0.12  # between the right edges of justified lines
_RAGGED, _MIN_RAGGED_LINES = 3, 4  # between those of ragged lines, and how many must agree

# The share by which two sizes in one paragraph may differ.
_SAME_SIZE, _SAME_MEASURED_SIZE, _SAME_GUESSED_SIZE = 0.07, 0.15, 0.35

_MAX_HEADING_LINES = 2
_MIN_CAPITALS_LENGTH = 12  # characters: fewer capitals may be an abbreviation
_MIN_TELLING_RUN = 4  # characters: a shorter run is a mark or a symbol, and says nothing of the paragraph's size
_MIN_TITLE_WIDTH, _MIN_WRAPPED_WIDTH = 0.4, 0.6  # of the next line's, for a line of a title and of a sentence


def lines_to_paragraphs(lines: list[Line], column: TextColumn, context: PageContext) -> list[list[Line]]:
    """Group a column's lines, given from top to bottom."""
    paragraphs = [[lines[0]]]
    for index in range(1, len(lines)):
        if _continues(paragraphs[-1], lines, index, column, context):
            paragraphs[-1].append(lines[index])
        else:
            paragraphs.append([lines[index]])
    return paragraphs


def is_code(line: Line, context: PageContext) -> bool:
    return line.runs[0].style.mono and not context.typewritten and line.mono


def _continues(paragraph: list[Line], lines: list[Line], index: int, column: TextColumn, context: PageContext) -> bool:
    """Return whether the line at `index` continues the paragraph above it."""
    last, line = paragraph[-1], lines[index]
    em = last.size
    if line.runs[0].turn or last.runs[0].turn:
        return line.runs[0].turn == last.runs[0].turn and last.touches(line, _TURNED_REACH * em)
    if is_code(paragraph[0], context) and is_code(last, context):
        still_code = is_code(line, context) or (line.runs[0].style.mono and line.style.mono)
        return still_code and line.baseline - last.baseline < _MAX_CODE_LEADING * em

    mid_sentence = (line.text[0].islower() or bool(line.runs[0].formula)) and not ends_clause(last.text)
    if not _are_one_size(last, line, context, mid_sentence=mid_sentence):
        return False
    if not _could_follow(last, line) or _is_spaced_off(paragraph, line, context, mid_sentence=mid_sentence):
        return False

    centered = _are_centered_together(last, line)
    room = _right_edge(lines, index - 1, column) - last.right
    full = is_full_line(room, line.first_word, em, room_before=last.left - column.left if centered else 0)
    at = LineBreak(paragraph, line, full, mid_sentence)
    if opens_block(at) or (is_code(line, context) and not full):
        return False
    if (
        last.style is not line.style
        and _style_changes(at)
        and not (context.is_scan and _may_be_mismeasured(at, context))
    ):
        return False
    is_shifted = not centered and abs(line.left - last.left) > INDENT * em
    if is_shifted and (not _may_shift(at) or _is_first_line(lines, index, column)):
        return False

    if full:
        return True
    if em > DISPLAY_TYPE * context.em or (centered and last.bold):
        close = line.baseline - last.baseline < _MAX_DISPLAY_LEADING * em
        if _is_subtitle(last, line):
            return False
        return close and not ends_clause(last.text) and (centered or last.width > _MIN_TITLE_WIDTH * line.width)
    could_wrap = last.width > _MIN_WRAPPED_WIDTH * line.width and (last.is_long or room < _MAX_SHORT_LINE_RAG * em)
    return (mid_sentence or _stops_short(last)) and could_wrap


def _is_subtitle(last: Line, line: Line) -> bool:
    """Return whether a line in lower case stands under a title in capitals."""
    if not last.text.isupper() or len(last.text) < _MIN_CAPITALS_LENGTH or is_dangling(last.text):
        return False
    return sum(map(str.islower, line.text)) > len(line.text) / 2 and not is_label(last.text) and " " in last.text


def _stops_short(line: Line) -> bool:
    """Return whether running text ends with a hyphen or a word such as "the", so that more must follow."""
    return (
        line.is_long
        and line.text.removesuffix("-")[-1].isalpha()
        and is_dangling(line.text)
        and not ends_clause(line.text)
    )


def _are_one_size(last: Line, line: Line, context: PageContext, *, mid_sentence: bool) -> bool:
    """Return whether two lines are in one size. A scan's sizes are measured, or in its hidden text only guessed."""
    runs_on = mid_sentence or (last.is_long and line.is_long and not ends_clause(last.text))
    slack = _SAME_GUESSED_SIZE if last.style.invisible and runs_on else _SAME_SIZE
    if context.is_scan and runs_on and last.is_long and abs(last.right - line.right) < _AT_EDGE * last.size:
        slack = _SAME_MEASURED_SIZE
    return abs(line.size - last.size) <= slack * last.size or _shares_size(last, line)


def _could_follow(last: Line, line: Line) -> bool:
    """Return whether a line is under the last one, and that one is no contents entry."""
    if line.left > last.right or line.right < last.left - _MAX_OUTDENT * last.size or ends_in_leader(last.text):
        return False
    runs = last.runs
    ends_with_page = (
        len(runs) > 1 and runs[-1].text.isdigit() and runs[-1].left - runs[-2].right > _MIN_PAGE_NUMBER_GAP * last.size
    )
    return not ends_with_page or line.text[0].islower()


def _is_spaced_off(paragraph: list[Line], line: Line, context: PageContext, *, mid_sentence: bool) -> bool:
    """Return whether more space stands above a line than between the lines of a paragraph."""
    last = paragraph[-1]
    em, pitch = last.size, line.baseline - last.baseline
    if line.has_formula and min(run.top for run in line.runs) - last.bottom < _EXTRA_SPACE * em:
        return False  # only a tall formula has pushed it down
    leading = context.leading.get(em, 0)
    if len(paragraph) > 1:
        own = last.baseline - paragraph[-2].baseline
        if len(paragraph) > 2 and pitch > own + _EXTRA_SPACE * em and ends_sentence(last.text):
            return True
        leading = own if leading > _DOUBLE_SPACING * own else max(leading, own)
    leading = leading or (_LOOSE_LEADING if mid_sentence or has_cjk(last.text) else _USUAL_LEADING) * em
    if pitch <= leading + _EXTRA_SPACE * em:
        return False
    return not (mid_sentence and pitch < min(leading + _MAX_PUSH * em, _MAX_PUSHED_LEADING * em))


def _shares_size(last: Line, line: Line) -> bool:
    """Return whether either line has words in the other's main size, which small capitals or code can change."""
    return any(run.style.size == last.size and len(run.text) >= _MIN_TELLING_RUN for run in line.runs) or any(
        run.style.size == line.size and len(run.text) >= _MIN_TELLING_RUN for run in last.runs[-2:]
    )


def _right_edge(lines: list[Line], index: int, column: TextColumn) -> float:
    """Return where a line had to break: the column's edge, unless its neighbours show a narrower measure."""
    line = lines[index]
    em = line.size
    if column.right - line.right < _AT_EDGE * em or not line.is_long:
        return column.right
    rights = [
        other.right
        for other in lines[max(index - _MEASURE_LINES, 0) : index + _MEASURE_LINES + 1]
        if other.size == em
        and other.is_long
        and abs(other.left - line.left) < _SAME_LEFT * em
        and not ends_clause(other.text)
    ]
    needed = 2 if line.text.isascii() else 3  # CJK characters are all one width, so lines often end level by chance
    if sum(abs(right - line.right) < _JUSTIFIED * em for right in rights) >= needed:
        return line.right
    widest = max(rights, default=0)
    return widest if sum(widest - right < _RAGGED * em for right in rights) >= _MIN_RAGGED_LINES else column.right


def _are_centered_together(one: Line, other: Line) -> bool:
    return abs(one.center_x - other.center_x) < _MAX_CENTER_SHIFT * one.size < abs(one.left - other.left)


def _style_changes(at: LineBreak) -> bool:
    """Return whether a line is wholly in another weight, slope, face or colour, as a heading or the line after is."""
    paragraph, line, full, mid_sentence = at
    last = paragraph[-1]
    before, after = last.runs[-1].style, line.runs[0].style
    if last.bold != line.bold and last.style.bold != line.style.bold:
        if last.bold:
            hangs = len(paragraph) == 1 and line.left - last.left > INDENT * line.size and last.is_long
            return not (full and (after.bold or mid_sentence or (hangs and line.text[0].isdigit())))
        return not (full and (before.bold or not ends_clause(last.text)))
    if after.bold and not before.bold and paragraph[0].runs[0].style == after and ends_sentence(last.text):
        return True  # the next of a series of run-in headings
    if not mid_sentence and _ends_heading(paragraph, line):
        return True
    leaves_italics = last.style.italic and before.italic and not (after.italic or line.style.italic)
    if leaves_italics and not line.text[0].islower() and read_label(last.text):
        return True
    if mid_sentence or (full and not ends_clause(last.text)):
        return False
    return _faces(last).isdisjoint(_faces(line))


def _may_be_mismeasured(at: LineBreak, context: PageContext) -> bool:
    """Return whether a change of weight on a scan is likelier an error: inside a headline, or inside a sentence."""
    paragraph, line, full, _ = at
    last = paragraph[-1]
    if ends_clause(last.text) or last.style.color != line.style.color:
        return False
    is_headline = last.size == line.size > HEADLINE_TYPE * context.em
    is_running = (len(paragraph) > 1 and not paragraph[-2].bold) or (last.is_long and "。" in last.text)
    return is_headline or (full and is_running)


def _ends_heading(paragraph: list[Line], line: Line) -> bool:
    """Return whether a line or two share no font, colour and size with the next, so that filling the line is chance."""
    if len(paragraph) > _MAX_HEADING_LINES or line.style.invisible or is_dangling(paragraph[-1].text):
        return False
    above = {(run.style.font, run.style.color, run.style.size) for each in paragraph for run in each.runs}
    is_plain = not (
        line.style.mono or line.style.math or line.style.italic or line.runs[0].link or line.runs[0].against
    )
    is_same_script = bool(has_cjk(paragraph[-1].text)) == bool(has_cjk(line.text))
    shares_face = any((run.style.font, run.style.color, run.style.size) in above for run in line.runs)
    return bool(line.style.font) and is_plain and is_same_script and not shares_face and not paragraph[-1].mono


def _faces(line: Line) -> set[tuple[bool, int, str]]:
    return {(run.style.italic, run.style.color, run.style.font) for run in line.runs}


def _may_shift(at: LineBreak) -> bool:
    """Return whether the left edge may move here inside one paragraph.

    It moves after a first line, and around a picture. Any other new indent starts a paragraph.
    """
    paragraph, line, full, mid_sentence = at
    first, last = paragraph[0], paragraph[-1]
    moves_left = line.left < last.left
    unfinished = mid_sentence or (full and not ends_clause(last.text))
    if len(paragraph) > 1:
        return mid_sentence or (unfinished and moves_left and abs(last.left - first.left) < INDENT * last.size)
    if moves_left or unfinished:
        return True
    label = read_label(last.text)
    start = last.x_of(len(label.text) + 1) if label else last.runs[min(1, len(last.runs) - 1)].left
    return abs(line.left - start) < _HANG_SLACK * line.size and start > last.left


def _is_first_line(lines: list[Line], index: int, column: TextColumn) -> bool:
    """Return whether a line is indented, and runs on into one that is not."""
    line, following = lines[index], lines[min(index + 1, len(lines) - 1)]
    runs_on = (
        following.text[0].islower() and not ends_clause(line.text) and column.right - line.right < _MAX_RAG * line.size
    )
    is_indented = line.left - following.left > INDENT * line.size
    return runs_on and is_indented and not line.text[0].islower() and not read_label(following.text)
