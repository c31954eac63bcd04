"""A bot's own file, under the name by which the processes that it spawns must import it."""

import os
from pathlib import Path

from arena.sdk.__main__ import FILE_VARIABLE, load_file

load_file(Path(os.environ[FILE_VARIABLE]))
