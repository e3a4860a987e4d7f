"""Cuts out the pictures of a page: figures, formulas, ink, and regions in doubt."""

import hashlib
from collections.abc import Callable

from octavo.readers.settings import ReaderSettings
from octavo.schema.draft import DraftBlock, DraftPage, walk
from octavo.schema.public import Box
from octavo.sources.base import Pixels
from octavo.sources.encoding import encode_picture

_PADDING = {"figure": 1.0, "formula": 4.0, "annotation": 2.0}  # points
_DOUBT_PADDING = 3.0


def crop_pictures(page: DraftPage, settings: ReaderSettings, render: Callable[[Box], Pixels]) -> dict[str, bytes]:
    """Give a picture to each block and doubt that lacks one, and return the new files by name."""
    pictures = {}

    def crop(box: Box, padding: float) -> str:
        data, suffix = encode_picture(render(_padded(box, padding, page)))
        name = hashlib.sha256(data).hexdigest()[:16] + suffix
        pictures[name] = data
        return name

    spared = set() if settings.formula_pictures else set(map(id, filter(_is_latex, page.blocks)))
    for block in walk(page.blocks):
        if _needs_picture(block) and id(block) not in spared:
            block.image = block.image or crop(block.box, _PADDING[block.kind])
    for doubt in page.doubts:
        doubt.image = doubt.image or crop(doubt.box, _DOUBT_PADDING)
    return pictures


def picture_names(page: DraftPage) -> list[str]:
    """Return the names of the files that the page refers to."""
    names = [block.image for block in walk(page.blocks)] + [doubt.image for doubt in page.doubts]
    return list(filter(None, names))


def _needs_picture(block: DraftBlock) -> bool:
    return block.kind in _PADDING and (block.kind != "annotation" or block.handwritten or not block.spans)


def _is_latex(block: DraftBlock) -> bool:
    return block.kind == "formula" and len(block.spans) == 1 and block.spans[0].math


def _padded(box: Box, padding: float, page: DraftPage) -> Box:
    """Grow the box, keeping it on the page and at least a point each way."""
    left = min(max(box.left - padding, 0), page.width - 1)
    top = min(max(box.top - padding, 0), page.height - 1)
    right = min(max(box.right + padding, left + 1), page.width)
    bottom = min(max(box.bottom + padding, top + 1), page.height)
    return Box(max(left, 0), max(top, 0), right, bottom)
