"""Writes a case, or the value of a setting, as the JSON that the library reads."""

import json
import numbers
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from starbte.binding.arrays import real_array
from starbte.errors import BadInput

Keys = tuple[str, ...]  # from the case's root

DEEPEST = 64  # beyond what the library takes, so only a dict that holds itself comes here
LONGEST_PLACE = 500  # that the library quotes
PLAIN_COLUMNS = ("velocity", "relaxation_time", "heat_capacity")
CALLS = {"power_density": "set_power_density", "initial_temperature": "set_start", "start": "set_start"}


def band_rows(table: Any, where: str) -> list[dict[str, float]]:
    """From named columns, as in a dict, a DataFrame or a structured array; or from an array of rows."""
    names = table.keys() if hasattr(table, "keys") else getattr(getattr(table, "dtype", None), "names", None)
    if names is None:
        array = real_array(table, where)
        if array.shape[1:] != (len(PLAIN_COLUMNS),):
            raise BadInput(
                f"{where} has the shape {array.shape}, but needs a row of {', '.join(PLAIN_COLUMNS)} for "
                "each band; for more columns, give a dict of them"
            )
        columns = dict(zip(PLAIN_COLUMNS, array.T, strict=True))
    else:
        columns = {name: real_array(table[name], f"{where}.{name}") for name in names}
    shapes = {name: column.shape for name, column in columns.items()}
    if len(set(shapes.values())) != 1 or any(len(shape) != 1 for shape in shapes.values()):
        raise BadInput(f"{where} needs columns of one length, but they have the shapes {shapes}")
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def is_array_of_bands(keys: Keys, value: object) -> bool:
    is_table = len(keys) == 3 and keys[::2] == ("materials", "table")
    is_listed = isinstance(value, list | tuple) and all(isinstance(band, Mapping) for band in value)
    return is_table and not is_listed and not isinstance(value, str | os.PathLike)


def scalar(value: object, where: str) -> str:
    if isinstance(value, str | os.PathLike):
        return json.dumps(os.fspath(value), ensure_ascii=False)
    if isinstance(value, bool | np.bool_):
        return json.dumps(bool(value))
    if isinstance(value, numbers.Integral):
        return str(int(value))
    if not isinstance(value, numbers.Real):
        raise BadInput(f"{where} cannot be {value!r:.100}: a case holds numbers, text, lists and dicts")
    if not np.isfinite(float(value)):
        raise BadInput(f"{where} is {value}, but must be finite")
    return repr(float(value))


def lines(value: Any, keys: Keys, opening: str = "") -> Iterator[tuple[Keys, str]]:
    """A line for each value, with the keys that lead to it. Those that are None are left out of a dict."""
    where = ".".join(keys)
    if len(keys) > DEEPEST:
        raise BadInput(f"{'.'.join(keys[:3])} has no end")
    if is_array_of_bands(keys, value):
        value = band_rows(value, where)
    elif isinstance(value, np.ndarray):
        if value.ndim > 0 and keys[-1] in CALLS and keys[0] != "probes":
            raise BadInput(f"{where} takes no array; give that to Model.{CALLS[keys[-1]]}")
        value = value.tolist()

    if isinstance(value, Mapping):
        brackets = "{}"
        items = [(str(key), f"{scalar(str(key), where)}: ", v) for key, v in value.items() if v is not None]
    elif isinstance(value, list | tuple):
        brackets = "[]"
        items = [(str(index), "", item) for index, item in enumerate(value)]
    else:
        yield keys, opening + scalar(value, where)
        return
    yield keys, opening + brackets[0]
    for index, (key, name, item) in enumerate(items):
        yield from lines(item, (*keys, key), ", " * (index > 0) + name)
    yield keys, brackets[1]


def absolute(path: str | os.PathLike[str]) -> Path:
    if not os.fspath(path):  # which Path would take for the working folder
        raise BadInput("the name of a file or a folder cannot be empty")
    return Path(path).absolute()


class Source:
    """What a model was given, as the library takes it, and how its messages name that to the user."""

    def __init__(self, case: str | os.PathLike[str] | Mapping[str, object]) -> None:
        self.text: str | None = None  # of a dict, which stands for a file in the working folder
        self.keys: tuple[Keys, ...] = ()  # of each of its lines
        self.settings: dict[str, str] = {}  # the latest of each key
        if isinstance(case, Mapping):
            self.name, self.path = "a dict", absolute("<case>")
            self.keys, texts = zip(*lines(case, ()), strict=True)
            self.text = "\n".join(texts)
        else:  # each change reads its files again, perhaps from another working folder
            self.name, self.path = os.fspath(case), absolute(case)

    def setting(self, key: str, value: object) -> str:
        """As --set takes it. None removes the key."""
        if not isinstance(key, str) or "=" in key:
            raise BadInput(f"{key!r} is no path of keys, such as 'sources.0.power'")
        text = "" if value is None else "".join(line for _, line in lines(value, (*key.split("."),)))
        self.settings[key] = f"{key}={text}"
        return self.settings[key]

    def reword(self, message: str) -> str:
        """The user has seen neither the lines of a dict nor --set, but only keys."""

        def place(match: re.Match[str]) -> str:
            keys = self.keys[min(int(match[1] or 1), len(self.keys)) - 1]
            return "case" + "".join(f"[{key}]" if key.isdigit() else f"[{key!r}]" for key in keys)

        for key, text in self.settings.items():
            message = message.replace(f"--set {text}"[:LONGEST_PLACE] + ":", f"setting {key!r}:")
        return re.sub(re.escape(str(self.path)) + r"(?::(\d+))?", place, message) if self.keys else message
