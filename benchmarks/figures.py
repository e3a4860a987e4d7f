"""Rewrites the tables of scores in the READMEs and the docs from baseline.json, so that each figure has one home.

A table stands between `<!-- figures: NAME -->` and `<!-- end of figures -->`.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Literal

from scoring import saved
from scoring.suites import SUITES
from scoring.tally import means

ROOT = Path(__file__).resolve().parent.parent
PAGES = ("README.md", "README.zh-CN.md", "docs/benchmarks.md")

Part = Literal["all", "development", "held out"]
_Row = tuple[tuple[str, str], str, str]  # its name in English and in Chinese, its benchmark, its figure
_PARTS: tuple[Part, ...] = ("held out", "development", "all")
_TABLE = re.compile(r"(<!-- figures: (\S+) -->\n).*?(<!-- end of figures -->)", re.DOTALL)

# Each reader's name in the baseline, and its heading. All have OCR off.
_FAST_READERS = {
    "text": "Octavo",
    "liteparse": "liteparse 2.18",
    "pdf-inspector": "pdf-inspector 1.25",
    "pymupdf4llm": "pymupdf4llm 2.2",
}
_HEADING_TREE = (("Heading tree of reports, manuals and papers", "年报、手册和论文的标题树"), "wide:outline", "tree")
_STATEMENTS = (("Financial statements", "财务报表"), "statements:cases", "passed")
_PEERS_HELD_OUT = [
    _HEADING_TREE,
    _STATEMENTS,
    (("olmOCR-bench: tables", "olmOCR-bench：表格"), "olmocr:olmocr", "table_tests"),
    (("olmOCR-bench: columns", "olmOCR-bench：多栏"), "olmocr:olmocr", "multi_column"),
    (("olmOCR-bench: headers and footers", "olmOCR-bench：页眉页脚"), "olmocr:olmocr", "headers_footers"),
]
_PEERS_TUNED_ON = [
    (("Single pages (DP-Bench)", "单页（DP-Bench）"), "pages:pages", "overall"),
    (("Tables (ICDAR 2013, F1)", "表格（ICDAR 2013，F1）"), "tables:tables", "f1"),
    (("Heading tree of long documents", "长文档的标题树"), "long:outline", "tree"),
    (("Page breaks handled right", "跨页处理正确率"), "long:cases", "passed"),
    (("Traits that parsers often misread", "易错版式"), "traits:cases", "passed"),
]

# Its makers' own figures, on the whole benchmark.
_CHANDRA_2 = {
    "arxiv_math": "90.2",
    "table_tests": "89.9",
    "headers_footers": "92.5",
    "multi_column": "83.5",
    "long_tiny_text": "92.1",
    "old_scans": "49.8",
    "old_scans_math": "89.3",
    "baseline": "99.6",
    "overall": "85.9",
}

_SPLIT_SETS = [
    ("wide:outline", "tree"),
    ("statements:cases", "passed"),
    ("real-faults:cases", "passed"),
    ("doclaynet:blocks", "f1"),
    ("formulas:olmocr", "formulas"),
    ("scanned-formulas:olmocr", "formulas"),
    ("real-scans:pages", "overall"),
    ("real-scans:words", "words"),
    ("real-scans:words", "numbers"),
    ("olmocr:trust", "text margin"),
    ("olmocr:trust", "ocr margin"),
]
_WHOLE_SETS = [
    ("pages:pages", "overall"),
    ("scans:pages", "overall"),
    ("scans:text", "characters"),
    ("as-published:outline", "tree"),
    ("filings-zh:cases", "passed"),
    ("traits-ocr:cases", "passed"),
    ("reported:cases", "passed"),
    ("reported-scripts:cases", "passed"),
]


@cache
def _baseline() -> saved.Saved:
    return saved.load(ROOT / "benchmarks" / "baseline.json")


def figure(benchmark: str, name: str, part: Part = "all", reader: str = "auto") -> str:
    suite, tallies = SUITES[benchmark.partition(":")[2]], _baseline()[f"{reader} {benchmark}"]
    chosen = [tally for key, tally in tallies.items() if part == "all" or key.startswith("#") == (part == "held out")]
    return f"{suite.figures(means(chosen))[name]:.{3 if suite.scale == 1 else 1}f}"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def _beside_peers(chosen: Sequence[_Row], part: Part, language: int) -> str:
    rows = [
        (names[language], *(figure(benchmark, name, part, reader) for reader in _FAST_READERS))
        for names, benchmark, name in chosen
    ]
    return _table(("", *_FAST_READERS.values()), rows)


def _olmocr(_: int) -> str:
    rows = [
        (f"`{name}`", *(figure("olmocr:olmocr", name, part) for part in _PARTS), theirs)
        for name, theirs in _CHANDRA_2.items()
    ]
    return _table(("olmOCR-bench", *(part.capitalize() for part in _PARTS), "Chandra 2, on a GPU"), rows)


def _headline(language: int) -> str:
    header = [("", "Held out", "Tuned on"), ("", "留出部分", "调校所用部分")]
    rows = [
        _HEADING_TREE,
        _STATEMENTS,
        (("Real scans and photographs", "真实扫描件和照片"), "real-scans:pages", "overall"),
        (("olmOCR-bench, out of 100", "olmOCR-bench（满分 100）"), "olmocr:olmocr", "overall"),
    ]
    return _table(
        header[language], [(names[language], *(figure(*which, part) for part in _PARTS[:2])) for names, *which in rows]
    )


def _by_set(chosen: list[tuple[str, str]], parts: Sequence[Part]) -> str:
    rows = [
        (benchmark.replace(":", " | `") + f"`: {name}", *(figure(benchmark, name, part) for part in parts))
        for benchmark, name in chosen
    ]
    return _table(("Set", "Suite", *(part.capitalize() for part in parts)), rows)


TABLES: dict[str, Callable[[int], str]] = {
    "headline": _headline,
    "peers-held-out": partial(_beside_peers, _PEERS_HELD_OUT, "held out"),
    "peers-tuned-on": partial(_beside_peers, _PEERS_TUNED_ON, "all"),
    "olmocr": _olmocr,
    "split-sets": lambda _: _by_set(_SPLIT_SETS, _PARTS),
    "whole-sets": lambda _: _by_set(_WHOLE_SETS, ["all"]),
}


def rewritten(page: str) -> str:
    """Return the page with each of its tables made anew."""
    language = int("zh-CN" in page)
    return _TABLE.sub(lambda found: found[1] + TABLES[found[2]](language) + found[3], (ROOT / page).read_text("utf-8"))


if __name__ == "__main__":
    for each in PAGES:
        (ROOT / each).write_text(rewritten(each), "utf-8")
