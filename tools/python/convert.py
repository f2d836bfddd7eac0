#!/usr/bin/env python3
"""Turns another program's mesh into a Gmsh file. `starbte convert` runs this script."""

import argparse
import signal
import sys
import warnings
from pathlib import Path


def main() -> int:
    parser = argparse.ArgumentParser(prog="starbte convert", description=__doc__)
    parser.add_argument("mesh", type=Path, metavar="MESH")
    parser.add_argument("-o", "--output", type=Path, metavar="MESH.msh", required=True)
    parser.add_argument("--force", action="store_true", help="replace a file with other contents")
    arguments = parser.parse_args()
    sys.dont_write_bytecode = True  # it would outlive the package
    try:
        from starbte.errors import BadInput, Error, Notice
        from starbte.meshes.convert import convert
    except ImportError as error:
        print(
            f"starbte: converting needs NumPy and meshio in {sys.executable} ({error}): "
            "apt install python3-meshio, or pip install meshio",
            file=sys.stderr,
        )
        return 1
    warnings.simplefilter("always", Notice)
    warnings.formatwarning = lambda message, *_, **__: f"starbte: warning: {message}\n"
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no draft is left behind
    try:
        report = convert(arguments.mesh, arguments.output, arguments.force)
    except Error as error:
        print(f"starbte: {error}", file=sys.stderr)
        return 2 if isinstance(error, BadInput) else 1
    except KeyboardInterrupt:
        return 3
    sys.stdout.buffer.write(f"{report}\n".encode(errors="surrogateescape"))  # as the library prints names
    return 0


if __name__ == "__main__":
    sys.exit(main())
