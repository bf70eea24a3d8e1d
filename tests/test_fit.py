import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from statsmodels.stats.diagnostic import acorr_ljungbox
from test_no_leaks import DAYS, MODELS, panel_of, random_frame
from toys import LastPlusMean, long_frame

import tsnb
from tsnb import Holdout, Known, Lags, Linear, fit

AIRLINE = tsnb.datasets.airline()


@pytest.mark.filterwarnings("ignore::tsnb.TsnbWarning")
@pytest.mark.parametrize("name", [name for name in MODELS if name != "prophet"])
def test_a_forecast_of_the_future_equals_a_holdout(name):
    frame = random_frame(np.random.default_rng(11))
    frame = pd.concat(
        [part.set_index("day").reindex(DAYS[15:]).ffill().reset_index(names="day") for _, part in frame.groupby("id")]
    )
    train, test = tsnb.time_split(panel_of(frame), 3)
    fitted = fit(MODELS[name], train, horizon=3)
    found = fitted.forecast(3, levels=[50], future=test).forecasts
    expected = tsnb.backtest(MODELS[name], panel_of(frame), Holdout(3), levels=[50]).forecasts
    pd.testing.assert_frame_equal(found, expected.assign(actual=np.nan), rtol=1e-8)
    assert fitted.table.series.tolist() == train.series and fitted.table.rmse.gt(0).all()
    assert len(fitted.fitted) == len(train.to_frame()) and "<table" in fitted._repr_html_()


def test_fitted_values_and_residual_checks():
    fits = fit(
        {"snaive": tsnb.SeasonalNaive(), "ar": Linear([Lags(13)]), "ridge": tsnb.Regression(Ridge(), Lags(2))}, AIRLINE
    )
    rows, table, y = fits.fitted.set_index("model"), fits.table.set_index("model"), AIRLINE.to_frame().actual
    np.testing.assert_array_equal(rows.fitted["snaive"], y.shift(12))
    np.testing.assert_allclose(rows.fitted["ar"][13:], fits.estimator("ar").fittedvalues)
    assert table.loglik["ar"] == pytest.approx(fits.estimator("ar").llf)
    assert table.ljung_box_p["ar"] == pytest.approx(acorr_ljungbox(fits.estimator("ar").resid, [24]).lb_pvalue.item())
    assert fits.estimator("ridge").coef_.shape == (2,) and "autocorrelated" in table.note["snaive"]
    with pytest.raises(ValueError, match="Did you mean 'ridge'"):
        fits.estimator("rigde")


def test_the_table_says_when_criteria_cannot_be_compared():
    def flagged(*models):
        return fit(list(models), AIRLINE).table.note.str.contains("not comparable").all()

    trend = Linear([tsnb.Trend()])
    assert not flagged(trend, Linear([tsnb.Season()]), tsnb.ARIMA((1, 0, 0)))
    assert flagged(trend, Linear([Lags(1)]))
    assert flagged(trend, tsnb.Transformed(trend, tsnb.Log()))
    assert flagged(Linear([Lags(1)]), tsnb.ARIMA((0, 1, 1)))


def test_a_fit_is_not_repeated_to_forecast():
    fits = []

    class Counting(LastPlusMean):
        def fit(self, history):
            fits.append(len(history))
            super().fit(history)

    fitted = fit(Counting(), AIRLINE)
    assert [len(fitted.forecast(h).forecasts) for h in (3, 30)] == [3, 30] and fits == [144]


def test_future_covariates_are_named_when_lacking():
    frame = long_frame(a=[2, 4, 6, 8], b=[3, 6, 9]).assign(price=[1, 2, 3, 4, 1, 2, 3])
    fitted = fit(Linear([Known("price")]), tsnb.Panel(frame, target="y", series="id", known="price"))
    future = pd.DataFrame({"day": ["2024-01-05", "2024-01-04"], "price": [10, 20]})
    assert fitted.forecast(1, future=future).forecasts.forecast.tolist() == pytest.approx([20, 60])
    assert fitted.forecast(1, future=future.assign(id=["a", "b"])).forecasts.forecast.tolist() == pytest.approx(
        [20, 60]
    )
    with pytest.raises(ValueError, match="future values of 'price'"):
        fitted.forecast(1)
    with pytest.raises(ValueError, match="no value of 'price' for 2024-01-06 of series 'a'"):
        fitted.forecast(2, future=future)


def test_log_names_the_value_that_it_cannot_take():
    with pytest.raises(ValueError, match="gives it 0 at 1711"):
        fit(tsnb.Transformed(tsnb.Naive(), tsnb.Log()), tsnb.datasets.sunspots())


@pytest.mark.parametrize(
    "wrap",
    [lambda m: m, lambda m: tsnb.Transformed(m, tsnb.Scale()), tsnb.Conformal],
    ids=["bare", "scaled", "conformal"],
)
def test_a_forecast_uses_the_parameters_that_the_fit_shows(wrap):
    model, wave = wrap(tsnb.Tuned(tsnb.MovingAverage(1), {"window": [1, 12]})), np.sin(np.arange(124) * np.pi / 6)
    chosen = {horizon: fit(model, wave, horizon=horizon) for horizon in (1, 12)}
    windows = {horizon: fitted.tuning.query("chosen").window.item() for horizon, fitted in chosen.items()}
    assert windows[1] != windows[12]
    for horizon, fitted in chosen.items():
        expected = wave[-windows[horizon] :].mean()
        assert np.allclose(fitted.forecast(13 - horizon).forecasts.forecast, expected)


@pytest.mark.filterwarnings("ignore:Linear reads 'price'")
def test_blank_rows_for_the_plan_get_a_remedy_that_works():
    price = np.random.default_rng(0).normal(size=30)
    sheet = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=30), "price": price, "sold": 9 - 2 * price})
    data = tsnb.Panel(sheet.assign(sold=sheet.sold[:-4]), target="sold", known="price")
    with pytest.warns(tsnb.TsnbWarning, match=r"time_split\(data, 4\)"):
        fit(tsnb.Naive(), data).forecast(4)
    seen, rest = tsnb.time_split(data, 4)
    assert np.allclose(fit(Linear([Known("price")]), seen).forecast(4, future=rest).forecasts.forecast, sheet.sold[-4:])
