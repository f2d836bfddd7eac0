"""Reads tables, and says what is wrong with a file."""

from __future__ import annotations

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from starbte.errors import BadInput

if TYPE_CHECKING:
    import numpy as np


@contextmanager
def reading(path: Path) -> Iterator[Path]:
    """Blames the file for whatever goes wrong while its contents are taken apart."""
    try:
        yield path
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from error
    except KeyError as error:
        raise BadInput(f"{path} is damaged: it lacks {error}") from error
    except (ValueError, TypeError, IndexError, AttributeError, csv.Error, ElementTree.ParseError) as error:
        raise BadInput(f"{path} is damaged: {error}") from error


def read_rows(path: Path) -> tuple[list[str], list[list[str]]]:
    """The headings and the rows of a CSV file."""
    with reading(path), path.open(newline="", encoding="utf-8-sig") as file:
        rows = [row for row in csv.reader(file) if row]
        if not rows:
            raise ValueError("it is empty")
        for number, row in enumerate(rows, start=1):
            if len(row) != len(rows[0]):
                raise ValueError(f"row {number} has {len(row)} fields, not {len(rows[0])}")
    return rows[0], rows[1:]


def read_columns(path: Path) -> dict[str, np.ndarray]:
    """The columns of a CSV file of numbers, by their headings."""
    import numpy as np

    headings, rows = read_rows(path)
    with reading(path):
        return dict(zip(headings, np.array(rows, float).reshape(-1, len(headings)).T, strict=True))
