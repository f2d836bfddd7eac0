"""Which pictures a folder gets."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from starbte.errors import BadInput
from starbte.pictures.along import draw_flux_along
from starbte.pictures.curves import draw_convergence, draw_free_paths, draw_histories
from starbte.pictures.cuts import Plane, axis_lines, most_telling_plane
from starbte.pictures.maps import draw_map
from starbte.pictures.options import parse_line, parse_slice
from starbte.pictures.profiles import draw_profiles
from starbte.pictures.solution import Solution, solution_of
from starbte.pictures.study import draw_study, read_study
from starbte.pictures.style import house_style
from starbte.results import Result, read


def notice(text: str) -> None:
    print(f"starbte: {text}", file=sys.stderr)


def read_comparison(folder: Path, solution: Solution) -> list[Solution]:
    """The solution by Fourier's law, if there is one. A run may have been extended since."""
    if not (folder / "summary.json").exists():
        return []
    other = solution_of(read(folder))
    if other.problem == solution.problem and np.array_equal(other.field.points, solution.field.points):
        return [other]
    notice(f"{folder} is left out: it is of another case; run this one with --fourier")
    return []


def save(figure: Figure, path: Path) -> None:
    """Under a temporary name first, as the results are, so that no picture is ever half written."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(draft, format=path.suffix[1:])
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        raise BadInput(f"cannot write {path}: {error.strerror}") from error


def draw_result(
    result: Result, slices: Sequence[str] = (), lines: Sequence[str] = ()
) -> Iterator[tuple[str, Figure]]:
    """Each picture with its name. All input is checked before the first."""
    solution = solution_of(result)
    field, folder = solution.field, result.folder
    planes: list[Plane | None] = [parse_slice(text, field, folder) for text in slices]
    chosen_lines = [parse_line(text, field, folder) for text in lines]
    solutions = [solution, *read_comparison(folder / "fourier", solution)]

    # A gradient alone leaves the section at one temperature.
    shows_temperature = (
        solution.flux_along is None or np.ptp(field.temperature) > 1e-7 * abs(field.temperature).max()
    )
    if solution.flux_along is not None:
        yield "heat-flux", draw_flux_along(solutions)
    if shows_temperature and field.dimension == 1:
        yield "temperature", draw_profiles(solutions, axis_lines(field, solution.hottest))
    elif shows_temperature:
        planes = planes or [most_telling_plane(field, solution.hottest) if field.dimension == 3 else None]
        for number, plane in enumerate(planes, start=1):
            yield "temperature" + f"-{number}" * (number > 1), draw_map(solutions, plane)
    if chosen_lines or (shows_temperature and field.dimension > 1):
        yield "profiles", draw_profiles(solutions, chosen_lines or axis_lines(field, solution.hottest))
    yield "convergence", draw_convergence(solution.convergence)
    if solution.histories and solution.histories.probes:
        yield (
            "probes",
            draw_histories({each.equation: each.histories for each in solutions if each.histories}),
        )
    if materials := {name: bands for name, bands in solution.bands.items() if len(bands.free_path)}:
        yield "free-paths", draw_free_paths(materials)


def plot(folder: Path, output: Path | None, slices: Sequence[str], lines: Sequence[str], suffix: str) -> None:
    """Saves the pictures of a result or a study, and prints their paths."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder" if folder.exists() else f"{folder}: no such folder")
    is_run = (folder / "summary.json").exists()
    is_study = not is_run and (folder / "study.csv").exists()
    if not is_run and not is_study and (folder / "errors.csv").exists():
        raise BadInput(f"{folder} holds several runs: name one, such as {folder / 'given'}")
    if is_study and (slices or lines):
        raise BadInput(f"{folder} holds a study: for --slice or --line, name a run, such as {folder / '1'}")
    output = output or (folder if is_study else folder / "pictures")
    with house_style():
        figures = (
            [("study", draw_study(read_study(folder)))]
            if is_study
            else draw_result(read(folder), slices, lines)
        )
        for name, figure in figures:
            path = output / f"{name}.{suffix}"
            save(figure, path)
            print(path)
