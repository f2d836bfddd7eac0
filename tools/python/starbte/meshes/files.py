"""Chooses a file's reader, and turns whatever goes wrong in it into a message."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

from starbte.errors import BadInput, Notice
from starbte.meshes.listing import Listing
from starbte.meshes.sets import list_meshio


@contextmanager
def blaming(source: str, verdict: str) -> Iterator[None]:
    """Readers of other formats meet bad input with any exception at all."""
    try:
        yield
    except BadInput as error:
        raise BadInput(re.sub(rf"^(?!{re.escape(source)}:)", lambda _: f"{source}: ", str(error))) from None
    except ModuleNotFoundError as error:
        package = str(error.name).partition(".")[0]
        raise BadInput(
            f"{source}: reading it needs {package} in {sys.executable}: "
            f"apt install python3-{package.lower()}, or pip install {package}"
        ) from None
    except (MemoryError, Notice):  # the latter, where the user has made warnings errors
        raise
    except Exception as error:
        raise BadInput(f"{source}: {verdict} ({type(error).__name__}: {str(error)[:300]})") from error


def read_with_meshio(path: Path) -> Listing:
    import meshio

    printed = io.StringIO()
    try:
        with redirect_stdout(printed), redirect_stderr(printed):
            mesh = meshio.read(path)
    except SystemExit:  # after it has printed why
        mesh = None
    remarks = " ".join(re.sub(r"\x1b\[[0-9;]*m", "", printed.getvalue()).split())
    if mesh is None or "cannot handle" in remarks:  # it would go on without those cells
        raise BadInput(f"meshio cannot read it: {remarks}")
    listing = list_meshio(mesh, str(path))
    if "Warning:" in remarks:
        listing.notice(f"meshio says: {remarks.partition('Warning: ')[2]}")
    return listing


def read_listing(path: Path) -> Listing:
    with blaming(str(path), "the file is damaged, or is not a mesh that can be read"):
        if not path.is_file():
            raise BadInput("this is not a regular file" if path.exists() else "there is no such file")
        return read_with_meshio(path)
