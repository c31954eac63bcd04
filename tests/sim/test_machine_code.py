"""What the compiler makes of the simulator, for a processor that this machine need not have."""

import os
import platform
import subprocess
import sys

import pytest

# Numba runs nothing here: `compile` only builds, and the scratch cache stays out of other runs.
ASSEMBLY = """
import numba
from arena import sim
kind = numba.typeof(sim.positions(1)[0])
sim.play_random.compile((kind, numba.int64))
print(*sim.play_random.inspect_asm().values())
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 compiler target")
@pytest.mark.slow
def test_with_avx_512_the_loops_over_units_stay_scalar(tmp_path):
    target = {
        "NUMBA_CPU_NAME": "icelake-server",
        "NUMBA_CPU_FEATURES": "+avx512f,+avx512vl,+avx512dq,+avx512bw,+avx2,+bmi,+bmi2,+popcnt",
        "NUMBA_CACHE_DIR": str(tmp_path),
    }
    command = [sys.executable, "-c", ASSEMBLY]
    code = subprocess.check_output(command, env=os.environ | target, text=True)
    assert "play_random" in code
    assert [line for line in code.splitlines() if "gather" in line or "scatter" in line] == []
