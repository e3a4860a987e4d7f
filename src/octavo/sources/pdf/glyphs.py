"""A page's visible characters as parallel arrays."""

from typing import Any, Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from octavo.schema.canvas import Style
from octavo.sources.pdf import native
from octavo.sources.pdf.fonts import Font
from octavo.sources.pdf.native import Bools, Floats, Ints
from octavo.sources.pdf.space import Transform

NEVER_SPACE, NO_SPACE, GUESSED_SPACE, REAL_SPACE = -1, 0, 1, 2


class Glyphs(Struct):
    """One row for each character. Spaces have no rows: they are noted on the character that follows."""

    document: Any
    text_page: Any
    space: Transform
    codes: Ints
    indexes: Ints  # in the text page
    boxes: Floats  # left, top, right, bottom, in the viewer's space
    spaces: Ints
    unmapped: Bools  # the font has no Unicode for it, so the code is the font's own
    owners: Ints  # an index into the arrays below, which have one row for each text object
    handles: Ints
    font_handles: Ints
    frames: Floats  # the first four numbers of the matrix from ems to the PDF's own space
    origins: Floats
    angles: Floats
    turns: Ints
    sizes: Floats
    style_ids: Ints
    styles: list[Style]
    fonts: list[Font]  # one for each style

    def take(self, rows: Ints | Bools) -> "Glyphs":
        """Return these rows of the characters. The text objects are shared."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return replace(
            self,
            codes=self.codes[rows],
            indexes=self.indexes[rows],
            boxes=self.boxes.T.take(rows, axis=1).T,  # each edge stays in one piece, which is faster to work on
            spaces=self.spaces[rows],
            unmapped=self.unmapped[rows],
            owners=self.owners[rows],
        )

    def rewrite(self, texts: dict[int, str]) -> "Glyphs":
        """Return the glyphs with these rows' characters replaced. The letters of a ligature share its box."""
        counts = np.ones(len(self.codes), np.int64)
        counts[list(texts)] = list(map(len, texts.values()))
        sources = np.repeat(np.arange(len(counts)), counts)
        glyphs = self.take(sources)
        glyphs.spaces[1:][sources[1:] == sources[:-1]] = NO_SPACE
        changed = np.isin(sources, list(texts))
        glyphs.codes[changed] = [ord(character) for row in sorted(texts) for character in texts[row]]
        if not (blank := glyphs.codes == ord(" ")).any():
            return glyphs
        glyphs.spaces[1:][blank[:-1]] = REAL_SPACE
        return glyphs.take(~blank)

    def outlines(self, rows: list[int]) -> Floats:
        """Return the left, bottom, right and top of each of these glyphs' outlines, in ems from its origin."""
        indexes, frames = self.indexes[rows].tolist(), self.frames[self.owners[rows]].reshape(-1, 2, 2)
        corners = native.char_inks(self.text_page, indexes).reshape(-1, 2, 2)
        centers = corners.mean(axis=1) - native.char_origins(self.text_page, indexes)
        middle = np.einsum("ri,rij->rj", centers, np.linalg.pinv(frames))
        reach = np.einsum("ri,rij->rj", np.abs(corners[:, 1] - corners[:, 0]) / 2, np.linalg.pinv(np.abs(frames)))
        return np.hstack((middle - reach, middle + reach))

    def has_style(self, trait: Literal["italic", "mono", "math", "invisible"]) -> Bools:
        """Return whether each character's style has a trait."""
        if not any(traits := [getattr(style, trait) for style in self.styles]):
            return np.zeros(len(self.codes), bool)
        found: Bools = np.array(traits)[self.style_ids][self.owners]
        return found

    def restyle(self, owners: Ints, **changes: bool) -> None:
        """Give these text objects a changed copy of their style."""
        for style_id in set(self.style_ids[owners].tolist()):
            self.style_ids[owners[self.style_ids[owners] == style_id]] = len(self.styles)
            self.styles.append(replace(self.styles[style_id], **changes))
            self.fonts.append(self.fonts[style_id])


def of_previous(flags: Bools) -> Bools:
    """Return for each row the flag of the row before it."""
    previous = np.zeros(len(flags), bool)
    previous[1:] = flags[:-1]
    return previous


def enclosing_boxes(boxes: Floats, firsts: Ints) -> Floats:
    """Return the box around each group of consecutive boxes. `firsts` has the index at which each group begins."""
    return np.concatenate(
        (np.minimum.reduceat(boxes[:, :2], firsts), np.maximum.reduceat(boxes[:, 2:], firsts)), axis=1
    )
