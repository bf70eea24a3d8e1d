"""Prophet against ETNA's tutorial, and its manners in a notebook."""

import logging
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from protocol_calls import predict, reference, train

import tsnb
from tsnb import Fold, Holdout, Prophet, Rolling

pytest.importorskip("prophet")
ETNA = reference("prophet")
BAND = (0.1, 0.9)


def segment_a():
    return tsnb.datasets.segments().select("segment_a")


def assert_scores(scores, folds, rtol):
    for name in ("mae", "mse", "smape"):
        expected = [fold["scores"][name.upper()] for fold in folds]
        np.testing.assert_allclose(scores[name], expected, rtol=rtol * (2 if name == "mse" else 1))


def test_etna_folds():
    bt = tsnb.backtest(Prophet(), tsnb.datasets.segments(), Rolling(31, 5))
    scores = bt.score(["mae", "mse", "smape"], by=["series", "fold"])
    for segment, folds in ETNA["folds"].items():
        assert bt.folds.test_start.tolist() == [pd.Timestamp(fold["test_start"]) for fold in folds]
        assert_scores(scores.xs(segment, level="series"), folds, 0.05)


def test_etna_masks():
    cv = [Fold(train=(f["train_start"], f["train_end"]), test=(f["test_start"], f["test_end"])) for f in ETNA["masks"]]
    scores = tsnb.backtest(Prophet(), segment_a(), cv).score(["mae", "mse", "smape"], by="fold")
    assert_scores(scores, ETNA["masks"], 1e-4)


def test_intervals_repeat_however_they_are_asked_for_and_leave_the_generator_alone():
    np.random.seed(5)
    trained = train(Prophet(), segment_a(), 150)
    together = predict(trained, [140, 150, 175, 220], 10, BAND)
    assert np.random.rand() == np.random.RandomState(5).rand()
    again = train(Prophet(), segment_a(), 150)
    assert (np.concatenate([predict(again, stop, 10, BAND) for stop in (140, 150, 175, 220)]) == together).all()
    assert (predict(again, 173, [3, 5], BAND)[0] == together[2, [0, 2]]).all()


def test_intervals_are_prophet_s_far_ahead_too():
    days = pd.date_range("2024-01-01", periods=300)
    wandering = pd.Series(np.random.default_rng(0).normal(size=300).cumsum().cumsum(), days)
    trained = train(Prophet(), tsnb.Panel(wandering), 200)
    mean, low, high = predict(trained, 200, 100, BAND)[0].T
    np.random.seed(1)
    theirs = trained.estimator(0).predict(pd.DataFrame({"ds": days[200:]}))
    np.testing.assert_allclose(mean, theirs.yhat)
    np.testing.assert_allclose(high - low, theirs.yhat_upper - theirs.yhat_lower, rtol=0.25)


def test_later_and_missing_values():
    values = segment_a().flat.history(0, 0, 130)
    values.iloc[[20, 21, 99]] = np.nan
    before = tsnb.backtest(Prophet(), values, Holdout(30), levels=[80], dynamic=False).forecasts
    values.iloc[100:] = -1e300
    after = tsnb.backtest(Prophet(), values, Holdout(30), levels=[80], dynamic=False).forecasts
    assert np.isfinite(before.forecast).all()
    assert before.drop(columns="actual").equals(after.drop(columns="actual"))


def test_zoned_quarter_hours_keep_their_order_when_clocks_go_back():
    times = pd.date_range("2024-10-24", "2024-10-27 06:00", freq="15min", tz="Europe/Paris")
    values = pd.Series(np.sin((times.hour + times.minute / 60) / 24 * 2 * np.pi), times)
    values += np.random.default_rng(0).normal(0, 0.002, len(times))
    table = tsnb.backtest(Prophet(), values, Holdout(30)).forecasts
    np.testing.assert_allclose(table.forecast, table.actual, atol=0.02)


def test_logistic_growth_reads_its_cap():
    t = np.arange(100)
    curve = 50 / (1 + np.exp(-(t - 40) / 10)) + np.random.default_rng(0).normal(0, 0.2, 100)
    frame = pd.DataFrame({"ds": pd.date_range("2024-01-01", periods=100), "y": curve, "cap": 50.0})
    assert tsnb.backtest(Prophet(growth="logistic"), frame, Holdout(30)).score("mae").mae.item() < 0.5


def test_a_constant_is_forecast_as_itself():
    values = pd.Series(4.0, pd.date_range("2024-01-01", periods=30))
    np.testing.assert_allclose(predict(train(Prophet(), tsnb.Panel(values), 25), 25, 5, BAND), 4, rtol=1e-6)


def test_it_logs_nothing(caplog, capfd):
    with caplog.at_level(logging.DEBUG):
        predict(train(Prophet(), segment_a(), 20), 20, 3, BAND)
        logging.getLogger("prophet").warning("the user's own")
    assert [record.message for record in caplog.records] == ["the user's own"]
    assert capfd.readouterr() == ("", "")


def test_it_prints_as_its_call_and_checks_its_arguments():
    model = Prophet(seasonality_mode="multiplicative")
    assert repr(Prophet()) == "Prophet()"
    assert repr(replace(model, n_changepoints=5)) == "Prophet(seasonality_mode='multiplicative', n_changepoints=5)"
    assert replace(model, arguments={"growth": "flat"}) == Prophet(growth="flat")
    with pytest.raises(ValueError, match="Did you mean 'weekly_seasonality'"):
        Prophet(weekly_seasonalty=True)
    with pytest.raises(ValueError, match="growth"):
        Prophet(growth="steep")
    with pytest.raises(ValueError, match="needs dates"):
        train(model, np.arange(30.0))


def test_a_missing_extra_says_what_to_install():
    code = "import sys, tsnb; sys.modules['prophet'] = None; tsnb.Prophet()"
    assert (
        'pip install "tsnb[prophet]"'
        in subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr
    )
