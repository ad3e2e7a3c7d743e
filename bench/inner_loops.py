#!/usr/bin/env python3
"""What scheduling gains on an in-order core, by llvm-mca's model of the Cortex-A55.

usage: inner_loops.py LIMPID MODULE.bc...

Each AArch64 module is compiled at -O2 with and without scheduling, by limpid and by llc. A loop counts if it is one
block with no call, and its function has as many such loops with scheduling as without. Every loop counts the same.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ITERATIONS = 20
UNSCHEDULED = ["-enable-misched=false", "-enable-post-misched=false"]
BRANCH = re.compile(r"(b|bl|br|blr|ret|b\.\w+|[ct]bn?z)\b")
TARGET = re.compile(r"0x([0-9a-f]+) <.*")

Loop = list[str]


def output(command: list[str], text: str | None = None) -> str:
    return subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout


def loops_of(compiled: Path) -> dict[str, list[Loop]]:
    """Each function's loops of one block."""
    loops: dict[str, list[Loop]] = {}
    function = ""
    run: dict[int, str] = {}
    for line in output(["llvm-objdump-22", "-d", "--no-show-raw-insn", str(compiled)]).splitlines():
        if heading := re.match(r"[0-9a-f]+ <(.*)>:", line):
            function, run = heading[1], {}
        elif instruction := re.match(r" *([0-9a-f]+):\s+(\w.*)", line):
            text = instruction[2]
            run[int(instruction[1], 16)] = TARGET.sub("somewhere", text)
            if BRANCH.match(text):
                target = TARGET.search(text)
                start = int(target[1], 16) if target and not re.match(r"bl?\s", text) else -1
                if start in run:
                    loops.setdefault(function, []).append([it for address, it in run.items() if address >= start])
                run = {}
    return loops


def cycles(loops: list[Loop]) -> float:
    """For one iteration of each."""
    regions = "".join("// LLVM-MCA-BEGIN\n" + "\n".join(loop) + "\n// LLVM-MCA-END\n" for loop in loops)
    flags = ["-mtriple=aarch64", "-mcpu=cortex-a55", f"-iterations={ITERATIONS}", "-all-views=false", "-summary-view"]
    report = output(["llvm-mca-22", *flags], regions)
    return sum(int(count) for count in re.findall(r"Total Cycles: +(\d+)", report)) / ITERATIONS


def measure(command: list[str], module: Path, compiled: Path) -> tuple[int, float, float]:
    """The number of loops, and their cycles with scheduling and without."""
    variants = []
    for flags in ([], UNSCHEDULED):
        output([*command, "-O2", "-filetype=obj", "-relocation-model=pic", *flags, str(module), "-o", str(compiled)])
        variants.append(loops_of(compiled))
    shared = [name for name, loops in variants[0].items() if len(loops) == len(variants[1].get(name, []))]
    scheduled, unscheduled = ([loop for name in shared for loop in variant[name]] for variant in variants)
    return len(scheduled), cycles(scheduled), cycles(unscheduled)


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    commands = {"limpid": [sys.argv[1], "llc", "-mtune=cortex-a55"], "llc": ["llc-22", "-mcpu=cortex-a55"]}
    results: dict[str, list[tuple[int, float, float]]] = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as folder:
        stripped, compiled = Path(folder, "module.ll"), Path(folder, "module.o")
        for module in sys.argv[2:]:
            # llc ignores -mcpu for a function that names its own processor.
            stripped.write_text(re.sub(r' "(target|tune)-cpu"="[^"]*"', "", output(["llvm-dis-22", module, "-o", "-"])))
            for name, command in commands.items():
                results[name].append(measure(command, stripped if name == "llc" else Path(module), compiled))
    for name, rows in results.items():
        count, scheduled, unscheduled = (sum(column) for column in zip(*rows))
        saved = 1 - scheduled / unscheduled
        print(f"{name}: {count} loops, {scheduled:.0f} cycles scheduled, {unscheduled:.0f} not, {saved:.1%} fewer")


if __name__ == "__main__":
    main()
