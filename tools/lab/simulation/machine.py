"""A described machine. Latencies are in microseconds, and speeds in bytes a microsecond."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path

import tomllib

from lab import Json

GB_PER_SECOND = 1e3


class Refusal(Exception):
    """Bad input, or a command that failed, in words for the user."""


@dataclass(frozen=True)
class Link:
    latency: float
    speed: float


@dataclass(frozen=True)
class Messages:
    """How an MPI sends one."""

    in_node: Link
    network_latency: float


@dataclass(frozen=True)
class NcclAlgorithm:
    is_tree: bool
    latency: float
    node_hop: float
    network_hop: float
    efficiency: float


@dataclass(frozen=True)
class Machine:
    cores: int  # of each node, as are the GPUs
    gpus: int
    gpu_bytes: float
    pcie: Link
    nvlink: Link
    nodes: int = 1
    network_cards: int = 0
    card_speed: float = 0
    mpi: dict[str, Messages] = field(default_factory=dict)  # by exchange
    nccl: tuple[NcclAlgorithm, ...] = ()


class Description:
    def __init__(self, path: Path) -> None:
        self.path, self.text = path, path.read_text()
        try:
            self.root: Json = tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as fault:
            raise Refusal(f"{path}: {fault}") from None

    def refuse(self, keys: tuple[str, ...], cause: str) -> Refusal:
        """Names the line of the innermost key that is there."""
        position = 0
        for key in keys:
            found = re.compile(rf"(?:^\[?|[{{,] *)({re.escape(key)}) *[=\]]", re.M).search(
                self.text, position
            )
            position = found.start(1) if found else position
        line = self.text.count("\n", 0, position) + 1
        return Refusal(f"{self.path}:{line}: {'.'.join(keys)} {cause}")

    def find(self, keys: tuple[str, ...]) -> object:
        value: object = self.root
        for key in keys:
            if not isinstance(value, dict) or key not in value:
                raise self.refuse(keys, "is missing")
            value = value[key]
        return value

    def number(self, *keys: str, may_be_zero: bool = False) -> float:
        value = self.find(keys)
        if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value < math.inf:
            raise self.refuse(keys, f"must be a number that is not negative, not {value!r}")
        if value == 0 and not may_be_zero:
            raise self.refuse(keys, "must be positive")
        return value

    def count(self, *keys: str, most: float = math.inf) -> int:
        value = self.number(*keys)
        if not isinstance(value, int):
            raise self.refuse(keys, f"must be a whole number, not {value}")
        if value > most:
            raise self.refuse(keys, f"can be at most {most}")
        return value

    def link(self, table: str, prefix: str = "") -> Link:
        latency = self.number(table, f"{prefix}latency", may_be_zero=True)
        return Link(latency, GB_PER_SECOND * self.number(table, f"{prefix}speed"))

    def messages(self, table: str) -> Messages:
        return Messages(self.link(table, "node_"), self.number(table, "network_latency", may_be_zero=True))

    def nccl(self) -> tuple[NcclAlgorithm, ...]:
        table = self.find(("nccl",))
        if not isinstance(table, dict) or {name[:4] for name in table} not in ({"ring"}, {"ring", "tree"}):
            raise self.refuse(("nccl",), "needs a ring, and each name must begin with 'ring' or 'tree'")
        return tuple(
            NcclAlgorithm(
                name.startswith("tree"),
                self.number("nccl", name, "latency", may_be_zero=True),
                self.number("nccl", name, "node_hop"),
                self.number("nccl", name, "network_hop"),
                self.number("nccl", name, "efficiency"),
            )
            for name in table
        )


def read_machine(path: Path) -> Machine:
    file = Description(path)
    return Machine(
        nodes=file.count("nodes"),
        cores=file.count("cores", most=256),  # these two limits are those of tools/setup/starpu
        gpus=file.count("gpus", most=16),
        gpu_bytes=2**30 * file.number("gpu_gigabytes"),
        pcie=file.link("pcie"),
        nvlink=file.link("nvlink"),
        network_cards=file.count("network", "cards"),
        card_speed=GB_PER_SECOND * file.number("network", "speed"),
        mpi={exchange: file.messages(exchange) for exchange in ("mpi", "cuda-mpi")},
        nccl=file.nccl(),
    )
