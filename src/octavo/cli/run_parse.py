"""Runs `octavo parse`: converts many files at once. One that fails does not stop the others."""

import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from octavo.cli.console import Console
from octavo.cli.input_files import find_files
from octavo.conversion import Outcome, convert_file
from octavo.errors import OptionsError, OutputError
from octavo.options.reading import DEFAULT_FORMATS, Options
from octavo.pipeline import open_pipeline
from octavo.sources.folders import is_office_name
from octavo.sources.inputs import name_of
from octavo.workers.dispatcher import Dispatcher
from octavo.workers.store import remove_store
from octavo.writers.files import Target, format_of, plan_target, stem_of
from octavo.writers.formats import TEXT_FORMATS, render


def convert_all(inputs: list[Path], output: str, options: Options) -> int:
    """Convert every input, and return the exit status."""
    with Console() as console, Dispatcher(options) as dispatcher:
        files = list(find_files(inputs, console, Path(output)))
        if files and options.uses_model and (warning := _licence_warning(dispatcher)):
            console.say(warning)
        if output == "-":
            _print_all(files, options, dispatcher, console)
        elif files:
            _write_all(files, Path(output), options, dispatcher, console)
    return console.summarise("standard output" if output == "-" else output)


def _licence_warning(dispatcher: Dispatcher) -> str | None:
    from octavo.vlm.dialects import all_dialects

    return all_dialects()[dispatcher.providers.model.info.dialect].licence_warning


def _unique_stems(files: list[Path]) -> list[str]:
    """Return a name for each file's outputs: the second "report" becomes "report-2", unless an input has that name.

    Case is ignored, as some file systems ignore it. A PDF keeps its name before the Office file that it came from.
    """
    stems = [stem_of(name_of(file)) for file in files]
    reserved = {stem.casefold() for stem in stems}
    used = set()
    for index, stem in sorted(enumerate(stems), key=lambda each: is_office_name(files[each[0]])):
        if stem.casefold() in used:
            stems[index] = next(name for n in count(2) if (name := f"{stem}-{n}").casefold() not in reserved)
            reserved.add(stems[index].casefold())
        used.add(stem.casefold())
    return stems


def _write_all(files: list[Path], output: Path, options: Options, dispatcher: Dispatcher, console: Console) -> None:
    if format_of(output) and len(files) > 1:
        raise OptionsError(f"{output} can hold one document, but there are {len(files)}: name a folder")
    targets = [plan_target(output, stem, options.output_format) for stem in _unique_stems(files)]
    written: list[Target] = []

    def convert(file: Path, target: Target) -> None:
        with console.working_on(file) as progress:
            if any(path.exists() and file.exists() and path.samefile(file) for path in target.files.values()):
                raise OutputError("the output would replace this input")
            outcome = convert_file(
                file, target, options, dispatcher, progress, keep_receipt=len(files) > 1, is_last=target is targets[-1]
            )
            console.done(file, outcome)
            written.append(target)

    # One document more than there are workers, so that they read the next while this process writes the last.
    with ThreadPoolExecutor(dispatcher.size + 1) as documents:
        try:
            list(documents.map(convert, files, targets))
        except BaseException:
            documents.shutdown(wait=False, cancel_futures=True)
            console.silence()
            dispatcher.cancel()
            raise
    for target in written:
        remove_store(target.store)


def _print_all(files: list[Path], options: Options, dispatcher: Dispatcher, console: Console) -> None:
    name, *others = set(options.output_format or DEFAULT_FORMATS[:1])
    if others or name not in TEXT_FORMATS:
        raise OptionsError("standard output takes one text format: name a folder to get more")
    options = replace(options, images=False, output_format=(name,))
    for index, file in enumerate(files):
        with console.working_on(file) as progress, open_pipeline(file, options, dispatcher) as (pipeline, store):
            result = pipeline.run(store, progress)
            console.hide_progress()
            try:
                sys.stdout.write("\n" if index and name == "markdown" else "")
                sys.stdout.writelines(render(result, name, options))
                sys.stdout.flush()
            except BrokenPipeError:
                raise
            except OSError as error:
                raise OutputError(f"cannot write to standard output: {error.strerror}") from None
            console.done(file, Outcome(result.report, 0))
