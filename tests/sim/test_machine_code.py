"""What the compiler makes of the simulator, for a processor that this machine need not have."""

import os
import platform
import subprocess
import sys

import pytest

# Numba runs nothing here. The second function shows what the first would become without `unit_at`.
ASSEMBLY = """
import re
import numba
from arena import sim
from arena.sim._play import begin_turn

def fill_bars(position):
    for number in range(position.unit_count):
        unit = position.units[number & 15]
        unit.bar += position.tick * unit.speed * (unit.hp > 0)

for function in begin_turn.py_func, fill_bars:
    compiled = numba.njit((numba.typeof(sim.positions(1)[0]),))(function)
    [code] = compiled.inspect_asm().values()
    print(bool(re.search("gather|scatter", code)))
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 compiler target")
def test_with_avx_512_the_loops_over_units_stay_scalar():
    target = {
        "NUMBA_CPU_NAME": "icelake-server",
        "NUMBA_CPU_FEATURES": "+avx512f,+avx512vl,+avx512dq,+avx512bw,+avx2,+bmi,+bmi2,+popcnt",
    }
    command = [sys.executable, "-c", ASSEMBLY]
    printed = subprocess.check_output(command, env=os.environ | target, text=True)
    assert printed.split() == ["False", "True"]
