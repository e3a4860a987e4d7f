"""A small Unlimited-OCR of the real class, with random weights."""

import contextlib

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from octavo.options.reading import make_options
from octavo.vlm.choice import choose_local_model
from octavo.vlm.local.placement import choose_placement
from octavo.vlm.local.weights import load

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
BYTES_PER_TOKEN = 2 * 4 * 16 * 2 * 4  # layers, heads, their size, keys and values, float32


def byte_tokenizer(special, **named):
    words = [*special, *sorted(pre_tokenizers.ByteLevel.alphabet())]
    tokenizer = Tokenizer(models.BPE({word: number for number, word in enumerate(words)}, []))
    tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(False), decoders.ByteLevel()
    tokenizer.add_special_tokens(special)
    return transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer, **named)


def make_tiny_model(folder):
    words = byte_tokenizer(
        ["<｜begin▁of▁sentence｜>", "<｜end▁of▁sentence｜>", "<image>", "<PAGE>", "<|det|>", "<|/det|>"]
    )
    words.save_pretrained(folder)
    small = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.UnlimitedOcrConfig(
        image_token_id=2,
        vision_config={
            "sam_config": small
            | {"output_channels": 8, "mlp_dim": 16, "global_attn_indexes": [], "downsample_channels": [8, 16]},
            "encoder_config": small | {"intermediate_size": 16},
        },
        text_config={
            "vocab_size": len(words),
            "hidden_size": 64,
            "num_hidden_layers": 2,
            "num_attention_heads": 4,
            "num_key_value_heads": 4,
            "intermediate_size": 64,
            "moe_intermediate_size": 16,
            "n_routed_experts": 4,
            "num_experts_per_tok": 2,
        },
    )
    torch.manual_seed(0)
    transformers.UnlimitedOcrForConditionalGeneration(config).save_pretrained(folder)
    return folder


@contextlib.contextmanager
def scripted(folder, page_text, *, slides=True, before=lambda images: None):
    """Random weights say nothing. So every step is computed in full, and then its choice of token is overruled."""
    model = choose_local_model(make_options({"model": folder}))
    placement = choose_placement(DEVICE, "auto", model.dialect.memory)._replace(dtype="float32")
    network, encoder, *_ = load(model.dialect, model.weights, None, placement, slides=slides)
    script = []

    def begin(_, arguments, named):
        if named["input_ids"].shape[1] > 1:
            rows = len(named["input_ids"])
            pages = (
                len(
                    named["patches_grid"]
                    if "patches_grid" in named
                    else named["mm_encoder_outputs"]["image"].pooler_output
                )
                // rows
            )
            before((rows, pages))
            reply = "".join(f"<PAGE><|det|>text [10{n}, 100, 900, 20{n}]<|/det|>{page_text(n)}" for n in range(pages))
            script[:] = [*encoder.tokenizer.encode(reply), 1]

    def overrule(_, arguments, logits):
        logits[:, -1, script.pop(0)] = 1e4

    with network.register_forward_pre_hook(begin, with_kwargs=True), network.lm_head.register_forward_hook(overrule):
        yield
