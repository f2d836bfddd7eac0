"""Solves cases that have exact solutions, prints their errors as Markdown tables, and plots them.

The command is build/bin/starbte, or the one that STARBTE names. The status is 1 if an error passes its limit.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from harness import BINARY, Starbte
from lab import ROOT
from lab.verification import gray, order, silicon
from lab.verification.report import draw, markdown

PARTS = {"gray": gray, "silicon": silicon, "order": order}


def verify(name: str, starbte: Starbte, output: Path) -> list[str]:
    """Reports one part, and returns the names of the rows that fail."""
    checks = [check(starbte) for check in PARTS[name].CHECKS]
    print(markdown(PARTS[name].HEADINGS, checks), end="\n\n", flush=True)
    draw(checks, output / f"verification-{name}.png")
    return [row.name for check in checks for row in check.rows if not row.passes]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=PARTS, help="default: all parts")
    parser.add_argument(
        "-o", "--output", type=Path, default=ROOT / "docs/pictures", help="default: docs/pictures"
    )
    arguments = parser.parse_args()
    if not BINARY.is_file():
        parser.error(f"there is no {BINARY}: build it, or set STARBTE")
    arguments.output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["STARPU_HOME"] = scratch  # keeps these tiny cases out of the user's performance models
        starbte = Starbte(Path(scratch))
        failed = [row for name in arguments.only or PARTS for row in verify(name, starbte, arguments.output)]
    if failed:
        sys.exit(f"Past the limit: {'; '.join(failed)}")
