"""What a fit returns."""

import html
import importlib
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..inputs import Array
from .arguments import Seed, as_count
from .centring import Centring
from .gaussians import Diagonal, Full, Gaussian

Z_95 = 1.959963984540054
MAX_ROWS = 40


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Posterior:
    """A Gaussian fitted to the posterior over weights. Print it for a summary table."""

    #: The lower bound on the log evidence, in nats. A flat prior counts as a density of 1.
    elbo: float
    #: The standard error of ``elbo``. It is 0 when nothing was sampled.
    elbo_se: float
    #: Whether the fit is estimated to be within ``tol`` of an optimum.
    converged: bool
    #: How the fit ended, in words.
    message: str
    #: Weight vectors given to the callback, or the Gaussians and points tried for a GLM.
    n_evals: int
    #: A record for each step: ``n_evals``, ``elbo``, the predicted ``gap`` to the
    #: optimum, and ``prior_sd`` (a root mean square if there are several).
    trace: np.recarray[Any, Any]
    #: A name for each weight: as given, a DataFrame's columns, or w0, w1, ...
    names: tuple[str, ...]
    #: Each learned width, by its name.
    widths: dict[str, float]
    _q: Gaussian
    _prior_sd: Array
    _centring: Centring  # Both of those are for centred columns.
    _pairs: int = 0

    @property
    def mean(self) -> Array:
        """The mean, shape (D,)."""
        return _read_only(self._centring.weights(self._q.mean))

    @property
    def sd(self) -> Array:
        """The standard deviation of each weight, shape (D,)."""
        return _read_only(np.sqrt(self._centring.variance(self._q)))

    @property
    def cov(self) -> Array:
        """The covariance, shape (D, D). It is built each time that you ask for it."""
        uncentre = self._centring.weights
        if isinstance(self._q, Diagonal):  # This needs no product of matrices.
            return _read_only(uncentre(uncentre(np.diag(self._q.variance)).T))
        root = uncentre(self._q.L.T)
        return _read_only(root.T @ root)

    @property
    def prior_sd(self) -> float | Array:
        """Each weight's prior sd, learned or as given: one number if all are equal."""
        sd = np.sqrt(self._centring.variance(Diagonal(self._q.mean, self._prior_sd)))
        return _read_only(sd) if sd.min() < sd.max() else float(sd[0])

    def sample(self, n: int, rng: Seed = None) -> Array:
        """``n`` draws of the weights, shape (n, D). ``rng`` is a seed or a Generator."""
        shape = as_count(n, "n", least=0), len(self.names)
        nus = np.random.default_rng(rng).standard_normal(shape)
        return self._centring.weights(self._q.mean + self._q.offsets(nus))

    def to_arviz(self, n: int = 4000, rng: Seed = None) -> Any:
        """About ``n`` draws, as a variable ``w`` whose ``weight`` axis has the names.

        The draws are independent. They come as four chains because ArviZ expects several,
        so its R-hat and effective sample size say nothing about the fit.
        """
        arviz, each = import_arviz(), -(-as_count(n, "n", least=16) // 4)
        draws = {"w": self.sample(4 * each, rng).reshape(4, each, -1)}
        groups = draws if arviz.__version__.startswith("0.") else {"posterior": draws}
        coords = {"weight": list(self.names)}
        return arviz.from_dict(groups, coords=coords, dims={"w": ["weight"]})

    def __repr__(self) -> str:
        rows = self._rows()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
            for name, *cells in rows
        ]
        return "\n".join([*self._headlines(), *lines])

    def _repr_html_(self) -> str:
        head, *rows = ([html.escape(cell) for cell in row] for row in self._rows())
        body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>" for row in rows)
        table = f"<thead><tr><th>{'</th><th>'.join(head)}</th></tr></thead><tbody>{body}"
        caption = "<br>".join(map(html.escape, self._headlines()))
        return f'<p>{caption}</p><table class="dataframe">{table}</tbody></table>'

    def _headlines(self) -> list[str]:
        error = f" ± {self.elbo_se:.2f}" if self.elbo_se >= 0.005 else ""
        return [self.message, ", ".join([f"ELBO {self.elbo:z.2f}{error}", *self._scales()])]

    def _scales(self) -> list[str]:
        learned = [f"prior sd {sd:.4g} ({name})" for name, sd in self.widths.items()]
        ends = dict.fromkeys(f"{end(self.prior_sd):.3g}" for end in (np.min, np.max))
        return learned[:MAX_ROWS] or [f"prior sd {' to '.join(ends)}"]

    def _rows(self) -> list[list[str]]:
        rows = [["weight", "mean", "sd", "2.5%", "97.5%"]]
        for name, mean, sd in zip(self.names[:MAX_ROWS], self.mean, self.sd, strict=False):
            # Each row shows the digits that its sd makes meaningful.
            decimals = 1 - int(np.floor(np.log10(sd)))
            style = f"z.{max(decimals, 0)}f" if -6 < decimals < 9 else ".6g"
            values = [mean, sd, mean - Z_95 * sd, mean + Z_95 * sd]
            rows.append([name, *(format(value, style) for value in values)])
        if (hidden := len(self.names) - MAX_ROWS) > 0:
            rows.append([f"({hidden:,} more)", "", "", "", ""])
        return rows


def resumed(init: Posterior, family: type[Gaussian], D: int) -> Gaussian:
    """An earlier result, as a start in either family."""
    if len(init.names) != D:
        raise ValueError(f"init must have {D} weights; found {len(init.names)}")
    return family(init.mean, init._q.L if family is Full else init._q.conditional_sd())


def import_arviz() -> Any:
    try:  # Versions before 1.0 announce the next one.
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            return importlib.import_module("arviz")
    except ImportError as error:
        raise ImportError("this needs ArviZ: pip install arviz") from error


def _read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array
