"""StarBTE solves the phonon Boltzmann transport equation for heat in chips and nanostructures.

    result = starbte.Model("case.yaml").solve()
    result.summary["temperature"]["max"]
    result.plot()

`read` opens a folder of results.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from starbte.errors import BadInput, Error, NotConverged, Notice, OutOfRange
from starbte.results import Result, read

if TYPE_CHECKING:
    from starbte.binding.model import Model
    from starbte.binding.process import stop_workers
    from starbte.binding.progress import Progress
    from starbte.binding.solved import Solved

__all__ = [
    "BadInput",
    "Error",
    "Model",
    "NotConverged",
    "Notice",
    "OutOfRange",
    "Progress",
    "Result",
    "Solved",
    "read",
    "stop_workers",
]

# These load the library when they are first used, so reading and drawing results need neither it nor MPI.
_BINDING = {"Model": "model", "Progress": "progress", "Solved": "solved", "stop_workers": "process"}


def __getattr__(name: str) -> object:
    if name not in _BINDING:
        raise AttributeError(f"module 'starbte' has no attribute '{name}'")
    return getattr(import_module(f"starbte.binding.{_BINDING[name]}"), name)


def __dir__() -> list[str]:
    return __all__
