"""The library's contexts, one for each communicator, and the calls that it makes back into Python."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from starbte.binding.arrays import c_mesh
from starbte.binding.library import CData, c_string, ffi, from_c, lib
from starbte.binding.process import T, process
from starbte.binding.progress import Progress, Watcher
from starbte.errors import BadInput, Error, OutOfRange, notice
from starbte.meshes import read_mesh

if TYPE_CHECKING:
    from mpi4py import MPI


@dataclass
class Call:
    """What passes between the library and the Python that has called it."""

    watcher: Watcher | None = None
    notices: list[str] = field(default_factory=list)
    raised: BaseException | None = None  # in a callback, where it cannot pass through C; often by Ctrl-C
    lent: list[object] = field(default_factory=list)  # which the library may point into
    error: CData = field(default_factory=lambda: ffi.new("struct starbte_error *"))

    def must_stop(self) -> bool:
        return self.raised is not None or bool(process.refusal)

    def check(self, status: int) -> None:
        if self.raised:
            raise self.raised
        if status != lib.STARBTE_OK:
            kind = BadInput if status == lib.STARBTE_BAD_INPUT else Error
            raise (OutOfRange if self.error.leaves_range else kind)(from_c(self.error.message))


current = Call()


def callback(signature: str, failed: bool | None = None) -> Callable[[Callable[..., Any]], CData]:
    def postpone(_kind: type, raised: BaseException, _traceback: object) -> None:
        current.raised = current.raised or raised

    return functools.partial(ffi.callback, signature, error=failed, onerror=postpone)


@callback("void(void *, const char *)")
def on_notice(_user: CData, message: CData) -> None:
    current.notices.append(from_c(message))


@callback("bool(void *)", failed=True)
def on_start(_user: CData) -> bool:
    return current.must_stop()


@callback("bool(void *, const struct starbte_progress *)", failed=True)
def on_progress(_user: CData, p: CData) -> bool:
    if current.must_stop() or not current.watcher:
        return current.must_stop()
    return bool(current.watcher(Progress(p.sweeps, p.residual, p.tolerance, p.seconds, p.time, p.end)))


@callback("bool(void *, const char *, struct starbte_mesh *, struct starbte_error *)", failed=False)
def on_foreign_mesh(_user: CData, path: CData, mesh: CData, error: CData) -> bool:
    try:
        mesh[0] = c_mesh(read_mesh(Path(ffi.string(path).decode(errors="surrogateescape"))), current.lent)[0]
    except BadInput as fault:
        error.message = str(fault).encode(errors="replace")[: len(error.message) - 1]
        return False
    return True


@functools.cache
def lasting(name: str) -> CData:
    """A context keeps its options' strings."""
    return c_string(name)


def c_options(**members: object) -> CData:
    """The defaults serve for those that are None."""
    options = ffi.new("struct starbte_options *", lib.starbte_default_options())
    options.on_notice, options.on_start, options.on_progress = on_notice, on_start, on_progress
    options.read_mesh = on_foreign_mesh
    for name, value in members.items():
        try:
            if value is not None:
                setattr(options, name, lasting(value) if isinstance(value, str) else value)
        except (TypeError, OverflowError):
            raise BadInput(f"{name} cannot be {value!r}") from None
    return options


def make_call(
    action: Callable[[Call], T], watcher: Watcher | None = None, reword: Callable[[str], str] = str
) -> T:
    """Takes a turn with the library. Its notices follow, when a filter can safely raise them."""
    call = Call(watcher)

    def act() -> T:
        global current
        try:
            current = call
            return action(call)
        finally:
            current = Call()

    try:
        return process.take_turn(act)
    except BadInput as fault:
        fault.args = (reword(str(fault)),)
        raise
    finally:
        for message in call.notices:
            notice(reword(message))


class Context:
    """It lasts as long as its communicator, or any of its models and results."""

    def __init__(self, call: Call, comm: MPI.Intracomm | None) -> None:
        made = ffi.new("struct starbte_context **")
        call.check(
            lib.starbte_context_create(c_options(), made, call.error)
            if comm is None
            else lib.starbte_context_create_on_handle(c_options(), comm.py2f(), made, call.error)
        )
        self.handle = made[0]
        process.entrust(self, self.handle, lib.starbte_context_destroy)
        process.is_alone &= lib.starbte_context_n_ranks(self.handle) == 1


contexts_of_all_ranks: list[Context] = []  # one, once it is needed


@functools.cache
def attribute_key() -> int:
    """A communicator keeps its context under this, since its number may later be another's."""
    from mpi4py import MPI

    return int(MPI.Comm.Create_keyval())


def find_context(call: Call, comm: MPI.Intracomm | None) -> Context:
    if comm is None:
        if not contexts_of_all_ranks:
            contexts_of_all_ranks.append(Context(call, None))
        return contexts_of_all_ranks[0]
    mpi = sys.modules.get("mpi4py.MPI")
    if not (mpi and mpi.Is_initialized() and isinstance(comm, mpi.Intracomm) and comm != mpi.COMM_NULL):
        raise BadInput(f"comm must be an intracommunicator of mpi4py that this rank is in, not {comm!r}")
    context: Context = comm.Get_attr(attribute_key()) or Context(call, comm)
    comm.Set_attr(attribute_key(), context)
    return context
