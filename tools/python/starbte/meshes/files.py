"""Chooses a file's reader, and turns whatever goes wrong in it into a message."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path

from starbte.errors import BadInput, Notice
from starbte.meshes.abaqus.read import read_abaqus
from starbte.meshes.exodus import read_exodus
from starbte.meshes.listing import Listing
from starbte.meshes.med import read_med
from starbte.meshes.sets import list_meshio

# For the formats whose sets meshio loses. They list the cells in its order.
OWN_READERS = {".inp": read_abaqus, ".med": read_med} | dict.fromkeys(
    [".e", ".exo", ".ex2", ".exii", ".g", ".gen"], read_exodus
)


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
    except PermissionError as error:
        raise BadInput(f"{source}: cannot read {error.filename or 'it'}: permission denied") from None
    except (MemoryError, Notice):  # the latter, where the user has made warnings errors
        raise
    except Exception as error:
        raise BadInput(f"{source}: {verdict} ({type(error).__name__}: {str(error)[:300]})") from error


def count_pieces(path: Path) -> int:
    return path.read_bytes().partition(b"<AppendedData")[0].count(b"<Piece ")


def read_with_meshio(path: Path) -> Listing:
    import meshio

    if path.suffix.lower() == ".vtu" and count_pieces(path) > 1:  # meshio would keep only the last
        raise BadInput("it has several pieces; merge them, as with ParaView's Clean to Grid")
    printed = io.StringIO()
    try:
        with redirect_stdout(printed), redirect_stderr(printed):
            mesh = meshio.read(path)
    except SystemExit:  # after it has printed why
        mesh = None
    except meshio.ReadError as error:
        raise BadInput(f"meshio cannot read it: {error}") from None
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
        return OWN_READERS.get(path.suffix.lower(), read_with_meshio)(path)
