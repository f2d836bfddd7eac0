#!/usr/bin/env python3
"""Draws the pictures of a result or a study. `starbte plot` runs this script."""

import argparse
import sys
import warnings
from pathlib import Path


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="starbte plot", description=__doc__)
    parser.add_argument("folder", type=Path, metavar="RESULT_DIR")
    parser.add_argument("-o", "--output", type=Path, metavar="DIR", help="default: RESULT_DIR/pictures")
    parser.add_argument("--slice", action="append", default=[], metavar="AXIS=POSITION", help="in metres")
    parser.add_argument("--line", action="append", default=[], metavar="X,Y,Z:X,Y,Z", help="in metres")
    parser.add_argument(
        "--zoom", default="auto", metavar="WINDOW", help="auto, none or X0,X1,Y0,Y1 in metres"
    )
    parser.add_argument("--measured", type=Path, metavar="FILE", help="a CSV file of points to add")
    parser.add_argument("--format", choices=["png", "pdf", "svg"], default="png")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    sys.dont_write_bytecode = True  # it would outlive the package
    try:
        from starbte.errors import BadInput, Notice
        from starbte.pictures.options import Options
        from starbte.pictures.selection import plot
    except ImportError as error:
        print(
            f"starbte: pictures need NumPy and Matplotlib 3.6 or later in {sys.executable} ({error}): "
            "apt install python3-matplotlib, or pip install matplotlib",
            file=sys.stderr,
        )
        return 1
    warnings.simplefilter("always", Notice)
    warnings.formatwarning = lambda message, *_, **__: f"starbte: {message}\n"
    options = Options(arguments.slice, arguments.line, arguments.zoom, arguments.measured)
    try:
        plot(arguments.folder, arguments.output, options, arguments.format)
    except BadInput as error:
        print(f"starbte: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
