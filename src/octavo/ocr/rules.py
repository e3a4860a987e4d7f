"""Finds the straight rules of tables and forms."""

import cv2
import numpy as np
from msgspec import Struct

from octavo.canvas import Rect
from octavo.ocr.pixels import Image, blobs, morph, window

# In ems.
_THICKEST, _SHORTEST_ACROSS, _SHORTEST_DOWN = 0.3, 2.0, 1.25
_BREAK = 0.22  # between dots or dashes, or where the toner failed
_REACH = 0.45
_FAINTEST = 0.07  # against the paper's brightness


class Rules(Struct):
    horizontals: list[Rect]
    verticals: list[Rect]
    mask: Image


def find_rules(shades: Image, strips: list[Rect], em: float) -> Rules:
    text = np.zeros(shades.shape, np.uint8)
    for strip in strips:
        text[window(strip, -0.1 * strip.height)] = 1
    horizontals, across = _level_rules(shades, text, em, _SHORTEST_ACROSS)
    turned, down = _level_rules(cv2.transpose(shades), cv2.transpose(text), em, _SHORTEST_DOWN)
    verticals = [_transposed(rule) for rule in turned]
    rules = Rules(_reaching(horizontals, verticals, em), [], across | cv2.transpose(down))
    rules.verticals = [_transposed(r) for r in _reaching(turned, [_transposed(r) for r in horizontals], em)]
    return rules


def _transposed(rect: Rect) -> Rect:
    return Rect(rect.top, rect.left, rect.bottom, rect.right)


def _level_rules(shades: Image, text: Image, em: float, shortest: float) -> tuple[list[Rect], Image]:
    """Darker than what lies just above and below; or lighter, between two shaded cells."""
    smooth = cv2.blur(shades, (3, 1))
    thickest = max(_THICKEST * em, 4)
    paper, shading = (morph(smooth, step, 1, thickest + 2) for step in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN))
    faintest = cv2.convertScaleAbs(paper, alpha=_FAINTEST, beta=2)
    dark = (cv2.subtract(paper, smooth) > faintest).view(np.uint8)
    unbroken = dark | morph(dark & ~text, cv2.MORPH_CLOSE, _BREAK * em + 1, 1)
    thin = morph(unbroken, cv2.MORPH_OPEN, shortest * em, 1)
    light = (cv2.subtract(smooth, shading) > faintest).view(np.uint8)
    light &= (morph(paper, cv2.MORPH_ERODE, 1, 3 * thickest) < cv2.subtract(smooth, faintest)).view(np.uint8)
    thin |= morph(light & ~text, cv2.MORPH_OPEN, max(shortest, 1.5) * em, 1)

    rules, mask = [], np.zeros_like(thin)
    for place in blobs(morph(thin, cv2.MORPH_CLOSE, _THICKEST * em + 5, 1)):
        pixels = place.pixels()
        rows, lettering = np.nonzero(pixels)[0], text[window(place)][pixels].mean()
        thickness = len(rows) / place.width
        if lettering < 0.72 and place.height < thickest + 0.05 * place.width + 2 and thickness < 2 * thickest:
            middle, half = float(place.top + rows.mean() + 0.5), min(thickness, thickest) / 2
            rules.append(Rect(place.left, middle - half, place.right, middle + half))
            mask[window(place)] |= pixels
    return rules, mask


def _reaching(rules: list[Rect], crossing: list[Rect], em: float) -> list[Rect]:
    """End each rule on the crossing one that it nearly meets."""
    if not crossing:
        return rules
    xs, tops, bottoms = np.array([(rule.center_x, rule.top, rule.bottom) for rule in crossing]).T
    reach = _REACH * em

    def end(x: float, y: float) -> float:
        near = xs[(np.abs(xs - x) < reach) & (tops - reach < y) & (y < bottoms + reach)]
        return float(near[np.abs(near - x).argmin()]) if len(near) else x

    return [Rect(end(r.left, r.center_y), r.top, end(r.right, r.center_y), r.bottom) for r in rules]
