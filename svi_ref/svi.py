"""The variational cost, its gradients, and the descent that follows them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import inputs
from .inputs import Array, CostAndGradient

ADVICE = "try a smaller eta0, a smaller Lsigma_w and z-scored features, or fit or fit_glm"


def unpack(LL: Array) -> Array:
    """The Cholesky factor, from its unconstrained form ``LL``, shape (D, D).

    Returns:
        The lower triangle of ``LL``, with its diagonal exponentiated.

    Example:
        >>> unpack(np.array([[0.0, 9], [2, 0]])).tolist()
        [[1.0, 0.0], [2.0, 1.0]]
    """
    L = np.tril(LL)
    np.fill_diagonal(L, np.exp(np.diag(LL)))
    return L


def svi_grad(
    mm: ArrayLike,
    LL: ArrayLike,
    Lsigma_w: float,
    neg_log_like_grad: CostAndGradient,
    nu: ArrayLike,
) -> tuple[float, Array, Array, float]:
    """One draw's unbiased estimate of J = −ELBO, and of its gradients.

    Args:
        mm: The mean of the posterior q(w) = N(mm, L Lᵀ), shape (D,).
        LL: L with the log of its diagonal, shape (D, D). The upper triangle is ignored.
        Lsigma_w: log σ_w, where the prior is N(0, σ_w² I).
        neg_log_like_grad: Maps weights to the negative log-likelihood and its gradient,
            or to unbiased estimates of them.
        nu: A standard normal draw, shape (D,).

    Returns:
        ``(J, mm_bar, LL_bar, Lsigma_w_bar)``: the cost, and its three gradients.

    Raises:
        ValueError: If an argument, or the callback's result, has the wrong shape.

    Example:
        >>> svi_grad([0], [[0]], 0, lambda w: (w @ w, 2 * w), nu=[1])
        (1.0, array([2.]), array([[2.]]), 0.0)
    """
    mm, LL, Lsigma_w, nu = inputs.for_svi_grad(mm, LL, Lsigma_w, nu)
    neg_log_like_grad = inputs.checked(neg_log_like_grad)

    D = len(mm)
    L = unpack(LL)
    sigma2_w = np.exp(2 * Lsigma_w)

    # Negative entropy, prior and likelihood. The 2π terms of J1 and J2 cancel.
    J1 = -D / 2 - np.trace(LL)
    tmp = (np.sum(L**2) + mm @ mm) / sigma2_w
    J2 = tmp / 2 + D * Lsigma_w
    ww = mm + L @ nu
    J3, ww_bar = neg_log_like_grad(ww)
    J = J1 + J2 + J3

    mm_bar = mm / sigma2_w + ww_bar
    L_bar = L / sigma2_w + np.tril(np.outer(ww_bar, nu))
    LL_bar = L_bar.copy()
    np.fill_diagonal(LL_bar, np.diag(L_bar) * np.diag(L) - 1)
    Lsigma_w_bar = D - tmp
    return float(J), mm_bar, LL_bar, float(Lsigma_w_bar)


class Step(NamedTuple):
    """One step of the descent: the cost that it saw, and where it moved to."""

    J: float
    mm: Array
    LL: Array
    Lsigma_w: float


def steepest_descent(
    neg_log_like_grad: CostAndGradient,
    nus: ArrayLike,
    *,
    eta0: float = 0.1,
    tau: float = 0.1,
    Lsigma_w: float = np.log(10),
    on_step: Callable[[Step], object] = lambda step: None,
) -> tuple[Array, Array, float]:
    """The original's loop: start q at the prior, and take one step for each draw.

    Its step sizes suit the demo. On other data they can fail, or end far from the optimum
    with no sign of it: fit your own data with :func:`fit_glm` or :func:`fit`.

    Args:
        neg_log_like_grad: As for :func:`svi_grad`.
        nus: Standard normal draws, shape (steps, D).
        eta0: The initial step size.
        tau: How fast the step size decays.
        Lsigma_w: The initial log prior width, by default log 10.
        on_step: Called with each :class:`~svi_ref.svi.Step`: a list's ``append`` will do.

    Returns:
        ``(mm, LL, Lsigma_w)`` after the last step.

    Raises:
        FloatingPointError: If the cost or a parameter stops being finite, or if q ends
            collapsed: some Lᵢᵢ² is below a hundredth of both σ_w² and the last step size.
        ValueError: If an argument has the wrong shape, or a step size is negative.

    Example:
        >>> nus = np.random.default_rng(0).standard_normal((1000, 1))
        >>> steepest_descent(lambda w: ((w - 3) ** 2, 2 * (w - 3)), nus)[0].round()
        array([3.])
    """
    nus, eta0, tau, Lsigma_w = inputs.for_descent(nus, eta0, tau, Lsigma_w)

    D = nus.shape[1]
    mm = np.zeros(D)
    LL = Lsigma_w * np.eye(D)
    with np.errstate(all="ignore"):  # An overflow becomes the one error below.
        for ii, nu in enumerate(nus, start=1):
            eta = eta0 / (1 + tau * eta0 * ii)
            J, mm_bar, LL_bar, Lsigma_w_bar = svi_grad(
                mm, LL, Lsigma_w, neg_log_like_grad, nu
            )
            mm = mm - eta * mm_bar
            LL = LL - eta * LL_bar
            Lsigma_w = min(100.0, Lsigma_w - eta * Lsigma_w_bar)
            if not np.isfinite(J + mm.sum() + LL.sum() + Lsigma_w):
                raise FloatingPointError(f"the descent diverged at step {ii}: {ADVICE}")
            on_step(Step(J, mm, LL, Lsigma_w))

        # Steps of size eta can settle only where every variance exceeds eta / 2.
        variance = np.exp(2 * np.min(np.diag(LL)))
        if len(nus) and variance < min(eta, np.exp(2 * Lsigma_w)) / 100:
            raise FloatingPointError(f"q collapsed to variance {variance:.1g}: {ADVICE}")
    return mm, LL, Lsigma_w
