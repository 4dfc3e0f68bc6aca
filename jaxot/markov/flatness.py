"""How long curves should run, when the user does not say: until they have reached their limits."""

from collections.abc import Callable, Iterator

import numpy as np

FLAT = 0.01
"""A curve is flat once it stays this close to its limit."""
SHORTEST = 50
_ROUND_LENGTHS = (SHORTEST, 100, 200, 500, 1000, 2000, 5000, 10_000)
_MOST_WORK = 10**9


def lengths_to_try(work_per_step: float, most_work: float = _MOST_WORK) -> Iterator[int]:
    """Each is several times the last, so that the shorter tries cost little beside it."""
    affordable = [each for each in _ROUND_LENGTHS if each * work_per_step <= most_work]
    longest = max(affordable, default=SHORTEST)
    yield from (each for each in _ROUND_LENGTHS[2::2] if 4 * each <= longest)
    yield longest


def flat_from(points: np.ndarray, limits: np.ndarray) -> int | None:
    """The shortest round length whose last fifth is flat, as is all after it, for [step, ...]."""
    is_far = (abs(points - limits) > FLAT).reshape(len(points), -1).any(axis=1)
    last_far = np.flatnonzero(is_far).max(initial=-1)
    return next((each for each in _ROUND_LENGTHS if 1.25 * last_far < each < len(points)), None)


def until_flat(
    curves: Callable[[int], np.ndarray], limits: np.ndarray, work_per_step: float
) -> np.ndarray:
    """`curves(steps)`, for as many steps as they take to be flat, or as can be afforded."""
    points = limits[None]
    for steps in lengths_to_try(work_per_step):
        if flat := flat_from(points := curves(steps), limits):
            return points[: flat + 1]
    return points
