"""Abaqus input files. meshio knows none of their thermal elements, surfaces or instances."""
