"""Loops over groups of unequal size, as operations on whole arrays."""

import numpy as np


def integers_within(low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every integer in each interval [low, high): the interval's index, and the integer."""
    first = np.ceil(low).astype(int)
    counts = np.ceil(high).astype(int) - first
    interval = np.arange(len(counts)).repeat(counts)
    return interval, np.arange(len(interval)) + (first + counts - counts.cumsum())[interval]


def sum_by(group: np.ndarray, values: np.ndarray, n_groups: int) -> np.ndarray:
    """The sums of the rows of each group."""
    columns = values.reshape(len(group), -1).T
    sums = np.column_stack([np.bincount(group, column, n_groups) for column in columns])
    return sums.reshape(n_groups, *values.shape[1:])
