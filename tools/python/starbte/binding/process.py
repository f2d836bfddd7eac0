"""What a process has only one of: a call under way, and StarPU's workers.

The library takes one call at a time, but threads, the garbage collector, forks and the interpreter's exit
come when they like. This module orders them.
"""

import atexit
import os
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from starbte.binding.library import CData, lib, mpi_has_ended
from starbte.errors import Error


class Process:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self.is_busy = False
        self.refusal = ""  # why no more calls can be made
        self.contexts: list[CData] = []
        self.models: set[CData] = set()
        self.garbage: deque[CData] = deque()  # models to destroy at the next chance
        self.with_workers: CData = None  # the context that may have them
        self.is_alone = True  # no context has other ranks

    @contextmanager
    def turn(self) -> Iterator[None]:
        """The sole use of the library."""
        with self.lock:
            if self.is_busy:
                raise Error("StarBTE cannot be called from within one of its own calls")
            if refusal := self.refusal or ("MPI has been finalised" if mpi_has_ended() else ""):
                raise Error(refusal)
            try:
                self.is_busy = True
                yield
            finally:
                self.is_busy = False
                self.collect()

    def collect(self) -> None:
        """Destroys the garbage, unless a call is under way, which will then do that."""
        if not self.garbage or not self.lock.acquire(blocking=False):
            return
        try:
            if not (self.is_busy or self.refusal or mpi_has_ended()):
                while self.garbage:
                    model = self.garbage.pop()
                    self.models.remove(model)
                    lib.starbte_model_destroy(model)
        finally:
            self.lock.release()

    def discard(self, model: CData) -> None:
        self.garbage.append(model)
        self.collect()

    def give_workers_to(self, context: CData) -> None:
        """Within a turn."""
        if self.with_workers is not None and self.with_workers is not context:
            lib.starbte_context_stop_workers(self.with_workers)
        self.with_workers = context

    def before_fork(self) -> None:
        """A child has none of its parent's threads, so it can solve only if it starts workers of its own."""
        self.lock.acquire()
        if self.is_alone and not (self.is_busy or self.refusal or mpi_has_ended()):
            self.give_workers_to(None)

    def in_child(self) -> None:
        if self.is_busy or not self.is_alone:
            self.refusal = "StarBTE cannot be used in the fork of a solve, or of one of several ranks"
        self.lock = threading.RLock()

    def end(self) -> None:
        """A solve on another thread sees the refusal, and stops."""
        was_usable, self.refusal = not self.refusal, "the interpreter is ending"
        with self.lock:
            if was_usable and not self.is_busy and not mpi_has_ended():
                for model in self.models:
                    lib.starbte_model_destroy(model)
                for context in self.contexts:
                    lib.starbte_context_destroy(context)


process = Process()
atexit.register(process.end)
os.register_at_fork(
    before=process.before_fork,
    after_in_parent=lambda: process.lock.release(),
    after_in_child=process.in_child,
)


def stop_workers() -> None:
    """Gives back the workers' threads, their GPUs' memory and the last set-up, until the next solve."""
    with process.turn():
        process.give_workers_to(None)
