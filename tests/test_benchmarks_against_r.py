import pandas as pd
import pytest
from toys import reference

import tsnb
from tsnb import Holdout, Rolling

R = reference("benchmarks")
MODELS = {"naive": tsnb.Naive(), "snaive": tsnb.SeasonalNaive(), "drift": tsnb.Drift(), "mean": tsnb.Mean()}
POINT = ["ME", "RMSE", "MAE", "MPE", "MAPE", "MASE", "RMSSE", "ACF1"]
PERCENTILES = [k / 100 for k in range(1, 100)]


def exactly(expected):
    return pytest.approx(expected, rel=1e-8)


def assert_accuracy(model, data, cv, expected):
    scores = tsnb.backtest(model, data, cv, levels=[80, 95]).score([*POINT, "winkler"]).iloc[0]
    assert scores.tolist()[:-1] == exactly([expected[name] for name in [*POINT, "winkler80", "winkler95"]])
    assert tsnb.backtest(model, data, cv, quantiles=PERCENTILES).score("crps").crps.iloc[0] == exactly(
        expected["percentile"]
    )


@pytest.mark.parametrize("name", MODELS)
def test_airline_holdout(name):
    expected, data = R["airline"][name], tsnb.datasets.airline()
    bt = tsnb.backtest(MODELS[name], data, Holdout(24), levels=[80, 95])
    for ours, theirs in {
        "forecast": "mean",
        "q0.1": "lo80",
        "q0.9": "hi80",
        "q0.025": "lo95",
        "q0.975": "hi95",
    }.items():
        assert bt.forecasts[ours].tolist() == exactly(expected["forecast"][theirs])
    assert bt.fits.rmse[0] == exactly(expected["train_rmse"])
    assert bt.score("coverage").coverage_80.iloc[0] == exactly(100 * expected["accuracy"]["coverage80"])
    assert_accuracy(MODELS[name], data, Holdout(24), expected["accuracy"])


@pytest.mark.parametrize(("kind", "window"), [("expanding", None), ("sliding_60", 60)])
def test_airline_rolling_origin_by_step(kind, window):
    cv = Rolling(12, stride=1, min_train=60, window=window, partial=True)
    scores = tsnb.backtest(MODELS, tsnb.datasets.airline(), cv).score(["rmse", "mae"], by="step")
    for name, expected in R["rolling"][kind].items():
        for column in ("RMSE", "MAE", "n"):
            assert scores.loc[name][column.lower()].tolist() == exactly(expected[column])


@pytest.mark.parametrize("expected", R["dm"], ids=lambda test: f"h{test['h']}-power{test['power']}")
def test_diebold_mariano(expected):
    cv = Rolling(12, stride=1, min_train=60, partial=True)
    bt = tsnb.backtest([MODELS["snaive"], MODELS["drift"]], tsnb.datasets.airline(), cv)
    test = bt.compare({1: "mae", 2: "rmse"}[expected["power"]], step=expected["h"]).iloc[0]
    assert [test.statistic, test.p_value] == exactly([expected["statistic"], expected["p_two_sided"]])


def test_beer(outside_data):
    data = tsnb.Panel(pd.read_csv(outside_data / "aus_beer.csv")).select(start="1992")
    for expected in R["beer"]:
        assert_accuracy(MODELS[expected["model"]], data, Holdout(10), expected)


def test_goog(outside_data):
    data = tsnb.Panel(pd.read_csv(outside_data / "goog_2015.csv"), freq="rows")
    for expected in R["goog"]:
        assert_accuracy(MODELS[expected["model"]], data, Holdout(start="2016"), expected)
    cv = Rolling(8, stride=1, min_train=3, partial=True, end="2015")
    scores = tsnb.backtest(tsnb.Drift(), data, cv).score(["rmse", "mae", "mape"], by="step")
    for name in ("RMSE", "MAE", "MAPE"):
        assert scores[name.lower()].tolist() == exactly([row[name] for row in R["goog_drift_rolling_origin"]])


@pytest.mark.parametrize(("name", "season", "horizon"), [("m4_hourly", 24, 48), ("m3_monthly", 12, 18)])
def test_competitions(outside_data, name, season, horizon):
    frame = pd.read_csv(outside_data / f"{name}.csv.gz")
    data = tsnb.Panel(frame, time="t", target="value", series="series", season=season)
    bt = tsnb.backtest(
        {model: MODELS[model] for model in R[name]}, data, Rolling(horizon, 1, align="series"), levels=[95]
    )
    scores = bt.score(["smape", "mase", "msis", "coverage"])
    for model, e in R[name].items():
        assert scores.loc[model].tolist()[:4] == exactly([e["sMAPE"], e["MASE"], e["MSIS"], 100 * e["coverage95"]])
