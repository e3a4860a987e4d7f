"""PP-OCRv6 on ONNX Runtime: one model marks where text is, and the other reads a line."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import onnxruntime
import yaml
from msgspec import Struct

from octavo.errors import ModelError
from octavo.ocr.pixels import Image, Reals, resized
from octavo.ocr.weights import Weights

_LINE_HEIGHT, _FRAME = 48, 8  # the recognizer's input, and the width for which it gives one guess
_MOST_FRAMES = 1000
_RUNNER_UP = 0.12
_GRID = 32  # the detector's input is a multiple of this
_TILE, _TILE_MARGIN = 1536, 96
_MEAN, _DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32) * 255
_GPU_PROVIDERS = {
    "auto": ("CUDAExecutionProvider", "MIGraphXExecutionProvider", "DmlExecutionProvider"),
    "cuda": ("CUDAExecutionProvider",),
    "mps": ("CoreMLExecutionProvider",),
    "cpu": (),
}


class Reading(Struct):
    """One entry for each character, spaces included."""

    text: str
    centers: Reals
    confidences: Reals
    hesitations: list[float] = []  # where it nearly wrote something else

    @property
    def confidence(self) -> float:
        return float(self.confidences.mean()) if self.text.strip() else 0.0

    def between(self, left: float, right: float) -> "Reading":
        start, stop = np.searchsorted(self.centers, (left, right)).tolist()
        return Reading(self.text[start:stop], self.centers[start:stop], self.confidences[start:stop])

    @classmethod
    def joined(cls, parts: list["Reading"]) -> "Reading":
        centers, confidences = (
            np.concatenate([p.centers for p in parts]),
            np.concatenate([p.confidences for p in parts]),
        )
        return cls("".join(part.text for part in parts), centers, confidences)

    @property
    def evidence(self) -> float:
        """Grows with each character that was read with certainty, so readings of different lengths compare."""
        return float((self.confidences[[not c.isspace() for c in self.text]] ** 4).sum()) if self.text else 0.0


class Engine:
    """Safe for threads. Each call uses one core: pages and lines run side by side, which scales better."""

    def __init__(self, weights: Weights, device: str) -> None:
        cv2.setNumThreads(0)
        self._detector, self._recognizer = _load(weights.detector, device), _load(weights.recognizer, device)
        self._alphabet = ["", *_alphabet(weights, self._recognizer), " "]
        if self._recognizer.get_outputs()[0].shape[-1] != len(self._alphabet):
            raise ModelError("the OCR recognition model does not match its list of characters")

    def mark_text(self, image: Image, scale: float) -> Reals:
        """How likely each pixel of the scaled image is to lie in the core of a line of text."""
        width, height = (max(round(side * scale), 1) for side in image.shape[1::-1])
        scaled, marks = resized(image, width, height), np.zeros((height, width), np.float32)
        for rows, inner_rows in _tiles(height):
            for columns, inner_columns in _tiles(width):
                inner = inner_rows, inner_columns
                marks[rows, columns][inner] = self._mark(scaled[rows, columns])[inner]
        return marks

    def _mark(self, tile: Image) -> Reals:
        height, width = tile.shape[:2]
        padded = cv2.copyMakeBorder(tile, 0, -height % _GRID, 0, -width % _GRID, cv2.BORDER_REPLICATE)
        return _run(self._detector, (padded[:, :, ::-1].astype(np.float32) - _MEAN) * (1 / _DEVIATION))[
            0, :height, :width
        ]

    def read_line(self, crop: Image, scaled_width: float | None = None) -> Reading:
        """The cost is in proportion to the scaled width. By default the line keeps its shape."""
        height, width = crop.shape[:2]
        frames = min(max(round((scaled_width or width * _LINE_HEIGHT / height) / _FRAME), 2), _MOST_FRAMES)
        narrowed = resized(crop, frames * _FRAME, min(height, _LINE_HEIGHT))
        line = cv2.resize(narrowed, (frames * _FRAME, _LINE_HEIGHT), interpolation=cv2.INTER_CUBIC)
        guesses = _run(self._recognizer, line[:, :, ::-1].astype(np.float32) / 127.5 - 1)
        best = guesses.argmax(axis=1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        centers = (starts + np.diff(starts, append=len(best)) / 2) * width / len(best)
        confidences = np.maximum.reduceat(guesses[np.arange(len(best)), best], starts)
        written = best[starts] > 0
        text = "".join([self._alphabet[code][:1] or " " for code in best[starts][written]])
        hesitations = [(frame + 0.5) * width / len(best) for frame in _hesitant_frames(guesses, best, self._alphabet)]
        return Reading(text, centers[written], confidences[written], hesitations)


def _hesitant_frames(guesses: Reals, best: Reals, alphabet: list[str]) -> Iterator[int]:
    """Where a letter or a digit was nearly another, or nearly there. Doubt between two kinds of quotation mark is not
    worth a second look, and a runner-up from the next frame says only where that character begins."""
    for frame in np.flatnonzero(guesses[np.arange(len(best)), best] < 1 - _RUNNER_UP).tolist():
        others, near = guesses[frame].copy(), best[max(frame - 1, 0) : frame + 2]
        others[[0, -1, *near]] = 0
        first, second = alphabet[best[frame]], alphabet[int(others.argmax())] * bool(others.max() > _RUNNER_UP)
        is_fleeting = np.count_nonzero(near == best[frame]) == 1 and guesses[frame, best[frame]] < 0.8
        if (first.isalnum() and is_fleeting) or (second and (second.isalnum() or not first.strip())):
            yield frame


def _run(session: Any, pixels: Reals) -> Reals:
    batch = np.ascontiguousarray(pixels.transpose(2, 0, 1)[None], np.float32)
    answer: Reals = session.run(None, {session.get_inputs()[0].name: batch})[0][0]
    return answer


def _tiles(length: int) -> Iterator[tuple[slice, slice]]:
    """Overlapping stretches, so that memory does not grow with the page; and the part of each that counts."""
    step = -(-length // -(-length // _TILE))
    for start in range(0, length, step):
        first = max(start - _TILE_MARGIN, 0)
        yield slice(first, start + step + _TILE_MARGIN), slice(start - first, start - first + step)


def choose_providers(device: str, installed: list[str]) -> list[tuple[str, dict[str, str]]]:
    kind, _, number = device.partition(":")
    gpus = [name for name in _GPU_PROVIDERS[kind] if name in installed][:1]
    if not gpus and kind in ("cuda", "mps"):
        package = "onnxruntime-gpu in place of onnxruntime" if kind == "cuda" else "onnxruntime on macOS"
        raise ModelError(f"OCR on {device} needs {package}")
    # Every line has another width, and an exhaustive search would begin again for each.
    cuda = {"device_id": number or "0", "cudnn_conv_algo_search": "HEURISTIC"}
    return [*((name, cuda if "CUDA" in name else {}) for name in gpus), ("CPUExecutionProvider", {})]


def _load(path: bytes, device: str) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.enable_mem_pattern, options.log_severity_level = 1, False, 4
    providers = choose_providers(device, onnxruntime.get_available_providers())
    try:
        session = onnxruntime.InferenceSession(Path(os.fsdecode(path)).read_bytes(), options, providers)
    except Exception as error:  # ONNX Runtime's errors share no base class
        cause = str(error).strip().rpartition(" : ")[2][:200]
        raise ModelError(f"the OCR model {path.decode(errors='replace')} cannot be loaded: {cause}") from None
    if device != "auto" and session.get_providers()[0] != providers[0][0]:
        raise ModelError(f"ONNX Runtime could not start on {device}: check the driver and the CUDA libraries")
    return session


def _alphabet(weights: Weights, recognizer: Any) -> list[str]:
    if weights.alphabet is None:
        return str(recognizer.get_modelmeta().custom_metadata_map.get("character", "")).split("\n")
    try:
        # Untyped, or the characters 1 and ~ would load as a number and as nothing.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        settings = yaml.load(Path(os.fsdecode(weights.alphabet)).read_bytes(), loader)
        return list(settings["PostProcess"]["character_dict"])
    except (OSError, yaml.YAMLError, LookupError, TypeError):
        raise ModelError(f"{weights.alphabet.decode(errors='replace')} has no list of characters") from None
