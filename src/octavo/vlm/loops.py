"""Notices that a model has stopped reading and is repeating itself, even with a counter or a box that changes."""

import re

_TOKEN = re.compile(
    r"(?P<markup></?[A-Za-z|][^<>\n]{0,200}>|\[[\d\s,]{7,40}\])|(?P<number>[0-9]{1,9})|(?P<word>[A-Za-z]{1,30}|[^\W_])"
    r"|\s{4}|\S"
)
_LONGEST_TOKEN = 210
# A page may hold a blank form, or say one thing a few times. A loop goes on for longer than either.
_LONGEST_STALE, _MARKUP_WEIGHT, _LEAST_ROUNDS = 600, 0.25, 8
_COUNTER = "#"


class LoopGuard:
    """Text is stale while it brings no word or number in a new context. The steps of a count are all one number."""

    def __init__(self) -> None:
        self._unread = ""
        self._context = ("", "")
        self._seen: set[tuple[str, str, str]] = set()
        self._numbers: dict[int, str] = {}
        self._latest: list[int] = []
        self._stale: set[tuple[str, str, str]] = set()
        self._stale_count = 0
        self._stale_weight = 0.0

    def is_looping(self, more: str, *, final: bool = False) -> bool:
        """Give it the reply piece by piece."""
        self._unread += more
        if len(self._unread) < 2 * _LONGEST_TOKEN and not final:
            return False
        text, self._unread = self._unread, ""
        for token in _TOKEN.finditer(text):
            if not final and token.start() > len(text) - _LONGEST_TOKEN:  # it may not be whole yet
                self._unread = text[token.start() :]
                break
            self._add(token)
            if self._stale_weight > _LONGEST_STALE and self._stale_count > _LEAST_ROUNDS * len(self._stale):
                return True
        return False

    def _add(self, token: re.Match[str]) -> None:
        kind, text = token.lastgroup, token[0]
        text = re.sub(r"\d+", "", text) if kind == "markup" else self._number(int(text)) if kind == "number" else text
        trigram = (*self._context, text)
        self._context = trigram[1:]
        if kind in ("word", "number") and trigram not in self._seen:
            self._seen.add(trigram)
            self._stale, self._stale_count, self._stale_weight = set(), 0, 0
        else:
            self._stale.add(trigram)
            self._stale_count += 1
            self._stale_weight += _MARKUP_WEIGHT if kind == "markup" else 1

    def _number(self, number: int) -> str:
        if number not in self._numbers:
            latest = self._latest
            counts = any(abs(number - last) == 1 or 2 * last - number in latest for last in latest)
            self._numbers[number] = _COUNTER if counts else str(number)
            self._latest = [*latest[-5:], number]
        return self._numbers[number]
