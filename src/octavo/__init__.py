"""Octavo turns long PDFs into structured Markdown, HTML and JSON. These names are its whole public API."""

from importlib import import_module
from typing import TYPE_CHECKING

from octavo.errors import InputError, LimitError, OctavoError, OptionsError, OutputError, PasswordError
from octavo.model import (
    Block,
    Box,
    Cell,
    Chunk,
    Failure,
    Finding,
    Location,
    OutlineEntry,
    Page,
    PageReport,
    Report,
    Source,
    Span,
    Table,
)
from octavo.version import __version__

__all__ = [
    "Block",
    "Box",
    "Cell",
    "Chunk",
    "Document",
    "Failure",
    "Finding",
    "InputError",
    "LimitError",
    "Location",
    "OctavoError",
    "OptionsError",
    "OutlineEntry",
    "OutputError",
    "Page",
    "PageReport",
    "PasswordError",
    "Report",
    "Source",
    "Span",
    "Table",
    "__version__",
    "convert",
    "load",
    "parse",
    "stream",
]

if TYPE_CHECKING:
    from octavo.api import convert, load, parse, stream
    from octavo.document import Document
else:

    def __getattr__(name: str) -> object:
        """The pipeline loads on first use: every worker imports this package, and needs none of it."""
        if name in __all__:
            return getattr(import_module("octavo.api"), name)
        raise AttributeError(f"module 'octavo' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
