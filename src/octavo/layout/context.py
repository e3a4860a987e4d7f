"""What layout knows about the page as a whole."""

import re
from collections.abc import Iterable

from msgspec import Struct

from octavo.schema.canvas import Graphic, Run
from octavo.text.scripts import reading_length

_DEFAULT_BODY_SIZE = 10.0  # points, for a page with no text
_MIN_TYPEWRITTEN_LENGTH = 200  # characters: less is a snippet of code on a sparse page
_MIN_TYPEWRITTEN_SHARE = 0.85  # of the page's text
_MIN_SCANNED_SHARE = 0.5  # on a scan, since letters were typed on printed paper
_MAX_CODE_SIGN_SHARE = 0.025  # of the characters of prose
_CODE_SIGNS = re.compile(r"[=(){}\[\]<>#_\\/\"*;]")


class PageContext(Struct, frozen=True, kw_only=True):
    width: float
    height: float
    em: float  # the size of the body text
    typewritten: bool  # the body text itself is monospaced, so that is no sign of code
    horizontals: list[Graphic]
    verticals: list[Graphic]
    fills: list[Graphic]
    drawn_in_order: bool
    leading: dict[float, float] = {}  # from a type size to the distance between its baselines

    @property
    def is_scan(self) -> bool:
        """Whether the page was read from pixels, so that it has no drawing order, and its graphics may be stains."""
        return not self.drawn_in_order


def body_size(runs: Iterable[Run]) -> float:
    """Return the type size of most of the characters."""
    weights: dict[float, int] = {}
    for run in runs:
        size = run.style.size
        weights[size] = weights.get(size, 0) + len(run.text)
    return max(weights, key=weights.__getitem__, default=_DEFAULT_BODY_SIZE)


def is_typewritten(runs: list[Run], *, is_scan: bool) -> bool:
    """Return whether the page is prose in a monospaced font."""
    text = "".join([run.text for run in runs if run.style.mono])
    if len(text) < _MIN_TYPEWRITTEN_LENGTH:
        return False
    share = _MIN_SCANNED_SHARE if is_scan else _MIN_TYPEWRITTEN_SHARE
    if len(text) < share * sum(reading_length(run.text) for run in runs):
        return False
    return len(_CODE_SIGNS.findall(text)) < _MAX_CODE_SIGN_SHARE * len(text)
