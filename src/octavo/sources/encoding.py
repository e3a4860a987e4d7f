"""Encodes pixels as image files."""

import io
import zlib

import numpy as np

from octavo.sources.base import Pixels

_PHOTO_COLORS = 4096  # a crop with more colours than this is stored as JPEG
_PHOTO_GREYS = 0.5  # and so is a grey one with noise in this share of its pixels


def encode_png(rgb: Pixels) -> bytes:
    """Return a PNG file, made quickly rather than small."""
    from PIL import Image

    is_grey = np.array_equal(rgb[:, :, 0], rgb[:, :, 1]) and np.array_equal(rgb[:, :, 1], rgb[:, :, 2])
    file = io.BytesIO()
    Image.fromarray(rgb[:, :, 1] if is_grey else rgb).save(file, "PNG", compress_level=1, compress_type=zlib.Z_RLE)
    return file.getvalue()


def encode_picture(rgb: Pixels) -> tuple[bytes, str]:
    """Return a JPEG file for a photograph or a PNG file for anything else, and its suffix."""
    from PIL import Image

    image, file, sample = Image.fromarray(rgb), io.BytesIO(), rgb[::8, :, 1]
    if (sample[:, 1:] != sample[:, :-1]).sum() <= _PHOTO_GREYS * sample.size and image.getcolors(_PHOTO_COLORS):
        return encode_png(rgb), ".png"
    image.save(file, "JPEG", quality=88)
    return file.getvalue(), ".jpg"
