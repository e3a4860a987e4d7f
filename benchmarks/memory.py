"""Peak resident memory of all processes, on the first tenth of a long PDF and on ten times as many pages."""

import argparse
import tempfile
from pathlib import Path

import pypdfium2
from measure import OCTAVO, peer_command, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--pages", type=int, default=2400)
    parser.add_argument("--alone", action="store_true", help="without liteparse, which cannot read a scan")
    args = parser.parse_args()

    peaks: dict[str, list[float]] = (
        {"octavo, two workers": []} if args.alone else {"octavo, two workers": [], "liteparse": []}
    )
    for count in (args.pages // 10, args.pages):
        with tempfile.TemporaryDirectory() as folder:
            excerpt, document = Path(folder, "excerpt.pdf"), pypdfium2.PdfDocument.new()
            document.import_pages(pypdfium2.PdfDocument(args.source), list(range(count)))
            document.save(excerpt)
            commands = (
                [*OCTAVO, str(excerpt), "-o", folder, "--workers", "2"],
                peer_command("liteparse", excerpt, Path(folder)),
            )
            for name, command in zip(peaks, commands, strict=False):
                peaks[name].append(run(command, watch_memory=True).peak_megabytes)
    for name, (short, long) in peaks.items():
        print(
            f"{name:22}{short:6.0f} MB at {args.pages // 10} pages, {long:.0f} MB at {args.pages}: {long / short:.2f}x"
        )


if __name__ == "__main__":
    main()
