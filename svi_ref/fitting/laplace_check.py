"""Check a guess on a few draws, which would not surprise q if it were the posterior."""

import math

import numpy as np

from ..inputs import Array
from .callback import Callback
from .climb import Summit
from .cost import Averages, Point
from .gaussians import Full
from .tail import wall_cost

PAIRS = 8  # Their scatter gives the gap to within a factor of about two.
PROBE = 4  # Half of all pairs that are stretched by this factor cross a wall at 2.7 sds.


def checked(point: Point, callback: Callback, rng: np.random.Generator) -> Summit:
    """The guess with its mean corrected, and a bound on its gap."""
    q, averages, H = point.q, point.averages, point.averages.hessian
    nus = rng.standard_normal((PAIRS, q.mean.size))
    nus /= np.sqrt((nus**2).mean(axis=0))  # So that no direction goes untested by chance.
    rises, slopes = _errors(point, callback, nus)
    levels, drift = averages.cost + rises.mean(axis=0), slopes.mean(axis=(0, 1))
    fisher = np.sum((slopes - drift) ** 2) / (2 * PAIRS - 2)

    slope = averages.gradient + drift
    shift = -slope - q.whiten(point.prior_precision * q.mean)
    cost = levels.mean() + shift @ (slope + H @ shift / 2)
    cost_se = math.sqrt(levels.var() / (PAIRS - 1) + (fisher / PAIRS) ** 2)
    q = Full(q.mean + q.offsets(shift), q.L)
    averages = Averages(cost, slope + H @ shift, H, H.dot, cost_se)
    point = Point(q, point.prior, point.average, averages)

    # The fewer weights that the data determine, the further an error moves their width.
    determined = point.prior.determined(q, point.widths)
    leverage = 1 + 100 * np.sum(abs(point.prior.sizes() - determined) / determined**2)
    surprise = fisher + point.gradient @ point.gradient
    probes = PROBE * nus[: PAIRS // 2]
    wall = wall_cost(probes, *_errors(point, callback, probes), chance=0.25 / PAIRS)
    return Summit(point, max(leverage * surprise / 2, wall))


def _errors(point: Point, callback: Callback, nus: Array) -> tuple[Array, Array]:
    """The costs and gradients at ±ν, less those of the point's quadratic."""
    q, (cost, gradient, H, *_) = point.q, point.averages
    costs, gradients = callback.both_sides(q.mean, q.offsets(nus), callback.batches(0))
    nus = np.array([nus, -nus])
    expected = cost + nus @ gradient + (np.vecdot(nus @ H, nus) - H.trace()) / 2
    return costs - expected, q.whiten(gradients) - gradient - nus @ H
