"""Whether a line begins with a bullet, a number or a label of its own, and not with a reference to one."""

from typing import NamedTuple

from octavo.layout.text.lines import Line
from octavo.layout.thresholds import ROUNDING, SCRIPT_TYPE
from octavo.text.numbering import CHECKBOXES, Label, read_label
from octavo.text.patterns import is_caption, is_source_note
from octavo.text.sentences import ends_clause, ends_sentence
from octavo.text.typesetting import INDENT

_MIN_MARK_RISE = 0.15  # ems above the baseline, of a footnote's mark
_MAX_MARK_LENGTH = 4  # characters, as in "12,3"
_MIN_TAB = 0.6  # ems after a number: wider than any word space
_MIN_FIRST_LINE_INDENT = 1.5  # ems, in a paragraph that begins indented
_SIBLING_SLACK = 1.2  # ems between the left edges of numbers that are set flush right, as "9." and "10."
_AMBIGUOUS_BULLETS = "-–*→"  # these also occur inside a sentence


class LineBreak(NamedTuple):
    """A line, and the paragraph above that it might continue."""

    paragraph: list[Line]
    line: Line
    full: bool  # the paragraph's last line had no room for another word
    mid_sentence: bool  # that line ends no clause, and this one begins in lower case


def is_form_line(line: Line) -> bool:
    """Return whether a line begins with a checkbox or holds a form field."""
    return line.text[0] in CHECKBOXES + "□√" or line.has_field


def opens_block(at: LineBreak) -> bool:
    """Return whether the line's first characters begin a block: a mark, a bullet, a number or a caption's label."""
    paragraph, line, full, _ = at
    first, last, text = paragraph[0], paragraph[-1], line.text
    if is_form_line(line):
        return True
    if _starts_with_raised_mark(line):
        return _has_ended(at) or _starts_with_raised_mark(first)
    label = read_label(text)
    if label is None:
        return _has_ended(at) and bool(is_caption(text) or is_source_note(text))
    if label.form == "bullet":
        return _has_ended(at) or label.text not in _AMBIGUOUS_BULLETS or first.text[0] == label.text
    if label.form == "bare":
        return not full or (_has_ended(at) and line.left < last.left - INDENT * line.size)
    return _number_opens_block(label, at)


def _has_ended(at: LineBreak) -> bool:
    return not at.full or ends_clause(at.paragraph[-1].text)


def _starts_with_raised_mark(line: Line) -> bool:
    mark = line.runs[0]
    return (
        line.baseline - mark.baseline > _MIN_MARK_RISE * line.size
        and mark.style.size < SCRIPT_TYPE * line.size
        and len(mark.text) <= _MAX_MARK_LENGTH
    )


def _number_opens_block(label: Label, at: LineBreak) -> bool:
    """Return whether a number such as "(a)" or "Section 2" labels the line, and is not one that a sentence cites."""
    paragraph, line, full, _ = at
    first, last, em, runs = paragraph[0], paragraph[-1], line.size, line.runs
    tabbed = len(runs) > 1 and runs[0].text == label.text and runs[1].left - runs[0].right > _MIN_TAB * em
    # Where paragraphs begin indented, a number at the margin is in mid-sentence.
    at_margin = first.left - line.left > _MIN_FIRST_LINE_INDENT * em and (
        last is first or abs(last.left - line.left) < ROUNDING
    )
    if full and at_margin and line.is_long and not (tabbed or line.bold or ends_sentence(last.text)):
        return False
    opener = read_label(first.text)
    hangs = last is first or last.left > first.left + INDENT * em
    if opener and hangs and abs(line.left - first.left) < _SIBLING_SLACK * em and _are_siblings(opener, label):
        return True
    if label.form == "division" and full and not line.bold and abs(line.left - last.left) < INDENT * em:
        return False
    return _has_ended(at) or tabbed or (line.bold and (opener is not None or not last.bold))


def _are_siblings(one: Label, other: Label) -> bool:
    return bool(one.schemes & other.schemes) or one.form == other.form == "division"
