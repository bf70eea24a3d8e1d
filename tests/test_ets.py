"""ETS and AutoETS against R's figures and statsmodels."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from protocol_calls import predict, reference, train
from statsmodels.tsa.exponential_smoothing.ets import ETSModel

import tsnb
from tsnb import ETS, AutoETS, Holdout
from tsnb.models.smoothing import Form, Smoother

R = reference("smoothing")
PASSENGERS = tsnb.datasets.airline().flat.values
LEFT_OUT_BY_R = 60 * (np.log(120) - np.log(2 * np.pi) - 1)  # of the log-likelihood of 120 values


def smoother_of_r(key, form):
    c = R[key]["coefficients"]
    latest_first = [c[f"s{i}"] for i in range(11)]
    seasons = (12 * (form.seasonal == "mul") - sum(latest_first), *latest_first[::-1])
    return Smoother(form, c["alpha"], c["beta"], c["gamma"], c.get("phi", 1), c["l"], c["b"], seasons, R[key]["sigma2"])


@pytest.mark.parametrize(
    ("key", "form"), [("ets_aaa", Form("add", "add", "add")), ("ets_auto", Form("mul", "add", "mul", True))]
)
def test_r_s_parameters_give_r_s_forecasts_and_limits(key, form):
    trained = replace(train(ETS(), PASSENGERS, 120), smoother=smoother_of_r(key, form))
    mean, low, high = predict(trained, 120, 24, (0.025, 0.975))[0].T
    expected = pd.DataFrame(R[key]["forecast"])
    np.testing.assert_allclose(mean, expected["mean"], rtol=1e-3)
    np.testing.assert_allclose(high - low, expected.hi95 - expected.lo95, rtol=0.01)


@pytest.mark.parametrize(("key", "model"), [("ets_aaa", ETS(trend="add", seasonal="add")), ("ets_auto", AutoETS())])
def test_airline_fits_and_forecasts_no_worse_than_r(key, model):
    bt = tsnb.backtest(model, tsnb.datasets.airline(), Holdout(24))
    assert bt.fits.loglik.item() > R[key]["log_lik"] + LEFT_OUT_BY_R
    assert bt.score("rmse").rmse.item() < R[key]["test_rmse"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "model",
    [
        ETS(),
        ETS(error="mul", trend="mul"),
        ETS(trend="add", damped=True),
        ETS(trend="add", seasonal="add"),
        ETS(error="mul", seasonal="add"),
        ETS(error="mul", trend="add", seasonal="mul", damped=True),
    ],
    ids=repr,
)
def test_the_likelihood_is_statsmodels_and_at_least_as_high(model):
    trained = train(model, PASSENGERS)
    ours, loglik = trained.estimator(0), trained.describe()["loglik"]
    theirs = ETSModel(pd.Series(PASSENGERS), model.error, model.trend, model.damped, model.seasonal, 12)
    assert loglik > theirs.fit(disp=False).llf - 0.02
    states = [ours.level, *[ours.slope] * bool(model.trend), *ours.seasons[::-1] * bool(model.seasonal)]
    same = theirs.smooth(np.array([*ours.weights.values(), *states]))
    # statsmodels updates a multiplicative season from the new level, where the textbook uses the old.
    assert loglik == pytest.approx(same.llf, abs=0.01 if model.seasonal == "mul" else 1e-8)


@pytest.mark.parametrize("form", [Form("mul", "add", "add", True), Form("mul", "mul", "mul"), Form("add", None, "mul")])
def test_variances_match_simulation(form):
    seasons = (1.2, 0.9, 0.8, 1.1) if form.seasonal == "mul" else (20, -10, -20, 10)
    slope, sigma = {"add": 2, "mul": 1.01, None: 0}[form.trend], 0.05 if form.error == "mul" else 5
    model = Smoother(form, 0.4, 0.05 * bool(form.trend), 0.3, 0.9 if form.damped else 1, 100, slope, seasons, sigma**2)
    level, coming, spreads = 100, list(seasons), []
    for noise in np.random.default_rng(0).normal(0, sigma, (10, 100_000)):
        season = coming.pop(0)
        mean = model.step(level, slope, season, 0, 0)[0]
        y = mean * (1 + noise) if form.error == "mul" else mean + noise
        _, level, slope, season = model.step(level, slope, season, y, 1)
        coming.append(season)
        spreads.append(y.std())
    variances = model.ahead(model.path(np.empty(0)), np.array([0]), 10, True)[1, 0]
    np.testing.assert_allclose(np.sqrt(variances), spreads, rtol=0.015)


def test_a_frozen_fit_forgets_old_errors():
    """A slope that swings within the season draws the fit towards weights under which errors would grow."""
    t = np.arange(6000)
    for seed in range(4):
        noise = np.random.default_rng(seed).normal(size=(2, 6000))
        values = noise[0].cumsum().cumsum() + 3 * noise[1].reshape(-1, 12).cumsum(axis=0).ravel()
        errors = predict(train(ETS(trend="add", seasonal="add"), values, 120), t, 1).ravel() - values
        assert abs(errors[-500:]).mean() < 10 * abs(errors[:500]).mean()


def test_auto_ets_keeps_to_forms_that_the_window_allows():
    assert "M" not in train(AutoETS(), PASSENGERS - 200).describe()["parameters"]["form"]
    assert train(AutoETS(), PASSENGERS, 23).estimator(0).form.seasonal is None
    t = np.arange(54.0)
    for values in (3 * t + 1, t % 12, t % 12 + t):
        np.testing.assert_allclose(predict(train(AutoETS(), values, 48), 48, 6).ravel(), values[48:], atol=1e-8)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("values", [1e3 * 0.8 ** np.arange(170), np.where(np.arange(60) == 30, 1e9, 1)])
def test_wild_positive_series_still_fit(values):
    for model in (AutoETS(), ETS(error="mul", trend="add", seasonal="add")):
        assert np.isfinite(predict(train(model, values, season=7), len(values), 3, (0.1, 0.9))).all()


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: ETS(trend="additive"), "no trend 'additive'"),
        (lambda: ETS(error=None), "no error None"),
        (lambda: ETS(damped=True), "needs a trend"),
        (lambda: train(ETS(seasonal="add"), PASSENGERS, season=1), "season=12"),
        (lambda: train(ETS(seasonal="add"), PASSENGERS, 23), "needs at least 24 values"),
        (lambda: train(ETS(seasonal="mul"), PASSENGERS - 104), "above zero, and 10 has 0"),
    ],
)
def test_bad_input_is_named(make, message):
    with pytest.raises(ValueError, match=message):
        make()
