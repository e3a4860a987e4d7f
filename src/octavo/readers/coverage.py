"""Counts how much of a page's text layer reached its blocks."""

import re
import unicodedata
from collections import Counter

import numpy as np

from octavo.math.plain import printed_text
from octavo.schema.draft import Coverage, DraftBlock, walk

_NUMBER = re.compile(r"[0-9][0-9]*(?:[.,][0-9]+)*")  # a search is much faster with no repeat at the start
_HAN = 0x3400  # from here on, every character counts
_COUNTED = np.array([*map(str.isalnum, map(chr, range(_HAN))), True])


def measure_coverage(layer: list[str], blocks: list[DraftBlock]) -> tuple[Coverage, Coverage]:
    """Count the layer's letters and digits, and then its numbers, that reached the blocks.

    Punctuation is not counted, since dot leaders and hyphens go on purpose.
    """
    source, output = " ".join(layer), " ".join([printed_text(block.spans) for block in walk(blocks)])
    wanted, got = _characters(source), _characters(output)
    kept = len(wanted)
    if wanted.tobytes() != got.tobytes() and np.sort(wanted).tobytes() != np.sort(got).tobytes():
        kept -= min((_letters(source) - _letters(output)).total(), kept)
    numbers = _NUMBER.findall(source)
    if missing := set(numbers).difference(_NUMBER.findall(output)):
        formulas = " ".join([span.text for block in walk(blocks) for span in block.spans if span.math])
        output += formulas.replace(", ", ",")  # LaTeX has a space after each comma, whatever the page has
    lost = sum(number not in output for number in missing)
    return Coverage(len(wanted), kept), Coverage(len(numbers), len(numbers) - lost)


def coverage_by_model(layer: list[DraftBlock], read: list[DraftBlock]) -> tuple[Coverage, Coverage]:
    """Measure a model's reading against the layer, leaving out what the model wrote of its own."""
    return measure_coverage(
        [printed_text(block.spans) for block in walk(layer)], [block for block in read if not block.generated]
    )


def _letters(text: str) -> Counter[str]:
    """Count letters and digits in their plain forms. LaTeX has commands for a formula's accents."""
    counts: Counter[str] = Counter()
    for character, count in Counter(unicodedata.normalize("NFKC", text)).items():
        if character.isalnum() and character not in "ˆˇˉ":
            counts[unicodedata.normalize("NFD", character)[0] if character < "\u2000" else character] += count
    return counts


def _characters(text: str) -> np.ndarray:
    codes = np.frombuffer(text.encode("utf-32-le"), np.uint32)
    return codes.compress(_COUNTED.take(codes, mode="clip"))
