"""Which pictures a folder gets."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from pictures.curves import draw_convergence, draw_free_paths, draw_histories
from pictures.cuts import Plane, axis_lines, most_telling_plane
from pictures.files import InputError
from pictures.maps import draw_map
from pictures.places import parse_line, parse_slice
from pictures.profiles import draw_profiles
from pictures.result import Result, read_result
from pictures.study import draw_study, read_study
from pictures.style import house_style


def notice(text: str) -> None:
    print(f"starbte: {text}", file=sys.stderr)


def read_comparison(folder: Path, result: Result) -> list[Result]:
    """The solution by Fourier's law, if there is one. A run may have been extended since."""
    if not (folder / "summary.json").exists():
        return []
    other = read_result(folder)
    if other.problem == result.problem and np.array_equal(other.field.points, result.field.points):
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
        raise InputError(f"cannot write {path}: {error.strerror}") from error


def draw_result(folder: Path, slices: Sequence[str], lines: Sequence[str]) -> Iterator[tuple[str, Figure]]:
    """Each picture with its name. All input is checked before the first."""
    result = read_result(folder)
    field = result.field
    planes: list[Plane | None] = [parse_slice(text, field, folder) for text in slices]
    chosen_lines = [parse_line(text, field, folder) for text in lines]
    results = [result, *read_comparison(folder / "fourier", result)]

    if field.dimension == 1:
        yield "temperature", draw_profiles(results, axis_lines(field, result.hottest))
    else:
        planes = planes or [most_telling_plane(field, result.hottest) if field.dimension == 3 else None]
        for number, plane in enumerate(planes, start=1):
            yield "temperature" + f"-{number}" * (number > 1), draw_map(results, plane)
    if chosen_lines or field.dimension > 1:
        yield "profiles", draw_profiles(results, chosen_lines or axis_lines(field, result.hottest))
    yield "convergence", draw_convergence(result.convergence)
    if result.histories and result.histories.probes:
        yield "probes", draw_histories({each.equation: each.histories for each in results if each.histories})
    if materials := {name: bands for name, bands in (result.bands or {}).items() if len(bands.free_path)}:
        yield "free-paths", draw_free_paths(materials)
    elif result.time is None and result.equation == "Boltzmann":
        notice(
            f"free paths are left out: {folder / 'summary.json'} has no 'bands'; run the case again for them"
        )


def plot(folder: Path, output: Path | None, slices: Sequence[str], lines: Sequence[str], suffix: str) -> None:
    """Saves the pictures of a result or a study, and prints their paths."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder" if folder.exists() else f"{folder}: no such folder")
    is_run = (folder / "summary.json").exists()
    is_study = not is_run and (folder / "study.csv").exists()
    if not is_run and not is_study and (folder / "errors.csv").exists():
        raise InputError(f"{folder} holds several runs: name one, such as {folder / 'given'}")
    if is_study and (slices or lines):
        raise InputError(f"{folder} holds a study: for --slice or --line, name a run, such as {folder / '1'}")
    output = output or (folder if is_study else folder / "pictures")
    with house_style():
        figures = (
            [("study", draw_study(read_study(folder)))] if is_study else draw_result(folder, slices, lines)
        )
        for name, figure in figures:
            path = output / f"{name}.{suffix}"
            save(figure, path)
            print(path)
