"""A case on its mesh, which can be changed and solved again and again."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np
from numpy.typing import ArrayLike

from starbte.binding.arrays import c_mesh, cell_values
from starbte.binding.case import Source, absolute
from starbte.binding.context import Call, c_options, find_context, make_call
from starbte.binding.library import CData, c_string, ffi, from_c, lib, printed
from starbte.binding.process import T, process
from starbte.binding.progress import Bar, Watcher
from starbte.binding.solved import Solved
from starbte.errors import BadInput, NotConverged
from starbte.meshes import from_meshio

if TYPE_CHECKING:
    import meshio
    from mpi4py import MPI


class Model:
    """A case, from the path of its file or from a dict with the same keys.

    `mesh`, a meshio.Mesh or a file, takes the place of the case's own, and `settings` are as for `update`.
    The model is solved by the ranks of `comm`, or else by all of the job, and each of those makes every call.
    """

    def __init__(
        self,
        case: str | os.PathLike[str] | Mapping[str, Any],
        *,
        mesh: meshio.Mesh | str | os.PathLike[str] | None = None,
        settings: Mapping[str, object] | None = None,
        comm: MPI.Intracomm | None = None,
    ) -> None:
        self._source = source = Source(case)
        lent: list[object] = []
        changes = list((settings or {}).items())
        given = ffi.new("struct starbte_case *")
        if isinstance(mesh, str | os.PathLike):  # only a box that is there can be removed
            changes[:0] = ("mesh.box", {}), ("mesh.box", None), ("mesh.file", absolute(mesh))
        elif mesh is not None:
            given.mesh = c_mesh(from_meshio(mesh), lent)
        given.path = path = c_string(source.path)
        given.text = text = c_string(source.text) if source.text else ffi.NULL
        given.settings, given.n_settings = self._c_settings(changes, lent), len(changes)
        lent += path, text
        make_call(lambda call: self._open(call, given, comm), reword=source.reword)

    def _open(self, call: Call, given: CData, comm: MPI.Intracomm | None) -> None:
        self._context = context = find_context(call, comm)
        self.rank: int = lib.starbte_context_rank(context.handle)
        made = ffi.new("struct starbte_model **")
        try:
            status = lib.starbte_model_open(context.handle, given, made, call.error)
        finally:  # also after Ctrl-C
            self._handle = made[0]
            if self._handle:
                self._closing = process.entrust(self, self._handle, lib.starbte_model_destroy, context)
        call.check(status)
        self._n_cells = self._count_cells()  # for a repr that waits for no solve

    def _c_settings(self, settings: Iterable[tuple[str, object]], lent: list[object]) -> CData:
        """They are valid as long as `lent`."""
        strings = [c_string(self._source.setting(key, value)) for key, value in settings]
        lent += [strings, array := ffi.new("char *[]", strings)]
        return array

    def _call(self, action: Callable[[Call], T], watcher: Watcher | None = None) -> T:
        def act(call: Call) -> T:
            if not self._closing.alive:
                raise BadInput("the model is closed")
            return action(call)

        return make_call(act, watcher, self._source.reword)

    def set(self, key: str, value: object) -> None:
        """Changes one key of the case, such as "sources.0.power", as --set does. None removes it."""
        self.update({key: value})

    def update(self, settings: Mapping[str, object]) -> None:
        """Changes several keys at once. A failure leaves the model as it was."""

        def change(call: Call) -> None:
            changes = self._c_settings(settings.items(), call.lent)
            call.check(lib.starbte_model_change(self._handle, changes, len(changes), call.error))
            self._n_cells = self._count_cells()

        self._call(change)

    def set_power_density(self, densities: ArrayLike | None) -> None:
        """W/m^3 for each cell, constant in time, beside the case's sources. None removes them."""
        self._set_array(lib.starbte_model_set_power_density, densities, "the power density")

    def set_start(self, temperatures: ArrayLike | None) -> None:
        """K for each cell: a transient solve's initial field, or a steady one's guess. None removes them."""
        self._set_array(lib.starbte_model_set_start, temperatures, "the start")

    def _set_array(self, setter: Any, values: ArrayLike | None, what: str) -> None:
        def change(call: Call) -> None:
            n_cells = self._count_cells()
            array = ffi.NULL if values is None else cell_values(values, n_cells, what)
            call.check(setter(self._handle, array, n_cells, call.error))

        self._call(change)

    def _count_cells(self) -> int:
        return int(lib.starbte_model_cells(self._handle, ffi.NULL, ffi.NULL))

    def _measure_cells(self, _: Call) -> tuple[np.ndarray, np.ndarray]:
        arrays = np.empty((self._count_cells(), 3)), np.empty(self._count_cells())
        lib.starbte_model_cells(self._handle, *(ffi.from_buffer("double[]", array) for array in arrays))
        return arrays

    @property
    def centres(self) -> np.ndarray:
        """[cell, axis], m: the mean of each cell's vertices."""
        return self._call(self._measure_cells)[0]

    @property
    def volumes(self) -> np.ndarray:
        """[cell], in m, m^2 or m^3."""
        return self._call(self._measure_cells)[1]

    def solve(
        self,
        *,
        cpus: int | None = None,
        gpus: int | None = None,
        scheduler: str | None = None,
        tile: tuple[int, int] | None = None,
        parts: int | None = None,
        exchange: str | None = None,
        collective: str | None = None,
        split: str | None = None,
        trace: bool = False,
        folder: str | os.PathLike[str] | None = None,
        checkpoint: float | None = None,
        resume: bool = False,
        progress: bool | Watcher | None = None,
    ) -> Solved:
        """Solves it, with the options of `starbte run`. Raises BadInput, or NotConverged with the result.

        Only with a `folder` does it write anything: the results, the frames, and a checkpoint every
        `checkpoint` seconds. `progress` turns the bar on or off, or is called in its place.
        """
        if folder is None and (resume or checkpoint):
            raise BadInput("checkpoints need a folder")
        if tile is not None and np.shape(tile) != (2,):
            raise BadInput(f"tile must be (bands, directions), not {tile!r}")
        bands, directions = (None, None) if tile is None else tile
        options = c_options(
            cpus=cpus,
            gpus=gpus,
            scheduler=scheduler,
            tile_bands=bands,
            tile_directions=directions,
            parts=parts,
            exchange=exchange,
            collective=collective,
            split=split,
            trace=trace,
            checkpoint_interval=checkpoint,
            resume=resume,
        )
        place = None if folder is None else absolute(folder)
        bar = Bar(wanted=progress if self.rank == 0 and not callable(progress) else False)
        try:
            watcher = progress if callable(progress) else bar if bar.is_on else None
            return self._call(lambda call: self._solve(call, options, place), watcher)
        finally:
            bar.close()

    def _solve(self, call: Call, options: CData, folder: Path | None) -> Solved:
        context, path = self._context.handle, c_string(folder) if folder else ffi.NULL
        call.check(lib.starbte_context_set_options(context, options, call.error))
        process.give_workers_to(context)
        made, written = ffi.new("struct starbte_result **"), lib.STARBTE_OK
        try:
            call.check(lib.starbte_prepare_folder(context, path, call.error))
            status = lib.starbte_solve(self._handle, made, call.error)
        finally:  # also after Ctrl-C, since the folder's earlier results are gone
            handle = ffi.gc(made[0], lib.starbte_result_destroy)
            if handle and path:
                written = lib.starbte_result_write(handle, path, call.error)
            if not call.error.this_rank_only:
                lib.starbte_prepare_folder(context, ffi.NULL, ffi.NULL)  # which unlocks it
        call.check(written if handle else status)
        result = Solved(handle, self._context, folder)
        if status == lib.STARBTE_NOT_CONVERGED:
            raise NotConverged(from_c(call.error.message), result)
        return result

    def describe(self) -> str:
        """What `starbte check` prints; on the first rank."""
        return self._call(lambda _: printed(lambda stream: lib.starbte_model_describe(self._handle, stream)))

    def close(self) -> None:
        """Frees the model and its set-up, as the garbage collector would. Its results stay valid."""
        self._closing()

    def __enter__(self) -> Model:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Model cannot be copied or pickled; make another from its case")

    def __repr__(self) -> str:
        state = f"{self._n_cells} cells" if self._closing.alive else "closed"
        return f"<starbte.Model from {self._source.name}: {state}>"
