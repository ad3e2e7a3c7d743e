"""The back end."""

import os
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from limpid import _native

Module: TypeAlias = bytes | str | os.PathLike[str]
"""Bitcode or text as `bytes`, text as `str`, or the `Path` of a file."""


def module_bytes(module: Module) -> bytes:
    if isinstance(module, os.PathLike):
        return Path(module).read_bytes()
    return module.encode() if isinstance(module, str) else bytes(module)


def compile(
    module: Module,
    *,
    opt_level: int = 2,
    optimize: bool = False,
    pic: bool = False,
    assembly: bool = False,
    flags: Iterable[str] = (),
) -> bytes:
    """Compiles a module to an ELF object, or to assembly. `flags` are spelled as for `limpid llc`.

    With `optimize`, the optimizer runs first, at `opt_level`. Without it, the IR is compiled as it stands.

    Raises `limpid.Error` if the module or a flag is wrong.
    """
    chosen = [
        f"-O{opt_level}",
        f"-optimize={'true' if optimize else 'false'}",
        f"-relocation-model={'pic' if pic else 'static'}",
        f"-filetype={'asm' if assembly else 'obj'}",
    ]
    output, notes = _native.compile(module_bytes(module), [*chosen, *flags])
    for note in notes:
        warnings.warn(note, stacklevel=2)
    return output
