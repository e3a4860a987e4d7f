"""Reads the bullet or number at the start of a line: 第三章, （一）, 1.2.3, Item 1A, (iv)."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from msgspec import Struct

from octavo.text.lexicon import WORDS, Rank
from octavo.text.scripts import CJK, has_cjk

BULLETS = "•●○◦▪▫■◆◇♦❖►▶▸‣⁃➢➤➔→✓✔★☆·∙⚫⬤"
CHECKBOXES = "☐☑"
LETTER_BASE = 100  # added to the letter of a path, so that A.1 and 1.1 differ

_HAN = "[零〇一二三四五六七八九十百千两]{1,8}"
_HAN_DIGITS = dict(zip("零一二三四五六七八九〇两", (*range(10), 0, 2), strict=True))
_HAN_UNITS = {"十": 10, "百": 100, "千": 1000}
_ROMAN = re.compile(r"(?=.)C{0,3}(?:XC|XL|L?X{0,3})(?:IX|IV|V?I{0,3})")
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100}
# The lexicon's divisions, by how they are written with their number.
_AROUND_NUMBER = "|".join(word[1:] for word in WORDS.divisions if word.startswith("第"))
_UNSPACED = "|".join(word for word in WORDS.divisions if has_cjk(word) and not word.startswith("第"))
_SPACED = "|".join(  # with a capital, and the rest in either case
    word[0].upper() + "".join(f"[{letter}{letter.upper()}]" for letter in word[1:])
    for word in WORDS.divisions
    if not has_cjk(word)
)
_ORDINAL = rf"\d{{1,3}}|{_HAN}|[a-zA-Z]|[ivxl]{{2,6}}|[IVXL]{{2,6}}|aa|bb|cc|dd"
_LABEL = re.compile(
    rf"(?P<bullet>[{BULLETS}]|[-–*](?= ))"
    rf"|第 ?(?P<han>{_HAN}|\d{{1,4}}) ?(?P<unit>{_AROUND_NUMBER})"
    rf"|(?P<annex>{_UNSPACED}) ?(?P<annex_number>{_HAN}|\d{{1,2}}|[A-Z])(?![a-z])"
    rf"|(?P<word>{_SPACED}) ?"
    rf"(?P<word_number>\d{{1,4}}(?:\.(?: (?=0))?\d{{1,3}})*[A-Z]?"
    rf"|(?<= )(?:[IVXL]{{1,7}}|[A-Z](?:-\d)?|(?ai:{'|'.join(WORDS.number_words)})))"
    rf"(?:[.:](?!\d)|(?= |$|[–—]|\([a-z]\)(?:\.|$)))"
    rf"|[(（] ?(?P<enclosed>{_ORDINAL}) ?[)）][.、．]?"
    rf"|\[(?P<cited>\d{{1,3}})\](?= )"
    rf"|(?P<path>(?:\d{{1,2}}|[IVX]{{2,4}}|[A-Z])(?:[.．]\d{{1,3}})+)(?:[.、．](?!\d)|(?= |$|[{CJK}]))"
    rf"|(?P<ordinal>{_ORDINAL}) ?(?P<stop>[、．）]|[.)](?= |$|[{CJK}]|(?<=\d.)[A-Z][a-z]))"
    rf"|\.(?P<dotted>\d{{1,2}})(?= [A-Z]|$| $)"
    rf"|(?P<circled>[①-⒛❶-❿㈠-㈩])"
    rf"|(?P<bare>\d{{1,2}})(?= [A-Z{CJK}])"
)


class NumberParse(Struct, frozen=True):
    """One way to read a label: "(i)" may be the ninth letter or the first numeral."""

    scheme: str  # labels in one scheme count along together
    path: tuple[int, ...]


class Label(Struct, frozen=True):
    text: str
    form: Literal["bullet", "division", "path", "ordinal", "bare"]  # •, Item 1A or 第三章, 1.2.3, (a) or 一、, 3
    parses: tuple[NumberParse, ...] = ()

    @property
    def schemes(self) -> set[str]:
        return {parse.scheme for parse in self.parses}

    @property
    def names_section(self) -> bool:
        """Whether it has a form that sections have, and a list's items seldom do."""
        return self.form in ("division", "path")

    @property
    def division(self) -> str | None:
        """The lexicon's word for the division that it numbers, such as "chapter"."""
        return self.parses[0].scheme.rstrip(".") if self.form == "division" else None

    @property
    def rank(self) -> Rank | None:
        return WORDS.divisions[self.division] if self.division else None


@lru_cache(maxsize=256)  # several steps ask about each line of a page
def read_label(text: str) -> Label | None:
    """Return the bullet or number that the text begins with, if any."""
    match = _LABEL.match(text)
    return _label(match[0], match.groups()) if match else None


def is_label(text: str) -> bool:
    """Whether the text is a bullet or a number and nothing more."""
    label = read_label(text + " ")
    return label is not None and len(label.text) >= len(text)


@lru_cache(maxsize=4096)
def _label(text: str, groups: tuple[str | None, ...]) -> Label | None:
    """Build the label from the groups of `_LABEL` that matched."""
    (name, value), *rest = [
        (name, found) for name, number in _LABEL.groupindex.items() if (found := groups[number - 1])
    ]
    second = rest[0][1] if rest else ""
    match name:
        case "bullet":
            return Label(text, "bullet")
        case "han":
            return Label(text, "division", (NumberParse(f"第{second}", _values(value)[0][1]),))
        case "annex" | "word":
            paths = dict.fromkeys(path for _, path in _values(second))
            parses = tuple(NumberParse(value.lower() + "." * (second.count(".")), path) for path in paths)
            return Label(text, "division", parses) if parses else None
        case "path":
            path = tuple(map(_path_step, re.split("[.．]", value)))
            if path[1:] == (0,):  # "2.0" is section 2, and holds 2.1
                return Label(text, "path", (NumberParse("1.0", path[:1]),))
            return Label(text, "path", (NumberParse("1" + ".1" * (len(path) - 1), path),))
        case "circled":
            return Label(text, "ordinal", (NumberParse("⑴" if "⑴" <= value <= "⒇" else "①", (_numeric(value),)),))
        case "bare":
            return Label(text, "bare", (NumberParse("1", (int(value),)),))
    stop = unicodedata.normalize("NFKC", second)
    shape = {"enclosed": "({})", "cited": "[{}]", "dotted": ".{}"}.get(name, "{}" + stop)
    parses = tuple(NumberParse(shape.format(first), path) for first, path in _values(value))
    return Label(text, "ordinal", parses) if parses else None


def _path_step(part: str) -> int:
    """Return the value of one part of "2.1", "B.1" or "IV.1"."""
    if part.isdigit():
        return int(part)
    return ord(part) - ord("A") + 1 + LETTER_BASE if len(part) == 1 else roman_value(part) or 0


def _numeric(symbol: str) -> int:
    return int(unicodedata.numeric(symbol))


def _values(number: str) -> list[tuple[str, tuple[int, ...]]]:
    """Return each way to read a number, with the first number of that way's alphabet."""
    if number[0].isdigit():
        digits = number.rstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")
        suffix = [ord(letter) - ord("A") + 1 for letter in number[len(digits) :]]
        return [("1", (*map(int, digits.split(".")), *suffix))]
    if not number.isascii():
        return [("一", (_han_value(number),))]
    if number.lower() in WORDS.number_words:
        return [("1", (WORDS.number_words[number.lower()],))]
    values: list[tuple[str, tuple[int, ...]]] = []
    letters, _, part = number.partition("-")
    if len(letters) <= 2 and len(set(letters)) == 1:
        place = ord(number[0].lower()) - ord("a") + 1 + 26 * (len(letters) - 1)  # after z comes aa
        values.append(("a" if number.islower() else "A", (place, int(part)) if part else (place,)))
    if (roman := roman_value(number)) is not None:
        values.append(("i" if number.islower() else "I", (roman,)))
    return sorted(values, key=lambda value: value[1])


def roman_value(number: str) -> int | None:
    """Return the value of a Roman numeral below 400, or None if it is not well formed."""
    if not _ROMAN.fullmatch(number.upper()):
        return None
    digits = [_ROMAN_DIGITS[letter] for letter in number.upper()]
    return sum(-digit if digit < after else digit for digit, after in zip(digits, [*digits[1:], 0], strict=True))


def _han_value(number: str) -> int:
    total = digit = 0
    for character in number:
        if character in _HAN_UNITS:
            total, digit = total + (digit or 1) * _HAN_UNITS[character], 0
        else:
            digit = digit * 10 + _HAN_DIGITS[character]
    return total + digit
