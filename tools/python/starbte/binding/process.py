"""What a process has only one of: a call under way, and StarPU's workers.

The library takes one call at a time, but threads, the garbage collector, forks and the interpreter's exit
come when they like. This module orders them.
"""

import atexit
import os
import sys
import threading
import weakref
from collections import deque
from collections.abc import Callable
from typing import TypeVar

from starbte.binding.library import CData, lib, mpi_has_ended
from starbte.errors import Error

T = TypeVar("T")


class Process:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.is_busy = False
        self.refusal = ""  # why no more calls can be made
        self.destroyers: dict[CData, Callable[[CData], None]] = {}  # of contexts and models, by their age
        self.garbage: deque[CData] = deque()  # those to destroy at the next chance
        self.with_workers: CData = None  # the context that may have them
        self.is_alone = True  # no context has had other ranks
        self.fork = threading.local()

    @property
    def is_free(self) -> bool:
        return not (self.is_busy or self.refusal or mpi_has_ended())

    def take_turn(self, action: Callable[[], T]) -> T:
        """With the sole use of the library. Ctrl-C could leave a context manager half entered."""
        with self.lock:
            if self.refusal or mpi_has_ended():
                raise Error(self.refusal or "MPI has been finalised")
            if self.is_busy:
                raise Error("StarBTE cannot be called from within one of its own calls")
            try:
                self.is_busy = True
                return action()
            finally:
                self.is_busy = False
                self.collect()

    def entrust(
        self, owner: object, handle: CData, destroy: Callable[[CData], None], needs: object = None
    ) -> "weakref.finalize[..., object]":
        """The handle is destroyed once its owner is gone, and before what it needs."""
        self.destroyers[handle] = destroy
        finalizer = weakref.finalize(owner, self.discard, handle, needs)
        finalizer.atexit = False  # `end` sees to that
        return finalizer

    def discard(self, handle: CData, _needs: object) -> None:
        """If a call is under way, that will destroy it."""
        self.garbage.append(handle)
        if self.lock.acquire(blocking=False):
            try:
                self.collect()
            finally:
                self.lock.release()

    def collect(self) -> None:
        while self.garbage and self.is_free:
            handle = self.garbage.popleft()
            if handle is self.with_workers:
                self.with_workers = None
            self.destroyers.pop(handle)(handle)

    def give_workers_to(self, context: CData) -> None:
        """Within a turn."""
        if self.with_workers is not None and self.with_workers is not context:
            lib.starbte_context_stop_workers(self.with_workers)
        self.with_workers = context

    def before_fork(self) -> None:
        """A child has none of its parent's threads, so it can solve only with workers of its own."""
        self.fork.has_lock = self.lock.acquire(blocking=False)
        if self.fork.has_lock and self.is_alone and self.is_free:
            self.give_workers_to(None)

    def in_parent(self) -> None:
        if self.fork.has_lock:
            self.lock.release()

    def in_child(self) -> None:
        if not (self.fork.has_lock and self.is_alone) or self.is_busy:
            self.refusal = (
                "a process that was forked during a call, or from one of several ranks, cannot solve"
            )
        self.lock = threading.RLock()

    def end(self) -> None:
        """A solve on another thread sees the refusal, and stops."""
        was_usable, self.refusal = not self.refusal, "the interpreter is ending"
        with self.lock:
            if not was_usable or self.is_busy or mpi_has_ended():
                return
            for handle, destroy in reversed(self.destroyers.items()):
                if destroy == lib.starbte_context_destroy and hasattr(
                    sys, "last_value"
                ):  # an exception ends it
                    lib.starbte_context_abandon(handle)
                destroy(handle)


process = Process()
atexit.register(process.end)
os.register_at_fork(
    before=process.before_fork, after_in_parent=process.in_parent, after_in_child=process.in_child
)


def stop_workers() -> None:
    """Gives back the workers' threads, their GPUs' memory and the last set-up, until the next solve."""
    process.take_turn(lambda: process.give_workers_to(None))
