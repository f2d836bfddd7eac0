"""Prints the folder in a prefix's `lib` where this Python looks for modules, if there is one."""

import site
import sys
from pathlib import Path


def main(prefix: Path) -> None:
    for name in (*site.getsitepackages(), site.getusersitepackages()):
        folder = Path(name).resolve()
        if folder.is_relative_to(prefix / "lib"):  # and so not /usr/local/lib, for /usr
            print(folder.relative_to(prefix))
            return


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
