"""Seeded properties of the engine, over random panels, splitters and modes, for every model and wrapper."""

import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMRegressor
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor
from toys import LastPlusMean, window_median

import tsnb
from tsnb import Fold, Holdout, Known, Lags, Linear, Regression, Rolling, Transformed, Window

pytestmark = pytest.mark.filterwarnings("ignore::tsnb.TsnbWarning", "ignore::scipy.linalg.LinAlgWarning")

DAYS = pd.date_range("2024-01-01", periods=64)
FEATURES = [Lags(2), Window(3, ["mean", "max"]), Window(None), Known("price"), Lags([7], column="weather")]
TIME = [tsnb.Trend(), tsnb.Cycle(9.5), tsnb.Season(), tsnb.Calendar("weekend")]
DIRECT = [Lags(2), Window(2, column="weather"), Known("price")]
SMALL_BOOSTER = GradientBoostingRegressor(n_estimators=2, max_depth=2)
MODELS = {
    "naive": tsnb.Naive(),
    "snaive": tsnb.SeasonalNaive(),
    "drift": tsnb.Drift(),
    "mean": tsnb.Mean(),
    "moving average": tsnb.MovingAverage(3),
    "ewma": tsnb.EWMA(0.3),
    "arima": tsnb.ARIMA((1, 1, 1)),
    "seasonal arima": tsnb.ARIMA((1, 0, 0), (0, 1, 1, 4), features=[Known("price"), Lags([7], column="weather")]),
    "auto arima": tsnb.AutoARIMA(),
    "ets": tsnb.ETS(error="add", trend="add", seasonal="add"),
    "auto ets": tsnb.AutoETS(),
    "theta": tsnb.Theta(),
    "prophet": tsnb.Prophet(n_changepoints=2, uncertainty_samples=20),
    "linear": Linear(FEATURES),
    "linear on time": Linear(TIME),
    "ridge": Regression(Ridge(), FEATURES),
    "neighbours": Regression(KNeighborsRegressor(2), FEATURES),
    "tree": Regression(DecisionTreeRegressor(max_depth=3), FEATURES),
    "direct": Regression(Ridge(), DIRECT, strategy="direct"),
    "pooled": Regression(LGBMRegressor(n_estimators=3, min_child_samples=3), [*FEATURES, Known("id")], pool=True),
    "pooled direct": Regression(Ridge(), DIRECT, strategy="direct", pool=True),
    "quantiles": tsnb.QuantileRegression(SMALL_BOOSTER, DIRECT),
    "recursive quantiles": tsnb.QuantileRegression(SMALL_BOOSTER, FEATURES, strategy="recursive"),
    "log": Transformed(Linear([Lags(2)]), tsnb.Log()),
    "box-cox": Transformed(tsnb.Drift(), tsnb.BoxCox()),
    "differences": Transformed(Linear([Lags(1)]), tsnb.Difference(4), tsnb.Scale(), tsnb.Difference()),
    "scaled pool": Transformed(Regression(Ridge(), [Lags(2)], pool=True), tsnb.Scale("minmax")),
    "tuned": tsnb.Tuned(Regression(Ridge(), FEATURES), {"alpha": [0.1, 1000]}),
    "tuned pool": tsnb.Tuned(Regression(Ridge(), [Lags(2)], pool=True), {"alpha": [0.1, 1000]}, Holdout(4)),
    "conformal": tsnb.Conformal(tsnb.Drift()),
    "conformal pool": tsnb.Conformal(Regression(Ridge(), [Lags(2)], pool=True), Rolling(7, 3, stride=1)),
    "conformal tuned": tsnb.Conformal(tsnb.Tuned(tsnb.EWMA(0.5), {"alpha": [0.1, 0.9]}), Rolling(7, 2)),
    "class": LastPlusMean(),
    "transformed class": Transformed(LastPlusMean(), tsnb.Difference()),
    "function": window_median,
}
SLOW = {"auto arima", "auto ets", "prophet", "conformal tuned", "quantiles"}
CASES = [(name, seed) for name in MODELS for seed in range(2 if name in SLOW else 6)]


def random_frame(rng):
    """Series that start late, end early, and have holes and absent rows."""
    parts = []
    for k in range(rng.integers(1, 4)):
        days = DAYS[rng.integers(0, 15) * (k > 0) : len(DAYS) - rng.integers(0, 8) * (k > 0)]
        y = 100 * (k + 1) + rng.normal(size=len(days)).cumsum() + 4 * np.sin(np.pi * days.day_of_year / 2)
        part = pd.DataFrame({"id": f"s{k}", "day": days, "y": y})
        part[["price", "weather"]] = rng.normal(size=(len(days), 2))
        if rng.random() < 0.6:
            part.loc[rng.integers(1, len(days), 2), "y"] = np.nan
            part.loc[rng.integers(1, len(days), 2), "weather"] = np.nan
            part = part.drop(rng.integers(1, len(days) - 1, 2))
        parts.append(part)
    return pd.concat(parts, ignore_index=True)


def panel_of(frame):
    return tsnb.Panel(frame, time="day", target="y", series="id", known="price", past="weather", season=4)


def random_setup(rng, name):
    """A splitter and a mode that reach at most seven steps ahead."""
    plain = name == "function"
    horizon, gap, fit_gap = int(rng.integers(1, 6)), int(rng.integers(0, 3)), int(rng.integers(0, 3)) * (not plain)
    shared = {"gap": gap, "fit_gap": fit_gap, "window": [None, 35][rng.integers(2)]}
    splitters = [
        Holdout(horizon, **shared),
        Rolling(horizon, 3, stride=int(rng.integers(1, 5)), partial=rng.random() < 0.3 and name not in SLOW, **shared),
        [Fold((DAYS[3], DAYS[50]), [DAYS[52], DAYS[56]], fit_gap), Fold((None, DAYS[45]), (DAYS[46], DAYS[49]))],
        Rolling(horizon, 2, align="calendar" if "pool" in name else "series", **shared),
    ]
    mode = [{}, {"dynamic": False}, {"update_every": 2}][rng.integers(3)]
    return splitters[rng.integers(4)], mode | {"refit": plain or [True, False, 2][rng.integers(3)], "levels": [50]}


def setup(name, seed):
    rng = np.random.default_rng([seed, *name.encode()])
    return rng, random_frame(rng), *random_setup(rng, name)


@pytest.mark.parametrize(("name", "seed"), CASES)
def test_nothing_after_an_origin_changes_its_forecast(name, seed):
    rng, frame, cv, how = setup(name, seed)

    def run(frame):
        # The benchmark keeps the run going where the changed values sink every fit of the model.
        models = {"model": MODELS[name], "spare": tsnb.Naive()}
        return tsnb.backtest(models, panel_of(frame), cv, jobs=1, **how).forecasts.query("model == 'model'")

    before = run(frame).drop(columns="actual")
    assert len(before)
    origins = before.origin.unique()
    for origin in {origins.min(), origins[rng.integers(len(origins))]}:
        changed, later = frame.copy(), frame.day > origin
        changed.loc[later, ["y", "weather"]] = rng.choice([-1e9, 0, 3.5, 1e12, np.nan], (later.sum(), 2))
        after = run(changed).drop(columns="actual")
        made = [table[table.origin <= origin].reset_index(drop=True) for table in (before, after)]
        pd.testing.assert_frame_equal(*made, check_exact=True)


def test_the_property_can_fail():
    class Peeking(tsnb.Mean):
        def _parameters(self, fit):
            return {"mean": np.full(len(fit.windows), np.nanmean(fit.data.values))}

    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(MODELS, "mean", Peeking())
        with pytest.raises(AssertionError, match="forecast"):
            test_nothing_after_an_origin_changes_its_forecast("mean", 0)


# Wrappers that rehearse the whole task, and Prophet's sampled bounds, rightly differ when asked about one origin.
ONE_BY_ONE = [
    case for case in CASES if not any(word in case[0] for word in ("tuned", "conformal", "function", "prophet"))
]


@pytest.mark.parametrize(("name", "seed"), [case for case in ONE_BY_ONE if case[1] < (1 if case[0] in SLOW else 3)])
def test_batches_equal_a_plain_loop_of_one_origin_at_a_time(name, seed):
    rng, frame, cv, how = setup(name, seed)
    data, model = panel_of(frame), MODELS[name]
    bt = tsnb.backtest(model, data, cv, jobs=1, **how)
    groups = list(bt.forecasts.groupby(["series", "fold", "origin"]))
    for (series, fold, origin), rows in (groups[k] for k in rng.permutation(len(groups))[:4]):
        every = int(how["refit"])
        folds = bt.folds[bt.folds.series == series] if "series" in bt.folds else bt.folds
        fit = folds.set_index("fold").loc[fold // every * every if every else 0]
        alone = Fold((fit.train_start, origin), rows.time.tolist(), fit_gap=(origin - fit.train_end).days)
        own = data if "pool" in name else data.select(series)
        expected = tsnb.backtest(model, own, [alone], levels=[50]).forecasts_of(series)
        columns = ["step", "actual", "forecast", "q0.25", "q0.75"]
        np.testing.assert_allclose(rows[columns], expected[columns], rtol=1e-8)


@pytest.mark.parametrize(
    "model",
    [
        MODELS["log"],
        MODELS["differences"],
        MODELS["conformal"],
        tsnb.Conformal(MODELS["log"]),
        Transformed(tsnb.Conformal(Regression(Ridge(), [Lags(2)])), tsnb.Scale()),
    ],
    ids=repr,
)
@pytest.mark.parametrize("how", [{}, {"dynamic": False, "refit": 2}])
def test_series_fitted_abreast_equal_each_by_itself(model, how):
    wide = pd.DataFrame(50 + np.random.default_rng(1).normal(size=(120, 5)).cumsum(axis=0), columns=list("abcde"))
    wide.loc[40:100:2, "b"], wide.loc[[60, 61], "c"], wide.loc[112, "d"] = np.nan, np.nan, -1
    data, cv = tsnb.Panel(wide, target=list(wide)), Rolling(3, 4)
    assert model.abreast
    together = tsnb.backtest(model, data, cv, levels=[90], **how)
    alone = [tsnb.backtest(model, data.select(series), cv, levels=[90], **how) for series in data.series]
    for table in ("forecasts", "fits", "failures"):
        expected = pd.concat([getattr(bt, table) for bt in alone], ignore_index=True)
        found, columns = getattr(together, table), expected.columns.drop("seconds", errors="ignore")
        pd.testing.assert_frame_equal(found[columns], expected[columns], check_dtype=False, rtol=1e-9)


def plain_benchmarks(window, history, step):
    """The six benchmarks, written as directly as possible."""
    seen, fitted = history.dropna(), window.dropna()
    target = history.index[-1] + step
    slope = (fitted.iloc[-1] - fitted.iloc[0]) / (fitted.index[-1] - fitted.index[0])
    return {
        "naive": seen.iloc[-1],
        "snaive": seen[(target - seen.index) % 4 == 0].iloc[-1],
        "drift": seen.iloc[-1] + slope * (target - seen.index[-1]),
        "mean": fitted.mean(),
        "moving average": history.iloc[-3:].mean(),
        "ewma": seen.loc[window.index[0] :].ewm(alpha=0.3, adjust=False).mean().iloc[-1],
        "class": seen.iloc[-1] + fitted.mean() * step,
    }


@pytest.mark.parametrize("seed", range(12))
def test_benchmarks_equal_their_definitions(seed):
    _, frame, cv, how = setup("definitions", seed)
    data, names = panel_of(frame), ["naive", "snaive", "drift", "mean", "moving average", "ewma", "class"]
    bt = tsnb.backtest({name: MODELS[name] for name in names}, data, cv, **how | {"refit": True})
    for (series, fold, origin, step), rows in bt.forecasts.groupby(["series", "fold", "origin", "step"]):
        values = data.select(series).to_frame()
        edges = (bt.folds[bt.folds.series == series] if "series" in bt.folds else bt.folds).set_index("fold").loc[fold]
        window = values.actual[values.time.between(edges.train_start, edges.train_end)]
        expected = plain_benchmarks(window, values.actual[values.time <= origin], step)
        assert rows.forecast.tolist() == pytest.approx([expected[model] for model in rows.model], rel=1e-10)
        assert rows.time.iloc[0] == origin + pd.Timedelta(days=step)
        if how.get("dynamic") is False:
            assert (
                step == (edges.test_start - bt.forecasts.query("series == @series and fold == @fold").origin.min()).days
            )
