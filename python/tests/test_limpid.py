import os
import subprocess
import threading
import time

import pyarrow.parquet as pq
import pytest

import limpid

CALLS = """
define internal i32 @double(i32 %x) { %y = add i32 %x, %x  ret i32 %y }
define void @never() noinline { ret void }
define i32 @main() { call void @never()  %r = call i32 @double(i32 21)  ret i32 %r }
"""


def test_rows_equal_the_command_lines(corpus, command_line_rows):
    failures = []
    table = limpid.properties(corpus, extended=True, on_error=failures.append)
    assert table.to_pylist() == command_line_rows
    assert [failure.file for failure in failures] == [str(corpus / "damaged.bc")]


def test_the_command_lines_parquet_is_the_same_table(tmp_path):
    module, output = tmp_path / "many.ll", tmp_path / "out.parquet"
    module.write_text("".join(f'define void @"é{index}"() {{ ret void }}\n' for index in range(20_000)))
    subprocess.run([os.environ["LIMPID"], "props", "--detailed", module, "-o", output], check=True)
    assert pq.read_table(output).equals(limpid.properties(module, detailed=True))
    assert pq.read_metadata(output).metadata[b"limpid.properties.version"] == b"1"
    assert pq.read_metadata(output).num_row_groups > 1


def test_sources_may_be_bytes(corpus):
    data = (corpus / "m3.ll").read_bytes()
    assert limpid.properties(data)["TotalInstructionCount"].to_pylist() == [4]
    assert limpid.properties([data, ("named", data)])["file"].to_pylist() == ["<bytes 0>", "named"]
    assert limpid.properties([]).schema == limpid.schema()
    assert [limpid.properties(data, detailed=on).num_columns for on in (False, True)] == [2 + 9, 2 + 49]


def test_thresholds_apply():
    table = limpid.properties(CALLS.encode(), detailed=True, thresholds=limpid.Thresholds(big_block=2))
    assert table["BigBasicBlocks"].to_pylist() == [0, 0, 1]


def test_a_bad_input_raises_with_its_name(corpus):
    with pytest.raises(limpid.Error, match="damaged.bc"):
        limpid.properties(corpus)
    with pytest.raises(limpid.Error, match="missing.bc"):
        limpid.properties("missing.bc")


def test_compiled_code_runs(tmp_path):
    (tmp_path / "main.o").write_bytes(limpid.compile(CALLS, pic=True))
    subprocess.run(["cc", tmp_path / "main.o", "-o", tmp_path / "main"], check=True)
    assert subprocess.run([tmp_path / "main"]).returncode == 42
    assert b"main:" in limpid.compile(CALLS, opt_level=0, assembly=True)
    with pytest.raises(limpid.Error, match="%nothing"):
        limpid.compile("define i32 @f() { ret i32 %nothing }")


def test_the_optimizer_runs_only_when_asked():
    module = """
        define internal i32 @helper(i32 %x) { %y = mul i32 %x, 6  ret i32 %y }
        define i32 @main() { %r = call i32 @helper(i32 7)  ret i32 %r }
    """
    assert b"helper" in limpid.compile(module, assembly=True)
    optimized = limpid.compile(module, optimize=True, assembly=True)
    assert b"helper" not in optimized and b"42" in optimized


def test_the_inliner_keeps_properties_exact():
    inliner = limpid.Inliner(CALLS)
    never, double = inliner.call_sites("main")
    assert (double.caller, double.callee, inliner.refusal(double)) == ("main", "double", None)
    with pytest.raises(limpid.Error, match="noinline"):
        inliner.inline(never)
    assert inliner.properties("double")["Uses"] == 1
    inliner.inline(double)
    assert (inliner.properties("double")["Uses"], inliner.properties("main")["OpcodeAddCount"]) == (0, 1)
    assert inliner.table(extended=True).equals(limpid.properties(inliner.to_text().encode(), extended=True))
    assert inliner.inline_small_callees(100) == 0
    with pytest.raises(KeyError):
        inliner.properties("absent")


def test_the_gil_is_released(tmp_path):
    """The analysis waits on a pipe that only another Python thread can fill."""
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)

    def fill():
        time.sleep(0.2)
        pipe.write_text(CALLS)

    threading.Thread(target=fill).start()
    assert limpid.properties(pipe).num_rows == 3
