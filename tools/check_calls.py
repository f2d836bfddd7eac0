#!/usr/bin/env python3
"""Checks that no object files of a build call each other in a circle.

Usage: tools/check_calls.py BUILD_FOLDER
"""

import json
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

LIBRARY = "starbte_objects.dir"  # CMake's folder for them
COMMAND = "starbte_command.dir"


def find_objects(build: Path) -> dict[str, Path]:
    """By their sources. A CUDA twin is a part of its C file, so only those count."""
    objects = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = entry["command"].split()
        output = Path(entry["directory"], words[words.index("-o") + 1])
        if entry["file"].endswith(".c") and {LIBRARY, COMMAND} & set(output.parts):
            objects[entry["file"]] = output
    return objects


def symbols(file: Path, option: str) -> list[str]:
    command = ["nm", "--extern-only", "--format=just-symbols", option, str(file)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()


def main() -> int:
    objects = find_objects(Path(sys.argv[1]))
    home = {name: source for source, file in objects.items() for name in symbols(file, "--defined-only")}
    calls = {
        source: {home[name] for name in symbols(file, "--undefined-only") if name in home}
        for source, file in objects.items()
    }
    try:
        TopologicalSorter(calls).prepare()
    except CycleError as error:
        print("These call each other in a circle:", *reversed(error.args[1]), sep="\n  ")
        return 1
    return 0 if calls else 1


if __name__ == "__main__":
    sys.exit(main())
