"""Sets aside the ink of plain words, which the line recognizer has read better than glyph by glyph, and at no cost."""

import re
from collections.abc import Iterator

import numpy as np

from octavo.math.characters import FUNCTIONS, SHORT_WORDS
from octavo.math.symbols import Face, Symbol
from octavo.ocr.formulas.pieces import Piece
from octavo.ocr.pixels import Reals
from octavo.ocr.words import OcrWord, TextLine
from octavo.schema.geometry import Rect, scaled
from octavo.text.patterns import ANSWER_LETTERS, is_answer_letter

_LETTER = "a-zß-öø-ÿĀ-žа-я"
_WORD = re.compile(rf"""[("“‘\[]?((?:[A-ZÀ-ÞА-Я]|[{_LETTER}])[{_LETTER}'’-]*|[A-Z]{{5,}})[-.,;:!?)\]"”’]*""")
_ABBREVIATION = re.compile(r"\(?(?:[A-Za-z]\.[a-z]\.|(?:Ex|Eq|Fig|No|Art)\.[\d.]*|Ex|etc\.|viz\.),?")
_ADDRESS = re.compile(r"www\.|https?:|\w@\w+\.|\w\.(?:com|org|net|edu|gov)\b")
_LABEL = re.compile(r"(?:[A-H]|\d{1,3})[.．、]|[(（](?:\d{1,2}\.?|[ivx]{2,4})[)）]")
_FIRST_CHOICES = set(ANSWER_LETTERS[:4])
_ASCENDING = re.compile("[^acegmnopqrsuvwxyz.,:;-]")
_APPLIED_NAMES = re.compile(rf"(?:[dnxy]?(?:{'|'.join(FUNCTIONS)}|mod)[a-dnuvxyz]?)+")  # as in "sinx" and "nlogn"
_VOWEL = re.compile("[aeiouyà-ÿа-я]", re.IGNORECASE)
_WIDE = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af、。"
_HAN = re.compile(f"[{_WIDE}][{_WIDE}，：；]*")
_LIKE_SIGNS = frozenset("一二三十丁卜工士土口人入八厂〇、。・，")  # what the recognizer makes of bars and operators
_DESCENDING = re.compile(r"[gjpqyQJf,;()\[\]çßа-я]")

_MIN_CONFIDENCE, _MIN_HAN_CONFIDENCE = 0.8, 0.7  # of a word's characters, on average
_MIN_LETTERS = 3  # a shorter word may as well be a product, unless it is a common one among other words
_LONG_WORD = 9  # letters: a shorter word beside an operator may be a name with a script
_MIN_HAN = 8  # characters on a page: fewer are misread signs
_SAME_SIZE = 0.2  # of a line's size: a word that differs by less has been measured badly
_MAX_UPRIGHT_SLANT, _MIN_ITALIC_SLANT = 0.02, 0.055
# In ems.
_MARGIN = 0.24  # around a word's box
_HAN_REACH = 0.42, 0.6  # from where the recognizer saw a character to its edge: the least and the most
_HAN_HEIGHT, _HAN_DROP, _MIN_HAN_SIZE = 0.95, 0.12, 0.45
_LABEL_SPACE = 0.9  # before a label that does not begin its line
_ASCENDER, _X_HEIGHT, _DESCENDER = 0.7, 0.47, 0.2
_MAX_DROP, _MAX_RISE = 0.09, 0.2  # of a letter's foot from the baseline: more is a script's
_MIN_STROKE = 0.45  # the width of a bar or a sign, which is part of no word
_MIN_SCRIPT_HEIGHT = 0.25
_SIGNS = frozenset("=+−<>≤≥×/")


def split_prose(lines: list[TextLine], pieces: list[Piece], zoom: float) -> tuple[list[Symbol], list[Piece]]:
    """Return the plain words as symbols, and the pieces that are part of none. `zoom` scales the lines to those."""
    boxes = np.array([piece.box for piece in pieces]).reshape(-1, 4) / zoom
    x, y = (boxes[:, 0] + boxes[:, 2]) / 2, (boxes[:, 1] + boxes[:, 3]) / 2
    has_han = sum(len(han) for line in lines for han in _HAN.findall(line.text) if len(han) > 2) >= _MIN_HAN
    has_choices = {line.words[0].text for line in lines} >= _FIRST_CHOICES
    is_taken, symbols = np.zeros(len(pieces), bool), []
    for line in lines:
        margin = _MARGIN * line.size
        for text, place, is_italic in (*_words_of(line, has_choices), *(_han_of(line) if has_han else ())):
            inside = (np.abs(x - place.center_x) < place.width / 2) & (np.abs(y - place.center_y) < place.height / 2)
            inside &= (boxes[:, 1] > place.top - margin) & (boxes[:, 3] < place.bottom + margin)
            is_choice = is_answer_letter(text.rstrip("."))
            measures = (_measured_han if _HAN.match(text) else _measured)(text, boxes[inside], line.size)
            if measures or not _is_plain(text):
                is_taken |= inside
                baseline, size = (each * zoom for each in measures or (line.baseline, line.size))
                label = text.rstrip(".") + "." if is_choice else text  # a bare letter would pass for a variable
                symbols.append(Symbol(*scaled(place, zoom), label, baseline, size, Face(is_italic), rough=True))
    return symbols, [piece for piece, taken in zip(pieces, is_taken.tolist(), strict=True) if not taken]


def _words_of(line: TextLine, has_choices: bool) -> Iterator[tuple[str, Rect, bool]]:
    """Yield the text and the place of what reads as a word or a label, and whether it is italic."""
    words = line.words
    is_long = [_is_long_word(word) for word in words]
    for index, word in enumerate(words):
        is_italic = word.slant > _MIN_ITALIC_SLANT
        is_among_words = any(is_long[max(index - 2, 0) : index] + is_long[index + 1 : index + 3])
        is_plausible = is_among_words or word.text.istitle() or len(word.text.rstrip(".,")) >= _MIN_LETTERS
        is_word = is_long[index] or (_is_short_word(word) and is_plausible)
        is_first = not index or word.left - words[index - 1].right > _LABEL_SPACE * line.size
        is_choice = has_choices and is_answer_letter(word.text) and not _is_beside_operator(line, index)
        if is_first and (is_choice or _LABEL.fullmatch(word.text)) and not (is_italic and word.text[0].islower()):
            yield word.text, word, False
        elif (
            _ABBREVIATION.fullmatch(word.text)
            or _ADDRESS.search(word.text)
            or (is_word and not (_is_beside_operator(line, index) and (is_italic or len(word.text) < _LONG_WORD)))
        ):
            yield word.text, word, is_italic


def _han_of(line: TextLine) -> Iterator[tuple[str, Rect, bool]]:
    """Yield each stretch of Chinese, Japanese or Korean in the same way."""
    top, bottom = line.baseline - 0.9 * line.size, line.baseline + 0.2 * line.size
    for index, word in enumerate(line.words):
        following = "".join([each.text for each in line.words[index + 1 : index + 2]])
        for han in _HAN.finditer(word.text):
            start, stop = han.span()
            goes_on = _HAN.match(word.text[start:] + following)
            is_sign = _LIKE_SIGNS.issuperset(goes_on[0] if goes_on else "")
            if word.confidences[start:stop].mean() > _MIN_HAN_CONFIDENCE and not is_sign:
                first, last = word.centers[start], word.centers[stop - 1]  # its edges may take in a sign beside it
                left = first - np.clip(first - word.edges[start, 0], *np.multiply(_HAN_REACH, line.size))
                right = last + np.clip(word.edges[stop - 1, 1] - last, *np.multiply(_HAN_REACH, line.size))
                yield han[0], Rect(left, top, right, bottom), False


def _is_plain(text: str) -> bool:
    """Return whether a text is a word of letters, which may yet prove to be a formula with its scripts flattened."""
    return bool(_WORD.fullmatch(text)) and not (_LABEL.fullmatch(text) or is_answer_letter(text))


def _is_long_word(word: OcrWord) -> bool:
    match = _WORD.fullmatch(word.text)
    if not match or word.confidences.mean() < _MIN_CONFIDENCE or not _VOWEL.search(letters := match[1]):
        return False
    if _APPLIED_NAMES.fullmatch(letters):
        return False
    return len(letters) >= _MIN_LETTERS + (word.slant > _MIN_ITALIC_SLANT)


def _is_short_word(word: OcrWord) -> bool:
    letters = word.text.rstrip(".,").lower()
    is_upright_pair = (
        len(letters) == 2 and letters.isalpha() and _VOWEL.search(letters) and word.slant < _MAX_UPRIGHT_SLANT
    )
    return bool(letters in SHORT_WORDS or is_upright_pair) and word.confidences.mean() > _MIN_CONFIDENCE


def _is_beside_operator(line: TextLine, index: int) -> bool:
    before, after = line.words[index - 1].text[-1] if index else "", line.words[index + 1 : index + 2]
    return before in _SIGNS or any(word.text[0] in _SIGNS for word in after)


def _measured_han(text: str, boxes: Reals, size: float) -> tuple[float, float] | None:
    """Return the baseline and size of Chinese from its ink, since a fraction beside it inflates its line."""
    if not len(boxes) or _LIKE_SIGNS.issuperset(text):
        return None
    own = (boxes[:, 3].max() - boxes[:, 1].min()) / _HAN_HEIGHT
    if not _MIN_HAN_SIZE < own / size < 1 + _SAME_SIZE:
        return None
    return boxes[:, 3].max() - _HAN_DROP * own, size if own / size > 1 - _SAME_SIZE else own


def _measured(text: str, boxes: Reals, size: float) -> tuple[float, float] | None:
    """Return a word's baseline and size, or None if more of its ink is off that line than its letters explain."""
    is_low = boxes[:, 3] - boxes[:, 1] <= _MIN_SCRIPT_HEIGHT * size
    has_stroke = np.any(is_low & (boxes[:, 2] - boxes[:, 0] > _MIN_STROKE * size)) and "-" not in text
    if has_stroke or not len(boxes := boxes[~is_low]):
        return None
    feet, descending = np.sort(boxes[:, 3]), len(_DESCENDING.findall(text))
    baseline = float(feet[max(len(feet) - descending - 1, 0) // 2])
    raised = boxes[boxes[:, 3] < baseline - (_MAX_RISE if descending else _MAX_DROP) * size]
    spare = sum(mark in "\"“”‘’'-?!" for mark in text) + max(len(boxes) - len(text), 0)  # the latter are broken letters
    if np.count_nonzero(feet > baseline + _MAX_DROP * size) > descending or len(raised) > spare:
        return None
    if len(feet) <= descending:  # its letters touch, so none shows the baseline
        baseline -= _DESCENDER * size * bool(descending)
    own = (baseline - boxes[:, 1].min()) / (_ASCENDER if _ASCENDING.search(text) else _X_HEIGHT)
    if len(text) < _MIN_LETTERS and _is_plain(text) and own / size < 1 - _SAME_SIZE:  # a script, as in the "an" of aₙ
        return None
    return baseline, size if abs(own / size - 1) < _SAME_SIZE else float(own)
