"""One run of the command: converts, scores and reports each set in turn, and keeps what went wrong."""

from argparse import Namespace
from pathlib import Path

from scoring import saved
from scoring.convert import convert, program_of
from scoring.errors import ScoringError
from scoring.outputs import Output, outputs_in
from scoring.plan import Benchmark, benchmarks_of
from scoring.report import Report
from scoring.same_json import difference
from scoring.selection import Choice
from scoring.sets import Document, DocumentSet


class Run:
    def __init__(self, args: Namespace, folder: Path, earlier: saved.Saved) -> None:
        self._args, self._folder, self._earlier = args, folder, earlier
        self.scores: saved.Saved = {}
        self.keys: dict[str, set[str]] = {}
        self.drops: list[str] = []
        self.gaps: list[str] = []  # what could not be measured or compared

    def measure(self, found: DocumentSet, choice: Choice) -> None:
        args, folder = self._args, self._folder / found.name
        benchmarks = benchmarks_of(found, args.sets, choice, development_only=args.dev)
        documents = list(dict.fromkeys(document for benchmark in benchmarks for document in benchmark.labels))
        if args.same_json and choice.whole:
            documents = [doc for doc in found.documents(args.sets).values() if not (args.dev and doc.held_out)]
        if not documents:
            raise ScoringError("it has no labels, so only --same-json applies")
        with_json = args.same_json or any(benchmark.suite.needs_json for benchmark in benchmarks)
        if not args.outputs:
            convert(found, documents, folder, program_of(args.reader, args.workers, with_json=bool(with_json)))
        outputs = outputs_in(folder, {document.name for document in documents})
        if args.same_json:
            self._compare_json(found, documents, outputs)
        for benchmark in benchmarks:
            try:
                self._score(benchmark, outputs, folder)
            except ScoringError as error:
                self.gaps.append(f"{benchmark.name}: {error}")

    def _score(self, benchmark: Benchmark, outputs: dict[str, Output], folder: Path) -> None:
        args, suite, name = self._args, benchmark.suite, f"{self._args.reader} {benchmark.name}"
        own = {document: outputs[document.name] for document in benchmark.labels}
        missing = sum(not (output.json_path if suite.needs_json else output.markdown_path) for output in own.values())
        if missing == len(own):
            raise ScoringError(f"{folder} has no {'JSON' if suite.needs_json else 'Markdown'} of its documents")
        scores = {document: suite.score(label, own[document]) for document, label in benchmark.labels.items()}
        self.scores[name] = {document.key: score.tally for document, score in scores.items()}
        self.keys[name] = benchmark.keys

        report = Report(benchmark, scores, self._earlier.get(name, {}))
        self.drops += report.print_figures(args.tolerance)
        if missing:
            print(f"  {missing} of the documents have no output, and count as empty")
        report.print_changes(args.changes)
        report.print_worst(args.worst)
        if args.failures:
            report.print_failures()
        print(flush=True)
        if not args.update_baseline:
            if not report.is_compared():
                raise ScoringError(f"there are no earlier scores of these documents with --reader {args.reader}")
            if gone := report.earlier.keys() - benchmark.keys:
                raise ScoringError(f"{len(gone)} of the documents with earlier scores are missing from the set")

    def _compare_json(self, found: DocumentSet, documents: list[Document], outputs: dict[str, Output]) -> None:
        before = outputs_in(self._args.same_json / found.name, set(outputs))
        if not any(output.json_path for output in before.values()):
            self.gaps.append(f"{found.name}: {self._args.same_json / found.name} has no JSON to compare with")
            return
        places = {
            doc.name: place for doc in documents if (place := difference(before.pop(doc.name), outputs[doc.name]))
        }
        print(f"{found.name}: the JSON of {len(documents) - len(places)} of {len(documents)} documents is the same")
        for name, place in places.items():
            print(f"    {name}  {place}")
        print(flush=True)
        if places:
            self.drops.append(f"{found.name}: the JSON of {len(places)} documents differs")
