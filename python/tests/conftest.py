"""A small corpus, and the command line to compare with. `LIMPID` names it; `cargo xtask test` sets that."""

import csv
import io
import os
import subprocess
from pathlib import Path

import pytest

LANGUAGE = Path(__file__).parents[2] / "crates/reader/tests/text/language.ll"


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """Twelve good modules, half of them bitcode, and a damaged one."""
    folder = tmp_path_factory.mktemp("corpus")
    for index in range(6):
        adds = "".join(f"%v{step} = add i32 %x, {step}\n" for step in range(index))
        (folder / f"m{index}.ll").write_text(f"define i32 @f{index}(i32 %x) {{\n{adds}ret i32 %x\n}}\n")
        subprocess.run(["llvm-as-22", LANGUAGE, "-o", folder / f"n{index}.bc"], check=True)
    (folder / "damaged.bc").write_bytes((folder / "n0.bc").read_bytes()[:200])
    return folder


@pytest.fixture(scope="session")
def command_line_rows(corpus):
    result = subprocess.run(
        [os.environ["LIMPID"], "props", "--extended", "--format", "csv", corpus], capture_output=True, text=True
    )
    assert result.returncode == 1 and "damaged.bc" in result.stderr
    rows = csv.DictReader(io.StringIO(result.stdout))
    return [{key: value if key in ("file", "function") else int(value) for key, value in row.items()} for row in rows]
