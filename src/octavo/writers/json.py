"""The JSON format: writing it, reading it, and its schema."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import msgspec
from msgspec import Struct

from octavo.errors import InputError
from octavo.model import Page, Report, Source

SCHEMA_VERSION = 1


class DocumentFile(Struct):
    """A document, as Octavo writes it to JSON."""

    schema_version: Literal[1]
    source: Source
    report: Report
    pages: list[Page]


class _Versioned(Struct):
    schema_version: int


def write_json(source: Source, report: Report, pages: Iterable[Page]) -> Iterator[str]:
    """One page to a line, so that line tools and diffs stay useful."""
    head = msgspec.json.encode({"schema_version": SCHEMA_VERSION, "source": source, "report": report}).decode()
    yield head.removesuffix("}") + ',"pages":['
    for index, page in enumerate(pages):
        yield ("," if index else "") + "\n" + msgspec.json.encode(page).decode()
    yield "\n]}\n"


def read_json(data: bytes) -> DocumentFile:
    data = data.removeprefix(b"\xef\xbb\xbf")
    try:
        version = msgspec.json.decode(data, type=_Versioned).schema_version
        if version > SCHEMA_VERSION:
            raise InputError(f"this document has schema version {version}, which needs a newer Octavo")
        return msgspec.json.decode(data, type=DocumentFile)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"this is not an Octavo document: {error}") from None


def json_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(DocumentFile)}


def is_picture_name(name: str) -> bool:
    """A loaded document is not trusted to name any other file."""
    return re.fullmatch(r"[0-9a-f]{16}\.(?:png|jpg)", name) is not None
