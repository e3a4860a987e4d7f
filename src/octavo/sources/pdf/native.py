"""Asks pdfium one question about many characters or objects at once.

A Python loop around a ctypes call costs more than parsing the page. Here the compiled kernel drives the calls, or else
`map` does, and the answers land in one array. These trivial getters skip the release of the GIL, which makes each
about five times cheaper.
"""

import ctypes
from collections.abc import Callable, Sequence
from ctypes import c_int, c_void_p
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from octavo.util import kernel

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Handle = int

_BATCH = 4096  # characters whose boxes share one reused buffer
_CHANNEL_WEIGHTS = np.array([1 << 16, 1 << 8, 1, 0])


def _bind(name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    entry = ctypes.cast(getattr(pdfium, name), c_void_p).value or 0
    function: Any = ctypes.PYFUNCTYPE(result, *arguments)(entry)
    function.entry = entry
    if not arguments:
        function.argtypes = None  # unchecked, which is faster still: pointers must be passed by `byref`
    return function  # type: ignore[no-any-return]


_P = c_void_p
_char_box = _bind("FPDFText_GetLooseCharBox", c_int)
_char_ink = _bind("FPDFText_GetCharBox", c_int, _P, c_int, _P, _P, _P, _P)
_char_origin = _bind("FPDFText_GetCharOrigin", c_int, _P, c_int, _P, _P)
char_object = _bind("FPDFText_GetTextObject", ctypes.c_ssize_t)
char_code = _bind("FPDFText_GetUnicode", ctypes.c_uint)
char_unmapped = _bind("FPDFText_HasUnicodeMapError", c_int)
char_matrix = _bind("FPDFText_GetMatrix", c_int, _P, c_int, _P)
text_font = _bind("FPDFTextObj_GetFont", ctypes.c_ssize_t, _P)
text_size = _bind("FPDFTextObj_GetFontSize", c_int, _P, _P)
text_mode = _bind("FPDFTextObj_GetTextRenderMode", c_int, _P)
page_object = _bind("FPDFPage_GetObject", ctypes.c_ssize_t, _P, c_int)
form_count = _bind("FPDFFormObj_CountObjects", c_int, _P)
form_object = _bind("FPDFFormObj_GetObject", ctypes.c_ssize_t, _P, ctypes.c_ulong)
object_type = _bind("FPDFPageObj_GetType", c_int, _P)
object_bounds = _bind("FPDFPageObj_GetBounds", c_int, _P, _P, _P, _P, _P)
object_matrix = _bind("FPDFPageObj_GetMatrix", c_int, _P, _P)
object_clip = _bind("FPDFPageObj_GetClipPath", ctypes.c_ssize_t, _P)
object_content_id = _bind("FPDFPageObj_GetMarkedContentID", c_int, _P)
set_active = _bind("FPDFPageObj_SetIsActive", c_int, _P, c_int)
mark_count = _bind("FPDFPageObj_CountMarks", c_int, _P)
object_mark = _bind("FPDFPageObj_GetMark", ctypes.c_ssize_t, _P, ctypes.c_ulong)
fill_color = _bind("FPDFPageObj_GetFillColor", c_int, _P, _P, _P, _P, _P)
stroke_color = _bind("FPDFPageObj_GetStrokeColor", c_int, _P, _P, _P, _P, _P)
image_size = _bind("FPDFImageObj_GetImagePixelSize", c_int, _P, _P, _P)
path_mode = _bind("FPDFPath_GetDrawMode", c_int, _P, _P, _P)
path_length = _bind("FPDFPath_CountSegments", c_int, _P)
path_segment = _bind("FPDFPath_GetPathSegment", ctypes.c_ssize_t, _P, c_int)
clip_count = _bind("FPDFClipPath_CountPaths", c_int, _P)
clip_length = _bind("FPDFClipPath_CountPathSegments", c_int, _P, c_int)
clip_segment = _bind("FPDFClipPath_GetPathSegment", ctypes.c_ssize_t, _P, c_int, c_int)
segment_point = _bind("FPDFPathSegment_GetPoint", c_int, _P, _P, _P)
segment_type = _bind("FPDFPathSegment_GetType", c_int, _P)


def address(pointer: Any) -> Handle:
    return ctypes.addressof(pointer.contents) if pointer else 0


def pointer_to(buffer: Any, item: Any) -> Any:
    """Return an argument that points to a buffer. ctypes' own arrays would make a new class for each length."""
    return ctypes.byref(item.from_buffer(buffer))


def _call_each(getter: Any, count: int, *arguments: int | Sequence[int]) -> Ints:
    """Call a getter `count` times. An argument is an int for all the calls, or has an item for each."""
    if kernel.compiled:
        results = np.empty(count, np.int64)
        kernel.compiled.call_each(getter.entry, getter.restype._type_, arguments, results)
        return results
    columns = [repeat(each) if isinstance(each, int) else each for each in arguments]
    return np.fromiter(map(getter, *columns), np.int64, count)


def ask(getter: Callable[..., int], handles: Sequence[Handle], *arguments: int) -> Ints:
    """Call a getter for each handle, and return the results as one array."""
    return _call_each(getter, len(handles), handles, *arguments)


def ask_members(getter: Callable[..., int], owner: Handle, count: int) -> list[Handle]:
    """Return the first `count` members of a page, a form or a path."""
    members: list[Handle] = _call_each(getter, max(count, 0), owner, range(count)).tolist()
    return members


def ask_chars(getter: Callable[..., int], text_page: Any, indexes: Sequence[int]) -> Ints:
    """Call a getter for each of these characters of a text page."""
    if kernel.compiled:
        return _call_each(getter, len(indexes), address(text_page), indexes)
    return np.fromiter(map(getter, repeat(ctypes.byref(text_page.contents)), indexes), np.int64, len(indexes))


def _fill(getter: Callable[..., int], inputs: Sequence[int | Sequence[int]], out: NDArray[Any], pointers: int) -> None:
    """Call `getter` for each row of `out`, with pointers to that row's first items as its last arguments."""
    if len(out):
        start, size = ctypes.addressof(ctypes.c_char.from_buffer(out.data)), out.itemsize
        stop, step = start + out.nbytes, size * out.shape[1]
        slots = [range(first, stop, step) for first in range(start, start + pointers * size, size)]
        _call_each(getter, len(out), *inputs, *slots)


def ask_floats(getter: Callable[..., int], handles: Sequence[Handle], count: int) -> Floats:
    """Call a getter that has `count` float out-parameters, and return one row for each handle."""
    out = np.zeros((len(handles), count), np.float32)
    _fill(getter, [handles], out, count)
    return out.astype(np.float64)


def ask_ints(getter: Callable[..., int], handles: Sequence[Handle], count: int) -> Ints:
    """Call a getter that has `count` integer out-parameters, and return one row for each handle."""
    out = np.zeros((len(handles), count), np.uint32)
    _fill(getter, [handles], out, count)
    return out.astype(np.int64)


def ask_matrices(getter: Callable[..., int], *inputs: Any) -> Floats:
    """Call a getter that fills an `FS_MATRIX`, and return one row of six numbers for each of the last input."""
    out = np.zeros((len(inputs[-1]), 6), np.float32)
    _fill(getter, inputs, out, 1)
    return out.astype(np.float64)


def ask_colors(getter: Callable[..., int], handles: Sequence[Handle]) -> tuple[Ints, Ints]:
    """Return each object's colour as 0xRRGGBB, and its opacity from 0 to 255.

    What has no plain colour, such as a pattern, is opaque black.
    """
    out = np.zeros((len(handles), 4), np.uint32)
    out[:, 3] = 255
    _fill(getter, [handles], out, 4)
    channels = out.astype(np.int64)
    return channels @ _CHANNEL_WEIGHTS, channels[:, 3]


def char_inks(text_page: Any, indexes: Sequence[int]) -> Floats:
    """Return two opposite corners of the outline of each of these characters, in the PDF's own space."""
    out = np.zeros((len(indexes), 4))
    _fill(_char_ink, [address(text_page), indexes], out, 4)
    return out[:, [0, 2, 1, 3]]


def char_origins(text_page: Any, indexes: Sequence[int]) -> Floats:
    """Return the point at which each of these characters is placed, in the PDF's own space."""
    out = np.zeros((len(indexes), 2))
    _fill(_char_origin, [address(text_page), indexes], out, 2)
    return out


@cache
def _box_slots() -> tuple[NDArray[np.float32], list[Any]]:
    buffer = (ctypes.c_float * (4 * _BATCH))()
    return np.frombuffer(memoryview(buffer), np.float32).reshape(-1, 4), [
        ctypes.byref(buffer, 16 * i) for i in range(_BATCH)
    ]


def char_boxes(text_page: Any, count: int) -> Floats:
    """Return two opposite corners of each character, in the PDF's own space."""
    if kernel.compiled:
        out = np.zeros((count, 4), np.float32)
        _fill(_char_box, [address(text_page), range(count)], out, 1)
        return out.astype(np.float64)
    batch, slots = _box_slots()
    boxes = np.empty((count, 4))
    handle = repeat(ctypes.byref(text_page.contents))
    for start in range(0, count, _BATCH):
        stop = min(start + _BATCH, count)
        sum(map(_char_box, handle, range(start, stop), slots))
        boxes[start:stop] = batch[: stop - start]
    return boxes
