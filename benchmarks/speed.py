"""Wall time from the shell, start to exit, beside a peer. The commands take turns, so they share any noise."""

import argparse
import tempfile
from pathlib import Path
from statistics import median

from measure import OCTAVO, peer_command, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a PDF, or a folder of them")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--peer", choices=["liteparse", "rapidocr"], default="liteparse", help="rapidocr is for scans")
    args = parser.parse_args()

    times: dict[str, list[float]] = {}
    for _ in range(args.rounds):
        with tempfile.TemporaryDirectory() as folder:
            octavo = [*OCTAVO, str(args.source), "-o", folder]
            commands = {
                args.peer: peer_command(args.peer, args.source, Path(folder, "peer")),
                "octavo, Markdown": [*octavo, "--output-format", "markdown"],
            }
            if args.peer == "liteparse":
                commands["octavo, Markdown, --reader text"] = [*commands["octavo, Markdown"], "--reader", "text"]
                commands["octavo, default formats"] = octavo
            for name, command in commands.items():
                times.setdefault(name, []).append(run(command).seconds)
    for name, seconds in times.items():
        ratio = median(seconds) / median(times[args.peer])
        print(f"{name:32}{median(seconds):7.2f} s  ({min(seconds):.2f} to {max(seconds):.2f})  {ratio:.2f}x")


if __name__ == "__main__":
    main()
