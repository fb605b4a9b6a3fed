"""Call a user's likelihood: count the calls, check the shapes, and check the gradient."""

import math
from collections.abc import Callable, Iterator
from itertools import repeat

import numpy as np

from ..checks import trusted_slopes
from ..inputs import (
    Array,
    CostAndGradient,
    as_cost_and_gradient,
    as_matrix,
    as_pair,
    as_vector,
)
from .arguments import require_function
from .gaussians import Gaussian
from .minibatch import MiniBatches

CHUNK = 64  # Pairs of draws in one call of a vectorized callback.


class Callback:
    """A plain or a vectorized callback, made to look the same."""

    def __init__(
        self, fn: CostAndGradient, vectorized: bool, spend: Callable[[int], object]
    ) -> None:
        require_function(fn)
        self.fn, self.vectorized, self.spend = fn, vectorized, spend
        self.n_batches = fn.n_batches if isinstance(fn, MiniBatches) else 1

    def batches(self, seed: int) -> Iterator[CostAndGradient]:
        """A callback for each pair of draws. The same seed gives the same ones."""
        if isinstance(self.fn, MiniBatches):
            return self.fn.batches(np.random.default_rng(seed))
        return repeat(self.fn)

    def __call__(self, W: Array, fn: CostAndGradient | None = None) -> tuple[Array, Array]:
        """The costs and the gradients at the rows of W. NaN if the arithmetic fails."""
        self.spend(len(W))
        costs, gradients = np.empty(len(W)), np.empty(W.shape)
        size = 2 * CHUNK if self.vectorized else 1
        for start in range(0, len(W), size):
            rows = slice(start, start + size)
            try:
                costs[rows], gradients[rows] = self._call(fn or self.fn, W[rows].copy())
            except ArithmeticError:
                costs[rows] = gradients[rows] = np.nan
        return costs, gradients

    def _call(self, fn: CostAndGradient, W: Array) -> tuple[Array | float, Array]:
        if not self.vectorized:
            return as_cost_and_gradient(fn(W[0]), W.shape[1])
        costs, gradients = as_pair(fn(W))
        costs = as_vector(costs, "the callback's costs", len(W))
        return costs, as_matrix(gradients, "the callback's gradients", W.shape)

    def both_sides(
        self, centres: Array, offsets: Array, batches: Iterator[CostAndGradient]
    ) -> tuple[Array, Array]:
        """Costs (2, S) and gradients (2, S, D), at centres ± offsets."""
        W = np.array([centres + offsets, centres - offsets])
        if self.n_batches > 1:  # A pair shares a batch, so its noise cancels.
            results = [self(pair, next(batches)) for pair in W.swapaxes(0, 1)]
            costs, gradients = (np.stack(part, 1) for part in zip(*results, strict=True))
        else:
            costs, gradients = self(W.reshape(-1, W.shape[2]))
        return costs.reshape(2, -1), gradients.reshape(W.shape)

    def varies(self, w: Array, times: int) -> bool:
        """Whether separate calls at one point, on one batch, disagree."""
        fn = next(self.batches(0))
        results = [np.append(*self(w[None], fn)) for _ in range(times)]
        return bool((np.ptp(results, axis=0) > 0).any())

    def check(self, q: Gaussian, rng: np.random.Generator) -> bool:
        """Refuse a gradient that does not fit its cost. False if noise hides the fit."""
        place, direction = q.offsets(rng.standard_normal((2, q.mean.size)))
        w, offset, fn = q.mean + place, direction / 100, next(self.batches(0))
        costs, gradients = self(np.array([w + offset, w - offset]), fn)
        terms = gradients * offset
        ahead, behind = terms.sum(axis=1)
        slack = 3e-4 * math.sqrt(np.vdot(terms, terms)) + 1e-9
        mismatch = abs(costs[0] - costs[1] - ahead - behind)
        if not mismatch > slack + abs(ahead - behind) / 100:
            return True

        # Rounding, a kink or noise could also do that, so look closely before accusing.
        def cost_at(t: float) -> float:
            return float(self((w + (t - 1) * offset)[None], fn)[0][0])

        if self.varies(w, 20):
            return False
        (cost,), (gradient,) = self(w[None], fn)
        slopes = trusted_slopes(cost_at, 1, cost, abs(w) @ abs(gradient))
        claimed, length = gradient @ offset, np.linalg.norm(offset)
        if slopes and all(abs(claimed - value) > error + slack for value, error in slopes):
            raise ValueError(
                "the callback's gradient disagrees with its cost: along one direction it "
                f"gives a slope of {claimed / length:.6g}, and finite differences give "
                f"{slopes[0].value / length:.6g}. Use check_gradient to find the coordinate"
            )
        return True
