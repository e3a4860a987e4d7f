"""Whether a page's text layer says what the page shows."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from octavo.canvas import Canvas, Run
from octavo.model import FailureReason
from octavo.prose import UNREADABLE, reading_length

_MARGIN = 0.12  # of the page: text out here may be a stamp or a header over a scan
_SCAN_COVER = 0.4
_MOST_UNREADABLE = 0.25
_SAMPLE = 120  # words
_SEGMENTS_PER_LETTER = 18

_NO_MEANING = re.compile(f"[{UNREADABLE}\ue000-\uf8ff\U000f0000-\U0010ffff]")
_TOKEN = re.compile(r"[!-~¡-ÿ]*[A-Za-zÀ-ÿ][!-~¡-ÿ]*")
_WORD = re.compile(r"\W*(?:(?:[A-ZÀ-Þ]?[a-zß-ÿ]+|[A-ZÀ-Þ]+s?)[-'/.]?){1,3}\W*\d{0,3}")
_VOWEL = re.compile("[aeiouyAEIOUYÀ-ÿ]")
_HAN = re.compile("[\u3400-\u9fff]")
_MISREAD_NUMBER = re.compile(r"\d[IlOoZq]\d|[IlOZ]\d{2}|\d{2}[IlO]\b|\d[IlO]{2}")


def judge(canvas: Canvas, brightness: Callable[[float], NDArray[np.uint8]]) -> tuple[FailureReason, str] | None:
    """Why the page cannot be read from its text layer, if it cannot. `brightness` renders it at some dpi."""
    text = " ".join([run.text for run in canvas.runs if not run.field])
    if count_unreadable(text) > _MOST_UNREADABLE * (len(text) - text.count(" ")):
        return "garbled", "its fonts do not say which characters their glyphs are"
    if _is_gibberish(" ".join([run.text for run in canvas.runs if not run.style.mono and not run.style.math])):
        return "garbled", "its text layer is not the text that it shows"
    if has_ocr_layer(canvas) and _is_misread(text):
        return "garbled", "it is a scan, and its hidden OCR text is full of errors"
    if canvas.pictures or len(canvas.shapes) > 0:
        body = _body_length(canvas)
        if (
            body < 12
            and _picture_cover(canvas) > (_SCAN_COVER if canvas.runs else 0.05)
            and _shows_writing(canvas, brightness)
        ):
            return "scanned", "it is a picture, with no text layer"
        if _outlined_letters(canvas) > max(12, 4 * body):
            return "outlines", "its text is drawn as shapes"
    return None


def count_unreadable(text: str) -> int:
    return 0 if text.isascii() else len(_NO_MEANING.findall(text))


def has_ocr_layer(canvas: Canvas) -> bool:
    if not canvas.pictures or not canvas.runs or _picture_cover(canvas) < 0.8:
        return False
    return sum(run.style.invisible for run in canvas.runs) > 0.5 * len(canvas.runs)


def _body_length(canvas: Canvas) -> int:
    def in_body(run: Run) -> bool:
        inside = _MARGIN < run.center_y / canvas.height < 1 - _MARGIN and 0.06 < run.center_x / canvas.width < 0.94
        return inside and not run.style.faint and run.turn < 4

    return sum(reading_length(run.text) for run in canvas.runs if in_body(run))


def _picture_cover(canvas: Canvas) -> float:
    """Scanners often cut a page into strips or layers, so overlaps are counted once."""
    covered = np.zeros((32, 32), bool)
    across, down = 32 / canvas.width, 32 / canvas.height
    for picture in canvas.pictures:
        covered[
            round(picture.top * down) : round(picture.bottom * down),
            round(picture.left * across) : round(picture.right * across),
        ] = True
    return float(covered.mean())


def _shows_writing(canvas: Canvas, brightness: Callable[[float], NDArray[np.uint8]]) -> bool:
    """Writing is thin strokes close together, which a logo or a plain cover lacks. A busy photograph may pass."""
    pixels = brightness(72 * 1000 / max(canvas.width, canvas.height)).astype(np.int16)
    before, middle, after = pixels[:, :-4], pixels[:, 2:-2], pixels[:, 4:]
    strokes = (np.minimum(before, after) - middle > 20) | (middle - np.maximum(before, after) > 60)
    begins = strokes[:, 1:] & ~strokes[:, :-1]
    if int((begins.sum(axis=1) >= 10).sum()) >= 4:
        return True
    edges = np.abs(np.diff(pixels, axis=1)) > 40  # large letters have no thin strokes, but many edges in a row
    return int(((edges[:, 1:] & ~edges[:, :-1]).sum(axis=1) >= 30).sum()) >= 4


def _outlined_letters(canvas: Canvas) -> float:
    """Letters vary. A chart's markers are one shape over and over."""
    shapes = Counter(
        (shape.segments, round(shape.width), round(shape.height))
        for shape in canvas.shapes
        if shape.filled and shape.segments >= 8 and (3 < shape.height < 30 or shape.segments > 40 * shape.height)
    )
    most = max(0.25 * shapes.total(), 4)
    return sum(shape[0] * count for shape, count in shapes.items() if count <= most) / _SEGMENTS_PER_LETTER


def _is_gibberish(text: str) -> bool:
    """A wrong Unicode map yields unpronounceable words, or Han characters that nobody uses."""
    if not text.isascii() and len(han := "".join(_HAN.findall(text[:400]))) >= 30:
        return all(len(han.encode(charset, "ignore")) < 1.1 * len(han) for charset in ("gb2312", "big5", "shift_jis"))
    words = [word for match in islice(_TOKEN.finditer(text), _SAMPLE) if len(word := match[0]) > 3]
    if sum(map(len, words)) < 100 or sum(
        word.isalpha() and word.islower() and "e" in word for word in words
    ) > 0.2 * len(words):
        return False
    letters = "".join(filter(str.isalpha, "".join(words)))
    if len(letters) < 0.5 * sum(map(len, words)):
        return sum(map(str.isalnum, text)) < 0.4 * len(
            text.replace(" ", "").replace(".", "").replace("_", "").replace("-", "")
        )
    sound = sum(bool(_WORD.fullmatch(word) and _VOWEL.search(word)) for word in words)
    vowels = len(re.findall("[aeiouAEIOUÀ-ÿ]", letters)) / len(letters)
    return (
        (vowels < 0.2 and sound < 0.75 * len(words)) or (vowels > 0.7) or (vowels < 0.25 and sound < 0.3 * len(words))
    )


def _is_misread(text: str) -> bool:
    words = _TOKEN.findall(text)
    wrong_words = sum(not _WORD.fullmatch(word) for word in words)
    wrong_numbers = sum(bool(_MISREAD_NUMBER.search(word)) for word in words)
    return wrong_words > max(3, 0.35 * len(words)) or wrong_numbers > max(2, 0.12 * len(re.findall(r"\d+", text)))
