"""Gathers the nodes, elements and sets of a model, and of the instances in its assembly."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from starbte.meshes.abaqus.elements import element_type, read_elements
from starbte.meshes.abaqus.keywords import Keyword, Line
from starbte.meshes.listing import Block

NODE, ELEMENT = "node", "element"
SET_KINDS = {"NSET": NODE, "ELSET": ELEMENT}
GENERATORS = ("NGEN", "NFILL", "NCOPY", "NMAP", "ELGEN", "ELCOPY", "SYSTEM")


@dataclass
class Set:
    name: str  # as it was first spelt
    is_internal: bool = False
    members: list[int] = field(default_factory=list)


@dataclass
class Scope:
    """The model or an instance. Labels and sets lead to indices in the whole mesh. Names have no case."""

    name: str
    keywords: list[Keyword]
    labels: dict[str, dict[int, int]] = field(default_factory=lambda: {NODE: {}, ELEMENT: {}})
    sets: dict[tuple[str, str], Set] = field(default_factory=dict)  # by kind and name
    instances: dict[str, "Scope"] = field(default_factory=dict)

    def all(self, *names: str) -> list[Keyword]:
        return [keyword for keyword in self.keywords if keyword.name in names]

    def open_set(self, kind: str, name: str) -> Set:
        return self.sets.setdefault((kind, name.upper()), Set(name))

    def define(self, kind: str, label: int, index: int, line: Line) -> None:
        if self.labels[kind].setdefault(label, index) != index:
            raise line.fault(f"{kind} {label} is listed twice")

    def find(self, kind: str, word: str, line: Line) -> list[int]:
        """By a label or the name of a set, either of which may follow an instance's name and a dot."""
        if word.isdecimal() and int(word) in self.labels[kind]:
            return [self.labels[kind][int(word)]]
        if (kind, word.upper()) in self.sets:
            return self.sets[kind, word.upper()].members
        instance, dot, rest = word.partition(".")
        if dot and instance.upper() in self.instances:
            return self.instances[instance.upper()].find(kind, rest, line)
        what = kind if word.isdecimal() else f"{kind} set"
        raise line.fault(f"there is no {what} '{word[:80]}'" + (f" in {self.name}" if self.name else ""))


def enclosed(opening: Keyword, keywords: Iterator[Keyword]) -> list[Keyword]:
    inside: list[Keyword] = []
    for keyword in keywords:
        if keyword.name == f"END{opening.name}":
            return inside
        inside.append(keyword)
    raise opening.line.fault(f"the file is cut off: this has no *END {opening.name}")


def placed(points: np.ndarray, instance: Keyword) -> np.ndarray:
    """Its first line translates, and its second then rotates about the axis from a to b."""
    rows = [[line.real(word) for word in line.fields()] for line in instance.data]
    if len(rows) > 2 or any(len(row) > most for row, most in zip(rows, (3, 7), strict=False)):
        raise instance.line.fault("expected a translation, and then two points on an axis and an angle")
    shift, turn = (np.pad(row, (0, 7 - len(row))) for row in [*rows, [0.0], [0.0]][:2])
    points = points + shift[:3]
    if turn[6] == 0:
        return points
    origin, axis, angle = turn[:3], turn[3:6] - turn[:3], np.radians(turn[6])
    if not axis.any():
        raise instance.line.fault("the two points on the axis of rotation are the same")
    axis, arms = axis / np.linalg.norm(axis), points - origin
    along = np.outer(arms @ axis, axis)
    return origin + along + np.cos(angle) * (arms - along) + np.sin(angle) * np.cross(axis, arms)


def generated(labels: dict[int, int], line: Line) -> list[int]:
    """A range may have gaps."""
    numbers = [line.integer(word) for word in line.fields()]
    if len(numbers) not in (2, 3) or numbers[1] < numbers[0] or 0 in numbers[2:]:
        raise line.fault("expected a first number, a last one and a step")
    first, last, step = [*numbers, 1][:3]
    wanted = range(first, last + 1, step)
    if (last - first) // step < len(labels):
        return [labels[label] for label in wanted if label in labels]
    return [index for label, index in labels.items() if label in wanted]


class Model:
    def __init__(self, keywords: list[Keyword]) -> None:
        self.points: list[list[float]] = []
        self.blocks: list[Block] = []
        self.nodes_of: list[list[int]] = []  # each element
        self.top = Scope("", [])
        parts = {}
        rest = iter(keywords)
        for keyword in rest:
            if keyword.name == "PART":
                parts[keyword.required("NAME").upper()] = enclosed(keyword, rest)
                continue
            if keyword.name == "ASSEMBLY":
                enclosed(keyword, iter(keywords))  # only to see that it ends
            if keyword.name == "INSTANCE":
                name, part = keyword.required("NAME"), keyword.required("PART")
                if part.upper() not in parts or name.upper() in self.top.instances:
                    raise keyword.line.fault("an instance needs a name of its own, and a part before it")
                self.top.instances[name.upper()] = Scope(name, parts[part.upper()] + enclosed(keyword, rest))
            self.top.keywords.append(keyword)
        if len(parts) == 1 and not self.top.all("INSTANCE", "ELEMENT"):  # a part that was exported alone
            self.top.keywords[:0] = parts.popitem()[1]
        self.read(self.top)

    def read(self, scope: Scope) -> None:
        """Kind by kind, since anything may name what comes after it."""
        for keyword in scope.all(*GENERATORS, "NODE"):
            if keyword.name == "NODE" and keyword.choice("SYSTEM", "R") == "R":
                self.read_nodes(scope, keyword)
            elif keyword.data or keyword.name not in ("SYSTEM", "NODE"):
                raise keyword.line.fault(
                    f"'{keyword.line.text[:40]}' is not supported; list all nodes and elements in x, y and z"
                )
        for keyword in scope.all("INSTANCE", "ELEMENT"):
            if keyword.name == "ELEMENT":
                self.read_block(scope, keyword)
            elif scope is self.top:
                first = len(self.points)
                self.read(scope.instances[keyword.required("NAME").upper()])
                self.points[first:] = placed(np.reshape(self.points[first:], (-1, 3)), keyword).tolist()
            else:
                raise keyword.line.fault("an instance cannot be in a part or in another instance")
        for keyword in scope.all(*SET_KINDS):
            self.read_set(scope, keyword)

    def read_nodes(self, scope: Scope, keyword: Keyword) -> None:
        first = len(self.points)
        for line in keyword.data:
            label, *words = line.fields() or [""]
            if len(words) > 3 and len(words) != 6:  # with a normal
                raise line.fault(f"expected a node's number and 3 coordinates, found {len(words)}")
            scope.define(NODE, line.integer(label), len(self.points), line)
            self.points.append([*map(line.real, words), 0.0, 0.0, 0.0][:3])
        if "NSET" in keyword.parameters:
            scope.open_set(NODE, keyword.required("NSET")).members += range(first, len(self.points))

    def read_block(self, scope: Scope, keyword: Keyword) -> None:
        first = len(self.nodes_of)
        for line, label, words in read_elements(keyword):
            scope.define(ELEMENT, label, len(self.nodes_of), line)
            nodes = [node for word in words for node in scope.find(NODE, word, line)]
            if len(nodes) != len(words):
                raise line.fault(f"element {label} names a set in place of a node")
            self.nodes_of.append(nodes)
        self.blocks.append((element_type(keyword)[0], self.nodes_of[first:]))
        if "ELSET" in keyword.parameters:
            scope.open_set(ELEMENT, keyword.required("ELSET")).members += range(first, len(self.nodes_of))

    def read_set(self, scope: Scope, keyword: Keyword) -> None:
        kind, instance = SET_KINDS[keyword.name], keyword.choice("INSTANCE", "")
        if instance and instance not in scope.instances:
            raise keyword.line.fault(f"there is no instance '{keyword.required('INSTANCE')}'")
        source = scope.instances[instance] if instance else scope
        members: set[int] = set()
        if kind == NODE and "ELSET" in keyword.parameters:
            for element in source.find(ELEMENT, keyword.required("ELSET"), keyword.line):
                members.update(self.nodes_of[element])
        for line in keyword.data:
            if "GENERATE" in keyword.parameters:
                members.update(generated(source.labels[kind], line))
            else:
                members.update(*(source.find(kind, word, line) for word in line.fields() if word))
        found = scope.open_set(kind, keyword.required(keyword.name))
        found.members += sorted(members)
        found.is_internal |= "INTERNAL" in keyword.parameters
