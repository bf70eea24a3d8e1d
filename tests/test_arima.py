"""ARIMA and AutoARIMA against R's figures, and against statsmodels' Kalman filter."""

import warnings

import numpy as np
import pandas as pd
import pytest
from protocol_calls import predict, reference, train
from scipy.optimize import minimize
from statsmodels.tsa.statespace.sarimax import SARIMAX

import tsnb
from tsnb import ARIMA, AutoARIMA, Holdout, Known, Lags, Rolling

R = reference("arima")
AIRLINE_MODEL = ARIMA((0, 1, 1), (0, 1, 1, 12))


def portal():
    return tsnb.Panel(tsnb.datasets.portal(), known="rain")


def passengers():
    return tsnb.datasets.airline().flat.values.copy()


def assert_matches_r(bt, expected):
    table, limits = bt.forecasts, {name: np.array(x) for name, x in expected["forecast"].items()}
    np.testing.assert_allclose(table.forecast, limits["mean"], rtol=1e-3)
    np.testing.assert_allclose(table["q0.9"] - table["q0.1"], limits["hi80"] - limits["lo80"], rtol=1e-3)
    np.testing.assert_allclose(table["q0.975"] - table["q0.025"], limits["hi95"] - limits["lo95"], rtol=1e-3)
    assert bt.score("rmse").rmse.item() == pytest.approx(expected["test_rmse"], rel=1e-3)
    fit = bt.fits.iloc[0]
    assert fit.loglik == pytest.approx(expected["log_lik"], abs=1e-3)
    assert [fit.aic, fit.aicc, fit.bic] == pytest.approx([expected[k] for k in ("AIC", "AICc", "BIC")], abs=2e-3)


@pytest.mark.parametrize(
    ("key", "model"),
    [
        ("ma2", ARIMA((0, 0, 2))),
        ("arima", ARIMA((2, 0, 1), (2, 0, 0, 12))),
        ("arima", AutoARIMA()),
        ("arima_exog", ARIMA((2, 0, 1), (2, 0, 0, 12), features=[Known("rain")])),
        ("arima_exog", AutoARIMA(features=[Known("rain")])),
    ],
    ids=str,
)
def test_portal(key, model):
    expected = R["portal"][key]
    assert_matches_r(tsnb.backtest(model, portal(), Holdout(36), levels=[80, 95]), expected)
    described = train(model, portal(), 237).describe()
    assert list(described["parameters"]["order"]) == expected["order"]
    assert described["ljung_box_df"] == expected["ljung_box"]["fitted_df"]
    for name in expected["coefficients"].keys() - {"constant", "intercept"}:
        assert described["parameters"][name] == pytest.approx(expected["coefficients"][name], rel=0.01)


@pytest.mark.parametrize(
    ("key", "model"),
    [
        ("arima_011_011", AIRLINE_MODEL),
        ("arima_011_011_log", tsnb.Transformed(AIRLINE_MODEL, tsnb.Log())),
        ("arima_auto", AutoARIMA()),
    ],
    ids=str,
)
def test_airline(key, model):
    expected = R["airline"][key]
    if key.endswith("log"):
        # R's figure is 0.003 above the exact likelihood's maximum, so the criteria are held to that maximum.
        expected = expected | {"log_lik": exact_maximum(np.log(passengers()[:120]))}
        expected |= {
            k: expected[k] + 2 * (R["airline"][key]["log_lik"] - expected["log_lik"]) for k in ("AIC", "AICc", "BIC")
        }
    assert_matches_r(tsnb.backtest(model, tsnb.datasets.airline(), Holdout(24), levels=[80, 95]), expected)


def test_airline_rolling_origin():
    cv = Rolling(12, min_train=60, stride=1, partial=True)
    scores = tsnb.backtest(AIRLINE_MODEL, tsnb.datasets.airline(), cv).score(["rmse", "mae"], by="step")
    assert scores.n.tolist() == R["airline_rolling"]["n"]
    np.testing.assert_allclose(scores.rmse, R["airline_rolling"]["RMSE"], rtol=1e-3)
    np.testing.assert_allclose(scores.mae, R["airline_rolling"]["MAE"], rtol=1e-3)


def exact_maximum(values):
    """The airline model's highest likelihood, by a grid and then a simplex on statsmodels' likelihood."""
    settings = {"simple_differencing": True, "concentrate_scale": True, "enforce_invertibility": False}
    model = SARIMAX(values, order=(0, 1, 1), seasonal_order=(0, 1, 1, 12), **settings)
    grid = [np.array([a, b]) for a in np.linspace(-0.9, 0.9, 5) for b in np.linspace(-0.9, 0.9, 5)]
    return -minimize(lambda x: -model.loglike(x), max(grid, key=model.loglike), method="Nelder-Mead").fun


@pytest.mark.parametrize(("start", "stop", "unit"), [(0, 30, 1e3), (40, 76, 1e6), (90, 138, 1e4), (0, 60, 1e9)])
def test_short_large_valued_series_reach_the_maximum(start, stop, unit):
    values = passengers()[start:stop] * unit
    assert train(AIRLINE_MODEL, values).describe()["loglik"] == pytest.approx(exact_maximum(values), abs=1e-4)


def test_the_higher_of_two_peaks_is_found():
    """From zero, this likelihood climbs to -508.19."""
    assert train(ARIMA((2, 1, 1), (0, 1, 0, 12)), passengers()).describe()["loglik"] > -504.93
    assert train(AutoARIMA(), passengers()).describe()["parameters"]["order"] == (2, 1, 1)


@pytest.mark.parametrize("holes", [[], [30, 31, 77, 118, 125], [2, 5, 14, 50], list(range(30, 100))], ids=len)
@pytest.mark.parametrize(
    "model",
    [
        AIRLINE_MODEL,
        ARIMA((2, 0, 1)),
        ARIMA((1, 2, 0)),
        ARIMA((1, 0, 0), (1, 1, 0, 12), features=[tsnb.Trend()]),
    ],
    ids=repr,
)
def test_likelihood_and_forecasts_equal_statsmodels(model, holes):
    values = passengers()
    values[holes] = np.nan
    trained = train(model, values, 120)
    found = trained.describe()
    effect = found["parameters"].get("mean", 0) + found["parameters"].get("trend", 0) * np.arange(1, 145)
    terms = [x for name, x in found["parameters"].items() if name[-1].isdigit()]

    def filtered(stop, variance):
        orders = {"order": model.order, "seasonal_order": model.seasonal_order or (0, 0, 0, 0)}
        return SARIMAX((values - effect)[:stop], use_exact_diffuse=True, **orders).filter([*terms[:-1], variance])

    for stop in (120, 126, 130):
        theirs = filtered(stop, terms[-1]).get_forecast(14)
        ours = predict(trained, stop, 14, (0.1, 0.9))[0] - effect[stop : stop + 14, None]
        np.testing.assert_allclose(ours, np.c_[theirs.predicted_mean, theirs.conf_int(alpha=0.2)], atol=1e-3)
    theirs = filtered(120, trained.found.likeliest_variance)
    diffuse = theirs.filter_results.forecasts_error_diffuse_cov
    counted = slice(None) if diffuse is None else diffuse[0, 0] < 1e-8
    assert found["loglik"] == pytest.approx(theirs.llf_obs[counted].sum(), abs=1e-4)


def test_the_estimator_is_statsmodels_at_the_same_fit():
    for model, data in [(AIRLINE_MODEL, passengers() * 1e6), (ARIMA((1, 0, 1), features=[Known("rain")]), portal())]:
        trained = train(model, data)
        assert trained.estimator(0).llf == pytest.approx(trained.describe()["loglik"], abs=1e-3)
    assert "rain" in trained.estimator(0).summary().as_text()


def test_a_weekday_that_is_never_seen_does_no_harm():
    t = np.arange(140)
    values = np.where(t % 7 > 4, np.nan, 20 + t % 7 + np.random.default_rng(0).normal(0, 0.1, 140))
    forecasts = predict(train(ARIMA((1, 0, 0), (0, 1, 1, 7)), values, 133, season=7), 133, 5)
    np.testing.assert_allclose(forecasts.ravel(), [20, 21, 22, 23, 24], atol=0.2)


def test_every_other_value_missing_is_not_taken_for_a_straight_line():
    values = np.random.default_rng(0).normal(size=61).cumsum().cumsum()
    values[1::2] = np.nan
    assert train(ARIMA((0, 2, 0)), values).describe()["parameters"]["sigma2"] == pytest.approx(1, rel=0.5)


def test_auto_arima_finds_a_drift_and_continues_exact_patterns():
    walk = np.random.default_rng(3).normal(1, 1, 200).cumsum()
    assert train(AutoARIMA(), walk, season=1).describe()["parameters"]["drift"] == pytest.approx(1, abs=0.2)
    assert not train(AutoARIMA(features=[tsnb.Trend()]), walk, season=1).notes
    t = np.arange(54.0)
    for values in (3 * t + 1, t % 12, t % 12 + t):
        np.testing.assert_allclose(predict(train(AutoARIMA(), values, 48), 48, 6).ravel(), values[48:], atol=1e-8)


def priced():
    rng = np.random.default_rng(0)
    price = rng.normal(10, 2, 80)
    frame = pd.DataFrame({"ds": pd.date_range("2024-01-01", periods=80), "price": price, "holiday": np.arange(80) > 75})
    return frame.assign(y=100 - 3 * price + rng.normal(0, 0.1, 80))


def test_a_column_named_like_a_parameter_keeps_both():
    data = tsnb.Panel(priced().rename(columns={"price": "order"}), known="order")
    parameters = train(ARIMA((1, 0, 0), features=[Known("order")]), data).describe()["parameters"]
    assert (parameters["order"], round(parameters["order_"])) == ((1, 0, 0), -3)


def test_a_missing_regressor_fails_only_its_fold():
    frame = priced()
    frame.loc[77, "price"] = np.nan
    model = ARIMA((1, 0, 0), features=[Known("price")])
    with pytest.warns(tsnb.TsnbWarning):
        bt = tsnb.backtest(model, tsnb.Panel(frame, known="price"), Rolling(5, 3), refit=False)
    assert bt.failures.fold.tolist() == [2]
    assert "'price' is missing at 2024-03-18" in bt.failures.error.item()
    assert bt.score("mae").mae.item() < 0.2


def test_a_regressor_that_the_window_never_saw_is_noted():
    model = ARIMA((1, 0, 0), features=[Known("price", "holiday")])
    with pytest.warns(tsnb.TsnbWarning, match="holiday.* no effect"):
        bt = tsnb.backtest(model, tsnb.Panel(priced(), known=["price", "holiday"]), Holdout(10))
    assert bt.score("mae").mae.item() < 0.2


def test_a_past_column_is_read_only_up_to_the_origin():
    frame = priced().assign(y=lambda f: f.y.shift(3).fillna(70))
    model = ARIMA((1, 0, 0), features=[Lags([3], column="price")])
    with warnings.catch_warnings(action="error", category=tsnb.TsnbWarning):
        before = tsnb.backtest(model, tsnb.Panel(frame, past="price"), Holdout(3))
        frame.loc[77:, "price"] = np.nan
        after = tsnb.backtest(model, tsnb.Panel(frame, past="price"), Holdout(3))
    assert before.forecasts.equals(after.forecasts)
    assert before.score("mae").mae.item() < 0.3
    with pytest.raises(ValueError, match="known only up to the origin"):
        tsnb.backtest(model, tsnb.Panel(frame, past="price"), Holdout(4))


def test_fit_forecasts_the_future_from_known_values():
    frame = priced()
    fitted = tsnb.fit(ARIMA((0, 1, 1), features=[Known("price")]), tsnb.Panel(frame[:75], known="price"))
    np.testing.assert_allclose(
        fitted.forecast(5, future=frame[75:][["ds", "price"]]).forecasts.forecast, frame.y[75:], atol=0.4
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ARIMA((1, 1)), r"order is \(p, d, q\)"),
        (lambda: ARIMA(2), r"order is \(p, d, q\)"),
        (lambda: ARIMA((1, -1, 0)), "d in order"),
        (lambda: ARIMA((1.5, 0, 0)), "p in order"),
        (lambda: ARIMA((1, 0, 0), (0, 1, 1)), r"such as \(0, 1, 1, 12\)"),
        (lambda: ARIMA((1, 0, 0), (0, 1, 1, 1)), "2 or more"),
        (lambda: ARIMA((1, 0, 0), (0, 1, 1, 8760)), "Cycle"),
        (lambda: train(ARIMA((1, 0, 0), features=[Lags(2)]), passengers()), "lags or windows of the target"),
        (lambda: train(AIRLINE_MODEL, passengers(), 20), "needs at least 26 values"),
        (lambda: train(AIRLINE_MODEL, passengers() * 1e200), "Rescale"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
