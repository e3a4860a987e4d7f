"""What a short text is, by its form alone: a number, a year, a page number, a note's mark, a leader, a caption.

Each such fact has its one home here. The words that they use are in `lexicon`.
"""

import re

from octavo.text.lexicon import WORDS
from octavo.text.numbering import roman_value

# Numbers.

is_number = re.compile(  # as a table's cell holds it: also a dash, "n/a" and an interval
    r"[-+−–(（<>≤≥~±$€£¥ ]*[\d.,]*\d[\d.,% ]*(?:[eE][-+]?\d+)?[)）%*†‡xX ]*|[$ ]*[-–—−]+ ?%?|[nN][./]?[aA]\.?"
    r"|[(\[]-?[\d.,]+ ?[-–,] ?-?[\d.,]+[)\]]"
).fullmatch
is_year = re.compile(r"(?:19|20)\d\d(?:[-–/]\d{2,4})?").fullmatch  # also 2023/24
ends_in_money = re.compile(r"(?:[$€£¥] ?\d[\d.,]*|[:：] ?\d[\d,]*\.\d\d|\d ?[€元])$").search
RELATION_SIGNS = "=≈≠≡≤≥<>∝∼≃≅∈⊂⊆→⇒⇔"


def is_amount(text: str) -> bool:
    """Whether the text is a number other than a year. Years head columns, and amounts fill them."""
    return bool(is_number(text)) and not is_year(text)


# Page numbers.

_MAX_PAGE_NUMBER_LENGTH = 23  # characters, with the words and dashes around it
_PAGE_NUMBER = re.compile(
    rf"[-–—·|\[( ]*(?:(?i:{WORDS.before_page_number}) ?)?"
    r"(?P<label>(?:[A-Z]-|\d{1,2}-){0,2}\d{1,5}|[ivxlc]{1,7}|[IVXLC]{1,7})"
    rf"(?: ?\|)? ?{WORDS.after_page_number}?"
    rf"(?:[，,]? ?(?:/|{WORDS.before_page_count}) ?\d+ ?{WORDS.after_page_number}?)?[-–—·|\]) ]*"
)
NUMBER_AT_END = re.compile(r"^(\d{1,4})\b(?![.,]\d)|(?<![\d.,])(\d{1,4})$")  # at either end of a header
has_named_page_number = re.compile(  # "Page 3 of 12", anywhere in a text
    rf"(?<![a-z])(?i:{WORDS.before_page_number}):? ?\d+ ?{WORDS.after_page_number}?"
    rf"[，,]? ?(?:/|{WORDS.before_page_count}) ?\d"
).search
_PAGE_REFERENCE = r"[-–\w]{1,9}"  # loose, since a leader or the rest of the contents vouches for it
_ENTRY = re.compile(rf"(?P<title>.*\S) (?P<label>{_PAGE_REFERENCE})")
is_page_numeral = re.compile(r"\d{1,4}|[ivxlc]{1,6}").fullmatch  # the plainest form, for where nothing vouches for it
is_page_column_title = re.compile(WORDS.page_column_titles, re.IGNORECASE).fullmatch


def page_number(text: str) -> str | None:
    """Return the page's label if the text is a page number and no more: "- 4 -", "Page iv of 12", "A-12", "第4页"."""
    match = _PAGE_NUMBER.fullmatch(text) if len(text) <= _MAX_PAGE_NUMBER_LENGTH else None
    if not match or (match["label"].isalpha() and roman_value(match["label"]) is None):
        return None
    return match["label"]


def split_contents_entry(text: str) -> tuple[str, str] | None:
    """Return the title and the page's label of a contents entry whose leader is gone, or None if it names no page."""
    match = _ENTRY.fullmatch(text)
    if match and (match["label"][-1].isdecimal() or is_page_numeral(match["label"])):
        return match["title"], match["label"]
    return None


# Leaders. Three dots are an ellipsis, so a leader has four. Underscores lead in the contents, but in a table they are
# a blank to fill in.

_DOTS = ".·…‥․"
_LEADER_REACH = 30  # characters at a line's end that hold enough of a leader, and the page's number
DOT_LEADER = re.compile(rf" ?(?:[{_DOTS}] ?){{4,}}")
_LEADER_AND_PAGE = re.compile(rf"(?:[{_DOTS}_] ?){{4,}} ?{_PAGE_REFERENCE}$|……\s*\d+$")
_has_two_dots = re.compile(rf"[{_DOTS}_] ?[{_DOTS}_]").search  # a far quicker search, which most lines fail
_LEADER_PIECE = re.compile(rf" ?(?:[{_DOTS}_] ?){{3,}}|……")


def ends_in_leader(text: str) -> bool:
    """Whether a line ends like a contents entry, with a leader and a page's number."""
    end = text[-_LEADER_REACH:]
    return bool(_has_two_dots(end) and _LEADER_AND_PAGE.search(end))


def without_leaders(entry: str) -> str:
    """Return a contents entry with one space for its leader, and for any shorter piece of it."""
    return " ".join(_LEADER_PIECE.sub(" ", entry).split())


# Notes.

NOTE_SYMBOLS = "*∗⋆†‡§¶"
begins_with_note_mark = re.compile(
    rf"\d{{1,3}}[.)]? ?(?=[^\d.,%)])|[{NOTE_SYMBOLS}①-⑳]|{WORDS.note_labels} ?\d*[:：]"
).match
is_note_mark = re.compile(rf"[{NOTE_SYMBOLS}#]+|\d{{1,3}}").fullmatch  # set apart from its note
is_source_note = re.compile(rf"{WORDS.source_labels}\s?[:：.]").match
is_unit_line = re.compile(rf"{WORDS.unit_labels}[:：]").match
states_unit = re.compile(rf"[(（].{{0,30}}?{WORDS.magnitudes}|{WORDS.unit_labels}[:：]", re.IGNORECASE).match
is_hanging_mark = re.compile(  # set out in the margin of its paragraph: ".1", "[14].", "L4A", "Note:"
    rf"[.\[(]?[A-Z]?\d{{1,3}}[A-Za-z]?[\])]?\.?|{WORDS.admonitions} ?\d*[:：.]?", re.IGNORECASE
).fullmatch

# Scans.

RULE_MARKS = "'’‘`.,:;|!"  # what OCR may make of an upright rule, or of its ragged edge

# Tests.

ANSWER_LETTERS = "ABCDEFGHJK"  # some tests go on from F in every other question, and none uses I
is_answer_letter = frozenset(ANSWER_LETTERS).__contains__

# What a publisher prints in the margins: an address, a serial number, a copyright.

_IMPRINT_SIGN = re.compile(r"©|www\.|://|\((?<=\d\()\d+\)")
_IMPRINT_WORD = re.compile(rf"doi\b|is[sb]n|{WORDS.imprint_words}")  # with no \b before it, the search is much faster


def has_imprint(text: str) -> bool:
    text, start = text.lower(), 0
    while word := _IMPRINT_WORD.search(text, start):
        if not (word.start() and text[word.start() - 1].isalnum() and word[0].isascii()):
            return True
        start = word.start() + 1
    return bool(_IMPRINT_SIGN.search(text))


# Captions and titles.

is_caption = re.compile(  # the match is the label, and its group "table" is set if that names a table
    rf"(?:(?P<table>{WORDS.table_labels})|{WORDS.figure_labels})\s?"
    r"(?:[A-Z]{1,2}[.\-–]?)?(?:\d+|(?-i:[IVX]+\b)|[一二三四五六七八九十]+)"
    r"(?:[.\-–]\d+)*(?![.\-–]?\d)[a-z]?(?-i:\s*[.:：|–—-]|\s+[^a-z\s]|$)",
    re.IGNORECASE,
).match
is_contents_title = re.compile(WORDS.contents_titles, re.IGNORECASE).fullmatch
is_list_title = re.compile(  # of the contents, or of a list of tables or figures
    f"{WORDS.contents_titles}|{WORDS.list_titles}", re.IGNORECASE
).fullmatch
