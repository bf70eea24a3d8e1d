import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from toys import LastPlusMean, window_median

import tsnb
from tsnb import Holdout, Lags, Regression, Rolling, Tuned, backtest
from tsnb.design import Design

AIRLINE = tsnb.datasets.airline()
RIDGE, ALPHAS = Regression(Ridge(), [Lags(13)]), {"alpha": [1, 1e3, 1e5]}


def test_equals_scikit_learns_grid_search():
    tuning = tsnb.fit(Tuned(RIDGE, ALPHAS, Rolling(12, 4), dynamic=False, average="folds"), AIRLINE).tuning
    table = tsnb.feature_table(AIRLINE, [Lags(13)])
    search = GridSearchCV(Ridge(), ALPHAS, cv=TimeSeriesSplit(4, test_size=12), scoring="neg_root_mean_squared_error")
    results = search.fit(table.iloc[:, 3:], table.actual).cv_results_
    np.testing.assert_allclose(tuning.score, -results["mean_test_score"])
    np.testing.assert_allclose(tuning.fold_2, -results["split2_test_score"])
    assert tuning.alpha[tuning.chosen].item() == search.best_params_["alpha"]


def test_by_default_it_rehearses_the_outer_task():
    how = {"update_every": 2}
    tuning = backtest(Tuned(RIDGE, ALPHAS), AIRLINE, Holdout(6, gap=2), **how).tuning
    inner = backtest(RIDGE, tsnb.time_split(AIRLINE, 8)[0], Rolling(6, 3, gap=2), **how)
    assert tuning.loc[0, ["fold_0", "fold_1", "fold_2"]].tolist() == pytest.approx(
        inner.score("rmse", by="fold").rmse.tolist()
    )


@pytest.mark.parametrize(
    "cv",
    [None, Holdout(12), Rolling(window="horizon", folds=2), [tsnb.Fold(("1949", "1955"), ("1956", "1956"))]],
    ids=repr,
)
@pytest.mark.parametrize("dynamic", [True, False])
def test_the_test_values_never_change_the_choice(cv, dynamic):
    frame = AIRLINE.to_frame()
    noisy = frame.assign(actual=frame.actual.where(frame.time < "1959", np.random.default_rng(0).normal(size=144)))
    a, b = (backtest(Tuned(RIDGE, ALPHAS, cv), data, Holdout(24), dynamic=dynamic) for data in (frame, noisy))
    pd.testing.assert_frame_equal(a.tuning, b.tuning, check_exact=True)
    winner = Regression(Ridge(a.tuning.alpha[a.tuning.chosen].item()), [Lags(13)])
    assert a.forecasts.forecast.equals(backtest(winner, frame, Holdout(24), dynamic=dynamic).forecasts.forecast)


def test_a_failing_candidate_is_recorded_and_tables_are_shared(monkeypatch):
    built, original = [], Design.__init__
    monkeypatch.setattr(Design, "__init__", lambda self, *a: built.append(a) or original(self, *a))
    model = Regression(GradientBoostingRegressor(n_estimators=5), [Lags(12)])
    bt = backtest(Tuned(model, {"max_features": ["auto", "sqrt", None]}), AIRLINE, Rolling(12, 2), jobs=1)
    assert bt.tuning.score.isna().tolist() == [True, False, False] * 2 and "max_features" in bt.tuning.error[0]
    assert bt.tuning.max_features.tolist()[:3] == ["auto", "sqrt", None]
    assert bt.failures.empty and len(built) == 1
    assert bt.summary().validation.iloc[0] == pytest.approx(bt.tuning.score[bt.tuning.chosen].mean())
    assert bt.summary().parameters.iloc[0].startswith("max_features=")


def test_a_leaking_candidate_is_never_chosen():
    grid = {"features": [[Lags([1], column="rodents")], [Lags([6], column="rodents")]]}
    tuning = backtest(Tuned(tsnb.Linear(), grid), tsnb.datasets.portal(), Holdout(6)).tuning
    assert tuning.chosen.tolist() == [False, True] and "after the origin" in tuning.error[0]


@pytest.mark.parametrize(("pool", "searches"), [(False, 4), (True, 1)])
def test_many_series(pool, searches):
    bt = backtest(Tuned(Regression(Ridge(), [Lags(7)], pool=pool), ALPHAS), tsnb.datasets.segments(), Holdout(7))
    assert (bt.tuning.chosen.sum(), len(bt.fits), len(bt.forecasts)) == (searches, searches, 28)


@pytest.mark.parametrize(
    ("model", "grid"),
    [
        (window_median, {"shift": [0, 200]}),
        (LastPlusMean(), {"weight": [5, 0]}),
        (tsnb.Transformed(RIDGE, tsnb.Log()), {"estimator__alpha": [1e6, 1e-3]}),
        (tsnb.Conformal(tsnb.EWMA(0.5)), {"alpha": [7, 0.3]}),
        (tsnb.ARIMA((0, 1, 0)), {"seasonal_order": [None, (0, 1, 0, 12)]}),
        (tsnb.Prophet(), {"yearly_seasonality": [False, True]}),
    ],
    ids=["function", "class", "nested", "invalid value", "arima", "prophet"],
)
def test_any_model_can_be_tuned(model, grid):
    assert backtest(Tuned(model, grid, Holdout(12)), AIRLINE, Holdout(12)).tuning.chosen.tolist() == [False, True]


def test_a_misspelt_parameter():
    with pytest.raises(ValueError, match="Did you mean 'alpha'"):
        Tuned(RIDGE, {"alhpa": [1]})
    with pytest.raises(ValueError, match="list of values"):
        Tuned(RIDGE, {"alpha": 1})


@pytest.mark.slow
def test_the_sunspot_study(outside_data):
    """On a small grid and few trees, to be quick."""
    data = pd.read_csv(outside_data / "Sunspots.csv", index_col=0)
    features = [
        tsnb.Calendar("month", "year"),
        *map(tsnb.Cycle, range(60, 289, 12)),
        Lags(120),
        Lags(range(132, 241, 12)),
    ]
    default = Regression(GradientBoostingRegressor(n_estimators=8, learning_rate=0.4, max_features="sqrt"), features)
    grid = {"max_depth": [2, 5]}
    inner = {"hold-out": Holdout(326), "expanding": Rolling(folds=5), "sliding": Rolling(folds=5, window="horizon")}
    models = {"default": default} | {name: Tuned(default, grid, cv) for name, cv in inner.items()}
    bt = backtest(models, data, Rolling(120, 5), jobs=1)
    assert bt.failures.empty and bt.score(["rmse", "mae", "r2"], by="fold").notna().sum().tolist() == [20] * 4
    assert bt.tuning.groupby("model").chosen.sum().tolist() == [5, 5, 5]
    assert bt.verdict().startswith(f"{bt.score('rmse').rmse.idxmin()} has the lowest RMSE over 5 folds of 120 months")
    winner = tsnb.Conformal(bt.best(), Rolling(120, 5))
    outlook = tsnb.fit(winner, data, jobs=1).forecast(120, levels=[80]).forecasts
    assert outlook.time.iloc[-1] == pd.Timestamp("2031-01-31") and (outlook["q0.1"] < outlook["q0.9"]).all()


def test_features_and_transforms_have_parameters_too():
    def model(lags, lag):
        return tsnb.Transformed(tsnb.Linear([tsnb.Trend(), tsnb.Lags(lags)]), tsnb.Log(), tsnb.Difference(lag))

    data, inner = tsnb.datasets.airline(), tsnb.Rolling(12, 2)
    found = tsnb.fit(tsnb.Tuned(model(1, 1), {"lags": [2, 13], "lag": [1, 12]}, inner), data).tuning
    by_hand = tsnb.backtest([model(row.lags, row.lag) for row in found.itertuples()], data, inner)
    assert found.score.tolist() == pytest.approx(by_hand.score("rmse").rmse.tolist())
    assert found.score.nunique() == 4
