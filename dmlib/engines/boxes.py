"""Divides points into small boxes, so that a search can skip the boxes that are too far away."""

from collections.abc import Iterator

import numpy as np

BOX = 256  # the largest number of points in a box
CHUNK = 1024  # candidate neighbours compared with one box at a time


def boxes(points: np.ndarray, size: int = BOX) -> list[np.ndarray]:
    """The positions of the points in each box. A larger group is split at the mean of its widest column."""
    finished = []
    pending = [np.arange(len(points))] if len(points) else []
    columns = np.ascontiguousarray(points.T)
    while pending:
        rows = pending.pop()
        if len(rows) <= size:
            finished.append(rows)
            continue
        values = columns.take(rows, axis=1)
        widest = values[np.ptp(values, axis=1).argmax()]
        is_low = widest < widest.mean()
        if is_low.all() or not is_low.any():  # the points are all equal
            is_low = np.arange(len(rows)) < len(rows) // 2
        pending += [rows[is_low], rows[~is_low]]
    return finished


def candidate_neighbours(
    points: np.ndarray, queries: np.ndarray, radius: float
) -> Iterator[tuple[np.ndarray, list[np.ndarray]]]:
    """For each box of queries: their positions, and chunks of the positions of points, from the nearest box on.

    Every point within ``radius`` of one of those queries is in one of the chunks.
    """
    if not len(points):
        return
    point_boxes = boxes(points)
    lows = np.array([points[rows].min(axis=0) for rows in point_boxes])
    highs = np.array([points[rows].max(axis=0) for rows in point_boxes])
    centres = (lows + highs) / 2
    for rows in point_boxes if queries is points else boxes(queries):
        low = queries[rows].min(axis=0)
        high = queries[rows].max(axis=0)
        separations = np.linalg.norm(np.maximum(lows - high, low - highs).clip(0), axis=1)
        near = np.flatnonzero(separations <= radius * (1 + 1e-12))
        if len(near):
            order = np.linalg.norm(centres[near] - (low + high) / 2, axis=1).argsort()
            candidates = np.concatenate([point_boxes[box] for box in near[order]])
            yield rows, np.split(candidates, range(BOX, len(candidates), CHUNK))
