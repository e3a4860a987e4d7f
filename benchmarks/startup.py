"""Wall time of a short PDF from the shell, beside that of only importing the two libraries that any page needs."""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import OCTAVO, run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a PDF of one text page")
    parser.add_argument("--rounds", type=int, default=31)
    args = parser.parse_args()

    imports, conversions = [], []
    for _ in range(args.rounds):
        with tempfile.TemporaryDirectory() as folder:
            imports.append(run([sys.executable, "-c", "import numpy, pypdfium2"]).seconds)
            conversions.append(run([*OCTAVO, str(args.source), "-o", folder]).seconds)
    least, ours = median(imports), median(conversions)
    print(f"import numpy, pypdfium2 {least:.3f} s\noctavo                  {ours:.3f} s  {ours / least:.2f}x")


if __name__ == "__main__":
    main()
