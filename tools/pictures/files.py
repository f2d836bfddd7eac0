"""Reads the formats that StarBTE writes, and says what is wrong with a file."""

import base64
import csv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import numpy as np


class InputError(Exception):
    """A fault that the user can mend."""


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    """Blames the file for whatever goes wrong while its contents are taken apart."""
    try:
        yield path
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except KeyError as error:
        raise InputError(f"{path} is damaged: it lacks {error}") from error
    except (ValueError, TypeError, IndexError, AttributeError, csv.Error, ElementTree.ParseError) as error:
        raise InputError(f"{path} is damaged: {error}") from error


def read_rows(path: Path) -> tuple[list[str], list[list[str]]]:
    """The headings and the rows of a CSV file."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = [row for row in csv.reader(file) if row]
    if not rows:
        raise ValueError("it is empty")
    for number, row in enumerate(rows, start=1):
        if len(row) != len(rows[0]):
            raise ValueError(f"row {number} has {len(row)} fields, not {len(rows[0])}")
    return rows[0], rows[1:]


def read_columns(path: Path) -> tuple[list[str], np.ndarray]:
    """The headings and the columns of a CSV file of numbers."""
    headings, rows = read_rows(path)
    return headings, np.array(rows, float).reshape(-1, len(headings)).T


class Vtu:
    """A VTK file as StarBTE writes it: each array is base64 of its length in 8 bytes and its values."""

    def __init__(self, path: Path) -> None:
        self.tree = ElementTree.parse(path)

    def array(self, section: str, name: str, rows: int | None = None) -> np.ndarray:
        element = self.tree.find(f".//{section}/DataArray[@Name='{name}']")
        if element is None:
            raise KeyError(name)
        data = base64.b64decode(element.text or "")
        if element.get("format") != "binary" or int.from_bytes(data[:8], "little") != len(data) - 8:
            raise ValueError(f"its array '{name}' is not as StarBTE writes it")
        values = np.frombuffer(data, np.dtype(element.attrib["type"].lower()).newbyteorder("<"), offset=8)
        if "NumberOfComponents" in element.attrib:
            values = values.reshape(-1, int(element.attrib["NumberOfComponents"]))
        if rows not in (None, len(values)):
            raise ValueError(f"its array '{name}' has {len(values)} rows, not {rows}")
        if not np.isfinite(values).all():
            raise ValueError(f"its array '{name}' holds values that are not finite")
        return values
