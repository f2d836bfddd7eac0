"""Lists an Abaqus model, with its element sets, node sets and surfaces."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from starbte.errors import BadInput
from starbte.meshes.abaqus.elements import FACES
from starbte.meshes.abaqus.keywords import Keyword, read_keywords
from starbte.meshes.abaqus.model import ELEMENT, NODE, Model, Scope
from starbte.meshes.listing import Listing
from starbte.meshes.shapes import NONE


def add_whole_surface(listing: Listing, name: str, elements: np.ndarray) -> None:
    """Without a face, a cell stands for its outer faces, and a shell for itself."""
    is_cell = listing.dimensions[elements] == listing.dimension
    listing.add_elements(name, elements[~is_cell])
    if is_cell.any():
        vertices = listing.vertices[elements[is_cell]]
        faces, owners = listing.outer_faces(vertices[vertices != NONE])
        if len(faces := faces[np.isin(owners, elements)]):
            listing.boundaries[name].append(faces)


def add_surface(listing: Listing, name: str, scope: Scope, keyword: Keyword) -> None:
    kind = keyword.choice("TYPE", "ELEMENT")
    if kind not in ("ELEMENT", "NODE") or keyword.parameters.keys() & {"COMBINE", "CROP"}:
        listing.notice(f"the surface '{name}' is left out, since it lists neither faces nor nodes")
        return
    whole, sides = [], []
    for line in keyword.data:
        word, face = [*line.fields(), "", ""][:2]
        if kind == "NODE":
            listing.add_points(name, scope.find(NODE, word, line))
        elif match := re.fullmatch(r"(?:S|E|END)([1-6])", face, re.IGNORECASE):
            sides += [(element, int(match[1])) for element in scope.find(ELEMENT, word, line)]
        elif face.upper() in ("", "SPOS", "SNEG"):
            members = scope.find(ELEMENT, word, line)
            whole += [e for e in members if not face or listing.dimensions[e] < listing.dimension]
        else:
            raise line.fault(f"expected a face such as S1, found '{face[:40]}'")
    elements, numbers = np.array(sides, int).reshape(-1, 2).T
    listing.add_sides(name, elements, numbers, FACES)
    add_whole_surface(listing, name, np.array(whole, int))


def names_in(scope: Scope) -> set[str]:
    return {name for _, name in scope.sets} | {surface.choice("NAME", "") for surface in scope.all("SURFACE")}


def add_sets(listing: Listing, scope: Scope, uses: Counter[str]) -> None:
    def full(name: str) -> str:
        return f"{scope.name}.{name}" if scope.name and uses[name.upper()] > 1 else name

    # CAE makes internal element sets for the faces of each surface, and for what a section covers.
    for (kind, _), found in scope.sets.items():
        if kind == NODE:
            listing.add_points(full(found.name), found.members)
        elif not found.is_internal:
            listing.add_elements(full(found.name), found.members)
    for section in scope.all("SOLIDSECTION", "SHELLSECTION"):
        covered = scope.sets.get((ELEMENT, section.choice("ELSET", "")))
        if covered and covered.is_internal:
            material = section.parameters.get("MATERIAL")
            is_free = material and material.upper() not in uses
            listing.add_elements(material if is_free else full(covered.name), covered.members)
    spellings: dict[str, str] = {}
    for surface in scope.all("SURFACE"):
        name = surface.required("NAME")
        add_surface(listing, full(spellings.setdefault(name.upper(), name)), scope, surface)


def read_abaqus(path: Path) -> Listing:
    keywords = read_keywords(path)
    if not any(keyword.name == "NODE" for keyword in keywords):
        raise BadInput("this is not an Abaqus mesh: it has no *NODE")
    model = Model(keywords)
    listing = Listing(str(path), model.points, model.blocks)
    scopes = [*model.top.instances.values(), model.top]
    uses = Counter(name for scope in scopes for name in names_in(scope))
    for scope in scopes:
        add_sets(listing, scope, uses)
    types = {keyword.choice("TYPE", "") for keyword in keywords if keyword.name == "ELEMENT"}
    if any("AX" in name for name in types - {"CAX4P"}):  # which meshio calls any quadrilateral
        listing.notice("axisymmetric elements are read as planar ones, which stand for another body")
    return listing
