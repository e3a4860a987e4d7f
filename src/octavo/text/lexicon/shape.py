"""What one language's lexicon holds, and how several become one."""

from collections.abc import Sequence
from enum import IntEnum
from typing import Any

from msgspec import Struct


class Rank(IntEnum):
    """How large a division of a document is. A lower rank usually contains a higher one."""

    BOOK = 0
    PART = 1
    CHAPTER = 2
    ARTICLE = 3
    SECTION = 4
    NOTE = 5


class Lexicon(Struct, frozen=True, kw_only=True):
    """The words of one language. Each may be left out.

    A string is a regular expression, mostly plain words between bars, with no capturing group. It is matched in any
    case unless its comment says "as cased".
    """

    # Numbered divisions, in lower case. "第章" stands for 第, a number, and 章.
    divisions: dict[str, Rank] = {}
    attachments: frozenset[str] = frozenset()  # divisions that are documents of their own
    outer_attachments: frozenset[str] = frozenset()  # attachments that may have others attached
    appendices: frozenset[str] = frozenset()  # divisions that are lettered on after the last chapter
    number_words: dict[str, int] = {}  # as in "Chapter Two"
    lone_divisions: str = ""  # as cased: a division's word that may stand on a line above its number

    # Titles.
    contents_titles: str = ""
    list_titles: str = ""  # of a list of tables or figures
    front_or_back_titles: str = ""  # of other matter that lies outside the chapters
    opening_titles: str = ""  # of what stands between a paper's title and its first section
    section_titles: str = ""  # that many documents give a section
    callouts: str = ""  # the label of a warning, a tip or a theorem, which is set like a heading
    organisations: str = ""  # as cased: found in the name of a company or an institute, or in an address
    company_endings: str = ""  # as cased: the end of the company's name above a financial statement's title
    statement_details: str = ""  # as cased: the start of the period or the units under that title
    verbs: str = ""  # as cased: common in sentences and rare in titles
    signature_titles: str = ""  # the start of the heading over a contract's signatures
    signature_lines: str = ""  # as cased: the start of the line under a signing party's name
    story_credits: str = ""  # as cased: the start of a byline, or of a note that a story goes on from another page
    dates: str = ""  # as cased: the start of a line that is a date
    small_words: str = ""  # as cased: left in lower case in a title

    # Captions and notes.
    table_labels: str = ""
    figure_labels: str = ""
    source_labels: str = ""  # as cased: before a colon, under a table or a figure
    note_labels: str = ""  # as cased: before a footnote's number and a colon
    unit_labels: str = ""  # as cased: before a colon, above a table
    magnitudes: str = ""  # in the brackets that give the units of a table
    amounts: str = ""  # what a sentence that gives those units calls the table's numbers
    admonitions: str = ""  # set beside the paragraph that they draw attention to

    # Page numbers.
    before_page_number: str = ""
    after_page_number: str = ""  # as cased
    before_page_count: str = ""  # as cased: the "of" in "3 of 12"
    page_column_titles: str = ""  # over the numbers in the contents
    imprint_words: str = ""  # in lower case: the start of a word that is common in margins, and rare in text

    # Tables over several pages.
    continued_tags: str = ""  # set off at the end of a repeated title, as by brackets
    continued_titles: str = ""  # found anywhere in a repeated title, unless anchored
    to_be_continued: str = ""  # the start of a line under the first part
    totals: str = ""  # the label of a last row, without spaces

    # Running text, as cased.
    conjunctions: str = ""  # that end a list's last item but one, or follow a suspended hyphen
    dangling_words: str = ""  # that no phrase ends with
    compound_starts: str = ""  # far more often hyphenated to the next word than one word with it
    compound_ends: str = ""  # likewise, to the word before
    participles: str = ""  # that end a compound if both halves are words by themselves: "clock-controlled"
    suffixes: str = ""  # that are no word, so that a hyphen before them is the typesetter's


def merge(languages: Sequence[Lexicon]) -> Lexicon:
    """Return the union of the lexicons. Each expression is a group, so it can stand inside a larger one."""
    merged: dict[str, Any] = {}
    for name in Lexicon.__struct_fields__:
        values = [getattr(language, name) for language in languages]
        if isinstance(values[0], str):
            merged[name] = f"(?:{'|'.join(filter(None, values)) or '(?!)'})"
        elif isinstance(values[0], dict):
            merged[name] = {word: meaning for value in values for word, meaning in value.items()}
        else:
            merged[name] = frozenset().union(*values)
    return Lexicon(**merged)
