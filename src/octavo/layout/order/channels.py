"""Finds the upright strips of white space between items, any of which may be a gutter."""

from bisect import bisect_left
from math import inf
from operator import itemgetter

from msgspec import Struct

from octavo.layout.text.lines import Item, Line, by_left, by_top
from octavo.layout.thresholds import OVERHANG

_LINE_OVERLAP = 0.25  # ems by which the boxes of tightly set lines overlap without being side by side

Stretch = tuple[float, float]


class Band(Struct):
    """Items that overlap vertically."""

    items: list[Item]
    top: float
    bottom: float
    first_drawn: float = inf  # the earliest and the latest of their places in the drawing order
    last_drawn: float = -1

    def is_left_of(self, x: float) -> bool:
        return all(item.left < x for item in self.items)

    def is_right_of(self, x: float) -> bool:
        return all(item.left >= x for item in self.items)


class Channel(Struct):
    """White space that runs through the bands from `start` up to `stop`."""

    left: float
    right: float
    start: int
    stop: int

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2


def items_to_bands(items: list[Item]) -> list[Band]:
    """Group the items into bands, from top to bottom."""
    bands: list[Band] = []
    band = Band([], -inf, -inf)
    for item in sorted(items, key=by_top):
        slack = _LINE_OVERLAP * item.size if isinstance(item, Line) else OVERHANG
        if item.top + slack < band.bottom:
            band.items.append(item)
            band.bottom = max(band.bottom, item.bottom)
        else:
            bands.append(band := Band([item], item.top, item.bottom))
        if item.order is not None:
            if item.order < band.first_drawn:
                band.first_drawn = item.order
            if item.order > band.last_drawn:
                band.last_drawn = item.order
    return bands


def bands_to_channels(bands: list[Band], min_width: float) -> list[Channel]:
    """Return every channel that has something on both sides, tallest first."""
    free = [_free_stretches(band, min_width) for band in bands]
    channels: list[Channel] = []
    for index, stretches in enumerate(free):
        if inner := stretches[1:-1]:
            passing = [channel.x for channel in channels if channel.stop > index]
            for left, right in inner:
                if not any(left < x < right for x in passing):
                    channels.append(_trace_channel((left, right), index, free, min_width))
    return sorted(
        channels, key=lambda channel: (bands[channel.start].top - bands[channel.stop - 1].bottom, channel.left)
    )


def _free_stretches(band: Band, min_width: float) -> list[Stretch]:
    """Return the gaps in a band from left to right, with the open space at either end."""
    free, reached = [], -inf
    for item in sorted(band.items, key=by_left):
        if item.left - reached >= min_width:
            free.append((reached, item.left))
        if item.right > reached:
            reached = item.right
    free.append((reached, inf))
    return free


def _trace_channel(gap: Stretch, index: int, free: list[list[Stretch]], min_width: float) -> Channel:
    """Follow a gap in one band down and then up, for as long as enough of it stays free."""
    start, stop = index, index + 1
    while stop < len(free) and (narrowed := _narrow(gap, free[stop], min_width)):
        gap, stop = narrowed, stop + 1
    while start and (narrowed := _narrow(gap, free[start - 1], min_width)):
        gap, start = narrowed, start - 1
    return Channel(*gap, start, stop)


def _narrow(gap: Stretch, stretches: list[Stretch], min_width: float) -> Stretch | None:
    """Return the part of a gap that a band leaves free: the rightmost, since a column's left edge is straight."""
    narrowed = None
    for left, right in stretches[bisect_left(stretches, gap[0] + min_width, key=itemgetter(1)) :]:
        if left > gap[1] - min_width:
            break
        narrowed = max(left, gap[0]), min(right, gap[1])
    return narrowed
