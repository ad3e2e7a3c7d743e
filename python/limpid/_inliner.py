"""The inliner and its updater."""

import pyarrow as pa

from limpid import _native
from limpid._compile import Module, module_bytes
from limpid._native import CallSite
from limpid._properties import IN_MEMORY, Thresholds, schema, to_table

_NAMES = [name for name, _ in _native.columns(True, True)]


class Inliner:
    """A module in which calls can be inlined. After each, the properties are corrected by what changed.

    One thread at a time may use an inliner; several inliners work in parallel.
    """

    def __init__(self, module: Module, *, thresholds: Thresholds = Thresholds()) -> None:
        self._inliner = _native.Inliner(module_bytes(module), thresholds)

    def call_sites(self, caller: str | None = None) -> list[CallSite]:
        """The direct calls of functions that have a body, in one function or in all."""
        return self._inliner.call_sites(caller)

    def refusal(self, site: CallSite) -> str | None:
        """Why a call may not be inlined, or `None` if it may."""
        return self._inliner.refusal(site)

    def inline(self, site: CallSite) -> None:
        """Inlines one call, or raises `limpid.Error` with its `refusal` and changes nothing."""
        self._inliner.inline(site)

    def inline_small_callees(self, max_size: int) -> int:
        """Does what `limpid inline --max-size` does, and returns how many calls it inlined."""
        return self._inliner.inline_small_callees(max_size)

    def properties(self, function: str) -> dict[str, int]:
        """The current value of every property of one function. Raises `KeyError` if it has no body here."""
        return dict(zip(_NAMES, self._inliner.values(function), strict=True))

    def table(self, *, detailed: bool = False, extended: bool = False) -> pa.Table:
        """What `limpid.properties` would give for the module as it stands."""
        columns = self._inliner.columns(IN_MEMORY, detailed, extended)
        return to_table(columns, schema(detailed=detailed, extended=extended))

    def to_text(self) -> str:
        """The module as it stands, as textual IR."""
        return self._inliner.to_text()
