"""Notice when there is no optimum, because the posterior has infinite mass."""

import numpy as np

from .cost import Point
from .diagonal import MAX_DIRECTIONS
from .gaussians import Full, Gaussian

UNBOUNDED = 1e40  # No real quantity has so large an sd.
COLLINEAR = 1e11  # Past this ratio of two sds, rounding error passes for curvature.
LEAPS = 30, 10, -10  # In sds. One leap could land level across a valley, but two could not.


class Runaway:
    """Looks for a weight with a flat prior that q could follow without limit."""

    def __init__(self, start: Gaussian) -> None:
        self.milestone = start.mean

    def __call__(self, point: Point, gap: float) -> int | None:
        q, flat = point.q, point.prior.unit == np.inf
        sd = np.sqrt(q.variance)
        if (vast := flat & (sd > np.minimum(UNBOUNDED, COLLINEAR * q.diagonal(q.L)))).any():
            return int(vast.argmax())
        # Separable data let q creep away from a wall. Leaps ahead are free, but not back.
        drift = flat * (q.mean - self.milestone)
        if gap < 1 and (distance := abs(drift / sd)).max() > 1:
            self.milestone, cost = q.mean, point.averages.cost
            drift *= distance > distance.max() / 3  # The other weights only jitter.
            leaps = {k: type(q)(q.mean + k * drift, q.L) for k in LEAPS}
            if all(
                (abs(point.average(leaps[k]).cost - cost) < 1) == (k > 0) for k in LEAPS
            ):
                return int(distance.argmax())
        return None


def unseen_by_diagonal(point: Point) -> int | None:
    """Likewise for a diagonal q, which cannot widen along a mixture of weights."""
    flat, D = np.flatnonzero(point.prior.unit == np.inf), point.q.mean.size
    if isinstance(point.q, Full) or not 1 < len(flat) <= MAX_DIRECTIONS:
        return None
    products = [point.averages.hessian_times(1.0 * (np.arange(D) == i))[flat] for i in flat]
    _, values, directions = np.linalg.svd(products)
    return (
        int(flat[abs(directions[-1]).argmax()]) if values[-1] < 1e-14 * values[0] else None
    )
