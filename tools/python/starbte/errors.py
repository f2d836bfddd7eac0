"""The package's exceptions, and its notices."""

import sys


class BadInput(Exception):
    """A fault that the user can mend. The command ends with status 2 for it."""


def notice(text: str) -> None:
    print(f"starbte: {text}", file=sys.stderr)
