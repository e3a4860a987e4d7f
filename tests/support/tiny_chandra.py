"""Small Chandras of the real classes, with random weights, whose files are laid out as the published ones are."""

import contextlib
import json

import torch
import transformers
from tiny_model import DEVICE, byte_tokenizer

from octavo.vlm.dialects import all_dialects
from octavo.vlm.local.placement import Placement
from octavo.vlm.local.weights import load

SPECIAL = ["<|endoftext|>", "<|im_start|>", "<|im_end|>", "<|vision_start|>", "<|vision_end|>", "<|image_pad|>"]
TEMPLATE = (
    "<|im_start|>user\n{% for part in messages[0].content %}{% if part.type == 'image' %}"
    "<|vision_start|><|image_pad|><|vision_end|>{% else %}{{ part.text }}{% endif %}{% endfor %}"
    "<|im_end|><|im_start|>assistant\n"
)


def make_tiny_chandra(folder, name):
    tokenizer = byte_tokenizer([*SPECIAL, "<|video_pad|>"], pad_token=SPECIAL[0])
    tokenizer.save_pretrained(folder)
    (folder / "chat_template.jinja").write_text(TEMPLATE)
    patches = {"patch_size": 16, "merge_size": 2, "size": {"shortest_edge": 1024, "longest_edge": 16_384}}
    images = patches | {"image_processor_type": "Qwen2VLImageProcessorFast"}
    videos = patches | {"video_processor_type": "Qwen3VLVideoProcessor"}
    processor = {"processor_class": "Qwen3VLProcessor"}
    vision = {"depth": 1, "hidden_size": 16, "intermediate_size": 16, "num_heads": 1, "out_hidden_size": 32}
    text = {"vocab_size": len(tokenizer), "hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2}
    text |= {"num_attention_heads": 2, "num_key_value_heads": 1, "head_dim": 16, "eos_token_id": 0}
    text["rope_parameters"] = {"rope_type": "default", "mrope_section": [4, 2, 2], "partial_rotary_factor": 1.0}
    if name == "chandra":  # transformers 4 kept each part of a processor in a file of its own
        files = {"preprocessor_config": images | processor, "video_preprocessor_config": videos | processor}
        vision["deepstack_visual_indexes"] = [0]
    else:
        files = {"processor_config": processor | {"image_processor": images, "video_processor": videos}}
        text |= {"layer_types": ["linear_attention", "full_attention"], "linear_num_key_heads": 1}
        text |= {"linear_num_value_heads": 1, "linear_key_head_dim": 8, "linear_value_head_dim": 8}
    for stem, content in files.items():
        (folder / f"{stem}.json").write_text(json.dumps(content))
    tokens = {"vision_start_token_id": 3, "vision_end_token_id": 4, "image_token_id": 5, "video_token_id": 6}
    model_type = all_dialects()[name].model_type
    config = transformers.AutoConfig.for_model(model_type, text_config=text, vision_config=vision, **tokens)
    torch.manual_seed(0)
    transformers.AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    return str(folder)


@contextlib.contextmanager
def replying(folder, name, reply):
    """Overrules each choice of token with the reply's, wherever a step begins. Yields the prompts that were seen."""
    network, encoder, *_ = load(all_dialects()[name], folder, None, Placement(DEVICE, "float32"), slides=False)
    script, prompts, lengths = encoder.tokenizer.encode(reply + "<|im_end|>"), [], []

    def measure(_, arguments, named):
        before, tokens = named["cache"].get_seq_length(), named["input_ids"][0]
        if not before:
            prompts.append(tokens)
        lengths.append(before + len(tokens) - len(prompts[-1]))

    def overrule(_, arguments, logits):
        for back in range(min(logits.shape[1], lengths[-1] + 1)):
            logits[:, -1 - back, script[min(lengths[-1] - back, len(script) - 1)]] = 1e4

    with network.register_forward_pre_hook(measure, with_kwargs=True), network.lm_head.register_forward_hook(overrule):
        yield lambda: [encoder.tokenizer.decode(prompt) for prompt in prompts]
