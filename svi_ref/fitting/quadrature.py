"""Likelihoods of one activation a = x·w, averaged over a ~ N(mean, variance).

Each gives, for every row, the expected cost −log p(y | a), less its constant, and its
expected first and second derivatives in a. The Gaussian's are for a noise of one.
"""

import math
from collections.abc import Callable
from functools import cache

import numpy as np
import scipy

from ..inputs import Array

Moments = tuple[Array, Array, Array]

ROOT_2PI = math.sqrt(2 * math.pi)


def gaussian(y: Array, mean: Array, variance: Array) -> Moments:
    return ((mean - y) ** 2 + variance) / 2, mean - y, np.ones_like(mean)


def poisson(y: Array, mean: Array, variance: Array) -> Moments:
    rate = np.exp(mean + variance / 2)
    return rate - y * mean, rate - y, rate


def logistic(y: Array, mean: Array, variance: Array) -> Moments:
    """``y`` is the share of successes. Counting the rarer outcome keeps the digits."""
    sign, rarer = np.copysign(1.0, 0.5 - y), np.minimum(y, 1 - y)
    cost, slope, curvature = softplus(sign * mean, variance)
    return cost - rarer * sign * mean, sign * (slope - rarer), curvature


def _logistic_cost(y: Array, a: Array) -> Array:
    bump = np.exp(-np.abs(a, dtype=np.float32))  # At most 1, so float32 is exact to 1e-7.
    return np.asarray(a * ((a > 0) - y) + np.log(1 + bump))


POINT_COSTS: dict[str, Callable[[Array, Array], Array]] = {
    "gaussian": lambda y, a: (a - y) ** 2 / 2,
    "poisson": lambda y, a: np.exp(a) - y * a,
    "logistic": _logistic_cost,
}
ROUGH_LINKS: dict[str, Callable[[Array], Array]] = {
    "gaussian": lambda y: y,
    "poisson": lambda y: np.log(y + 0.5),
    "logistic": lambda y: 4 * y - 2,
}


def softplus(mean: Array, variance: Array) -> Moments:
    """E log(1 + eᵃ), E σ(a) and E σ'(a), to 1e-7 at any mean and variance."""
    widest = math.sqrt(variance.max(initial=0))
    if not widest:
        tail = np.exp(-abs(mean))
        larger = 1 / (1 + tail)
        slope = np.maximum(tail, mean > 0) * larger
        return np.maximum(mean, 0) - np.log(larger), slope, tail * larger**2
    if widest < 0.7:  # The integrands are close to polynomials.
        nodes, weights = _hermite_rule(math.ceil(2 + 10 * widest))
        cost, slope, curvature = softplus(mean + nodes * np.sqrt(variance), np.zeros(1))
        return weights @ cost, weights @ slope, weights @ curvature

    # σ is a mixture of normal CDFs, and each of those has exact Gaussian averages.
    widths, weights = _mixture_rule()
    sd = np.sqrt(variance + widths**2)
    z = mean / sd
    slope, density = weights @ scipy.special.ndtr(z), np.exp(-0.5 * z * z)
    weights = weights / ROOT_2PI
    return mean * slope + weights @ (density * sd), slope, weights @ (density / sd)


def mean_sigmoid(mean: Array, variance: Array) -> Array:
    """E σ(a). Using σ(a) = eᵃ σ(−a) keeps the digits of a tiny probability."""
    log_mean_exp = mean + variance / 2
    slope = softplus(np.where(log_mean_exp < 0, -mean - variance, mean), variance)[1]
    return np.minimum(np.exp(np.minimum(log_mean_exp, 0)) * slope, 1.0)


@cache
def _hermite_rule(size: int) -> tuple[Array, Array]:
    nodes, weights = scipy.special.roots_hermitenorm(size)
    return nodes[:, None], weights / ROOT_2PI


@cache
def _mixture_rule(size: int = 10) -> tuple[Array, Array]:
    """Widths t and weights p with σ(a) ≈ Σ p Φ(a / t).

    That is exact when t/2 has Kolmogorov's distribution. This is the Gauss rule for
    log t, by Golub and Welsch's method on a fine grid.
    """
    x, k = np.geomspace(0.17, 5, 120), np.arange(1, 40)[:, None]
    mass = abs(np.sum((-1.0) ** k * (k * x) ** 2 * np.exp(-2 * (k * x) ** 2), axis=0))
    arrow = np.diag([0, *np.log(2 * x)])
    arrow[0, 1:] = arrow[1:, 0] = np.sqrt(mass)
    jacobi = scipy.linalg.hessenberg(arrow)[1 : size + 1, 1 : size + 1]
    log_widths, vectors = np.linalg.eigh(jacobi)
    return np.exp(log_widths)[:, None], vectors[0] ** 2
