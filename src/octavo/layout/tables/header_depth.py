"""Finds how many printed rows of a table with few rules are its header. Each depth is scored, and the best wins."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise
from statistics import median

from octavo.layout.context import PageContext
from octavo.layout.tables.header import underline_of
from octavo.layout.tables.models import fitted
from octavo.layout.tables.rows import CellText, TextRow, is_parted
from octavo.text.patterns import is_year, states_unit
from octavo.text.sentences import ends_sentence
from octavo.text.table_header import is_lead_in

_FIRST_NUMBER = re.compile(r"[0-9]*\.?[0-9]+")
_MAX_DEPTH = 10  # printed rows
_SAMPLE = 24  # printed rows from the top, which show what the body is like
_MIN_NUMERIC_SHARE = 0.5  # of a column's texts in the lower half of those


def count_header_text_rows(rows: list[TextRow], separators: list[float], context: PageContext) -> int:
    scores = list(map(fitted("header_depth").score, depth_features(rows, separators, context)))
    depth = scores.index(max(scores))
    while 0 < depth < len(rows) - 1 and _ends_corner(rows[depth - 1], rows[depth], separators):
        depth += 1
    return depth


def _ends_corner(last: TextRow, row: TextRow, separators: list[float]) -> bool:
    """Return whether a row is only the rest of the heading over the labels."""
    if not (row.is_label and last.stub) or is_parted(last, row, separators):
        return False
    line = row.texts[0].line
    return line.text[0].islower() and line.style == last.stub.style and row.top - last.bottom < line.size


def depth_features(rows: list[TextRow], separators: list[float], context: PageContext) -> list[dict[str, float]]:
    """Return the signs for a header of no rows, of one, of two, and so on."""
    rows = rows[:_SAMPLE]
    body = _Body(rows[len(rows) // 2 :])
    facts = [body.compare(row, context) for row in rows[: min(_MAX_DEPTH + 1, len(rows))]]
    nothing = dict.fromkeys(facts[0], -1.0)
    gaps = [(below.top - above.bottom) / below.size for above, below in pairwise(rows)]
    parted = [is_parted(above, below, separators) for above, below in pairwise(rows)]
    usual_gap = median(gaps or [0])
    names = [f"most_{name}" for name in _OVER_HEADER] + [
        f"{row}_{name}" for row in ("last", "next") for name in nothing
    ]
    most = [-1.0] * len(_OVER_HEADER)
    candidates = []
    for depth, first in enumerate(facts):
        last = facts[depth - 1] if depth else nothing
        covered = {x for row in rows[:depth] for text in row.texts for x in range(text.first, text.last + 1)}
        features = {
            "depth": depth,
            "rows_left": min(len(rows) - depth, 4),
            "columns": body.columns,
            "numeric_columns": len(body.numeric) / body.columns,
            "unheaded_columns": len(set(range(1, body.columns)) - covered) / body.columns,
            "ruled_here": depth > 0 and parted[depth - 1],
            "rules_inside": sum(parted[: max(depth - 1, 0)]),
            "rules_just_below": sum(parted[depth : depth + 3]),
            "ruled_share": sum(parted) / (len(parted) or 1),
            "gap_here": gaps[depth - 1] - usual_gap if depth else 0,
            "gap_over_inside": gaps[depth - 1] - max(gaps[: depth - 1]) if depth > 1 else 0,
            "gap_over_next": gaps[depth - 1] - gaps[depth] if 0 < depth < len(gaps) else 0,
            "records": sum(row.is_record for row in rows[:depth]),
            "headings_below": max([fact["words_over_numbers"] for fact in facts[depth : depth + 3]]),
        }
        most = [max(before, last[name]) for before, name in zip(most, _OVER_HEADER, strict=True)]
        features.update(zip(names, [*most, *last.values(), *first.values()], strict=True))
        candidates.append(features)
    return candidates


_OVER_HEADER = ("quantities", "unordered", "fractions", "words_over_numbers", "stands_out", "sentences", "length")


class _Body:
    """What a table's columns hold, judged from rows that are surely no header."""

    def __init__(self, rows: list[TextRow]) -> None:
        stacks: dict[int, list[CellText]] = {}
        for row in rows:
            for text in row.texts:
                stacks.setdefault(text.first, []).append(text)
        quantities = Counter(x for row in rows for x in row.quantity_columns)
        self.columns = 1 + max(row.texts[-1].last for row in rows)
        self.numeric = {x for x, count in quantities.items() if count >= _MIN_NUMERIC_SHARE * len(stacks[x])}
        self.looks = {x: {_look_of(text) for text in texts} for x, texts in stacks.items()}
        self.digits = {x for x, texts in stacks.items() if all(map(_has_digit, texts))}
        self.lengths = {x: median(len(text.line.text) for text in texts) for x, texts in stacks.items()}

    def compare(self, row: TextRow, context: PageContext) -> dict[str, float]:
        """Return how a row is like a header, or like the body."""
        texts = row.texts
        values = [text for text in texts if text.first]

        def share(test: Callable[[CellText], object], among: list[CellText]) -> float:
            return len(list(filter(test, among))) / len(among) if among else 0

        quantities = [text for text in values if text.first in row.quantity_columns]
        return {
            "has_stub": row.stub is not None,
            "is_label": row.is_label,
            "filled": len(texts) / self.columns,
            "spans": any(text.last > text.first for text in values),
            "quantities": len(quantities) / (len(values) or 1),
            "unordered": len(quantities) > 1 and not _is_series([text.line.text for text in quantities]),
            "fractions": share(lambda text: any(sign in text.line.text for sign in ".,%$"), quantities),
            "words_over_numbers": share(lambda t: t.first in self.numeric and t not in quantities, values),
            "lacks_digits": share(lambda t: not _has_digit(t), [t for t in texts if t.first in self.digits]),
            "years": share(lambda text: is_year(text.line.text[-4:]), values),
            "brackets": share(lambda text: text.line.text[0] in "(（[", texts),
            "states_unit": any(states_unit(text.line.text) for text in texts),
            "lower_case": share(lambda text: text.line.text[0].islower(), texts),
            "sentences": share(lambda text: ends_sentence(text.line.text) or is_lead_in(text.line.text), texts),
            "stands_out": share(lambda text: _look_of(text) not in self.looks.get(text.first, ()), texts),
            "bold": share(lambda text: text.line.style.bold, texts),
            "underlined": share(lambda text: underline_of(text.line, context), values),
            "length": max(len(text.line.text) / self.lengths.get(text.first, len(text.line.text)) for text in texts),
        }


def _is_series(quantities: list[str]) -> bool:
    """Return whether numbers rise or fall throughout, but for repeats, as those that head columns do."""
    found = [_FIRST_NUMBER.search(text.replace(",", "")) for text in dict.fromkeys(quantities)]
    values = [float(match[0]) for match in found if match]
    return len(values) == len(found) and sorted(values) in (values, values[::-1])


def _look_of(text: CellText) -> tuple[object, ...]:
    style = text.line.style
    return style.bold, style.italic, style.mono, style.color, round(style.size)


def _has_digit(text: CellText) -> bool:
    return any(map(str.isdigit, text.line.text))
