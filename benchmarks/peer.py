"""Converts a PDF, or a folder of them, to Markdown with liteparse: `peer.py SOURCE OUTPUT`."""

import sys
from pathlib import Path

from liteparse import LiteParse


def main(source: Path, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for path in sorted(source.glob("*.pdf")) if source.is_dir() else [source]:
        parser = LiteParse(output_format="markdown", ocr_enabled=False, quiet=True, max_pages=100_000)
        (output / f"{path.stem}.md").write_text(parser.parse(str(path)).text, "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
