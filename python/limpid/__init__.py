"""LLVM's function properties as Arrow tables, an inliner that keeps them exact, and a fast back end.

A module is bitcode or textual IR. Everything here releases the GIL while it works. `limpid.ray` spreads
`properties` over a cluster, and `limpid.jit` runs modules in this process.
"""

from limpid import jit
from limpid._compile import compile
from limpid._inliner import Inliner
from limpid._native import CallSite, Error, __version__
from limpid._properties import Failure, Thresholds, properties, schema

__all__ = [
    "CallSite",
    "Error",
    "Failure",
    "Inliner",
    "Thresholds",
    "__version__",
    "compile",
    "jit",
    "properties",
    "schema",
]
