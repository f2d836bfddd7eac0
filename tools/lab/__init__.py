"""What measures and checks StarBTE: benchmarks, verification, studies of policies, and simulation.

It is not installed. The scripts in tools/ start its commands.
"""

import os
import sys
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("STARBTE", ROOT / "build/bin/starbte"))
MESHES = ROOT / "build/meshes"

Json = dict[str, Any]

sys.path.insert(0, str(ROOT / "tools/python"))  # the checkout's package, and not one that is installed
