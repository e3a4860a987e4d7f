"""Groups the characters of a line into words, and measures how each is set."""

import re
from itertools import pairwise

import cv2
import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from octavo.ocr.engine import Recognition
from octavo.ocr.glyphs import LineGlyphs, baseline_and_size, place_glyphs, split_at_new_size
from octavo.ocr.ink import Ink
from octavo.ocr.pixels import Reals
from octavo.ocr.punctuation import CLOSING_MARKS, pad_wide_marks, restore_dashes, restore_separators, without_strays
from octavo.ocr.spacing import find_spaces, fixed_pitch
from octavo.ocr.thresholds import CERTAIN_CONFIDENCE
from octavo.schema.canvas import even_edges
from octavo.schema.geometry import Rect
from octavo.text.scripts import has_cjk

_MIN_SUPERSCRIPT_RISE = 0.24  # ems above the baseline

_MAY_BE_RAISED = re.compile(r"[\da-ehin]")
_SUPERSCRIPTS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")

_MIN_SUPERSCRIPT_HEIGHT = 0.25  # ems: less is a speck or a quotation mark
_MAX_SUPERSCRIPT_HEIGHT = 0.62  # ems: more is a digit of full size
_SCHARR_GAIN = 32  # of OpenCV's filter
_MAX_STEM_SLOPE = 0.6  # of an edge from the vertical, to count as part of an upright stroke
_MIN_COLOR_COVER = 0.7  # of full ink: paler pixels are mixed with the paper's colour
_MIN_CHROMA = 60  # levels between the channels: with less, ink is black
_TINT_LEVEL = 0xC0  # of a channel that is on


class OcrWord(Rect, eq=False):
    """Text between spaces, or in Chinese between punctuation marks. The box is that of its ink."""

    text: str
    edges: Reals
    centers: Reals  # where the recognizer saw each character
    confidences: Reals
    spaced: bool = True
    raised: bool = False
    mass: float = 0  # of its ink
    outline: float = 0  # the length of the ink's edge; twice the mass over this is the width of a stroke
    slant: float = 0

    @classmethod
    def spread(cls, text: str, place: Rect) -> "OcrWord":
        """Return a word whose characters share a box equally."""
        edges = even_edges(place, len(text))
        return cls(*place.box, text, edges, edges.mean(axis=1), np.ones(len(text)))

    def part(self, start: int, stop: int, left: float, right: float) -> "OcrWord":
        """Return some of the characters, kept between `left` and `right`."""
        edges, rows = self.edges[start:stop].clip(left, right), slice(start, stop)
        cut = replace(
            self, text=self.text[rows], edges=edges, centers=self.centers[rows], confidences=self.confidences[rows]
        )
        cut.left, cut.right = float(edges[0, 0]), float(edges[-1, 1])
        cut.spaced = self.spaced or start > 0
        return cut


class TextLine(Struct, eq=False):
    """Words of one size on one baseline, in pixels, with what was measured of them."""

    words: list[OcrWord]
    baseline: float
    size: float
    support: int = 0  # how many characters showed the size
    jitter: float = 0  # how far its characters stray from one baseline and one size, in ems
    confidence: float = 1
    contrast: float = 1
    color: int = 0
    pitch: float = 0  # of its characters, if that is fixed
    handwritten: bool = False
    script: str = ""  # its name, if the recognizer cannot write it
    languages: str = ""  # whose data Tesseract then read it with. With none, its words are U+FFFD

    @property
    def text(self) -> str:
        return "".join(f" {word.text}" if word.spaced else word.text for word in self.words).strip()


def measure_line(recognition: Recognition, ink: Ink) -> list[TextLine]:
    """Return a recognised line as measured words.

    It becomes several lines where its size changes, as from a printed label to what is written after it.
    """
    glyphs = place_glyphs(recognition, ink)
    if glyphs is None:
        return []
    sums = _column_sums(ink)
    color = _tint(ink)
    lines = []
    for part in split_at_new_size(glyphs):
        baseline, size, support, jitter = baseline_and_size(part, ink)
        part = without_strays(part, baseline, size) if support > 1 else part
        part.text = restore_dashes(part, size)
        part.text = restore_separators(part, size)
        pad_wide_marks(part.text, part.edges, size)
        pitch = fixed_pitch(part, size)
        spaced = find_spaces(part, size, monospaced=bool(pitch))
        raised = _raised(part, baseline, size, support)
        line = TextLine(
            words=_words(part, spaced, raised, sums, ink),
            baseline=baseline + ink.top,
            size=size,
            support=support,
            jitter=jitter,
            confidence=float(part.confidences.mean()),
            contrast=ink.contrast,
            color=color,
            pitch=pitch,
        )
        lines.append(line)
    return lines


def measure_rough_line(recognition: Recognition, ink: Ink) -> list[TextLine]:
    """Return a line of handwriting or of worn print as it was read: its ink is no guide to its letters and spaces.

    Only a printed label before it is set apart.
    """
    glyphs = place_glyphs(recognition, ink, need_ink=False)
    if glyphs is None:
        return []
    first, *rest = split_at_new_size(glyphs)
    has_label = rest and (first.text.endswith(":") or first.confidences.min() > CERTAIN_CONFIDENCE)
    has_label = has_label and baseline_and_size(first, ink)[1] < baseline_and_size(rest[0], ink)[1]
    lines = []
    for part in [first, glyphs.part(len(first.text), len(glyphs.text))] if has_label else [glyphs]:
        baseline, size, support, jitter = baseline_and_size(part, ink)
        lines.append(replace(plain_line(part, ink, baseline, size, support), jitter=jitter))
    return lines


def plain_line(glyphs: LineGlyphs, ink: Ink, baseline: float, size: float, support: int) -> TextLine:
    """Return a line with just the spaces that were read, for letters whose shapes are not known here."""
    words = _words(glyphs, glyphs.after_space.tolist(), [False] * len(glyphs.text), _column_sums(ink), ink)
    confidence = float(glyphs.confidences.mean())
    return TextLine(words, baseline + ink.top, size, support, 0, confidence, ink.contrast, _tint(ink))


def _words(glyphs: LineGlyphs, spaced: list[bool], raised: list[bool], sums: Reals, ink: Ink) -> list[OcrWord]:
    text, edges = glyphs.text.translate(_SUPERSCRIPTS), glyphs.edges
    starts = [
        i
        for i in range(len(text))
        if not i or spaced[i] or raised[i] != raised[i - 1] or _follows_closing_mark(text, i)
    ]
    limits = (edges + np.array([-0.5, 1.5])).astype(int).clip(0, sums.shape[1] - 1)
    each = sums[:, limits[:, 1]] - sums[:, limits[:, 0]]
    words = []
    for start, stop in pairwise([*starts, len(text)]):
        # Digits among Han characters are set in another face, whose weight says nothing.
        weighed = [i for i in range(start, stop) if has_cjk(text[i])] or list(range(start, stop))
        mass, outline, lean, steepness = each[:, weighed].sum(axis=1).tolist()
        words.append(
            OcrWord(
                left=float(edges[start, 0] + ink.left),
                top=float(glyphs.tops[start:stop].min() + ink.top),
                right=float(edges[stop - 1, 1] + ink.left),
                bottom=float(glyphs.bottoms[start:stop].max() + ink.top),
                text=text[start:stop],
                edges=edges[start:stop] + ink.left,
                centers=glyphs.centers[start:stop] + ink.left,
                confidences=glyphs.confidences[start:stop],
                spaced=spaced[start],
                raised=raised[start],
                mass=mass,
                outline=outline,
                slant=lean / (steepness + 1e-6),
            )
        )
    return words


def _raised(glyphs: LineGlyphs, baseline: float, size: float, support: int) -> list[bool]:
    """Return whether each character is a superscript."""
    lifts, heights = (baseline - glyphs.bottoms) / size, (glyphs.bottoms - glyphs.tops) / size
    is_small = (heights > _MIN_SUPERSCRIPT_HEIGHT) & (heights < _MAX_SUPERSCRIPT_HEIGHT)
    raised = (lifts > _MIN_SUPERSCRIPT_RISE) & is_small & (support > 1)
    raised &= [bool(_MAY_BE_RAISED.match(character)) for character in glyphs.text]
    for index in range(len(raised) - 2, -1, -1):  # inside a word, it is only a letter whose cell caught half of it
        if glyphs.text[index : index + 2].isalpha() and not glyphs.after_space[index + 1]:
            raised[index] &= raised[index + 1]
    return [bool(high) or each in "⁰¹²³⁴⁵⁶⁷⁸⁹" for each, high in zip(glyphs.text, raised, strict=True)]


def _follows_closing_mark(text: str, index: int) -> bool:
    return text[index - 1] in CLOSING_MARKS and text[index] not in CLOSING_MARKS


def _column_sums(ink: Ink) -> Reals:
    """Return four running totals over the ink's columns.

    They are its mass, the length of its edge, and two whose ratio is the slant of its upright strokes.
    """
    rows = slice(max(ink.rows[0] - 2, 0), ink.rows[1] + 2)
    cover = ink.cover[rows] * cv2.dilate(ink.mask[rows].view(np.uint8), np.ones((3, 3), np.uint8))
    across, down = cv2.Scharr(cover, -1, 1, 0) / _SCHARR_GAIN, cv2.Scharr(cover, -1, 0, 1) / _SCHARR_GAIN
    upright = np.abs(down) < _MAX_STEM_SLOPE * np.abs(across)
    sums = cover, cv2.magnitude(across, down), across * down * upright, across * across * upright
    return np.pad(np.cumsum([each.sum(axis=0) for each in sums], axis=1, dtype=float), ((0, 0), (1, 0)))


def _tint(ink: Ink) -> int:
    """Return the ink's colour as one of six, or black. A scan cannot tell finer shades apart."""
    color = cv2.mean(ink.image, (ink.mask & (ink.cover > _MIN_COLOR_COVER)).view(np.uint8))[:3]
    low, high = min(color), max(color)
    if high - low < _MIN_CHROMA:
        return 0
    return int.from_bytes(bytes(_TINT_LEVEL * int(channel > (low + high) / 2) for channel in color))
