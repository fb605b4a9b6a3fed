"""Average a generalised linear model's likelihood over q, a block of rows at a time."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy

from ..inputs import Array, as_signs, refuse
from . import quadrature
from .arguments import as_positive
from .centring import Centring, moments
from .cost import Averages
from .gaussians import Full, Gaussian
from .tables import BLOCK, as_column, as_counts, as_table, blocks, require_finite_rows

LEAST_NOISE = 1e-12  # As a share of y's size. Smaller residuals are rounding error.
CACHED = 16_000  # Activations. Arrays of more are slow to allocate, and leave the cache.
SPARSE = 0.02  # With a smaller share of entries that are not zero, skipping those pays.


class Rows:
    """A regression's data. Each row's activation is a one-dimensional Gaussian."""

    def __init__(
        self,
        X: Any,
        y: Any,
        family: str,
        noise_sd: float | None,
        offset: Any = None,
        trials: Any = None,
        sample_weight: Any = None,
    ) -> None:
        if family not in (families := ("logistic", "poisson", "gaussian")):
            raise ValueError(f"family must be one of {families}; found {family!r}")
        if noise_sd is not None and family != "gaussian":
            raise ValueError("noise_sd is for family='gaussian', and for no other")
        self.family, self.X, self.y = family, as_table(X), as_column(y, "y", X)
        self.noise_sd = None if noise_sd is None else as_positive(noise_sd, "noise_sd")
        self.offset = as_column(offset, "offset", X, default=0)
        self.trials = as_trials(trials, X, family)
        self.weight = weight = as_column(sample_weight, "sample_weight", X, default=1)
        refuse(weight < 0, weight, "sample_weight must not be negative")

        self.constant, y = 0.0, self.y
        if family == "poisson":
            self.constant = weight @ log_factorial(as_counts(y, "y"))
        elif trials is not None:
            refuse(as_counts(y, "y") > self.trials, y, "y must not exceed trials")
            ways = log_factorial(self.trials) - log_factorial(self.trials - 1.0 * y)
            self.constant = weight @ (log_factorial(y) - ways)
        elif family == "logistic" and not ((y == 0) | (y == 1)).all():
            self.y = as_signs(y, "with the logistic family and no trials, y", len(y)) > 0

        # The last column is a rough guess at each activation, which is y for a Gaussian.
        link = quadrature.ROUGH_LINKS[family]
        tables = ((np.column_stack([X, link(y) - o]), n) for X, y, o, n in self.blocks())
        self.N, self.mean, self.sd = moments(tables, self.X.shape[1] + 1)
        if not (np.hypot(self.mean, self.sd) < 1e80).all():
            require_finite_rows(self.X, "X")
            require_finite_rows(self.y, "y")
        self.y_size = math.hypot(self.mean[-1], self.sd[-1]) or 1.0
        sample = self.X[:: len(self.X) // 50 + 1]
        self.sparse = np.count_nonzero(sample) < SPARSE * sample.size
        self.least_noise = LEAST_NOISE * self.y_size

    def blocks(self, most: int = BLOCK) -> Iterator[tuple[Array, Array, Array, Array]]:
        """X, y for one trial, the offset, and how many times each row counts."""
        for rows, X in blocks(self.X, most):
            trials = self.trials[rows].astype(float)
            count = trials * self.weight[rows]
            block = X, self.y[rows] / trials, self.offset[rows], count
            yield block if count.all() else tuple(part[count > 0] for part in block)

    def average(self, q: Gaussian, centring: Centring) -> Averages:
        total, gradient, hessian = 0.0, np.zeros(q.L.shape[-1]), 0 * q.identity
        sparse = self.sparse and isinstance(q, Full) and centring.shift is None
        likelihood, curvatures = getattr(quadrature, self.family), []
        for X, y, offset, count in self.blocks():
            X = as_sparse(X) if sparse else centring.columns(X)
            Z = q.whiten(X)
            costs, slope, curvature = likelihood(y, X @ q.mean + offset, np.vecdot(Z, Z))
            total += count @ costs
            gradient += (count * slope) @ Z
            if sparse:  # One factor is whitened here, and the other once, at the end.
                hessian += (X.T * (count * curvature)) @ Z
            else:
                Z *= np.sqrt(count * curvature)[:, None]
                hessian += q.outer_sum(Z, Z)
            if not isinstance(q, Full):
                curvatures.append(count * curvature)
        hessian = q.L.T @ hessian if sparse else hessian
        sd, cost = self.noise_and_cost(total)

        def times(nu: Array) -> Array:
            v, product = centring.weights(q.offsets(nu)), np.zeros_like(nu)
            for (X, *_), curvature in zip(self.blocks(), curvatures, strict=True):
                product += (curvature * (X @ v)) @ X
            return q.whiten(centring.columns(product)) / sd**2

        return Averages(cost, gradient / sd**2, hessian / sd**2, times, noise_sd=sd)

    def expansion(
        self, w: Array, centring: Centring, stride: int
    ) -> tuple[float, Array, Array]:
        """The cost and gradient at w, and a Hessian from one row in each ``stride``."""
        total, gradient, hessian = 0.0, np.zeros(w.size), np.zeros((w.size, w.size))
        likelihood, w = getattr(quadrature, self.family), centring.weights(w)
        for X, y, offset, count in self.blocks():
            costs, slope, curvature = likelihood(y, X @ w + offset, np.zeros(1))
            total += count @ costs
            gradient += (count * slope) @ X
            Z = centring.columns(X[::stride]) * np.sqrt((count * curvature)[::stride, None])
            Z = as_sparse(Z) if self.sparse else Z
            hessian += Z.T @ Z
        sd, cost = self.noise_and_cost(total)
        return cost, centring.columns(gradient) / sd**2, hessian * (stride / sd**2)

    def costs(self, W: Array) -> Array:
        """The cost of each row of weights."""
        total, cost = np.zeros(len(W)), quadrature.POINT_COSTS[self.family]
        for X, y, offset, count in self.blocks(CACHED // len(W) + 1):
            total += cost(y, W @ X.T + offset) @ count
        return np.asarray(self.noise_and_cost(total)[1])

    def noise_and_cost(self, total: Any) -> tuple[float, Any]:
        """The noise's sd, the best one unless it was given, and the whole cost."""
        if self.family != "gaussian":
            return 1.0, total + self.constant
        sd = self.noise_sd or max(math.sqrt(2 * total / (self.N or 1)), self.least_noise)
        return sd, total / sd**2 + self.N * math.log(quadrature.ROOT_2PI * sd)


def as_trials(trials: Any, X: Any, family: str) -> Any:
    if trials is not None and family != "logistic":
        raise ValueError("trials is for family='logistic', and for no other")
    column = as_column(trials, "trials", X, default=1)
    return column if trials is None else as_counts(column, "trials")


def as_sparse(X: Array) -> Any:
    places = np.unravel_index(np.flatnonzero(X != 0), X.shape)  # SciPy's own scan is slow.
    return scipy.sparse.csr_array((X[places], places), X.shape)


def log_factorial(n: Any) -> Array:
    return np.asarray(scipy.special.gammaln(np.add(n, 1, dtype=float)))
