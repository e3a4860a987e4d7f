"""What a font's name and descriptor say about its style."""

import ctypes
import re
import struct
from functools import lru_cache
from typing import Any

import pypdfium2.raw as pdfium
from msgspec import Struct
from msgspec.structs import replace

from octavo.sources.pdf.native import Handle, pointer_to

_FIXED_PITCH, _ITALIC, _FORCE_BOLD = 1, 1 << 6, 1 << 18
_SUBSET = re.compile(r"^(?:[A-Z]{6}\+)+")
_BOLD = re.compile(
    r"(?i:bold|black|heavy|demi(?!light)|-medi(?:ital)?$|^(?:cm|sf|ec)(?:ss)?bx|^cmb\d|粗)|"
    r"(?i:^cm(?:mib|bsy)|^eu[fsr]b|^(?:r|new)?[tp]xb(?:mi|sy|ex)|^mtmib|--m-medium)|"
    r"[-_.](?:Bd|Blk|Hv|Sb|B$|BI$)|Bd$|W[6-9]$"
)
_SLOPED = re.compile(r"(?i:ital|obli|slant|^(?:cm|sf|ec)(?:bx)?(?:ti|sl))|[-_.a-z]It$|[-_.]B?I$")
_MONO = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|nimbusmon|code(?:pro|-|$)|^(?:cm|sf|ec|tx|t1x)(?:sl|i)?tt|lettergothic",
    re.I,
)
_MATH = re.compile(
    r"math|^cm(?:mi|sy|ex|bsy)|^ms[ab]m|^(?:open)?symbol|^standardsym|^r?mt2?(?:mi|sy|ex|-?extra)|^(?:r|new)?[tp]xb?(?:mi|sy|ex)"
    r"|^eu(?:[fsr][mb]|ex|clid)|^(?:rsfs|stmary|wasy|lasy|esint|mnsymbol|yhcmex|bbold|bbm|dsrom|dsserif)|--m-"
    r"|^stix(?:size|integrals|variants|nonunicode)",
    re.I,
)
_STYLE_SUFFIX = re.compile(r"[-,].*|(?:Bold|Italic|Oblique|Regular|PS|MT)+$|\d+$")
_ANONYMOUS = re.compile(r"CIDFont\+F\d+|[A-Z]{1,2}\d+(?:_\d+)?|TT[0-9A-F]+[ot]\d\d|Font\d+")

_MAC_BOLD = 1  # bits of `macStyle`
_MAC_ITALIC = 2
_MIN_TYPEWRITER_PITCH = 0.52  # ems: Courier has 0.6, Consolas 0.55
_MAX_TYPEWRITER_PITCH = 0.65
_TABLE_DIRECTORY_BYTES = 512  # at the start of a TrueType file: room for 31 tables
_MAC_STYLE_OFFSET = 44  # bytes into the `head` table


class Font(Struct, frozen=True):
    name: str
    family: str
    bold: bool
    italic: bool
    mono: bool
    math: bool


def describe_font(handle: Handle) -> Font:
    """Return a font's family and style, from its name, its descriptor's flags and, failing those, its file."""
    font = ctypes.cast(handle, pdfium.FPDF_FONT)
    buffer = ctypes.create_string_buffer(256)
    pdfium.FPDFFont_GetBaseFontName(font, buffer, len(buffer))
    flags = max(pdfium.FPDFFont_GetFlags(font), 0)
    described = _from_name(buffer.value, flags)
    if flags & _FIXED_PITCH and not described.mono and _has_typewriter_pitch(font):
        described = replace(described, mono=True)
    if _ANONYMOUS.fullmatch(described.name):
        style = _embedded_style(handle)
        return replace(
            described,
            bold=described.bold or bool(style & _MAC_BOLD),
            italic=described.italic or bool(style & _MAC_ITALIC),
        )
    return described


@lru_cache(maxsize=1024)
def _from_name(raw: bytes, flags: int) -> Font:
    try:
        name = raw.decode()
    except UnicodeDecodeError:
        name = raw.decode("gb18030", "replace")
    name = _SUBSET.sub("", name)
    math = bool(_MATH.search(name))
    return Font(
        name=name,
        family=name if _ANONYMOUS.fullmatch(name) else _STYLE_SUFFIX.sub("", name),
        bold=bool(flags & _FORCE_BOLD or _BOLD.search(name)),
        italic=not math and bool(flags & _ITALIC or _SLOPED.search(name)),
        mono=bool(_MONO.search(name)),
        math=math,
    )


def _has_typewriter_pitch(font: Any) -> bool:
    """Whether the font's "i" is as wide as a typewriter's.

    CJK fonts also call themselves fixed-pitch, but their letters are half an em wide.
    """
    width = ctypes.c_float()
    pdfium.FPDFFont_GetGlyphWidth(font, ord("i"), 1, width)
    return _MIN_TYPEWRITER_PITCH < width.value < _MAX_TYPEWRITER_PITCH


def is_missing_cjk_font(handle: Handle) -> bool:
    """Whether this is a CJK font that the file names but does not embed, and the machine has no substitute for."""
    font, width = ctypes.cast(handle, pdfium.FPDF_FONT), ctypes.c_float()
    if pdfium.FPDFFont_GetIsEmbedded(font):
        return False
    pdfium.FPDFFont_GetGlyphWidth(font, ord("中"), 1, width)
    return width.value == 1 and not pdfium.FPDFFont_GetGlyphPath(font, ord("中"), 1)


def is_embedded(handle: Handle) -> bool:
    """Whether the PDF holds the font's glyphs, so that they do not depend on this machine's fonts."""
    return bool(pdfium.FPDFFont_GetIsEmbedded(ctypes.cast(handle, pdfium.FPDF_FONT)) > 0)


def font_data(handle: Handle) -> bytes:
    """Return the font's file, or nothing if the PDF embeds none."""
    font, size = ctypes.cast(handle, pdfium.FPDF_FONT), ctypes.c_size_t()
    if not is_embedded(handle) or not pdfium.FPDFFont_GetFontData(font, None, 0, size) or not size.value:
        return b""
    buffer = bytearray(size.value)
    pdfium.FPDFFont_GetFontData(font, pointer_to(buffer, ctypes.c_uint8), size.value, size)
    return bytes(buffer)


def _embedded_style(handle: Handle) -> int:
    """Return an embedded TrueType font's `macStyle` bits, or 0. Some printer drivers erase fonts' names."""
    buffer = font_data(handle)
    entry = buffer.find(b"head", 0, _TABLE_DIRECTORY_BYTES)
    try:
        (table,) = struct.unpack_from(">I", buffer, entry + 8)
        return int(struct.unpack_from(">H", buffer, table + _MAC_STYLE_OFFSET)[0]) if entry > 0 else 0
    except struct.error:
        return 0
