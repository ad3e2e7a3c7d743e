"""Compiles modules into this process, and makes their functions callable through `ctypes`.

>>> jit = Jit()
>>> module = jit.add("define i32 @square(i32 %x) {\\n %y = mul i32 %x, %x\\n ret i32 %y\\n}")
>>> jit.function("square", ctypes.c_int32, ctypes.c_int32)(7)
49
"""

import ctypes
import os
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from limpid import _native
from limpid._compile import Module as Input
from limpid._compile import module_bytes

__all__ = ["Jit", "Module"]


class Module:
    """A module in a `Jit`. It stays there until it is removed, or until the `Jit` goes."""

    def __init__(self, jit: "Jit", native: "_native.JitModule") -> None:
        self._jit = jit
        self._native = native

    def link(self) -> None:
        """Links the module and runs its constructors, as a lookup of one of its symbols would."""
        self._native.link()

    def remove(self) -> None:
        """Frees its names at once, and its memory when no function object and no other module uses it."""
        self._native.remove()

    def recompile(self, *functions: str) -> int:
        """Replaces these functions, or all, by optimized code, even while they run. Returns how many it replaced."""
        return self._native.recompile(list(functions))

    def counters(self) -> dict[str, int]:
        """The counters that are not zero, summed over all that has been compiled so far."""
        return self._native.counters()

    def remarks(self) -> list[str]:
        """The optimizer's remarks and the fast selector's misses. The `Jit` needs `explain`."""
        return self._native.remarks()

    def explain(self) -> str:
        """The HTML page of `limpid explain`. The `Jit` needs `explain`."""
        return self._native.explain()


class Jit:
    """A set of modules that share their names. Errors are `limpid.Error`s, and leave it usable.

    `lazy` compiles each function on its first call, and `recompilable` allows `Module.recompile`, as `lazy` does too.
    `debugger` and `perf_map` tell gdb and perf of the code. `flags` are spelled as for `limpid llc`.
    """

    def __init__(
        self,
        *,
        opt_level: int = 0,
        optimize: bool = False,
        lazy: bool = False,
        recompilable: bool = False,
        debugger: bool = False,
        perf_map: bool = False,
        explain: bool = False,
        flags: Iterable[str] = (),
    ) -> None:
        switches = {
            "lazy": lazy,
            "recompilable": recompilable,
            "debugger": debugger,
            "perf_map": perf_map,
            "explain": explain,
        }
        self._native = _native.Jit([f"-O{opt_level}", f"-optimize={'true' if optimize else 'false'}", *flags], switches)
        self._defined: list[object] = []

    def add(self, module: Input) -> Module:
        """Compiles a module. It is linked when one of its symbols is first needed."""
        native = self._native.add(module_bytes(module))
        for note in native.warnings():
            warnings.warn(note, stacklevel=2)
        return Module(self, native)

    def define(self, name: str, value: Any) -> None:
        """Gives modules an address, a `ctypes` function, or a `ctypes` object as a variable. The JIT keeps it alive."""
        if isinstance(value, int):
            address = value
        elif callable(value):
            address = ctypes.cast(value, ctypes.c_void_p).value or 0
        else:
            address = ctypes.addressof(value)
        self._native.define(name, address)
        self._defined.append(value)

    def load_library(self, path: str | os.PathLike[str]) -> None:
        """Gives modules the symbols of a shared library."""
        self._native.load_library(os.fspath(path))

    def address(self, name: str) -> int:
        """A symbol's address, which is good until its module is removed."""
        return self._native.lookup(name).address

    def function(self, name: str, result: Any, *parameters: Any) -> Callable[..., Any]:
        """A function with these `ctypes` types; `None` is `void`. Its code stays for as long as the object does."""
        symbol = self._native.lookup(name)
        function = ctypes.CFUNCTYPE(result, *parameters)(symbol.address)
        vars(function).update(_symbol=symbol, _defined=self._defined)
        return function

    def __del__(self) -> None:
        # The modules' destructors may call what was defined, so they go first.
        vars(self).pop("_native", None)
