"""Splits an input file, with those that it includes, into keywords and their lines of data."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from starbte.errors import BadInput


class Line(NamedTuple):
    path: Path
    number: int
    text: str

    def fault(self, text: str) -> BadInput:
        return BadInput(f"{self.path}:{self.number}: {text}")

    def fields(self) -> list[str]:
        """Without the empty ones at the end. A name in quotes may hold commas."""
        text = self.text.rstrip(", \t")
        words = re.findall(r'(?:"[^"]*"|[^,])+', text) if '"' in text else text.split(",")
        return [word.replace('"', "").strip() for word in words]

    def integer(self, word: str) -> int:
        if not word.isdecimal():
            raise self.fault(f"expected a whole number, found '{word[:40]}'")
        return int(word)

    def real(self, word: str) -> float:
        try:
            value = float(word.upper().replace("D", "E") or 0)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise self.fault(f"expected a number, found '{word[:40]}'")
        return value


@dataclass
class Keyword:
    """Its name and those of its parameters are in capitals, without spaces."""

    line: Line
    name: str
    parameters: dict[str, str]
    data: list[Line] = field(default_factory=list)

    def required(self, parameter: str) -> str:
        if not self.parameters.get(parameter):
            raise self.line.fault(f"*{self.name} needs {parameter}=")
        return self.parameters[parameter]

    def choice(self, parameter: str, default: str) -> str:
        return self.parameters.get(parameter, default).upper()


def parse_keyword(line: Line) -> Keyword:
    pairs = [word.partition("=") for word in line.fields()]
    (name, _), *parameters = [("".join(key.split()).upper(), value.strip()) for key, _, value in pairs]
    return Keyword(line, name[1:], dict(parameters))


def read_lines(path: Path) -> Iterator[Line]:
    """Without comments, and with a keyword's continued line in one."""
    held = None
    # Comments are often in another encoding. A name that is will be refused.
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        for number, text in enumerate(map(str.strip, file), start=1):
            if "\0" in text:
                raise Line(path, number, text).fault("this is not text in UTF-8")
            if not text or text.startswith("**"):
                continue
            if held and held.text.endswith(",") and re.match(r"(?i)[a-z ]+=|(generate|internal)\b", text):
                held = held._replace(text=held.text + text)
                continue
            if held:
                yield held
            held = Line(path, number, text) if text.startswith("*") else None
            if not held:
                yield Line(path, number, text)
    if held:
        yield held


def add_keywords(path: Path, keywords: list[Keyword], parents: tuple[Path, ...]) -> None:
    for line in read_lines(path):
        if not line.text.startswith("*"):
            if keywords:
                keywords[-1].data.append(line)
            continue
        keyword = parse_keyword(line)
        if keyword.name != "INCLUDE":
            keywords.append(keyword)
        if keyword.name == "INCLUDE" or (
            keyword.name in ("NODE", "ELEMENT") and "INPUT" in keyword.parameters
        ):
            name = keyword.required("INPUT").replace("\\", "/")
            # Abaqus looks in the job's folder, and other programs beside the including file.
            found = [
                folder / name for folder in (parents[0].parent, path.parent) if (folder / name).is_file()
            ]
            if not found:
                raise line.fault(f"there is no file '{name}' to include")
            if any(found[0].samefile(parent) for parent in parents):
                raise line.fault(f"'{name}' includes itself")
            add_keywords(found[0], keywords, (*parents, found[0]))


def read_keywords(path: Path) -> list[Keyword]:
    keywords: list[Keyword] = []
    add_keywords(path, keywords, (path,))
    return keywords
