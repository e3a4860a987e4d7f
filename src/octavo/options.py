"""One validated set of options, for the library, the command line and configuration files."""

import difflib
import os
import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Literal, TypedDict, get_args

import msgspec
from msgspec import Meta, Struct

from octavo import limits
from octavo.errors import OptionsError

Format = Literal["markdown", "html", "json", "chunks", "overlay"]
Reader = Literal["auto", "text", "ocr"]
FORMATS: tuple[Format, ...] = get_args(Format)
DEFAULT_FORMATS: tuple[Format, ...] = ("markdown", "html", "json")

_PAGE_RANGE = re.compile(r"\s*(\d{1,9})\s*(?:([-–])\s*(\d{0,9})\s*)?")
_EXPECTED = {
    "reader": "auto, text or ocr",
    "pages": "page numbers and ranges, such as 1-5,9",
    "password": "text",
    "workers": "a whole number from 0 to 256",
    "window_size": "a whole number from 1 to 10000",
    "keep_headers": "true or false",
    "images": "true or false",
    "max_dpi": "a number from 18 to 1200",
    "resize": "true or false",
    "ocr_models": "the name of a folder",
    "device": "auto, cpu, cuda, cuda:N or mps",
    "page_timeout": "a number of seconds, above 0 and up to 86400",
    "output_format": "one or more of " + ", ".join(FORMATS),
    "chunk_size": "a whole number, 32 or more",
}


class OptionValues(TypedDict, total=False):
    """The keyword arguments of `parse`, `convert` and `stream`."""

    reader: Reader
    pages: str | int | Iterable[int] | None
    password: str | None
    workers: int | None
    window_size: int
    keep_headers: bool
    images: bool
    max_dpi: float | None
    resize: bool
    ocr_models: str | os.PathLike[str] | None
    device: str
    page_timeout: float
    output_format: Format | Iterable[Format] | None
    chunk_size: int


class Options(Struct, frozen=True, kw_only=True):
    reader: Reader = "auto"
    pages: str | None = None
    password: str | None = None
    workers: Annotated[int, Meta(ge=0, le=256)] | None = None
    window_size: Annotated[int, Meta(ge=1, le=10_000)] = 16
    keep_headers: bool = False
    images: bool = True
    max_dpi: Annotated[float, Meta(ge=18, le=1200)] | None = None
    resize: bool = True
    ocr_models: str | None = None
    device: Annotated[str, Meta(pattern=r"^(auto|cpu|mps|cuda(:[0-9]{1,3})?)$")] = "auto"
    page_timeout: Annotated[float, Meta(gt=0, le=86_400)] = limits.PAGE_SECONDS
    output_format: Annotated[tuple[Format, ...], Meta(min_length=1)] | None = None
    chunk_size: Annotated[int, Meta(ge=32)] = 2000

    @property
    def worker_count(self) -> int:
        return usable_cores() if self.workers is None else self.workers

    @property
    def ocr_folder(self) -> str | None:
        """Where the weights are belongs to the machine, so the library heeds this variable too."""
        return self.ocr_models or os.environ.get("OCTAVO_OCR_MODELS") or None

    def select_pages(self, page_count: int) -> list[int]:
        """A range may run past the last page, but may not begin there."""
        if self.pages is None:
            return list(range(1, page_count + 1))
        ranges = _page_ranges(self.pages)
        if beyond := [first for first, _ in ranges if first > page_count]:
            raise OptionsError(f"there is no page {beyond[0]}: the last page is {page_count}")
        return sorted(
            {page for first, last in ranges for page in range(first, min(last or page_count, page_count) + 1)}
        )


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def make_options(values: Mapping[str, object], origin: str = "") -> Options:
    """`origin` says where the values came from, for error messages."""
    checked = {}
    for name, value in values.items():
        if name not in _EXPECTED:
            raise OptionsError(f"{origin}unknown option {name!r}; {suggest(name, _EXPECTED)}")
        if value is not None:
            checked[name] = _loosened(name, value)
            try:
                msgspec.convert({name: checked[name]}, Options, strict=False)
            except msgspec.ValidationError:
                shown = "" if name == "password" else f", not {value!r}"
                raise OptionsError(f"{origin}{name} must be {_EXPECTED[name]}{shown}") from None
    options = msgspec.convert(checked, Options, strict=False)
    if options.pages is not None:
        _page_ranges(options.pages, origin)
    return options


def suggest(name: str, known: Iterable[str]) -> str:
    known = list(known)
    close = difflib.get_close_matches(name.lower(), known, n=1)
    return f"did you mean {close[0]!r}?" if close else "the options are " + ", ".join(known)


def _loosened(name: str, value: object) -> object:
    """Accept the forms that people naturally write."""
    if name == "pages" and isinstance(value, int):
        return str(value)
    if name == "pages" and isinstance(value, Iterable) and not isinstance(value, str):
        return ",".join(map(str, value))
    if name == "output_format" and isinstance(value, str):
        return re.split(r"[,\s]+", value.strip())
    if name == "output_format" and isinstance(value, Iterable):
        return [each for item in value for each in (item.split(",") if isinstance(item, str) else [item])]
    if name in ("keep_headers", "images", "resize") and isinstance(value, str):
        return {"yes": True, "on": True, "no": False, "off": False}.get(value.strip().lower(), value.strip())
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.strip() if isinstance(value, str) and name != "password" else value


def _page_ranges(text: str, origin: str = "") -> list[tuple[int, int | None]]:
    ranges: list[tuple[int, int | None]] = []
    for part in re.split("[,，]", text):
        match = _PAGE_RANGE.fullmatch(part)
        if not match:
            raise OptionsError(f"{origin}pages must be {_EXPECTED['pages']}, not {text!r}")
        first = int(match[1])
        last = int(match[3]) if match[3] else None if match[2] else first
        if first < 1 or (last is not None and last < first):
            raise OptionsError(f"{origin}pages count from 1, and a range runs upwards: {part.strip()!r} does not")
        ranges.append((first, last))
    return ranges
