"""Drops the ragged edge of an upright rule, which is read as punctuation of the line beside it."""

from octavo.ocr.words import OcrWord, TextLine
from octavo.schema.geometry import Rect
from octavo.text.patterns import RULE_MARKS

_MAX_RULE_GAP = 0.15  # ems from the mark to the rule
_MIN_TEXT_GAP = 0.25  # ems from the mark to its line: true punctuation stands closer


def drop_rule_marks(lines: list[TextLine], verticals: list[Rect]) -> None:
    """Remove such a mark from either end of each line."""
    for line in lines if verticals else ():
        for end in (0, -1):
            word = line.words[end]
            if word.text[end] in RULE_MARKS and len(line.text) > 2 and _is_on_rule(line, end, verticals):
                if len(word.text) == 1:
                    del line.words[end]
                else:
                    line.words[end] = _without_end(word, end)


def _is_on_rule(line: TextLine, end: int, verticals: list[Rect]) -> bool:
    edges = [pair for word in line.words for pair in word.edges.tolist()]
    (left, right), gap = edges[end], edges[-1][0] - edges[-2][1] if end else edges[1][0] - edges[0][1]
    mark = Rect(left, line.words[end].top, right, line.words[end].bottom)
    return gap > _MIN_TEXT_GAP * line.size and any(rule.touches(mark, _MAX_RULE_GAP * line.size) for rule in verticals)


def _without_end(word: OcrWord, end: int) -> OcrWord:
    start, stop = (0, len(word.text) - 1) if end else (1, len(word.text))
    return word.part(start, stop, word.left, word.right)
