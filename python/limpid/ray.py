"""Function properties of a corpus on a Ray cluster. Install it with the extra `limpid[ray]`.

Ray shares the modules out, and each task analyses its own on one thread. Rows come in no fixed order.
"""

import hashlib
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import pyarrow as pa
import ray.data

from limpid._properties import Failure, Thresholds, properties, schema

__all__ = ["Corpus", "Result", "analyse", "read_files", "read_parquet"]

Paths: TypeAlias = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

_NAME = "file"
_BYTES = "bytes"
_ERROR = "error"


class Corpus(NamedTuple):
    """A dataset with the columns `file` and `bytes`. Those named in `keep` go along to each of a module's rows."""

    modules: ray.data.Dataset
    keep: tuple[str, ...] = ()


class Result(NamedTuple):
    """A row for each function, and the modules that could not be read."""

    rows: ray.data.Dataset
    failures: list[Failure]


def _paths(paths: Paths) -> list[str]:
    return [os.fspath(paths)] if isinstance(paths, str | os.PathLike) else [os.fspath(path) for path in paths]


def read_files(paths: Paths, *, extensions: Sequence[str] | None = None) -> Corpus:
    """The files at or under `paths`, which may be URLs, or only those with one of `extensions`, such as `"bc"`."""
    wanted = None if extensions is None else list(extensions)
    files = ray.data.read_binary_files(_paths(paths), include_paths=True, file_extensions=wanted)

    def rename(batch: pa.Table) -> pa.Table:
        return pa.table({_NAME: batch["path"], _BYTES: batch["bytes"]})

    return Corpus(files.map_batches(rename, batch_format="pyarrow", batch_size=None))


def read_parquet(paths: Paths, *, column: str = "content", name: str | None = None, keep: Sequence[str] = ()) -> Corpus:
    """The modules in one `column` of Parquet files. The default is the one that the ComPile data set uses.

    A module is called what the column `name` says, or else `sha256:` and the digest of its bytes.
    """
    wanted = list(dict.fromkeys([column, *keep, *([] if name is None else [name])]))

    def rename(batch: pa.Table) -> pa.Table:
        if name is None:
            names = [f"sha256:{hashlib.sha256(module.as_py() or b'').hexdigest()}" for module in batch[column]]
        else:
            names = [str(each.as_py()) for each in batch[name]]
        kept = {each: batch[each] for each in keep}
        return pa.table({_NAME: pa.array(names, pa.string()), _BYTES: batch[column], **kept})

    table = ray.data.read_parquet(_paths(paths)).select_columns(wanted)
    return Corpus(table.map_batches(rename, batch_format="pyarrow", batch_size=None), tuple(keep))


def analyse(
    corpus: Corpus,
    *,
    output: str | os.PathLike[str] | None = None,
    detailed: bool = False,
    extended: bool = False,
    thresholds: Thresholds = Thresholds(),
) -> Result:
    """Analyses every module once, and writes the rows as Parquet files in the folder `output`, if there is one.

    The columns are those of `limpid.properties`, and then the corpus's `keep`. A bad module is listed, not fatal.
    """
    keep, layout = corpus.keep, schema(detailed=detailed, extended=extended)

    def module_rows(name: str, module: bytes | None) -> pa.Table:
        """A failure is a row of zeros with a message in the column `error`."""
        failures = [Failure(name, "the module is null")] if module is None else []
        source = [] if module is None else [(name, module)]
        rows = properties(
            source, detailed=detailed, extended=extended, thresholds=thresholds, threads=1, on_error=failures.append
        )
        errors = [None] * rows.num_rows + [failure.message for failure in failures]
        blank = dict.fromkeys(layout.names, 0) | {"function": ""}
        bad = pa.Table.from_pylist([blank | {_NAME: failure.file} for failure in failures], schema=layout)
        return pa.concat_tables([rows, bad]).append_column(_ERROR, pa.array(errors, pa.string()))

    def batch_rows(batch: pa.Table) -> pa.Table:
        tables = [module_rows(name.as_py(), module.as_py()) for name, module in zip(batch[_NAME], batch[_BYTES])]
        rows = pa.concat_tables(tables or [module_rows("", b"")]).combine_chunks()
        owners = pa.array([index for index, table in enumerate(tables) for _ in range(table.num_rows)], pa.int64())
        for column in keep:
            rows = rows.append_column(column, batch[column].take(owners))
        return rows

    def good(batch: pa.Table) -> pa.Table:
        return batch.filter(batch[_ERROR].is_null()).drop_columns([_ERROR])

    def bad(batch: pa.Table) -> pa.Table:
        return batch.filter(batch[_ERROR].is_valid()).select([_NAME, _ERROR])

    # The rows are far smaller than the modules, and Ray spills them to disk if they do not fit.
    everything = corpus.modules.map_batches(batch_rows, batch_format="pyarrow", batch_size=None).materialize()
    rows = everything.map_batches(good, batch_format="pyarrow", batch_size=None)
    if output is not None:
        rows.write_parquet(os.fspath(output))
    failed = everything.map_batches(bad, batch_format="pyarrow", batch_size=None).take_all()
    return Result(rows, sorted(Failure(row[_NAME], row[_ERROR]) for row in failed))
