"""Find the highest peak of the ELBO against a learned width: start wide, and walk down."""

import math

import numpy as np
from numpy.typing import NDArray

from .climb import MARGIN, Summit, Watcher, climb, jump, line_search
from .cost import Point, pack, unpack
from .diagonal import solved

WIDE = 1e5  # A prior this many sds wide hides nothing, yet leaves digits for the data.
WIDEST = 1e30  # Or a weight that the data ignore would widen without end.
STRIDE = 3  # Separate peaks are further apart in width than this factor.
ROUGH_TOL = 0.1  # Nats. That is close enough to tell which way a width wants to go,
ROUGH_STEPS = 30  # and so many steps are plenty to get there from the last width.


def search(start: Point, tol: float, watch: Watcher, max_steps: float = math.inf) -> Summit:
    """The highest summit. With several learned widths, it is the first from above."""
    start = widen(start, watch) if start.prior.names else start
    return descend(start, tol, watch, max_steps)


def descend(
    start: Point, tol: float, watch: Watcher, max_steps: float = math.inf
) -> Summit:
    """Climb, and if one width is learned, look for a higher summit at a narrower one."""
    prior, learned = start.prior, start.prior.group > 0
    best = climb(start, tol, watch, max_steps)
    point, width = best.point, best.point.widths
    while len(width) == 1 and width > prior.floor:
        if not ceiling(point, learned) > best.point.elbo + ROUGH_TOL:
            break
        width = np.maximum(width / STRIDE, prior.floor)
        held, q = prior.held(prior.unit * width), point.q
        # Where the prior alone sets the size of the weights, they shrink along with it.
        ratio = np.where(learned, 1 / STRIDE, 1)
        shrunk = Point(type(q)(ratio * q.mean, (ratio * q.L.T).T), held, point.average)
        point = max(point.under(held), shrunk, key=lambda point: point.elbo)
        point = climb(point, ROUGH_TOL, watch, ROUGH_STEPS).point
        if (released := point.under(prior)).widths <= width:  # It wants to be narrower.
            rival = climb(released, tol, watch, max_steps)
            best = rival if rival.point.elbo > best.point.elbo else best
            point, width = rival.point, np.minimum(width, rival.point.widths)
    return best


def ceiling(point: Point, learned: NDArray[np.bool_]) -> float:
    """The most that the ELBO can be at any width that is a stride narrower, or more."""
    q, precision = point.q, learned * point.prior_precision
    occam = -np.log((q.diagonal(q.L) * np.sqrt(precision))[learned]).sum()
    pull = (STRIDE**2 - 1) * precision * q.mean
    shift, _ = unpack(q, solved(point, pack(q.whiten(pull), 0 * q.identity)))
    strain, give = pull @ q.mean, pull @ q.offsets(shift)
    return float(point.elbo + occam - np.nan_to_num(strain**2 / (strain + give) / 2))


def widened(point: Point) -> Point:
    """The same Gaussian, with each learned width held where it is as good as flat."""
    return point.under(
        point.prior.held(np.minimum(WIDE * point.q.conditional_sd(), WIDEST))
    )


def widen(point: Point, watch: Watcher) -> Point:
    """A rough fit under a prior so wide that the data alone place the weights."""
    prior, D, before, highest = point.prior, point.q.mean.size, point, point.elbo
    while True:
        q, wide = point.q, widened(point)
        step = jump(wide, wide.gradient)
        shift, _ = q.solve(*unpack(q, step))
        pull, change = wide.gradient[:D], wide.gradient[D:]
        gain = float(pull @ shift + change @ change) / 2
        watch(point, gain)
        if gain < ROUGH_TOL + wide.averages.least_gain:
            return point
        # Separable data never settle. They carry the weights on past the best width.
        widening = (q.variance > 4 * before.q.variance).any()
        if point.elbo < highest - 1 and gain < D and not widening:
            return before
        if not (found := line_search(wide, step, [], ROUGH_TOL / MARGIN)):
            return point
        before, point = point, found[0].under(prior)
        highest = max(highest, point.elbo)
