"""Converts a PDF, or a folder of them, to Markdown with a peer: `peer.py liteparse|rapidocr SOURCE OUTPUT`."""

import sys
from collections.abc import Callable
from pathlib import Path


def liteparse() -> Callable[[Path], str]:
    from liteparse import LiteParse

    options = {"output_format": "markdown", "ocr_enabled": False, "quiet": True, "max_pages": 100_000}
    return lambda path: LiteParse(**options).parse(str(path)).text


def rapidocr() -> Callable[[Path], str]:
    """The same models as Octavo's, in their stock pipeline at 200 dpi. It gives lines, with no layout."""
    import pypdfium2
    from rapidocr import RapidOCR

    engine = RapidOCR(params={"Global.log_level": "error"})

    def convert(path: Path) -> str:
        images = (page.render(scale=200 / 72).to_numpy() for page in pypdfium2.PdfDocument(path))
        return "\n\n".join(line for image in images for line in engine(image).txts or ())

    return convert


def main(peer: str, source: Path, output: Path) -> None:
    convert = {"liteparse": liteparse, "rapidocr": rapidocr}[peer]()
    output.mkdir(parents=True, exist_ok=True)
    for path in sorted(source.glob("*.pdf")) if source.is_dir() else [source]:
        (output / f"{path.stem}.md").write_text(convert(path), "utf-8")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]))
