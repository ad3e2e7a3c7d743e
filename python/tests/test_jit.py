import ctypes
import gc
from ctypes import c_int64

import pytest

import limpid

SCALE = """
@factor = external global i64
declare i64 @offset(i64)
define i64 @scale(i64 %x) {
  %slot = alloca i64
  store i64 %x, ptr %slot
  %again = load i64, ptr %slot
  %factor = load i64, ptr @factor
  %product = mul i64 %again, %factor
  %result = call i64 @offset(i64 %product)
  ret i64 %result
}
"""


def scaling(**options):
    jit = limpid.jit.Jit(**options)
    jit.define("factor", c_int64(6))
    jit.define("offset", ctypes.CFUNCTYPE(c_int64, c_int64)(lambda x: x + 1))
    return jit, jit.add(SCALE)


@pytest.mark.parametrize("lazy", [False, True])
def test_a_function_outlives_its_module_and_its_jit(lazy):
    jit, module = scaling(lazy=lazy)
    scale = jit.function("scale", c_int64, c_int64)
    module.remove()
    with pytest.raises(limpid.Error, match="undefined symbol 'scale'"):
        jit.address("scale")
    with pytest.raises(limpid.Error, match="has been removed"):
        module.counters()
    del jit, module
    gc.collect()
    assert scale(7) == 43


def test_an_undefined_symbol_is_named():
    jit = limpid.jit.Jit()
    jit.add(SCALE)
    with pytest.raises(limpid.Error, match="undefined symbols 'factor', 'offset'"):
        jit.address("scale")


def test_a_module_is_recompiled_and_explained():
    jit, module = scaling(recompilable=True, explain=True)
    scale = jit.function("scale", c_int64, c_int64)
    assert module.recompile("scale") == 1
    assert scale(2) == 13
    assert module.counters()["sroa.NumPromoted"] == 1
    assert "scale" in module.explain()
