import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from scipy.stats import norm
from sklearn.ensemble import GradientBoostingRegressor, HistGradientBoostingRegressor
from sklearn.linear_model import QuantileRegressor, Ridge
from sklearn.metrics import mean_absolute_percentage_error, mean_pinball_loss, root_mean_squared_error
from sklearn.model_selection import TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from statsmodels.regression.linear_model import OLS
from statsmodels.tsa.ar_model import AutoReg
from toys import FirstFeature, january, long_frame, reference
from xgboost import XGBRegressor

import tsnb
from tsnb import Calendar, Cycle, Holdout, Known, Lags, Linear, QuantileRegression, Regression, Rolling, Window

R = reference("regression")
AIRLINE = tsnb.datasets.airline()
Y = AIRLINE.to_frame().actual.to_numpy()


@pytest.mark.parametrize(
    ("name", "features"),
    [("tslm", []), ("tslm_rain", [Known("rain")]), ("tslm_trend_season", [tsnb.Trend(), tsnb.Season()])],
)
def test_portal_linear_models_equal_fable(name, features):
    expected, data = R["portal"][name], tsnb.datasets.portal()
    bt = tsnb.backtest(Linear(features), data, Holdout(start="2011-12"), levels=[80, 95])
    for ours, theirs in {"forecast": "mean", "q0.1": "lo80", "q0.975": "hi95"}.items():
        assert bt.forecasts[ours].tolist() == pytest.approx(expected["forecast"][theirs], rel=1e-8)
    assert bt.score("rmse").rmse.iloc[0] == pytest.approx(expected["test_accuracy"]["RMSE"], rel=1e-8)
    row = tsnb.fit(Linear(features), tsnb.time_split(data, start="2011-12")[0]).table.iloc[0]
    left_out_by_fable = 237 * (1 + np.log(2 * np.pi))
    criteria = [expected[criterion] + left_out_by_fable for criterion in ("AIC", "AICc", "BIC")]
    assert [row.loglik, row.aic, row.aicc, row.bic] == pytest.approx([expected["log_lik"], *criteria], rel=1e-8)
    assert row.ljung_box_p == pytest.approx(expected["ljung_box"]["lb_pvalue"], abs=1e-12)


def test_autoregression_equals_statsmodels():
    found = tsnb.backtest(Linear([Lags(13)]), AIRLINE, Rolling(12, 3), levels=[95]).forecasts
    for fold, stop in enumerate([108, 120, 132]):
        expected = AutoReg(Y[:stop], 13).fit().get_prediction(stop, stop + 11)
        ours = found[found.fold == fold]
        np.testing.assert_allclose(ours.forecast, expected.predicted_mean, rtol=1e-9)
        # AutoReg leaves out the degrees of freedom and the coefficients' uncertainty, which OLS supplies.
        path = np.append(Y[:stop], expected.predicted_mean)
        X = np.array([[1, *path[t - 13 : t]] for t in range(13, stop + 12)])
        ols = OLS(Y[13:stop], X[:-12]).fit()
        variance = expected.se_mean**2 * ols.nobs / ols.df_resid + ols.get_prediction(X[-12:]).se_mean ** 2
        np.testing.assert_allclose(ours["q0.975"] - ours.forecast, norm.ppf(0.975) * np.sqrt(variance), rtol=1e-8)


def test_collinear_features_get_no_coefficient():
    line = tsnb.backtest(Linear([Lags(3), tsnb.Trend()]), 5 + 2 * np.arange(30), Holdout(5))
    np.testing.assert_allclose(line.forecasts.forecast, line.forecasts.actual)
    assert tsnb.backtest(Linear([Lags(2)]), [7] * 20, Holdout(2)).forecasts.forecast.tolist() == pytest.approx([7, 7])


@pytest.mark.parametrize("window", [None, 50])
def test_many_ridge_fits_equal_a_loop_over_scikit_learn(window):
    bt = tsnb.backtest(Regression(Ridge(500), [Lags(4), Window(6)]), AIRLINE, Rolling(5, 20, stride=2, window=window))

    def row(values):
        return [*values[:-5:-1], np.mean(values[-6:])]

    expected = []
    for stop in range(101, 140, 2):
        times = range(stop - window if window else 6, stop)
        ridge, values = Ridge(500).fit([row(Y[:t]) for t in times], Y[times]), list(Y[:stop])
        for _ in range(5):
            values.append(ridge.predict([row(values)])[0])
        expected += values[stop:]
    np.testing.assert_allclose(bt.forecasts.forecast, expected, rtol=1e-10)


def test_direct_equals_a_loop_over_scikit_learn():
    model = Regression(Ridge(), [Lags(2), tsnb.Trend()], strategy="direct")
    found = tsnb.backtest(model, AIRLINE, Holdout(3, gap=1, window=40)).forecasts
    for h, forecast in zip(found.step, found.forecast, strict=True):
        t = np.append(np.arange(100, 140), 139 + h)
        X = np.column_stack([Y[t - h], Y[t - h - 1], t + 1])
        assert forecast == pytest.approx(Ridge().fit(X[:-1], Y[t[:-1]]).predict(X[-1:])[0], rel=1e-10)


def test_pooled_equals_scikit_learn_on_the_stacked_table():
    data, features = tsnb.datasets.segments(), [Lags([1, 7]), Known("segment")]
    table = tsnb.feature_table(data, features)
    train, X = table.time < "2019-11-28", table.iloc[:, 3:].to_numpy()
    bt = tsnb.backtest(Regression(Ridge(), features, pool=True), data, Holdout(3), dynamic=False)
    np.testing.assert_allclose(bt.forecasts.forecast, Ridge().fit(X[train], table.actual[train]).predict(X[~train]))
    assert len(bt.fits) == 1


@pytest.mark.parametrize("size", [4, None])
def test_windows_equal_pandas_in_training_and_in_recursion(size):
    values = pd.Series(np.random.default_rng(0).normal(size=30)).mask(lambda x: x.index.isin([9, 20]))
    for statistic in ["mean", "min", "max", "sum", "std"]:

        def expected(values, statistic=statistic):
            return (values.rolling(size, min_periods=1) if size else values.expanding()).agg(statistic)

        table = tsnb.feature_table(values, Window(size, statistic)).set_index("time").iloc[1:]
        np.testing.assert_allclose(table.iloc[:, 2], expected(values).shift()[table.index])
        path = values[:26].ffill()
        for t in range(26, 30):
            path[t] = expected(path).iloc[-1]
        found = tsnb.backtest(Regression(FirstFeature(), Window(size, statistic)), values, Holdout(4)).forecasts
        np.testing.assert_allclose(found.forecast, path[26:])


def test_missing_lags_go_as_nan_only_to_estimators_that_accept_it():
    values = january([*range(1, 9), np.nan, 10])
    assert tsnb.backtest(Regression(FirstFeature(), Lags(1)), values, Holdout(1)).forecasts.forecast[0] == 8
    data = long_frame(long=np.arange(60.0) % 7, short=[np.nan] * 56 + [1, 2, 3, 4]).dropna()
    bt = tsnb.backtest(Regression(HistGradientBoostingRegressor(max_iter=3), Lags(7), pool=True), data, Holdout(2))
    assert bt.forecasts.series.tolist() == ["long", "long", "short", "short"]
    with pytest.warns(tsnb.TsnbWarning, match="too little history"):
        assert tsnb.backtest(Regression(Ridge(), Lags(7), pool=True), data, Holdout(2)).failures.series[0] == "short"


def test_known_values_are_carried_over_absent_rows_and_text_is_categorical():
    frame = pd.DataFrame({"t": range(12), "kind": list("abcabcabcabc"), "size": 3.0})
    frame["y"] = frame.kind.map({"a": 1, "b": 5, "c": 2})
    data = tsnb.Panel(frame.drop(10), time="t", target="y", known="kind")
    found = tsnb.backtest(Linear([Known("kind", "size")]), data, Holdout(3)).forecasts
    assert found.forecast.tolist() == pytest.approx([1, 1, 2])
    with pytest.raises(ValueError, match=r"not declared as known.*known=\['kind'\]"):
        tsnb.backtest(Linear([Known("kind")]), tsnb.Panel(frame, time="t", target="y"), Holdout(3))


def test_a_pooled_model_may_not_cut_dated_series_apart():
    with pytest.raises(ValueError, match="align='calendar'"):
        tsnb.backtest(
            Regression(Ridge(), Lags(1), pool=True), long_frame(a=range(9), b=range(6)), Rolling(1, 1, align="series")
        )


def test_known_columns_that_reproduce_the_target_are_warned_of():
    data = tsnb.Panel(tsnb.datasets.bike(), known=["casual", "registered"])
    with pytest.warns(tsnb.TsnbWarning, match="'casual' and 'registered'.*leak"):
        tsnb.backtest(Linear([Known("casual", "registered")]), data, Holdout(24))


@pytest.mark.parametrize(
    "estimator",
    [
        GradientBoostingRegressor(n_estimators=30, max_depth=1),
        QuantileRegressor(alpha=0),
        LGBMRegressor(num_leaves=2),
        XGBRegressor(max_depth=1),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_quantile_regressors_find_the_quantiles_of_noise(estimator):
    noise = np.random.default_rng(0).normal(size=1500)
    found = tsnb.backtest(
        QuantileRegression(estimator, Lags(1)), noise, Holdout(300), dynamic=False, levels=[80]
    ).forecasts
    assert found[["q0.1", "forecast", "q0.9"]].mean().tolist() == pytest.approx([-1.28, 0, 1.28], abs=0.15)


def test_quantile_bands_widen_with_the_step_by_default():
    walk = np.random.default_rng(0).normal(size=600).cumsum()
    model = QuantileRegression(QuantileRegressor(alpha=0), Lags(1))
    width = tsnb.backtest(model, walk, Holdout(4), levels=[80]).score("width", by="step").width_80
    assert 1.6 < width.iloc[3] / width.iloc[0] < 2.4


@pytest.fixture(scope="module")
def bike_rows():
    data = tsnb.Panel(tsnb.datasets.bike(), freq="rows")
    features = [Lags([1, 2, 3, 24, 25, 168, 169]), *(Window(w, ["mean", "max", "min"]) for w in (24, 168))]
    y = data.to_frame().actual
    windows = [y.shift().rolling(w).agg(statistic) for w in (24, 168) for statistic in ("mean", "max", "min")]
    X = pd.concat([y.shift(lag) for lag in features[0].lags] + windows, axis=1).dropna()
    return data, features, X.to_numpy(), y[X.index].to_numpy()


def test_bike_feature_rows(bike_rows):
    data, features, X, _ = bike_rows
    table, expected = tsnb.feature_table(data, features).iloc[:, 3:], R["bike"]["features"]
    np.testing.assert_allclose(table, X, rtol=1e-12)
    np.testing.assert_allclose(table.mean(), expected["column_means"], rtol=1e-9)
    assert list(table.shape) == expected["shape"]


BIKE_CV = Rolling(3000, 3, window=10000, fit_gap=48)
LOSSES = [{"loss": loss} for loss in ("squared_error", "poisson", "absolute_error")]


@pytest.mark.slow
@pytest.mark.parametrize("loss", LOSSES + [{"loss": "quantile", "quantile": q} for q in (0.05, 0.5, 0.95)], ids=str)
def test_bike_fold_scores_equal_plain_scikit_learn(bike_rows, loss):
    data, features, X, y = bike_rows
    bt = tsnb.backtest(Regression(HistGradientBoostingRegressor(**loss), features), data, BIKE_CV, dynamic=False)
    scores = bt.score(["mape", "rmse", tsnb.metrics.pinball_at(0.95)], by="fold")
    for fold, (train, test) in enumerate(TimeSeriesSplit(3, gap=48, max_train_size=10000, test_size=3000).split(X)):
        pair = y[test], HistGradientBoostingRegressor(**loss, random_state=0).fit(X[train], y[train]).predict(X[test])
        expected = [
            100 * mean_absolute_percentage_error(*pair),
            root_mean_squared_error(*pair),
            mean_pinball_loss(*pair, alpha=0.95),
        ]
        assert scores.iloc[fold, :3].tolist() == pytest.approx(expected, rel=1e-9)
    if loss == LOSSES[0]:
        assert scores.mape.mean() == pytest.approx(100 * R["bike"]["mape"], rel=0.05)


@pytest.mark.slow
def test_bike_band_covers_less_than_it_promises(bike_rows):
    data, features, *_ = bike_rows
    bt = tsnb.backtest(
        QuantileRegression(HistGradientBoostingRegressor(), features), data, BIKE_CV, dynamic=False, levels=[90]
    )
    assert bt.score("coverage", average="folds").coverage_90.iloc[0] == pytest.approx(
        100 * np.mean(R["bike"]["coverage"]), rel=0.05
    )


@pytest.mark.parametrize(("shift", "dynamic"), [(0, False), (0, True), (-1, True), (-12, True)])
@pytest.mark.slow
def test_monthly_sunspots(outside_data, shift, dynamic):
    data = pd.read_csv(outside_data / "Sunspots.csv", index_col=0)
    features = [
        Calendar("month"),
        *map(Cycle, range(60, 289, 12)),
        Lags(120),
        Lags(range(132, 241, 12)),
        Calendar("year"),
    ]
    assert tsnb.feature_table(data, features).shape == (3265 - 240, 3 + 172)
    moved = {origin["shift_months"]: origin for origin in R["sunspots"]["moved_origin"]}
    expected = moved.get(shift, R["sunspots"]["holdout"])
    model = Regression(make_pipeline(MinMaxScaler(), GradientBoostingRegressor()), features)
    cv = Rolling(326, 1, end=expected.get("test_end"))
    found = tsnb.backtest(model, data, cv, dynamic=dynamic).score("rmse").rmse.iloc[0]
    assert found == pytest.approx(expected["recursive_rmse" if dynamic else "one_step_rmse"], rel=0.01)


@pytest.mark.parametrize("feature", [Lags([0], "price"), Lags([1], "price"), Window(1, "sum", "price")], ids=repr)
@pytest.mark.parametrize("known", ["price", None])
def test_a_hole_in_a_known_column_does_not_give_away_a_day_without_sales(feature, known):
    sold = np.random.default_rng(0).integers(2, size=150).repeat(2) * 5
    sold[[0, -1]] = 5
    till = pd.DataFrame({"day": pd.date_range("2024-01-01", periods=300), "sold": sold, "price": 9.5})
    model = Regression(HistGradientBoostingRegressor(max_iter=5), [feature])
    whole, export = (
        tsnb.backtest(model, tsnb.Panel(rows, target="sold", known=known, absent=0), Holdout(30)).forecasts.forecast
        for rows in (till, till[sold > 0])
    )
    assert export.tolist() == whole.tolist()


@pytest.mark.parametrize("feature", [tsnb.Season(), tsnb.Season(168), Cycle(24)], ids=repr)
@pytest.mark.parametrize("start", ["2024-03-15", "2024-10-10"])
def test_daily_seasons_follow_the_local_clock_across_a_change(feature, start):
    hours = pd.date_range(start, periods=24 * 28, freq="h", tz="Europe/Berlin")
    load = pd.Series(np.sin(2 * np.pi * hours.hour / 24), hours)
    assert tsnb.backtest(Linear([feature]), load, Holdout(24 * 14)).score("mae").mae.item() < 1e-9


def test_a_cycle_that_is_not_of_the_clock_ignores_a_change():
    hours = pd.date_range("2024-03-15", periods=24 * 28, freq="h", tz="Europe/Berlin")
    tide = pd.Series(np.sin(2 * np.pi * np.arange(len(hours)) / 12.42), hours)
    assert tsnb.backtest(Linear([Cycle(12.42)]), tide, Holdout(24 * 14)).score("mae").mae.item() < 1e-9


def test_an_absent_row_takes_a_shared_known_value_from_other_series_and_carries_its_own():
    days = pd.date_range("2024-12-23", periods=6)
    shared = {"day": days, "sold": 1, "holiday": [0, 0, 1, 0, 1, 0]}
    full = pd.DataFrame(shared | {"shop": "a", "price": 5, "promo": [0, 0, 1, 0, 0, 0]})
    patchy = pd.DataFrame(shared | {"shop": "b", "price": [5, 7, 0, 0, 8, 0], "promo": 0}).iloc[[0, 1, 4]]
    known = ["holiday", "price", "promo"]
    data = tsnb.Panel(pd.concat([full, patchy]), target="sold", series="shop", known=known, absent=0)
    table = tsnb.feature_table(data, [Known(*known)]).query("series == 'b'")
    assert table[known].to_dict("list") == {"holiday": shared["holiday"], "price": [5, 7, 7, 7, 8, 8], "promo": [0] * 6}


@pytest.mark.parametrize(
    ("make", "remedy"),
    [(lambda: Lags(1, 12), r"Lags\(\[1, 24\]\)"), (lambda: Calendar(["month", "year"]), "one by one")],
)
def test_a_list_too_many_or_too_few_names_the_remedy(make, remedy):
    with pytest.raises(ValueError, match=remedy):
        tsnb.feature_table(AIRLINE, [make()])
