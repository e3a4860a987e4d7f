"""The machine's NVIDIA cards and their links, from nvidia-smi."""

import os
import re
import subprocess
from typing import NamedTuple

from octavo.errors import OptionsError

_MIB = 1024**2


class Gpu(NamedTuple):
    number: int
    name: str
    memory: int  # bytes
    capability: float
    nvlinked: frozenset[int] = frozenset()


def find_gpus(wanted: str | None = None) -> list[Gpu]:
    """`wanted` is a list such as "0,2"; by default CUDA_VISIBLE_DEVICES, or else all."""
    listing = _nvidia_smi("--query-gpu=index,name,memory.total,compute_cap,uuid", "--format=csv,noheader,nounits")
    links = read_topology(_nvidia_smi("topo", "-m")) if listing else {}
    gpus: dict[str, Gpu] = {}
    for row in re.finditer(r"^(\d+), (.+?), (\d+)(?: MiB)?, (\d+\.\d+)(?:, (\S+))?", listing, re.MULTILINE):
        number = int(row[1])
        gpus[row[1]] = gpus[row[5] or row[1]] = Gpu(
            number, row[2], int(row[3]) * _MIB, float(row[4]), links.get(number, frozenset())
        )
    names = re.findall(r"[^,\s]+", os.environ.get("CUDA_VISIBLE_DEVICES", ",".join(gpus)) if wanted is None else wanted)
    if wanted is not None and (missing := [name for name in names if name not in gpus]):
        raise OptionsError(f"there is no GPU {missing[0]}: nvidia-smi lists {len(set(gpus.values()))}")
    return list(dict.fromkeys(gpus[name] for name in names if name in gpus))


def read_topology(matrix: str) -> dict[int, frozenset[int]]:
    """For each card, those that NVLink joins it to."""
    rows = [line.split() for line in re.sub(r"\x1b\[[\d;]*m", "", matrix).splitlines() if re.match(r"GPU\d+\s", line)]
    rows = [row for row in rows if "X" in row]
    numbers = [int(row[0][3:]) for row in rows]
    return {
        number: frozenset(other for other, link in zip(numbers, row[1:], strict=False) if link.startswith("NV"))
        for number, row in zip(numbers, rows, strict=True)
    }


def _nvidia_smi(*arguments: str) -> str:
    try:
        return subprocess.run(["nvidia-smi", *arguments], capture_output=True, text=True, timeout=20, check=True).stdout
    except (OSError, subprocess.SubprocessError):
        return ""
