"""Compares scheduling policies on one case. docs/scheduling.md describes it."""
