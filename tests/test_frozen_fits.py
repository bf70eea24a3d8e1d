"""What ARIMA, ETS and Theta all promise about a fit that serves many origins."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from protocol_calls import predict, train

import tsnb
from tsnb import ARIMA, ETS, AutoARIMA, AutoETS, Theta

MODELS = [
    ARIMA((1, 0, 1)),
    ARIMA((0, 1, 0)),
    ARIMA((1, 1, 1), (1, 1, 1, 4)),
    ARIMA((1, 0, 0), features=[tsnb.Trend(), tsnb.Cycle(4)]),
    AutoARIMA(),
    ETS(),
    ETS(trend="add", seasonal="add", damped=True),
    ETS(error="mul", trend="mul", seasonal="mul", damped=True),
    AutoETS(),
    Theta(),
]
BAND = (0.1, 0.9)
pytestmark = [pytest.mark.parametrize("model", MODELS, ids=repr), pytest.mark.filterwarnings("error")]


def quarters(holes=()):
    values = 50 + np.random.default_rng(1).normal(0.3, 1, 80).cumsum() + np.tile([6, -2, -5, 1], 20)
    values[list(holes)] = np.nan
    return values


HOLES = [(), (3, 4, 6, 20, 21, 22, 49, 55, 56, 60)]


@pytest.mark.parametrize("holes", HOLES)
@pytest.mark.parametrize("wild", [1e300, -1e9, 0, np.nan])
def test_later_values_change_no_bit(model, holes, wild):
    values, stops = quarters(holes), np.arange(50, 75)
    before = predict(train(model, values, 50, 3, season=4), stops, 5, BAND)
    assert np.isfinite(before).all()
    for cut in (50, 57, 66):
        changed = np.where(np.arange(80) < cut, values, wild)
        changed[-1] = 1
        after = predict(train(model, changed, 50, 3, season=4), stops, 5, BAND)
        assert after[stops <= cut].tobytes() == before[stops <= cut].tobytes()


@pytest.mark.parametrize("holes", HOLES)
def test_origins_together_equal_origins_alone(model, holes):
    trained, stops = train(model, quarters(holes), 50, 3, season=4), [70, 50, 57, 56, 57, 0, 5, 30, 61]
    alone = np.concatenate([predict(trained, stop, 6, BAND) for stop in stops])
    np.testing.assert_allclose(predict(trained, stops, 6, BAND), alone, rtol=1e-9)
    np.testing.assert_allclose(predict(trained, stops, [3, 6], BAND), alone[:, [2, 5]], rtol=1e-9)
    np.testing.assert_allclose(predict(trained, stops, 6), alone[..., :1], rtol=1e-9)
    assert np.isnan(alone[5]).all()


def test_values_before_the_window_are_not_read(model):
    values = quarters()
    before = predict(train(model, values, 60, 10, season=4), [60, 70], 4, BAND)
    values[:10] = -1e6
    assert (predict(train(model, values, 60, 10, season=4), [60, 70], 4, BAND) == before).all()


def test_missing_values_at_the_origin_lengthen_the_forecast(model):
    trained = train(model, quarters([60, 61]), 50, season=4)
    np.testing.assert_allclose(predict(trained, 62, 3, BAND), predict(trained, 60, [3, 4, 5], BAND), rtol=1e-8)


def test_history_advances(model):
    values = quarters()
    before = predict(train(model, values, 50, season=4), 60, 1)
    values[59] += 5
    assert predict(train(model, values, 50, season=4), 60, 1) > before + 0.5


@pytest.mark.parametrize("holes", [(), (20, 21, 40)])
def test_rmse_is_that_of_the_one_step_forecasts_inside_the_window(model, holes):
    values = quarters(holes)
    trained = train(model, values, season=4)
    errors = values - predict(trained, np.arange(80), 1)[:, 0, 0]
    assert trained.describe()["rmse"] == pytest.approx(np.sqrt(np.nanmean(errors**2)))
    assert trained.describe()["n_obs"] == np.isfinite(errors).sum()


@pytest.mark.parametrize("holes", [(), (2, 9)])
def test_a_constant_is_forecast_as_itself(model, holes):
    values = np.full(40, 7.3)
    values[list(holes)] = np.nan
    np.testing.assert_allclose(predict(train(model, values, 30, season=4), [30, 35], 4, BAND), 7.3, rtol=1e-9)


@pytest.mark.parametrize("unit", [1e-9, 1e12])
def test_units_do_not_matter(model, unit):
    plain, scaled = (predict(train(model, quarters() * u, 70, season=4), 70, 4, BAND) / u for u in (1, unit))
    np.testing.assert_allclose(scaled, plain, rtol=1e-3)


def test_a_short_window_works_or_says_what_it_needs(model):
    outcomes = []
    for stop in range(1, 16):
        try:
            outcomes.append(np.isfinite(predict(train(model, quarters(), stop, season=4), stop, 3, BAND)).all())
        except ValueError as error:
            assert f"the window has {stop}. Use a longer window" in str(error)
            assert not outcomes
    assert 0 < len(outcomes) < 15
    assert all(outcomes)


def test_an_empty_window_is_refused(model):
    with pytest.raises(ValueError, match="no values to fit on"):
        train(model, quarters(range(10, 30)), 30, 10, season=4)


def test_a_model_is_a_value(model):
    names = vars(tsnb) | {name: getattr(tsnb, name) for name in [type(model).__name__, "Trend", "Cycle"]}
    assert repr(eval(repr(model), names)) == repr(replace(model)) == repr(model)
    trained = train(model, quarters(), 60, season=4)
    train(model, quarters()[::-1], season=4)
    assert (predict(train(model, quarters(), 60, season=4), 60, 3) == predict(trained, 60, 3)).all()
    assert (predict(pickle.loads(pickle.dumps(trained)), 60, 3) == predict(trained, 60, 3)).all()
    assert len(trained.estimator(0).params) > 0
