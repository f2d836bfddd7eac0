"""Which pictures a folder gets."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from starbte.errors import BadInput, notice
from starbte.pictures.along import draw_flux_along
from starbte.pictures.curves import draw_convergence, draw_free_paths, draw_histories, needs_logarithmic_time
from starbte.pictures.cuts import Plane, axis_lines, most_telling_plane, section
from starbte.pictures.maps import draw_map
from starbte.pictures.measured import Points, read_measured
from starbte.pictures.options import Options, parse_line, parse_slice, parse_zoom
from starbte.pictures.profiles import draw_profiles
from starbte.pictures.solution import Solution, solution_of
from starbte.pictures.spot import Window, approach, hot_window
from starbte.pictures.study.panels import draw_study
from starbte.pictures.study.table import read_study
from starbte.pictures.style import house_style
from starbte.results import Result


def comparison(result: Result, solution: Solution, fourier: Result | None) -> list[Solution]:
    """The solution by Fourier's law, as given or else in the result's folder, if it is of the same case."""
    stored = result.folder / "fourier"
    if not fourier and not (stored / "summary.json").exists():
        return []
    other = solution_of(fourier or Result(stored))
    if other.problem == solution.problem and np.array_equal(other.field.points, solution.field.points):
        if fourier and (solution.equation, other.equation) != ("Boltzmann", "Fourier"):
            raise BadInput("fourier must be by Fourier's law, and the result by the Boltzmann equation")
        return [other]
    if fourier:
        raise BadInput("the two results must be of one case, but for its solver and angles")
    notice(f"{stored} is left out: it is of another case; run this one with --fourier")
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


def choose_windows(solution: Solution, plane: Plane | None, zoom: str, folder: Path) -> list[Window]:
    field, axes = solution.field, plane.axes if plane else [0, 1]
    shown = section(field, plane) if plane else field
    whole = Window.around(shown.corners(axes))
    if zoom == "auto":
        return approach(whole, hot_window(field, shown, axes))
    return approach(whole, None if zoom == "none" else parse_zoom(zoom, field, plane, folder))


def choose_maps(
    solution: Solution, options: Options, folder: Path
) -> list[tuple[Plane | None, list[Window]]]:
    field = solution.field
    planes: list[Plane | None] = [parse_slice(text, field, folder) for text in options.slices]
    if field.dimension == 1:
        if options.zoom not in ("auto", "none"):
            parse_zoom(options.zoom, field, None, folder)  # which refuses it
        return []
    planes = planes or [most_telling_plane(field, solution.hottest) if field.dimension == 3 else None]
    return [(plane, choose_windows(solution, plane, options.zoom, folder)) for plane in planes]


def read_measured_histories(path: Path | None, solution: Solution, folder: Path) -> dict[str, Points]:
    if path is None:
        return {}
    if not solution.histories or not solution.histories.probes:
        raise BadInput(f"--measured needs a study, or a transient run with probes, and {folder} is neither")
    return read_measured(path, "time", list(solution.histories.probes))


def draw_result(
    result: Result, options: Options, fourier: Result | None = None
) -> Iterator[tuple[str, Figure]]:
    """Each picture with its name. All input is checked before the first."""
    solution = solution_of(result)
    field, folder = solution.field, result.folder
    maps = choose_maps(solution, options, folder)
    chosen_lines = [parse_line(text, field, folder) for text in options.lines]
    measured = read_measured_histories(options.measured, solution, folder)
    solutions = [solution, *comparison(result, solution, fourier)]
    default_lines, magnifies = axis_lines(field, solution.hottest), options.zoom != "none"

    # A gradient alone leaves the section at one temperature.
    shows_temperature = (
        solution.flux_along is None or np.ptp(field.temperature) > 1e-7 * abs(field.temperature).max()
    )
    if solution.flux_along is not None:
        yield "heat-flux", draw_flux_along(solutions)
    if shows_temperature and field.dimension == 1:
        yield "temperature", draw_profiles(solutions, default_lines, magnifies)
    elif shows_temperature:
        for number, (plane, windows) in enumerate(maps, start=1):
            yield "temperature" + f"-{number}" * (number > 1), draw_map(solutions, plane, windows)
    if chosen_lines or (shows_temperature and field.dimension > 1):
        yield "profiles", draw_profiles(solutions, chosen_lines or default_lines, magnifies)
    by_equation = {each.equation: each.histories for each in solutions if each.histories}
    logarithmic_time = magnifies and needs_logarithmic_time(by_equation.values())
    yield "convergence", draw_convergence(solution.convergence, logarithmic_time)
    if solution.histories and solution.histories.probes:
        yield "probes", draw_histories(by_equation, measured, logarithmic_time)
    if materials := {name: bands for name, bands in solution.bands.items() if len(bands.free_path)}:
        yield "free-paths", draw_free_paths(materials)


def plot(folder: Path, output: Path | None, options: Options, suffix: str) -> None:
    """Saves the pictures of a result or a study, and prints their paths."""
    if not folder.is_dir():
        raise BadInput(f"{folder} is not a folder" if folder.exists() else f"{folder}: no such folder")
    is_run = (folder / "summary.json").exists()
    is_study = not is_run and (folder / "study.csv").exists()
    if not is_run and not is_study and (folder / "errors.csv").exists():
        raise BadInput(f"{folder} holds several runs: name one, such as {folder / 'given'}")
    if is_study and (options.slices or options.lines or options.zoom not in ("auto", "none")):
        raise BadInput(
            f"{folder} holds a study: for --slice, --line or --zoom, name a run, such as {folder / '1'}"
        )
    output = output or (folder if is_study else folder / "pictures")
    with house_style():
        figures = (
            [("study", draw_study(read_study(folder), options.measured))]
            if is_study
            else draw_result(Result(folder), options)
        )
        for name, figure in figures:
            path = output / f"{name}.{suffix}"
            save(figure, path)
            print(path)
