#!/usr/bin/env python3
"""Counts the instructions of a compile: what the diagnostics add, and how far it is from only decoding its input.

usage: overheads.py LIMPID INERT_LIMPID DECODE -ON MODULE.bc...
"""

import subprocess
import sys
import tempfile
from pathlib import Path


def instructions(command: list[str], scratch: Path) -> int:
    counts = scratch / "counts"
    valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={counts}"]
    subprocess.run([*valgrind, *command], capture_output=True, check=True)
    return int(counts.read_text().split("summary:")[1])


def main() -> int:
    if len(sys.argv) < 6:
        print(__doc__, file=sys.stderr)
        return 1
    limpid, inert, decode, level, *modules = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for module in modules:
            job = ["llc", level, "-threads=1", "-filetype=obj", "-relocation-model=pic", module, "-o", f"{folder}/o"]
            commands = [[limpid, *job], [limpid, *job, "-stats"], [inert, *job], [decode, module]]
            plain, counted, blind, floor = (instructions(command, scratch) for command in commands)
            print(
                f"{Path(module).name:20}{plain / 1e6:7.0f} million  -stats {counted / plain - 1:+.2%}"
                f"  diagnostics off {plain / blind - 1:+.2%}  over decoding {plain / floor:.1f}x"
            )
    return 0


if __name__ == "__main__":
    sys.exit(main())
