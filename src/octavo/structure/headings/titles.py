"""Compares titles, and pairs two lists of them in order."""

import re
import unicodedata
from bisect import bisect_left
from difflib import SequenceMatcher

from octavo.math.plain import printed
from octavo.text.lexicon import WORDS
from octavo.text.numbering import read_label
from octavo.text.patterns import is_caption
from octavo.text.scripts import reading_length

_MIN_CAPITALISED_SHARE = 0.8  # of a title's words: names such as "iPhone", and some prepositions, stay in lower case
_MIN_SHARED_START = 16  # by `reading_length`: shorter starts are shared by chance
# For two keys to differ only by a misprint.
_MIN_LENGTH_RATIO, _MIN_FUZZY_LENGTH, _MIN_SIMILARITY = 0.8, 7, 0.88

_NOT_ALPHANUMERIC = re.compile(r"[\W_]+")
_ASCII_SIGNS = bytes(code for code in range(0x80) if not chr(code).isalnum())
_LATIN_WORD = re.compile(r"[A-Za-z][\w’']*")
has_verb = re.compile(WORDS.verbs).search
has_word = re.compile(r"[^\W\d_]{2}|[\u4e00-\u9fff]").search
_is_small_word = re.compile(WORDS.small_words).fullmatch


def is_title_case(text: str) -> bool:
    words = [word for word in _LATIN_WORD.findall(text) if not _is_small_word(word)]
    return bool(words) and sum(word[0].isupper() for word in words) >= _MIN_CAPITALISED_SHARE * len(words)


def title_key(text: str) -> str:
    """Return the text's letters and digits in one case, by which titles are compared."""
    if "\\" in text:  # a formula's LaTeX, which a bookmark or a contents entry has as characters
        text = printed(text)
    if text.isascii():  # several times faster, and every candidate is compared often
        return text.encode().translate(None, _ASCII_SIGNS).decode().lower()
    return _NOT_ALPHANUMERIC.sub("", unicodedata.normalize("NFKC", text).casefold())


def title_keys(text: str) -> set[str]:
    """Return the keys of a title with and without its number."""
    label = read_label(text)
    return {title_key(text), title_key(text[len(label.text) :]) if label else ""} - {""}


def names_caption(title: str) -> bool:
    """Whether a listed title is a caption's. "Exhibit 3" with no more is an attachment."""
    label = read_label(title)
    return bool(is_caption(title)) and not (label and label.division and not has_word(title[len(label.text) :]))


def division_key(text: str) -> str:
    """Return the key of a title's "Item 5", or "". That names a section even if the rest is worded differently."""
    label = read_label(text)
    return title_key(label.text) if label and label.division else ""


def begin_alike(one: str, other: str) -> bool:
    """Whether one key is the start of the other. The contents may shorten a title, or add a date to it."""
    is_long = min(reading_length(one), reading_length(other)) >= _MIN_SHARED_START
    return is_long and (one.startswith(other) or other.startswith(one))


def nearly_equal(one: str, other: str) -> bool:
    """Whether two keys differ by no more than a misprint."""
    shorter, longer = sorted((len(one), len(other)))
    is_comparable = shorter >= _MIN_FUZZY_LENGTH and shorter > _MIN_LENGTH_RATIO * longer
    return is_comparable and SequenceMatcher(None, one, other).ratio() > _MIN_SIMILARITY


def longest_ordered(options: list[list[int]]) -> list[tuple[int, int]]:
    """Choose one value from as many of the sorted lists as possible, such that the chosen values rise.

    Returns each such list's number with its value. This is the longest increasing subsequence, by patience sorting.
    """
    ends: list[int] = []
    links: list[tuple[int, int, int]] = []  # a list's number, its value, and the link before
    last_links: list[int] = []
    for number, values in enumerate(options):
        for value in reversed(values):
            length = bisect_left(ends, value)
            if length == len(ends) or value < ends[length]:
                links.append((number, value, last_links[length - 1] if length else -1))
                ends[length : length + 1], last_links[length : length + 1] = [value], [len(links) - 1]
    chosen, link = [], last_links[-1] if last_links else -1
    while link >= 0:
        number, value, link = links[link]
        chosen.append((number, value))
    return chosen[::-1]
