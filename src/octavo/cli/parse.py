"""`octavo parse`: its flags."""

import gc
from pathlib import Path

import click

from octavo.cli.config import gather_options
from octavo.options import FORMATS


@click.command(short_help="Convert PDFs and images, or folders of them (the default).")
@click.argument("inputs", metavar="INPUT...", nargs=-1, required=True)
@click.option(
    "-o",
    "--output",
    metavar="OUTPUT",
    help="A folder (./octavo-out), a .md, .html, .json or .jsonl file, or - for standard output.",
)
@click.option(
    "--output-format",
    multiple=True,
    metavar="FORMAT",
    help=f"{', '.join(FORMATS)}. Repeatable; the first three by default.",
)
@click.option("--pages", metavar="RANGES", help="Only these pages, such as 1-5,9.")
@click.option("--password", help="For locked files.")
@click.option("--reader", metavar="auto|text|ocr|vlm", help="auto gives each page to the cheapest one that it trusts.")
@click.option("--keep-headers", is_flag=True, default=None, help="Keep running headers, footers and page numbers.")
@click.option("--no-images", is_flag=True, default=None, help="Render no pictures.")
@click.option("--max-dpi", metavar="DPI", help="The most for pictures (144) and for OCR (240).")
@click.option("--no-resize", is_flag=True, default=None, help="Give OCR a scan's own pixels.")
@click.option("--ocr-models", metavar="DIR", help="A folder of OCR weights; by default they are fetched once.")
@click.option("--model", metavar="NAME", help="chandra[-2], unlimited-ocr[-2], granite-docling, a hub id or a folder.")
@click.option("--vllm-endpoint", metavar="URL", multiple=True, help="A server of the model. Repeatable, for replicas.")
@click.option("--vllm-api-key", metavar="KEY", help="That server's key; OCTAVO_VLLM_API_KEY is safer.")
@click.option("--batch-size", metavar="N", help="Requests to the model at once (32 for each server).")
@click.option("--repetition-penalty", metavar="X", help="For the model (1, which is none).")
@click.option("--prompt-file", metavar="FILE", help="The model's instruction for a page.")
@click.option("--device", metavar="auto|cpu|cuda[:N]|mps", help="Where models run.")
@click.option("--chunk-size", metavar="N", help="The most characters in a chunk (2000).")
@click.option("--workers", metavar="N", help="Worker processes (one for each core); 0 works in this process.")
@click.option("--window-size", metavar="N", help="Pages given to a worker at a time (16).")
@click.option("--page-timeout", metavar="SECONDS", help="The longest that one page may take (120).")
@click.option("--config", metavar="FILE", help="A YAML file of options.")
def parse(inputs: tuple[str, ...], config: str | None, **flags: object) -> int:
    """Convert PDFs and images, or folders of them, to Markdown, HTML and JSON.

    Exit status: 0 complete, 1 failed, 2 wrong usage, 3 written but with pages or files that could not be read.
    """
    options, output = gather_options(flags, config)
    from octavo.cli.batch import convert_all

    gc.freeze()
    gc.set_threshold(50_000)  # the second pass makes millions of short-lived objects, and almost no cycles
    return convert_all([Path(name) for name in inputs], output or "octavo-out", options)
