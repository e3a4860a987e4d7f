"""Tells whether text is spelt as language is, with no dictionary."""

import re
from collections import Counter
from itertools import islice
from operator import itemgetter

_TOKEN = re.compile(r"(?<![!-~¡-ÿ])[!-@\[-`{-~¡-¿]*+[A-Za-zÀ-ÿ][!-~¡-ÿ]*+")
_WORD = re.compile(r"\W*(?:(?:[A-ZÀ-Þ]?[a-zß-ÿ]+|[A-ZÀ-Þ]+s?)[-'/.]?){1,3}\W*\d{0,3}")
_VOWEL = re.compile("[aeiouyAEIOUYÀ-ÿ]")
_HAN = re.compile("[\u3400-\u9fff]+")
_FILLER = re.compile("[ ._-]")
_MISREAD_NUMBER = re.compile(r"\d[IlOoZq]\d|[IlOZ]\d{2}|\d{2}[IlO]\b|\d[IlO]{2}")
_INNER_INITIAL = re.compile("(?<=[a-z,] )[A-Za-z](?=[a-z])")
_SAME_SHAPE = "SCOUVW"

_SAMPLE_WORDS, _SAMPLE_CHARACTERS = 120, 400
_MIN_HAN, _MIN_LETTERS = 30, 100  # fewer say too little
_SHORT_WORD = 3  # letters. Abbreviations this short have no vowels either
_COMMON_HAN_BYTES = 1.1  # for each character. One in an everyday character set encodes to two, a rare one to none
_PLAIN_WORD_SHARE = 0.2  # of words that are lower case with an "e": a wrong map never gives so many
_MIN_LETTER_SHARE, _MIN_ALPHANUMERIC_SHARE = 0.5, 0.4  # of characters
_MAX_VOWEL_SHARE = 0.7
_VOWELS_AND_WORDS = ((0.2, 0.75), (0.25, 0.3))  # the fewer the vowels, the more of the words must be well formed
_STRAY_WORDS, _STRAY_NUMBERS = 3, 2  # any page may have this many odd ones
_NUMBER_WEIGHT = 3  # a misread number does more harm than a misread word

# Words inside a sentence that begin with one capital.
_MIN_WRONG_CAPITALS, _MIN_CAPITAL_WORDS = 8, 5  # in all, and different ones: a name or a defined term recurs
_MIN_CAPITAL_SHARE = 0.2  # of the words with that letter in either case
_CAPITAL_EXCESS = 8  # times the same share among the other letters


def is_gibberish(text: str) -> bool:
    """Whether the text is what a wrong Unicode map yields: unpronounceable words, or Han that nobody uses."""
    if not text.isascii() and len(han := "".join(_HAN.findall(text[:_SAMPLE_CHARACTERS]))) >= _MIN_HAN:
        sizes = (len(han.encode(charset, "ignore")) for charset in ("gb2312", "big5", "shift_jis"))
        return all(size < _COMMON_HAN_BYTES * len(han) for size in sizes)
    tokens = set(map(itemgetter(0), islice(_TOKEN.finditer(text), _SAMPLE_WORDS)))  # a table may repeat one code
    words = [word for word in tokens if len(word) > _SHORT_WORD]
    length = sum(map(len, words))
    plain = len([word for word in words if "e" in word and word.isalpha() and word.islower()])
    if length < _MIN_LETTERS or plain > _PLAIN_WORD_SHARE * len(words):
        return False
    letters = "".join(filter(str.isalpha, "".join(words)))
    if len(letters) < _MIN_LETTER_SHARE * length:
        return sum(map(str.isalnum, text)) < _MIN_ALPHANUMERIC_SHARE * len(_FILLER.sub("", text))
    well_formed = sum(bool(_WORD.fullmatch(word) and _VOWEL.search(word)) for word in words)
    vowels = len(re.findall("[aeiouAEIOUÀ-ÿ]", letters)) / len(letters)
    return vowels > _MAX_VOWEL_SHARE or any(
        vowels < few and well_formed < share * len(words) for few, share in _VOWELS_AND_WORDS
    )


def misread_share(text: str) -> float:
    """Return the share of words that are malformed, or the weighted share of numbers, whichever is greater."""
    words = [word for word in _TOKEN.findall(text) if "://" not in word and "@" not in word[1:-3]]
    wrong_words = sum(not _WORD.fullmatch(word) for word in words)
    wrong_numbers = sum(bool(_MISREAD_NUMBER.search(word)) for word in words)
    return max(
        wrong_words / len(words) if wrong_words > _STRAY_WORDS else 0,
        _NUMBER_WEIGHT * wrong_numbers / len(re.findall(r"\d+", text)) if wrong_numbers > _STRAY_NUMBERS else 0,
    )


def confuses_case(text: str) -> bool:
    """Whether OCR often took a small letter for its capital of the same shape, as in "the System Sets it"."""
    initials = Counter(_INNER_INITIAL.findall(text))
    capitals = sum(count for letter, count in initials.items() if letter.isupper())
    for letter in _SAME_SHAPE:
        wrong, words = initials[letter], initials[letter] + initials[letter.lower()]
        usual = (capitals - wrong) / max(initials.total() - words, 1)
        if wrong >= _MIN_WRONG_CAPITALS and wrong / words > max(_MIN_CAPITAL_SHARE, _CAPITAL_EXCESS * usual):
            return len(set(re.findall(rf"(?<=[a-z,] ){letter}[a-z]+", text))) >= _MIN_CAPITAL_WORDS
    return False
