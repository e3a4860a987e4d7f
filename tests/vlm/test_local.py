"""The local engine: a small Unlimited-OCR with random weights, and Granite Docling with its real ones."""

import io
import os
import subprocess
import sys
from contextlib import closing

import pytest
import torch
from msgspec.structs import replace
from pdfs import ITALIC, Pdf, numbered_pages, texts_of
from scans import image_of
from tiny_model import BYTES_PER_TOKEN, DEVICE, make_tiny_model, scripted

import octavo
from octavo.options.reading import make_options
from octavo.pipeline import Pipeline
from octavo.sources.inputs import open_input
from octavo.vlm.budget import usual_prompt
from octavo.vlm.dialect import Size
from octavo.vlm.engine import GenerationRequest
from octavo.vlm.local.speculator import Speculator
from octavo.vlm.stats import EngineStats
from octavo.vlm.warm_up import warm_up_request
from octavo.workers.dispatcher import Dispatcher
from octavo.workers.store import PageStore

GRANITE = "ibm-granite/granite-docling-258M"


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return str(make_tiny_model(tmp_path_factory.mktemp("weights")))


def run(folder, pages, policy, **options):
    config = {"weight_path": folder, "precision": "fp32", "context_policy": policy}
    options = make_options({"reader": "vlm", "device": DEVICE, "max_dpi": 40, "model_config": config, **options})
    with Dispatcher(options) as dispatcher, open_input(numbered_pages(pages)) as file, closing(PageStore()) as store:
        report = Pipeline(file, options, dispatcher).run(store).report
        return dispatcher.providers.model, [page.reader for page in report.pages]


def words(page):
    return " ".join(f"{word}{page}" for word in ("quay", "is", "where", "the", "pilots", "wait", "for", "tide"))


def test_peak_kv_is_flat_and_as_planned(tiny):
    policy = {"max_peak_kv_cache_gb": 1800 * BYTES_PER_TOKEN / 1e9}
    with scripted(tiny, words), pytest.MonkeyPatch.context() as patch:
        patch.setattr("octavo.vlm.budget._PAPERS", [(612, 792)])
        (short, _), (long, readers) = run(tiny, 6, policy), run(tiny, 14, policy)
        planned = long.plan.kv_bytes(usual_prompt(long.dialect, long.plan.pages))
    assert (long.plan.pages, readers) == (6, ["vlm"] * 14)
    assert short.engine.stats.peak_kv_bytes == long.engine.stats.peak_kv_bytes <= long.plan.budget
    assert long.engine.stats.peak_kv_bytes == pytest.approx(planned, rel=0.02)


def test_a_full_text_cache_keeps_every_token(tiny):
    peaks = {}
    for cache in ("sliding_window", "full"):
        with scripted(tiny, words, slides=cache != "full"):
            stats = run(tiny, 3, {"text_kv_cache": cache})[0].engine.stats
        peaks[cache] = stats.peak_kv_bytes // BYTES_PER_TOKEN
    assert peaks["full"] - peaks["sliding_window"] == stats.tokens - 127


def test_running_out_of_memory_halves_the_request(tiny):
    seen = []

    def scarce(shape):
        seen.append(shape[1])
        if shape[1] > 4:
            raise torch.OutOfMemoryError("CUDA out of memory")

    with scripted(tiny, words, before=scarce):
        assert run(tiny, 6, {})[1] == ["vlm"] * 6
    assert sorted(seen) == [3, 4, 6]


def test_requests_are_batched_and_a_batch_is_halved(tiny):
    rows = []

    def scarce(shape):
        rows.append(shape[0])
        if shape[0] > 2:
            raise torch.OutOfMemoryError("CUDA out of memory")

    config = {"weight_path": tiny, "precision": "fp32", "max_batch_size": 4}
    with (
        scripted(tiny, words, before=scarce),
        Dispatcher(make_options({"model_config": config, "device": DEVICE})) as dispatcher,
    ):
        host = dispatcher.providers.model
        request = replace(warm_up_request(host.dialect, None), max_tokens=200)
        host.submit(host.engine.start(request)).result()
        replies = [host.submit(host.engine.generate(request)) for _ in range(4)]
        assert all(reply.result().endswith(words(0)) for reply in replies)
    assert rows == [4, 2, 2]


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"model": "unlimited-ocr-2"}, octavo.OptionsError, "needs a server"),
        ({"model": "granite-docling", "device": "cuda:97"}, octavo.OptionsError, "no device cuda:97"),
        ({"model": "/no/such/weights"}, octavo.OptionsError, "no such folder"),
        ({"model": "granite"}, octavo.OptionsError, "set --model to one of chandra, "),
        ({}, octavo.OptionsError, "this needs a model"),
        ({"model": "chandra-2"}, octavo.ModelError, "could not be fetched"),
        ({"model_config": {"precison": "bf16"}}, octavo.OptionsError, "did you mean 'precision'"),
        ({"model_config": {"text_kv_cache": "full"}}, octavo.OptionsError, "belongs under context_policy"),
    ],
)
def test_what_cannot_run_here(options, error, cause):
    with pytest.raises(error, match=cause):
        octavo.parse(numbered_pages(1), reader="vlm", **options)


def test_weights_of_another_shape_are_refused(tiny, tmp_path):
    make_tiny_model(tmp_path)
    config = tmp_path / "config.json"
    config.write_text(config.read_text().replace('"attention_bias": false', '"attention_bias": true'))
    with pytest.raises(octavo.ModelError, match="lacks 8 of its tensors"):
        octavo.parse(numbered_pages(1), reader="vlm", model=tmp_path)


def test_the_speculator_finds_its_place_again():
    speculation = list(range(100, 200))
    speculator = Speculator(speculation)
    for token in [*speculation[:30], 7, *speculation[31:40], *speculation[70:78]]:
        speculator.advance(token)
    assert speculator.guess()[:5] == speculation[78:83]


def test_the_speculator_expects_a_loop_to_go_on():
    speculator = Speculator(list(range(100, 200)))
    for token in [100, 101, *[7, 8, 9] * 7, 7]:
        speculator.advance(token)
    assert speculator.guess()[:5] == [8, 9, 7, 8, 9]


@pytest.fixture(scope="module")
def granite():
    fetch = f"import huggingface_hub as hub; print(hub.snapshot_download({GRANITE!r}))"
    online = os.environ | {"HF_HUB_OFFLINE": "0"}
    fetched = subprocess.run([sys.executable, "-c", fetch], env=online, capture_output=True, text=True)
    if fetched.returncode and not os.environ.get("CI"):
        pytest.skip(f"{GRANITE} could not be fetched")
    assert not fetched.returncode, fetched.stderr
    return fetched.stdout.strip()


def test_granite_reads_a_formula(granite):
    pdf = Pdf()
    y = pdf.paragraph(200)
    x = pdf.text(pdf.text(260, y + 10, "y", ITALIC), y + 10, " = 3")
    pdf.text(pdf.text(pdf.text(x, y + 10, "x", ITALIC), y + 6, "2", size=7), y + 10, " + 17")
    pdf.paragraph(y + 40)
    document = pdf.parse(model=granite, device=DEVICE)
    assert [text.replace(" ", "") for text in texts_of(document, "formula")] == ["y=3x^{2}+17"]


def test_a_speculation_changes_the_steps_and_not_the_reply(granite):
    pdf, line = Pdf(256, 128), "The pilot boards each ship at the outer buoy, and leaves it at the quay."
    pdf.paragraph(50, line, x=20, width=216)
    image_of(pdf, 144).save(file := io.BytesIO(), "PNG")
    exact = {"precision": "fp32"}  # at 16 bits, rounding can tip a near tie
    with Dispatcher(make_options({"model": granite, "device": DEVICE, "model_config": exact})) as dispatcher:
        host, steps, replies = dispatcher.providers.model, [], []
        prompt = host.dialect.prompt("handwriting", [Size(512, 256)], None)
        request = GenerationRequest([file.getvalue()], prompt, host.dialect.sampling(1, 0), 200)
        host.submit(host.engine.start(request)).result()
        flawed = f"<doctag><text><loc_1><loc_2><loc_3><loc_4>{line.replace('outer', 'old red')}</text>\n</doctag>"
        for speculation in ("", flawed):
            host.engine.stats = EngineStats()
            replies.append(host.submit(host.engine.generate(replace(request, speculation=speculation))).result())
            steps.append(host.engine.stats.steps)
    assert replies[0] == replies[1]
    assert "outer buoy" in replies[0]
    assert steps[1] < 0.7 * steps[0]
