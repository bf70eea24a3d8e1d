"""Other libraries' forecasters, passed as they are. These need pandas 2: see `make test-oldest`."""

import numpy as np
import pandas as pd
import pytest

import tsnb
from tsnb import Holdout, Rolling, backtest

pytestmark = pytest.mark.peers
AIRLINE = tsnb.datasets.airline()


def test_statsforecast_models_and_frames():
    from statsforecast import StatsForecast
    from statsforecast.models import AutoETS, SeasonalNaive

    data = tsnb.datasets.segments()
    frame = data.to_frame().set_axis(["unique_id", "ds", "y"], axis=1)
    models = [AutoETS(season_length=7), SeasonalNaive(7)]
    for refit in (True, False):
        theirs = StatsForecast(models, freq="D").cross_validation(
            7, frame, n_windows=3, step_size=7, level=[80], refit=refit
        )
        ours = backtest(models, data, Rolling(7, 3), levels=[80], refit=refit)
        pd.testing.assert_frame_equal(ours.forecasts, tsnb.evaluate(theirs, frame).forecasts, rtol=1e-5)


def test_statsforecast_without_intervals_or_state():
    from statsforecast.models import CrostonClassic, Naive

    with pytest.warns(tsnb.TsnbWarning, match="no intervals for CrostonClassic"):
        assert len(backtest(CrostonClassic(), AIRLINE, Holdout(3), levels=[80]).forecasts) == 3
    moving = backtest([Naive(), tsnb.Naive()], AIRLINE, Holdout(6), dynamic=False).score("mae").mae
    assert moving.iloc[0] == moving.iloc[1]


@pytest.mark.parametrize(
    "data", [AIRLINE, tsnb.datasets.portal(), tsnb.datasets.sunspots()], ids=["months", "mid-month", "numbers"]
)
@pytest.mark.parametrize("how", [{}, {"dynamic": False}, {"refit": False}], ids=str)
def test_sktime_naive_equals_ours(data, how):
    from sktime.forecasting.naive import NaiveForecaster

    theirs, ours = (
        backtest(m, data, Rolling(4, 3, gap=1), **how).forecasts
        for m in (NaiveForecaster(sp=12), tsnb.SeasonalNaive(12))
    )
    np.testing.assert_allclose(theirs.forecast, ours.forecast)


def test_sktime_intervals_and_tuning():
    from sktime.forecasting.theta import ThetaForecaster

    y = AIRLINE.to_frame().set_index("time").actual.to_period()
    expected = ThetaForecaster(sp=12).fit(y[:-6]).predict_quantiles(range(1, 7), alpha=[0.1, 0.9])
    found = backtest(tsnb.Tuned(ThetaForecaster(), {"sp": [1, 12]}), AIRLINE, Holdout(6), levels=[80]).forecasts
    np.testing.assert_allclose(found[["q0.1", "q0.9"]], expected)


def test_an_sktime_model_that_ignores_new_history_is_not_called_non_dynamic():
    from sktime.forecasting.exp_smoothing import ExponentialSmoothing

    y = np.append(np.random.default_rng(0).normal(size=50).cumsum(), [100, 100, 100])
    with pytest.warns(tsnb.TsnbWarning, match="can't take in new history"):
        assert len(backtest(ExponentialSmoothing(), y, Holdout(3), dynamic=False).forecasts) == 1
