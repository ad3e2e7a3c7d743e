"""`limpid.ray` on a cluster of one node, which talks only to itself on loopback."""

import os
from unittest import mock

# Ray reads these when it is imported. Without the first it asks for a route to the internet to find its own address.
os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import ray

import limpid.ray


@pytest.fixture(scope="module", autouse=True)
def cluster():
    # Even with the dashboard and usage statistics off, the dashboard's process starts and asks the cloud providers'
    # metadata services where it is. So does the search for TPUs.
    with mock.patch("ray._private.services.start_api_server", return_value=(None, None)):
        ray.init(
            address="local",
            num_cpus=2,
            num_gpus=0,
            resources={"TPU": 0},
            include_dashboard=False,
            object_store_memory=200 << 20,
            _node_ip_address="127.0.0.1",
        )
    try:
        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
        yield
    finally:
        ray.shutdown()


def ordered(rows):
    return sorted(rows, key=lambda row: (row["file"], row["function"]))


def test_files_give_the_command_lines_rows(corpus, command_line_rows, tmp_path):
    result = limpid.ray.analyse(limpid.ray.read_files(corpus), output=tmp_path, extended=True)
    assert ordered(pq.read_table(tmp_path).to_pylist()) == ordered(command_line_rows)
    assert [failure.file for failure in result.failures] == [str(corpus / "damaged.bc")]


def test_a_parquet_column_gives_the_command_lines_rows(corpus, command_line_rows, tmp_path):
    files = sorted(corpus.iterdir())
    modules = {
        "content": [*(file.read_bytes() for file in files), None],
        "source": [*map(str, files), "null"],
        "language": [*(file.suffix for file in files), ""],
    }
    pq.write_table(pa.table(modules), tmp_path / "in.parquet", row_group_size=4)
    read = limpid.ray.read_parquet(tmp_path / "in.parquet", name="source", keep=["language"])
    result = limpid.ray.analyse(read, output=tmp_path / "out", extended=True)
    expected = [row | {"language": row["file"][-3:]} for row in command_line_rows]
    assert ordered(pq.read_table(tmp_path / "out").to_pylist()) == ordered(expected)
    assert [failure.file for failure in result.failures] == [str(corpus / "damaged.bc"), "null"]

    unnamed = limpid.ray.analyse(limpid.ray.read_parquet(tmp_path / "in.parquet")).rows.take_all()
    assert len(unnamed) == len(expected) and all(row["file"].startswith("sha256:") for row in unnamed)
