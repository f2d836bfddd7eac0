"""libstarbte, as starbte.h declares it. cffi releases the interpreter's lock during each call."""

import os
import re
from collections.abc import Callable
from typing import Any

import cffi

from starbte import paths
from starbte.errors import BadInput

# The library brings these with it.
BORROWED = """
FILE *open_memstream(char **text, size_t *size);
int fclose(FILE *stream);
void free(void *memory);
int MPI_Finalized(int *flag);
"""

CData = Any  # a pointer or a struct

ffi = cffi.FFI()
try:
    ffi.cdef(re.sub(r'^(#.*|extern "C" \{|\})$', "", paths.HEADER.read_text(), flags=re.M) + BORROWED)
    # Privately, so that its HDF5 and LAPACK do not take the place of those in other packages' wheels;
    # and for good, since its threads may outlast the interpreter.
    lib: Any = ffi.dlopen(str(paths.LIBRARY), ffi.RTLD_NOW | ffi.RTLD_LOCAL | ffi.RTLD_NODELETE)
except OSError as error:
    raise ImportError(f"StarBTE's library cannot be loaded: {error}") from error


def c_string(text: str | os.PathLike[str]) -> CData:
    try:
        encoded = os.fsencode(text)
    except UnicodeError as error:
        raise BadInput(str(error)) from None
    if b"\0" in encoded:
        raise BadInput(f"{text!r} holds a NUL")
    return ffi.new("char[]", encoded)


def from_c(text: CData) -> str:
    return str(ffi.string(text).decode(errors="replace"))


def printed(print_to: Callable[[CData], None]) -> str:
    """What a call prints to the stream that it is handed."""
    text, size = ffi.new("char **"), ffi.new("size_t *")
    stream = lib.open_memstream(text, size)
    if not stream:
        raise MemoryError
    try:
        print_to(stream)
    finally:
        lib.fclose(stream)
        owner = ffi.gc(text[0], lib.free)
    return from_c(owner)


def mpi_has_ended() -> bool:
    flag = ffi.new("int *")
    lib.MPI_Finalized(flag)
    return bool(flag[0])
