"""Reads the user's table of measured points, which docs/pictures.md describes."""

import csv
import difflib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from starbte.errors import BadInput, notice

ERROR = ".error"  # ends the heading of a column of error bars
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")  # where commas are decimal, this may count thousands


@dataclass(frozen=True)
class Points:
    place: np.ndarray
    value: np.ndarray
    error: np.ndarray | None  # half the length of each bar


@dataclass(frozen=True)
class Row:
    where: str  # the file and the line
    cells: list[str]

    def fault(self, cause: str) -> BadInput:
        return BadInput(f"{self.where}: {cause}")


def read_lines(path: Path) -> list[tuple[int, str]]:
    """With their numbers, and without comments and empty rows."""
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")  # a comment may be in any encoding
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    if "\0" in text:
        raise BadInput(f"{path}:1: it is not text in UTF-8: save it as CSV")
    lines = enumerate(text.split("\n"), start=1)
    return [(number, line) for number, line in lines if line.strip(' \t,;"')[:1] not in ("", "#")]


def read_table(path: Path) -> tuple[list[Row], str]:
    """The rows, and the separator that the first has."""
    lines = read_lines(path)
    if not lines:
        raise BadInput(f"{path}:1: it is empty")
    separator = max(",;\t", key=lines[0][1].count)
    rows = []
    for number, line in lines:
        try:
            (cells,) = csv.reader([line], delimiter=separator, skipinitialspace=True)
        except csv.Error as error:
            raise BadInput(f"{path}:{number}: {error}") from error
        rows.append(Row(f"{path}:{number}", [cell.strip() for cell in cells]))
    return rows, separator


def recognise(heading: str, names: Sequence[str]) -> str:
    """The name that it spells, in capitals or not; empty if none."""
    matches = [name for name in names if name.casefold() == heading.casefold()]
    return heading if heading in matches else next(iter(matches), "")


def read_headings(row: Row, key: str, quantities: Sequence[str]) -> list[str]:
    """The name of each column; empty if it is to be left out."""
    known = [key, *quantities, *(name + ERROR for name in quantities)]
    names = [recognise(heading, known) for heading in row.cells]
    if key not in names:
        example = f"{key},{quantities[0]}"
        raise row.fault(f"expected headings such as '{example}', but none is '{key}'; start a comment with #")
    for name in filter(None, names):
        if names.count(name) > 1:
            raise row.fault(f"two columns are headed '{name}'")
        if name not in (key, *quantities) and name.removesuffix(ERROR) not in names:
            raise row.fault(f"'{name}' needs a column '{name.removesuffix(ERROR)}'")
    for heading in (heading for heading, name in zip(row.cells, names, strict=True) if heading and not name):
        nearest = ", ".join(difflib.get_close_matches(heading, known[1:], cutoff=0))
        cause = f"the results have no '{heading}'; the nearest are {nearest}"
        if set(names).isdisjoint(quantities):
            raise row.fault(cause)
        notice(f"{row.where}: a column is left out, since {cause}")
    return names


def by_name(row: Row, head: Row, names: list[str]) -> dict[str, str]:
    """The cells that are filled."""
    for index, cell in enumerate(row.cells):
        if cell and not any(head.cells[index : index + 1]):
            raise row.fault(f"'{cell}' in column {index + 1} has no heading; decimal commas need semicolons")
    return {name: cell for name, cell in zip(names, row.cells, strict=False) if name and cell}


def parse_number(row: Row, heading: str, text: str, has_decimal_commas: bool) -> float:
    if has_decimal_commas and GROUPED.fullmatch(text):
        raise row.fault(f"'{text}' under '{heading}' is ambiguous among decimal commas: leave out its point")
    try:
        number = float(
            (text.replace(",", ".") if has_decimal_commas else text).replace("\N{MINUS SIGN}", "-")
        )
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise row.fault(f"'{text}' under '{heading}' is not a number such as 1.5e-9, in SI units")
    if number < 0 and heading.endswith(ERROR):
        raise row.fault(f"'{text}' under '{heading}' is negative")
    return number


def parse_word(row: Row, heading: str, text: str, words: Sequence[str]) -> int:
    if text not in words:
        raise row.fault(f"'{text}' under '{heading}' is none of the study's values: {', '.join(words)}")
    return words.index(text)


def read_measured(
    path: Path, key: str, quantities: Sequence[str], words: Sequence[str] = ()
) -> dict[str, Points]:
    """The points by quantity. If the key's values are words, a place is the index of one."""
    (head, *rows), separator = read_table(path)
    names = read_headings(head, key, quantities)
    table = [by_name(row, head, names) for row in rows]
    has_decimal_commas = separator == ";" and any("," in cell for cells in table for cell in cells.values())
    found: dict[str, list[tuple[float, float, float]]] = {}
    for row, cells in zip(rows, table, strict=True):
        if cells and key not in cells:
            raise row.fault(f"it has no value under '{key}'")
        numbers = {
            heading: parse_word(row, key, text, words)
            if words and heading == key
            else parse_number(row, heading, text, has_decimal_commas)
            for heading, text in cells.items()
        }
        for name in filter(numbers.__contains__, quantities):
            found.setdefault(name, []).append((numbers[key], numbers[name], numbers.get(name + ERROR, 0)))
    if not found:
        raise head.fault("there are no measured values below these headings")
    columns = {name: np.transpose(points) for name, points in found.items()}
    return {name: Points(x, y, error if error.any() else None) for name, (x, y, error) in columns.items()}
