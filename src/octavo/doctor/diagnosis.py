"""The result of one check."""

from typing import Literal

from msgspec import Struct


class Diagnosis(Struct):
    """`failed` is for what is required or configured; a part that is merely absent earns `advice`."""

    part: str
    state: Literal["ok", "advice", "failed"]
    message: str
    remedy: str | None = None


def to_install(extra: str) -> str:
    return f"in Octavo's folder, run pip install '.[{extra}]'"
