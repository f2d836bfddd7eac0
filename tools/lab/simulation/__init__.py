"""Predicts solves on a described machine. docs/simulation.md describes it."""
