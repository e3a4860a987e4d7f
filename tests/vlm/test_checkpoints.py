"""Loading checkpoints as their makers lay them out, with only the declared extras."""

import hashlib
import json
import shutil
from pathlib import Path

import huggingface_hub
import pytest
import torch
from msgspec.structs import replace
from pdfs import Pdf, numbered_pages, texts_of
from tiny_chandra import make_tiny_chandra, replying
from tiny_model import DEVICE, make_tiny_model, scripted

import octavo
from octavo.vlm.dialect import Sampling
from octavo.vlm.dialects import all_dialects
from octavo.vlm.local.decoding import decode_batch, decode_speculatively
from octavo.vlm.local.placement import Placement
from octavo.vlm.local.sequence import TokenSequence
from octavo.vlm.local.weights import folder_of, load
from octavo.vlm.stats import EngineStats
from octavo.vlm.warm_up import warm_up_request

LOCALLY = {"reader": "vlm", "device": DEVICE, "max_dpi": 40, "model_config": {"precision": "fp32"}}


@pytest.mark.parametrize(("name", "boxes"), [("chandra", "[x0, y0, x1, y1]"), ("chandra-2", "x0 y0 x1 y1")])
def test_chandra_reads_a_page(tmp_path, name, boxes):
    folder, pdf = make_tiny_chandra(tmp_path, name), Pdf()
    pdf.text(72, 100, "Berth 7 is free.")
    reply = '<div data-bbox="[100, 100, 900, 200]" data-label="Text"><p>Berth 7 is read.</p></div>'
    with replying(folder, name, reply) as prompts:
        document = pdf.parse(model=folder, **LOCALLY)
    assert (texts_of(document), document.pages[0].reader) == (["Berth 7 is read."], "vlm")
    (prompt,) = prompts()
    assert prompt.count("<|image_pad|>") == 12
    assert boxes in prompt


@pytest.mark.parametrize("penalty", [1.0, 1.3])
def test_chandra_writes_the_same_with_a_speculation_as_without(tmp_path, penalty):
    chandra, stats = all_dialects()["chandra"], EngineStats()
    folder, sampling = make_tiny_chandra(tmp_path, "chandra"), Sampling(repetition_penalty=penalty)
    network, encoder, *_ = load(chandra, folder, None, Placement(DEVICE, "float32"), slides=False)
    request = replace(warm_up_request(chandra, "Read it."), max_tokens=40, sampling=sampling)
    plain, speculative = (TokenSequence(request, encoder.tokenizer, [0], lambda: False) for _ in range(2))
    with torch.inference_mode():
        decode_batch(network, encoder.encode([request]), [plain], sampling, EngineStats())
        flawed = [*plain.tokens[:20], 9, *plain.tokens[21:]]
        decode_speculatively(network, encoder.encode([request]), speculative, flawed, stats)
    assert speculative.tokens == plain.tokens
    assert stats.steps < 15 < len(plain.tokens)


def test_chandra_1_gets_the_prompts_of_its_own_release():
    prompts = [all_dialects()["chandra"].instruction(None, boxes=boxes) for boxes in (True, False)]
    digests = [hashlib.sha256(prompt.encode()).hexdigest()[:16] for prompt in prompts]
    assert digests == ["3cdbeed4e2b12e40", "f12a69225d90832f"]  # of those in chandra-ocr 0.1.8


def test_unlimited_ocr_loads_from_its_original_config(tmp_path):
    path = make_tiny_model(tmp_path) / "config.json"
    config = json.loads(path.read_text())
    language = config.pop("text_config") | {"model_type": "deepseek_v2", "use_mla": False, "kv_lora_rank": None}
    config |= {"sliding_window": language.pop("sliding_window"), "language_config": language}
    config |= {"model_type": "unlimited-ocr", "auto_map": {"AutoConfig": "modeling_unlimitedocr.UnlimitedOCRConfig"}}
    config["vision_config"] |= {"model_type": "vision", "width": {"sam_vit_b": {"layers": 12}}}
    path.write_text(json.dumps(config))
    with scripted(str(tmp_path), lambda _: "The quay is free."):
        assert texts_of(octavo.parse(numbered_pages(1), model=tmp_path, **LOCALLY)) == ["The quay is free."]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A hub with one repository. Returns its folder, the cache's, and the names of the files that were downloaded."""
    source, cache, fetched = tmp_path / "source", tmp_path / "cache", []
    make_tiny_chandra(source, "chandra")
    cache.mkdir()

    def download(_, *, revision, allow_patterns, local_files_only=False):
        for path in [] if local_files_only else [path for pattern in allow_patterns for path in source.glob(pattern)]:
            fetched.append(Path(shutil.copy(path, cache)).name)
        return str(cache)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    return source, cache, fetched


def test_a_processor_that_cannot_be_built_fails_before_the_weights_are_downloaded(hub):
    source, _, fetched = hub
    (source / "preprocessor_config.json").write_text("{")
    with pytest.raises(octavo.ModelError, match="cannot load acme/chandra"):
        octavo.parse(numbered_pages(1), model="acme/chandra", **LOCALLY)
    assert "config.json" in fetched
    assert "model.safetensors" not in fetched


def test_an_interrupted_download_is_not_taken_for_the_whole(hub):
    _, cache, _ = hub
    shards = {"a": "model-1.safetensors", "b": "model-2.safetensors"}
    (cache / "model.safetensors.index.json").write_text(json.dumps({"weight_map": shards}))
    (cache / shards["a"]).touch()
    assert folder_of("acme/chandra", None) is None
    (cache / shards["b"]).touch()
    assert folder_of("acme/chandra", None) == str(cache)
