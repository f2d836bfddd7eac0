"""The `starbte` command of a wheel. It becomes the compiled one, which thus gets this process's signals."""

import os
import signal
import sys
from typing import NoReturn

from starbte.paths import COMMAND


def main() -> NoReturn:
    os.environ.setdefault("STARBTE_PYTHON", sys.executable)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores them, and the command would inherit that
        signal.signal(number, signal.SIG_DFL)
    os.execv(COMMAND, [str(COMMAND), *sys.argv[1:]])
