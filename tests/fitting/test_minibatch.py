import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from svi_ref import fit, glm_elbo, logreg_negLlike, minibatch, steepest_descent
from svi_ref.svi import unpack

from ..strategies import rngs
from .cases import OPTIMA, random_model


@given(rngs, st.integers(1, 12), st.integers(1, 14))
def test_each_pass_visits_every_row_once_and_scales_by_its_batch(rng, N, batch_size):
    def count_rows(w, X, y):
        assert (X.argmax(axis=1) == y).all()
        return len(y), X.sum(axis=0)

    callback = minibatch(count_rows, np.eye(N), np.arange(N), batch_size, rng)
    for _ in range(2):
        costs, weights = zip(
            *(callback(None) for _ in range(0, N, batch_size)), strict=True
        )
        assert_allclose(costs, N)
        assert (np.count_nonzero(weights, axis=0) == 1).all()


def test_every_call_is_unbiased_even_the_short_last_one():
    model, w = random_model(np.random.default_rng(0), 7, 2), np.array([1.0, -1.0])
    callback = minibatch(logreg_negLlike, model.X, model.y, 3, rng=0)
    results = np.array([np.hstack(callback(w)) for _ in range(9000)]).reshape(-1, 3, 3)
    errors = results.mean(axis=0) - np.hstack(model.callback(w))
    assert (abs(errors) < 4 * results.std(axis=0) / np.sqrt(len(results))).all()


def test_the_seed_and_the_batch_size_matter_and_the_container_does_not():
    model = random_model(np.random.default_rng(0), 20, 2)

    def first(X=model.X, y=model.y, batch_size=5, rng=0):
        return minibatch(logreg_negLlike, X, y, batch_size, rng)([1, 2])[0]

    assert first() == first(pd.DataFrame(model.X), model.y[:, None].tolist())
    assert len({first(), first(rng=1), first(batch_size=6)}) == 3


def test_the_original_loop_takes_it():
    model, rng = OPTIMA["pima z"].model(), np.random.default_rng(0)
    callback = minibatch(logreg_negLlike, model.X, model.y, 100, rng)
    nus = rng.standard_normal((5000, 8))
    mm, LL, _ = steepest_descent(callback, nus, eta0=0.002, tau=2, Lsigma_w=0)
    elbo = glm_elbo(model.X, model.y, mm, unpack(LL) @ unpack(LL).T, "learn")
    assert elbo > OPTIMA["pima z"].elbo - 1


@pytest.mark.filterwarnings("ignore:.*max_evals")
@pytest.mark.parametrize("disguised", [False, True])
def test_fit_comes_within_a_nat_in_40000_calls(disguised):
    model = random_model(np.random.default_rng(0), 100_000, 20)
    callback = minibatch(logreg_negLlike, model.X, model.y, 500, rng=0)
    posterior = fit(
        callback.__call__ if disguised else callback,
        20,
        prior_sd="learn",
        max_evals=40_000,
        rng=0,
    )
    assert posterior.converged or disguised
    assert model.elbo(posterior) > model.fit_glm().elbo - 1


@pytest.mark.filterwarnings("ignore:.*max_evals")
@pytest.mark.parametrize("disguised", [False, True])
@pytest.mark.parametrize("covariance", ["full", "diagonal"])
@pytest.mark.parametrize(
    ("name", "batch_size"), [("demo", 1), ("demo", 19), ("pima raw", 50), ("separable", 3)]
)
def test_noise_gives_no_false_convergence_and_no_false_error(
    name, batch_size, covariance, disguised
):
    model = OPTIMA[name].model()
    callback = minibatch(logreg_negLlike, model.X, model.y, batch_size, rng=0)
    options = {"covariance": covariance, "max_evals": 10_000, "rng": 0}
    posterior = fit(
        callback.__call__ if disguised else callback, model.D, prior_sd="learn", **options
    )
    gap = model.fit_glm(covariance=covariance).elbo - model.elbo(posterior)
    assert gap < 0.3 or not posterior.converged


def test_a_wrong_gradient_is_still_found():
    def flipped(w, X, y):
        cost, gradient = logreg_negLlike(w, X, y)
        return cost, -gradient

    with pytest.raises(ValueError, match="gradient disagrees"):
        fit(
            minibatch(flipped, *OPTIMA["pima z"].load(), 50, rng=0),
            8,
            prior_sd="learn",
            rng=0,
        )


@pytest.mark.parametrize(
    ("X", "y", "batch_size", "message"),
    [
        ([[1], [2]], [0, 1], 0, "batch_size must be a whole number"),
        ([[1], [2]], [0, 1], 0.5, "batch_size must be a whole number"),
        ([[1], [2]], [0], 1, "same number of rows"),
        (np.ones((0, 2)), [], 1, "at least one"),
        ([[1], [np.nan]], [0, 1], 1, "X must be finite.*row 1, column 0"),
        (pd.DataFrame([1, 2]), pd.Series([0, 1], [1, 0]), 1, "different indexes"),
    ],
)
def test_bad_arguments_are_named(X, y, batch_size, message):
    with pytest.raises(ValueError, match=message):
        minibatch(logreg_negLlike, X, y, batch_size)


def test_a_very_short_last_batch_does_not_hold_the_fit_back():
    model = OPTIMA["pima z"].model()
    callback = minibatch(logreg_negLlike, model.X, model.y, batch_size=531, rng=0)
    posterior = fit(callback, 8, prior_sd="learn", max_evals=10_000, rng=0)
    assert model.elbo(posterior) > OPTIMA["pima z"].elbo - 0.1


@pytest.mark.filterwarnings("ignore:.*max_evals")
@pytest.mark.parametrize("seed", range(3))
def test_noise_does_not_pass_off_the_worse_width_as_converged(seed):
    model, rng = OPTIMA["pima raw"].model(), np.random.default_rng(seed)
    noise = 0.3 * np.linalg.norm(model.X, axis=0)

    def callback(W):
        costs, gradients = model.callback(W)
        return costs, gradients + noise * rng.standard_normal(W.shape)

    posterior = fit(
        callback, 8, prior_sd="learn", vectorized=True, max_evals=30_000, rng=rng
    )
    assert model.elbo(posterior) > OPTIMA["pima raw"].elbo - 0.3 or not posterior.converged


def test_a_pickled_callback_carries_on_where_it_was():
    model = random_model(np.random.default_rng(0), 20, 2)
    callback = minibatch(logreg_negLlike, model.X, model.y, 6, rng=0)
    callback([1, 2])
    copy = pickle.loads(pickle.dumps(callback))
    assert [copy([1, 2])[0] for _ in range(9)] == [callback([1, 2])[0] for _ in range(9)]
