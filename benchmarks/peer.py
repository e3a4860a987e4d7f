"""Converts PDFs to Markdown with a peer, so that it can be timed and scored. Only rapidocr uses OCR."""

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

Convert = Callable[[str], str]  # from a path to Markdown


def liteparse(keep_headers: bool) -> Convert:
    from liteparse import LiteParse

    options = {"output_format": "markdown", "ocr_enabled": False, "quiet": True, "max_pages": 100_000}
    return lambda path: LiteParse(**options, keep_headers_footers=keep_headers).parse(path).text


def pdf_inspector(_keep_headers: bool) -> Convert:
    from pdf_inspector import process_pdf

    return lambda path: process_pdf(path).markdown or ""


def pymupdf4llm(keep_headers: bool) -> Convert:
    """It is under the AGPL, so no extra of Octavo's installs it."""
    from pymupdf4llm import to_markdown

    return lambda path: to_markdown(path, use_ocr=False, header=keep_headers, footer=keep_headers)


def rapidocr(_keep_headers: bool) -> Convert:
    """The same models as Octavo's, in their stock pipeline at 200 dpi. It gives lines, with no layout."""
    import pypdfium2
    from rapidocr import RapidOCR

    engine = RapidOCR(params={"Global.log_level": "error"})

    def convert(path: str) -> str:
        images = (page.render(scale=200 / 72).to_numpy() for page in pypdfium2.PdfDocument(path))
        return "\n\n".join(line for image in images for line in engine(image).txts or ())

    return convert


PEERS = {"liteparse": liteparse, "pdf-inspector": pdf_inspector, "pymupdf4llm": pymupdf4llm, "rapidocr": rapidocr}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("sources", type=Path, nargs="+", help="PDFs, or folders of them")
    parser.add_argument("-o", "--output", type=Path, required=True, help="gets NAME/NAME.md for each, as Octavo's does")
    parser.add_argument("--keep-headers", action="store_true", help="where the peer can")
    args = parser.parse_args()
    convert, status = PEERS[args.peer](args.keep_headers), 0
    for path in (path for each in args.sources for path in (sorted(each.glob("*.pdf")) if each.is_dir() else [each])):
        try:
            markdown = convert(str(path))
        except Exception as error:  # each peer has errors of its own
            print(f"{path}: {error}", file=sys.stderr)
            status = 1
        else:
            (args.output / path.stem).mkdir(parents=True, exist_ok=True)
            (args.output / path.stem / f"{path.stem}.md").write_text(markdown, "utf-8", errors="replace")
    return status


if __name__ == "__main__":
    sys.exit(main())
