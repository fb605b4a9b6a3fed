"""Look beyond the draws for a wall in the cost, which they would all have missed."""

import numpy as np

from ..inputs import Array

TINY = 1e-300


def wall_cost(nus: Array, rises: Array | float, slopes: Array, chance: float) -> float:
    """Roughly, what a wall adds to the average cost: how steep it is, times how likely.

    The slope at each of ±ν is followed down by its rise, to the foot of the wall. A wall
    with more than this ``chance`` of being met would have been seen already.
    """
    steepness = np.linalg.norm(slopes, axis=2) + TINY
    distance = (np.vecdot(slopes, np.array([nus, -nus])) - rises) / steepness
    cost = steepness * np.minimum(np.exp(-(distance**2) / 2), chance) / 8
    return float(np.nan_to_num(cost.max(), nan=np.inf))
