"""Where the compiled parts are. This is the checkout's copy; an installation has its own."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]

COMMAND = Path(os.environ.get("STARBTE", ROOT / "build/bin/starbte")).resolve()
LIBRARY = COMMAND.parents[1] / "lib/libstarbte.so"
HEADER = ROOT / "solver/starbte.h"
EXAMPLES = ROOT / "examples"
