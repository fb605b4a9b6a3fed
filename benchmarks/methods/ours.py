"""svi_ref's fitters, which stop themselves. Only the prior is set."""

from svi_ref import fit, fit_glm

from . import Fit

WAYS = ["fit", "fit, learned", "fit_glm", "fit_glm, learned"]


def build(model, way):
    learned = way.endswith("learned")
    options = {"prior_sd": "learn" if learned else model.prior_sd, "progress": False}

    def run(seed, steps):
        if way.startswith("fit_glm"):
            q = fit_glm(model.X, model.y, model.family, **options)
        else:
            q = fit(model, model.D, vectorized=True, rng=seed, **options)
        return Fit(q.mean, q.cov, q.n_evals, learned)

    return run
