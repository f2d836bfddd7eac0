"""Reads the table of tasks that --trace writes, which docs/scheduling.md describes."""

import csv
from dataclasses import dataclass
from pathlib import Path

from starbte.results.files import reading


@dataclass(frozen=True)
class Task:
    kind: str
    sweep: int  # from 1
    rank: int
    worker: int
    worker_kind: str  # cpu or cuda
    start: float  # seconds since the rank's solve began
    end: float


def parse_trace(table: str) -> list[Task]:
    """`starbte rehearse` prints its table, where a run writes a file."""
    return [
        Task(
            kind=row["kind"],
            sweep=int(row["sweep"]),
            rank=int(row["rank"]),
            worker=int(row["worker"]),
            worker_kind=row["worker_kind"],
            start=float(row["start"]),
            end=float(row["end"]),
        )
        for row in csv.DictReader(table.splitlines())
    ]


def read_trace(path: Path) -> list[Task]:
    with reading(path):
        return parse_trace(path.read_text())
