"""Theta against R's figures and its own formula."""

import numpy as np
import pandas as pd
from protocol_calls import predict, reference, train

import tsnb
from tsnb import Holdout, Theta


def test_airline():
    expected = pd.DataFrame(reference("smoothing")["theta"]["forecast"])
    table = tsnb.backtest(Theta(), tsnb.datasets.airline(), Holdout(24), levels=[95]).forecasts
    np.testing.assert_allclose(table.forecast, expected["mean"], rtol=1e-3)
    # R's limits ignore the season. These swell and shrink with it, so they agree only on average.
    ratios = (table["q0.975"] - table["q0.025"]) / (expected.hi95 - expected.lo95)
    assert 0.95 < ratios.mean() < 1.05


def test_a_frozen_fit_follows_hyndman_and_billah():
    values = np.random.default_rng(0).normal(0, 3, 60) + np.arange(60)
    trained = train(Theta(), values, 40, season=1)
    alpha, slope, smoother = (
        trained.describe()["parameters"]["alpha"],
        np.polyfit(range(40), values[:40], 1)[0],
        trained.estimator(0),
    )
    level = smoother.level + smoother.slope
    for y in values[:55]:
        level += alpha * (y - level)
    expected = level + slope / 2 * (np.arange(5) + (1 - (1 - alpha) ** 55) / alpha)
    np.testing.assert_allclose(predict(trained, 55, 5).ravel(), expected)


def test_the_season_adds_where_it_cannot_multiply_and_is_dropped_where_there_is_none():
    noise, pattern = np.random.default_rng(0).normal(0, 0.1, 64), np.tile([3, 0, -4, 1], 16)
    trained = train(Theta(), pattern + noise, 60, season=4)
    assert trained.describe()["parameters"]["seasonal"] == "add"
    np.testing.assert_allclose(predict(trained, 60, 4).ravel(), pattern[:4], atol=0.1)
    assert train(Theta(), 5 + noise, season=4).describe()["parameters"]["seasonal"] is None
