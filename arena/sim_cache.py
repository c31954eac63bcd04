"""Where compiled functions are kept. Apart from `arena.sim`, which loads Numba."""

import os
from pathlib import Path


def compiled_folder() -> Path:
    base = os.environ.get("NUMBA_CACHE_DIR") or os.environ.get("XDG_CACHE_HOME")
    return Path(base or os.path.expanduser("~/.cache"), "atb-arena", "compiled")
