"""Runs Octavo on labelled sets, and prints each figure beside the baseline's, which is in brackets.

Exit status: 0 nothing dropped, 1 a figure dropped or the JSON differs, 2 something could not be measured or compared.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from peer import PEERS

from scoring import saved
from scoring.convert import ROOT
from scoring.errors import ScoringError
from scoring.plan import benchmarks_of
from scoring.run import Run
from scoring.selection import QUICK, Choice, choose
from scoring.sets import SETS

BASELINE = ROOT / "benchmarks" / "baseline.json"
SCORES = "scores.json"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("scripts/score", description=__doc__)
    add = parser.add_argument
    add("sets", type=Path, metavar="SETS", help="the folder that holds a folder for each set")
    add("names", nargs="*", metavar="SUITE", help="a set, a suite, SET:SUITE or an olmOCR-bench category; default: all")

    add = parser.add_argument_group("what to run").add_argument
    add("--quick", action="store_true", help="no OCR, and by default only the sets that need neither it nor a browser")
    readers = ("auto", "text", "ocr", "vlm", *PEERS)
    add("--reader", choices=readers, default="auto", help="one of Octavo's, or a peer; each has a baseline of its own")
    add("--workers", metavar="N", help="passed to Octavo")
    add("--dev", action="store_true", help="leave out the held-out documents")
    add("--list-dev", action="store_true", help="only print the paths of the development documents")
    folder = parser.add_argument_group("where the output is").add_mutually_exclusive_group().add_argument
    folder("--out", type=Path, metavar="DIR", help=f"keep the output in DIR/SET, and the scores in DIR/{SCORES}")
    folder("--outputs", type=Path, metavar="DIR", help="convert nothing: score any parser's files in DIR/SET")

    add = parser.add_argument_group("what to compare with").add_argument
    add("--against", type=Path, metavar="SCORES", help="saved scores, or a folder of --out, in place of the baseline")
    add(
        "--tolerance", type=float, default=0.002, metavar="X", help="the fall, on a scale of 1, that is no drop (0.002)"
    )
    add("--same-json", type=Path, metavar="DIR", help="also fail unless the JSON is the same as that in DIR/SET")
    add("--save", type=Path, metavar="FILE", help="save the scores, for --against")
    add("--update-baseline", action="store_true", help="accept these scores, drops included")

    add = parser.add_argument_group("what to list, of the development documents").add_argument
    add("--changes", type=int, default=10, metavar="N", help="the N that gained most, and the N that lost most (10)")
    add("--worst", type=int, default=0, metavar="N", help="the N lowest")
    add("--failures", action="store_true", help="every failed case or test, with its reason")
    return parser


def _list_development(root: Path, chosen: dict[str, Choice]) -> None:
    for name, choice in chosen.items():
        if choice.whole:
            documents = list(SETS[name].documents(root).values())
        else:
            benchmarks = benchmarks_of(SETS[name], root, choice, development_only=True)
            documents = [document for benchmark in benchmarks for document in benchmark.labels]
        for path in sorted({document.path for document in documents if not document.held_out}):
            print(path)


def _score(args: argparse.Namespace, chosen: dict[str, Choice]) -> int:
    against = args.against or BASELINE
    is_first = args.update_baseline and not args.against and not BASELINE.exists()
    earlier = {} if is_first else saved.load(against / SCORES if against.is_dir() else against)
    with tempfile.TemporaryDirectory(prefix="octavo-score-") as scratch:
        run = Run(args, args.outputs or args.out or Path(scratch), earlier)
        for name, choice in chosen.items():
            try:
                run.measure(SETS[name], choice)
            except ScoringError as error:
                run.gaps.append(f"{name}: {error}")
    for path in filter(None, (args.save, args.out and args.out / SCORES, args.update_baseline and BASELINE)):
        saved.update(path, run.scores, run.keys)
    for title, lines in (("Dropped", run.drops), ("Not measured", run.gaps)):
        if lines:
            print(f"{title}:", *lines, sep="\n  ")
    if run.drops and not args.update_baseline:
        return 1
    if run.gaps:
        return 2
    print("The baseline is updated." if args.update_baseline else "Nothing dropped.")
    return 0


def main(arguments: list[str] | None = None) -> int:
    args = _parser().parse_intermixed_args(arguments)
    if args.quick:
        args.reader = "text"
    everything = [name for name, found in SETS.items() if found.suites or args.same_json]
    try:
        chosen = choose(args.names or (list(QUICK) if args.quick else everything))
        if not args.list_dev:
            return _score(args, chosen)
        _list_development(args.sets, chosen)
    except ScoringError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0
