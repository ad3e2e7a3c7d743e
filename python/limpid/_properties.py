"""Function properties as Arrow tables, with the columns of `limpid props --format parquet`."""

import os
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

import pyarrow as pa

from limpid import _native

Source: TypeAlias = str | os.PathLike[str] | bytes | tuple[str, bytes]
"""The path of a file or folder, the contents of a file, or a name with such contents."""

IN_MEMORY = "<bytes>"


class Thresholds(NamedTuple):
    """The three limits that LLVM has flags for."""

    big_block: int = 500
    medium_block: int = 15
    many_arguments: int = 4


class Failure(NamedTuple):
    """An input that could not be read, and why."""

    file: str
    message: str


def schema(*, detailed: bool = False, extended: bool = False) -> pa.Schema:
    """The columns of `properties`: `file`, `function`, and an unsigned 32-bit integer for each property."""
    texts = [pa.field(name, pa.string(), nullable=False) for name in ("file", "function")]
    numbers = [pa.field(name, pa.uint32(), nullable=False) for name, _ in _native.columns(detailed, extended)]
    return pa.schema([*texts, *numbers], metadata={"limpid.properties.version": str(_native.FORMAT_VERSION)})


def to_table(columns: tuple[list[tuple[str, int]], list[str], list[bytes]], layout: pa.Schema) -> pa.Table:
    modules, functions, values = columns
    files = [name for name, count in modules for _ in range(count)]
    numbers = [pa.Array.from_buffers(pa.uint32(), len(functions), [None, pa.py_buffer(data)]) for data in values]
    return pa.table([pa.array(files, pa.string()), pa.array(functions, pa.string()), *numbers], schema=layout)


def _inputs(sources: Source | Iterable[Source]) -> list[str | tuple[str, bytes]]:
    if isinstance(sources, bytes | bytearray | memoryview):
        return [(IN_MEMORY, bytes(sources))]
    if isinstance(sources, str | os.PathLike):
        return [os.fspath(sources)]
    if isinstance(sources, tuple) and [type(part) for part in sources] == [str, bytes]:
        return [(sources[0], sources[1])]
    inputs: list[str | tuple[str, bytes]] = []
    for index, source in enumerate(sources):
        inputs += [(f"<bytes {index}>", source)] if isinstance(source, bytes) else _inputs(source)
    return inputs


def properties(
    sources: Source | Iterable[Source],
    *,
    detailed: bool = False,
    extended: bool = False,
    thresholds: Thresholds = Thresholds(),
    threads: int = 0,
    on_error: Callable[[Failure], object] | None = None,
) -> pa.Table:
    """One row for each function that is defined in `sources`, in a fixed order.

    A source is what `limpid props` takes, by path or as `bytes`: bitcode, text, an object with embedded bitcode, an
    archive or a folder. The columns are LLVM's basic 9, its 49 if `detailed`, or those and limpid's own if `extended`.
    With `threads` at 0, every core is used.

    An input that cannot be read raises `limpid.Error`, unless there is an `on_error` to be told of it.
    """
    columns, failures = _native.analyse(_inputs(sources), detailed, extended, thresholds, threads)
    for file, message in failures:
        if on_error is None:
            raise _native.Error(f"{file}: {message}")
        on_error(Failure(file, message))
    return to_table(columns, schema(detailed=detailed, extended=extended))
