"""Compares StarBTE with exact solutions. docs/verification.md has the figures."""

import sys

from lab import ROOT

sys.path.append(str(ROOT / "tests"))  # for their cases and exact solutions
