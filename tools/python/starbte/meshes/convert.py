"""What `starbte convert` does."""

import filecmp
import os
from collections.abc import Iterable
from pathlib import Path

from starbte.errors import BadInput, Error
from starbte.meshes.files import read_listing
from starbte.meshes.msh import msh_lines
from starbte.meshes.regions import Body, settle


def write_whole(lines: Iterable[str], path: Path, replace: bool) -> None:
    """The file appears complete or not at all."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".starbte-{os.urandom(6).hex()}.part")
    try:
        with draft.open("x", encoding="utf-8") as file:
            file.writelines(lines)
            file.flush()
            os.fsync(file.fileno())
        if target.exists() and not replace and not filecmp.cmp(draft, target, shallow=False):
            raise BadInput(f"{path} is there already, with other contents; --force replaces it")
        draft.replace(target)
    except OSError as error:
        raise Error(f"cannot write {path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)


def describe(body: Body, path: Path) -> str:
    def counted(count: int, noun: str) -> str:
        return f"{count} {noun}" + "s" * (count != 1)

    regions = {name: len(cells) for name, cells in body.regions.items()}
    if n_unnamed := len(body.unnamed_cells()):
        regions["unnamed"] = regions.get("unnamed", 0) + n_unnamed
    lines = [f"mesh        {path}: {counted(len(body.shapes), 'cell')} in {body.dimension}D"]
    lines += [f"region      {name}: {counted(count, 'cell')}" for name, count in regions.items()]
    lines += [f"boundary    {name}: {counted(len(faces), 'face')}" for name, faces in body.boundaries.items()]
    if not body.boundaries:
        lines.append("boundary    unnamed: all outer faces")
    return "\n".join(lines)


def convert(source: Path, output: Path, replace: bool) -> str:
    """Returns a list of the regions and boundaries."""
    if output.suffix.lower() != ".msh":
        raise BadInput(f"{output}: the output is a Gmsh mesh, so its name must end in .msh")
    if not os.path.isdir(output.parent):
        raise BadInput(f"cannot write {output}: there is no folder {output.parent}")
    if os.path.exists(output) and not output.is_file():
        raise BadInput(f"cannot write {output}: it is not a regular file")
    if os.path.exists(output) and os.path.exists(source) and output.samefile(source):
        raise BadInput(f"{output} is the mesh to convert; choose another output")
    body = settle(read_listing(source))
    write_whole(msh_lines(body), output, replace)
    return describe(body, output)
