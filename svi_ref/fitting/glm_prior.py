"""A regression's prior. The default does not depend on the units of the columns."""

from typing import Any

import numpy as np

from ..inputs import Array
from .arguments import MAX_D, as_prior
from .centring import Centring, bias_of
from .prior import Prior
from .rows import Rows

LEAST_SIGNAL = 2.5  # Whatever the data, the prior lets the activations vary by this sd.
BIAS_SD = 10.0  # The prior sd of the average activation.
AMPLE_ROWS = 5  # For each weight. With so many, the residuals alone measure the noise.


def choose_prior(
    data: Rows, prior_sd: Any, names: tuple[str, ...]
) -> tuple[Prior, Centring]:
    mean, sd, y_mean, y_sd = data.mean[:-1], data.sd[:-1], data.mean[-1], data.sd[-1]
    if prior_sd is not None:
        prior = as_prior(prior_sd, names)
        if not prior.totals(abs(mean) + sd).all():
            raise ValueError("no width can be learned from columns of zeros: fix prior_sd")
        return prior, Centring()
    if bias_of(mean, sd) is None and (abs(mean) > 3 * sd).any() and _spans_ones(data.X):
        raise ValueError(
            "X's columns add up to a constant, as a full set of dummies does, but the "
            "default prior needs to see the bias: add a column of ones, or give prior_sd"
        )
    if data.family != "gaussian":
        return standard_prior(mean, sd, max(1, abs(y_mean) / 2), 1)
    prior, centring = standard_prior(mean, sd, data.y_size, y_sd or data.y_size)
    # With few rows to spare, a signal forced to outweigh y would leave none for the noise.
    share = np.clip(data.N / len(sd), 1, AMPLE_ROWS) / AMPLE_ROWS
    return prior._replace(floor=prior.floor * share), centring


def _spans_ones(X: Any) -> bool:
    sample = X[:: max(1, len(X) // (4 * X.shape[1] + 100))].astype(float)
    if len(sample) < 2 * X.shape[1] or X.shape[1] > MAX_D["full"]:
        return False
    misfit = sample @ np.linalg.lstsq(sample, np.ones(len(sample)))[0] - 1
    return bool(abs(misfit).max() < 1e-9)


def standard_prior(
    mean: Array, sd: Array, y_size: float, y_sd: float
) -> tuple[Prior, Centring]:
    """One learned width for standardised columns, and a wide prior for any constant."""
    size, group, centring = np.hypot(mean, sd), (sd > 0).astype(np.intp), Centring()
    unit = np.where(group, 1, BIAS_SD) * y_size / np.where(size > 0, size, 1)
    if (bias := bias_of(mean, sd)) is not None:
        unit = np.where(group, y_sd / sd, unit)
        centring = Centring(bias, (np.arange(mean.size) != bias) * mean / mean[bias])
    floor = LEAST_SIGNAL / (int(group.sum()) or 1) ** 0.5
    return Prior(unit, group, ("standardised",) if group.any() else (), floor), centring
