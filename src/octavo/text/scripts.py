"""Writing systems: which characters are Chinese, Japanese or Korean, and how much a text says in any of them."""

import re

CJK = "\u2e80-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef\U00020000-\U0003ffff"
UNREADABLE = "\ufffd"  # stands for a glyph that maps to no character

has_cjk = re.compile(f"[{CJK}]").search


def reading_length(text: str) -> int:
    """Return a length that is comparable across scripts: a CJK character says as much as three letters."""
    return len(text) if text.isascii() else len(text.encode("utf-8", "replace"))
