"""tools/verify.py still runs. The other tests hold its cases to their limits."""

import subprocess
import sys

import pytest

from harness import PATIENCE, ROOT


@pytest.mark.slow
def test_its_rows_are_in_the_manual(tmp_path):
    command = [sys.executable, ROOT / "tools/verify.py", "--only", "gray", "-o", tmp_path]
    table = subprocess.check_output(command, text=True, timeout=PATIENCE)
    names = [row.split("|")[1] for row in table.strip().splitlines()]
    manual = (ROOT / "docs/verification.md").read_text()
    assert len(names) == 8 and all(f"\n|{name}|" in manual for name in names)
    assert (tmp_path / "verification-gray.png").stat().st_size > 0
