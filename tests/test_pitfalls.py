"""Small inputs that backtesting tools are known to get wrong, with answers worked out by hand."""

import random
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from toys import FirstFeature, errors, january, long_frame, only

import tsnb
from tsnb import Holdout, Known, Lags, Mean, Naive, Panel, Regression, Rolling, TsnbWarning, Window, backtest

DAYS = np.arange(1, 13)


def forecasts(bt):
    return bt.forecasts.forecast.tolist()


def days(column):
    return column.dt.strftime("%m-%d").tolist()


def test_a_scaler_sees_only_its_fold():
    model = tsnb.Transformed(Regression(DummyRegressor(strategy="constant", constant=1), Lags(1)), tsnb.Scale("minmax"))
    bt = backtest(model, january([10, 20, 30, 40, 50, 60, 110, 210]), Rolling(2, 2))
    assert (forecasts(bt), only(bt.score("mae"))) == ([40, 40, 60, 60], 57.5)


@pytest.mark.parametrize("last", [50, 500])
def test_windows_end_before_their_row(last):
    table = tsnb.feature_table(january([4, 8, 6, 12, 10, last]), [Window(3), Window(None)], warm_up=True)
    np.testing.assert_allclose(table.mean_3, [np.nan, np.nan, np.nan, 6, 26 / 3, 28 / 3])
    np.testing.assert_allclose(table.mean_all, [np.nan, 4, 6, 6, 7.5, 8])


@pytest.mark.parametrize("later", [[2, 8], [999, 999]])
def test_a_past_column_is_hidden_after_the_origin(later):
    frame = january([6, 10, 8, 12, 14, 18, 4, 16]).to_frame("y").assign(x=[3, 5, 4, 6, 7, 9, *later])
    data = Panel(frame, past="x")
    assert forecasts(backtest(Regression(FirstFeature(2), Lags([2], column="x")), data, Holdout(2))) == [14, 18]
    for feature in (Known("x"), Lags([0], column="x"), Lags([1], column="x"), Window(2, column="x")):
        with pytest.raises(ValueError, match="'x' is known only up to the origin"):
            backtest([Naive(), tsnb.Linear([feature])], data, Holdout(2))


def test_tuning_stays_out_of_the_test():
    model = tsnb.Tuned(tsnb.MovingAverage(1), {"window": [1, 2]}, Rolling(1, 2), metric="mae")
    bt = backtest(model, january([10, 20] * 4 + [20, 20]), Holdout(2), dynamic=False)
    assert (bt.tuning.score.tolist(), bt.tuning.chosen.tolist()) == ([10, 5], [False, True])
    assert (forecasts(bt), only(bt.score("mae"))) == ([15, 20], 2.5)


@pytest.mark.parametrize(("mode", "expected"), [("dynamic", [11, 11, 11]), ("non-dynamic", [11, 14, 18])])
def test_modes_differ_and_are_labelled(mode, expected):
    bt = backtest(
        Regression(FirstFeature(), Lags(1)), january([5, 7, 9, 11, 14, 18, 23]), Holdout(3), dynamic=mode == "dynamic"
    )
    assert forecasts(bt) == expected
    assert f" {mode}" in repr(bt) and f">{mode}<" in bt._repr_html_() and bt.summary()["mode"].iloc[0] == mode


def test_the_last_fold_ends_on_the_last_observation():
    assert errors(backtest(Naive(), january(DAYS**2), Rolling(4, 2))) == [9, 20, 33, 48, 17, 36, 57, 80]


@pytest.mark.parametrize(("window", "starts", "expected"), [(None, [1, 1, 1], [5, 6, 7]), (4, [1, 2, 3], [5, 7, 9])])
def test_expanding_and_sliding(window, starts, expected):
    bt = backtest(Mean(), january(2 * DAYS[:7]), Rolling(1, 3, window=window))
    assert (bt.folds.train_start.dt.day.tolist(), forecasts(bt)) == (starts, expected)


def test_lags_do_not_jump_over_a_missing_date():
    table = tsnb.feature_table(january(10 * DAYS[:7]).drop("2024-01-04"), Lags(2))
    np.testing.assert_array_equal(table[["lag_1", "lag_2"]][-3:], [[np.nan, 30], [50, np.nan], [60, 50]])


@pytest.mark.parametrize("february", [15, 14])
def test_mid_month_stamps(february):
    data = pd.Series(5 * DAYS[:8], [pd.Timestamp(2024, m, february if m == 2 else 15) for m in range(1, 9)])
    bt = backtest(Naive(), data, Holdout(2))
    assert (days(bt.forecasts.time), errors(bt)) == (["07-15", "08-15"], [5, 10])
    assert days(tsnb.fit(Naive(), data).forecast(1).forecasts.time) == ["09-15"]


def test_business_days():
    data = pd.Series(range(101, 111), pd.bdate_range("2024-03-04", periods=10).to_numpy())
    bt = backtest(Naive(), data, Rolling(3, 2))
    assert (bt.forecasts.time.dt.day.tolist(), forecasts(bt)) == ([8, 11, 12, 13, 14, 15], [104] * 3 + [107] * 3)
    assert tsnb.feature_table(data, Lags(1)).set_index("time").lag_1["2024-03-11"] == 105


def test_declared_holidays():
    freq = pd.offsets.CustomBusinessDay(holidays=["2024-12-25", "2025-01-01"])
    wide = pd.DataFrame({"A": DAYS[:10], "B": 10 * DAYS[:10]}, pd.date_range("2024-12-19", periods=10, freq=freq))
    data = Panel(wide, target=["A", "B"], freq=freq)
    bt = backtest(Naive(), data, Rolling(3, 2))
    assert days(bt.forecasts.time)[:6] == ["12-26", "12-27", "12-30", "12-31", "01-02", "01-03"]
    assert (bt.score("mae", by="series").mae.tolist(), only(bt.score("mae"))) == ([2, 20], 11)
    assert tsnb.feature_table(data, Lags(1)).set_index(["series", "time"]).lag_1["A", "2024-12-26"] == 4


def test_weeks_keep_their_weekday():
    data = pd.Series(7 * DAYS[:8], pd.date_range("2024-01-03", periods=8, freq="7D").to_numpy())
    assert errors(backtest(Naive(), data, Holdout(2))) == [7, 14]
    assert days(tsnb.fit(Naive(), data).forecast(2).forecasts.time) == ["02-28", "03-06"]


def test_a_duplicate_is_named():
    frame = long_frame(A=[5, 6, 7, 8, 10], B=DAYS[:5])
    frame = pd.concat([frame, frame.iloc[[2]].assign(y=9)])
    with pytest.raises(ValueError, match="'A' has 2 rows for 2024-01-03"):
        backtest(Naive(), frame, Holdout(2))
    assert errors(backtest(Naive(), frame.groupby(["id", "day"]).sum(), Holdout(2)))[:2] == [-8, -6]


def test_row_order_does_not_matter():
    assert errors(backtest(Naive(), january(10 * DAYS[:6]).iloc[[3, 0, 5, 2, 4, 1]], Holdout(2))) == [10, 20]


def test_late_starters_and_early_enders():
    frame = long_frame(whole=DAYS[:10], late=[np.nan] * 6 + [7, 8, 9, 10], early=DAYS[:7]).dropna()
    with pytest.warns(TsnbWarning, match="too short") as caught:
        bt = backtest(Naive(), frame, Rolling(2, 3))
    assert len(caught) == 1
    assert bt.failures[["series", "fold"]].to_numpy().tolist() == [["late", 0], ["late", 1]]
    assert bt.score("mae", by="series").n.tolist() == [3, 2, 6]
    with pytest.warns(TsnbWarning, match="too short"):
        assert forecasts(backtest(Mean(), frame, Rolling(2, 3), refit=False))[3:5] == [7.5, 7.5]


def test_filled_targets_are_never_scored():
    bt = backtest(Naive(), january([10, 12, np.nan, 16, 18, 20, np.nan, 26]), Holdout(3))
    assert (forecasts(bt), bt.score("mae").iloc[0].tolist()) == ([18] * 3, [5, 2])


def test_a_missing_covariate_is_pointed_out():
    frame = january(3 * DAYS[:8] + 1).to_frame("y").assign(x=[1, 2, 3, 4, 5, 6, np.nan, 8])
    with pytest.warns(TsnbWarning, match="'x' is missing at 2024-01-07"):
        bt = backtest([tsnb.Linear([Known("x")]), Naive()], Panel(frame, known="x"), Holdout(2))
    assert bt.failures.model.tolist() == ["Linear"] and bt.score("mae").n.tolist() == [0, 2]
    filled = backtest(tsnb.Linear([Known("x")]), Panel(frame.ffill(), known="x"), Holdout(2))
    assert forecasts(filled) == pytest.approx([19, 25])


def test_mape_with_zero_actuals():
    with pytest.warns(TsnbWarning, match="2024-01-05 and 2024-01-07"):
        scores = backtest(Naive(), january([8, 9, 11, 10, 0, 20, 0, 5]), Holdout(4)).score(["mae", "mape"])
    assert only(scores) == 8.75 and scores.mape.isna().all()
    assert only(backtest(Naive(), january([8, 9, 11, 10, 8, 20, 10, 5]), Holdout(4)).score("mape")) == 43.75


def test_pool_within_a_series_then_average():
    bt = backtest(Naive(), long_frame(A=[10, 10, 10, 11, 18], B=[5, 5, 5, 8, 11]), Rolling(1, 2))
    assert [bt.score("rmse", by=by).rmse.tolist() for by in (None, "series", "fold")] == [[4], [5, 3], [2, 5]]


@pytest.mark.parametrize(
    ("refit", "folds", "expected"),
    [(2, [0, 2, 4], [5, 5, 7, 7, 9]), (True, [0, 1, 2, 3, 4], [5, 6, 7, 8, 9]), (False, [0], [5] * 5)],
)
@pytest.mark.parametrize("model", [Mean(), Regression(DummyRegressor(), tsnb.Trend())], ids=repr)
def test_refit_every_n_folds(model, refit, folds, expected):
    bt = backtest(model, january(2 * DAYS[:9]), Rolling(1, 5), refit=refit)
    assert (bt.fits.fold.tolist(), forecasts(bt), bt.forecasts.time.dt.day.tolist()) == (
        folds,
        expected,
        [5, 6, 7, 8, 9],
    )


def test_too_few_errors_for_a_conformal_level():
    fitted = tsnb.fit(tsnb.Conformal(Naive()), january([50, 51, 49, 52, 48, 53]))
    with pytest.warns(TsnbWarning, match="needs 19 errors.*only 5 exist"):
        row = fitted.forecast(1, levels=[50, 80, 95]).forecasts.iloc[0]
    assert row[["q0.25", "q0.75", "q0.1", "q0.9"]].tolist() == [50, 56, 48, 58]
    assert row[["q0.025", "q0.975"]].isna().all()
    assert fitted.forecast(1, levels=[50]).forecasts["q0.75"][0] == 56


def test_crossing_quantiles():
    data = pd.Series([9, 10, 12, 13, 11, 12], pd.date_range("2023-12-31", periods=6))
    table = pd.DataFrame(
        [(8, 10, 12), (11, 10, 14), (9, 13, 12), (15, 12, 9), (7, 9, 11)], columns=["q0.1", "q0.5", "q0.9"]
    )
    with pytest.warns(TsnbWarning, match="crossed in 3 rows"):
        bt = tsnb.evaluate(table.assign(time=data.index[1:], forecast=table["q0.5"]), data)
    assert bt.forecasts[table.columns][1:4].to_numpy().tolist() == [[10, 11, 14], [9, 12, 13], [9, 12, 15]]
    assert bt.score(["coverage", "width"]).iloc[0].tolist() == pytest.approx([80, 4.4, 5])


def test_a_failure_is_shown_not_replaced():
    def fussy(history, horizon):
        if (history == 0).any():
            raise ArithmeticError("a zero")
        return [history.iloc[-1]] * horizon

    with pytest.warns(TsnbWarning, match="a zero"):
        bt = backtest(fussy, long_frame(A=DAYS[:6], B=[4, 5, 6, 0, 8, 9]), Rolling(1, 3))
    assert bt.failures.to_numpy().tolist() == [["fussy", "B", fold, "ArithmeticError: a zero"] for fold in (1, 2)]
    assert bt.score("mae", by="series").to_numpy().tolist() == [[1, 3], [6, 1]]
    with pytest.raises(ArithmeticError, match="a zero"):
        backtest(fussy, [0, 1, 2], Holdout(1))


class Yesterday:
    def fit(self, history):
        pass

    def predict(self, history, horizon):
        return history.to_numpy()[-24:][:horizon]


@pytest.mark.parametrize(
    "model",
    [tsnb.SeasonalNaive(), Regression(FirstFeature(), Lags([24])), Yesterday()],
    ids=["benchmark", "regression", "own"],
)
def test_many_folds_do_not_pile_up_copies(model):
    data = pd.Series(np.arange(20_000) % 24, pd.date_range("2024-01-01", periods=20_000, freq="h"))
    backtest(model, data, Holdout(1))  # imports are not the data's memory
    tracemalloc.start()
    bt = backtest(model, data, Rolling(1, 5000), refit=False)
    found, peak = (len(bt.forecasts), only(bt.score("mae"))), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == (5000, 0) and peak < 50e6


def test_parallel_runs_finish_or_say_why_not():
    class Local:
        def __init__(self, fails_on=None):
            self.fails_on = fails_on

        def fit(self, history):
            if history.index[-1].day == self.fails_on:
                raise RuntimeError("not today")

        def predict(self, history, horizon):
            return [history.iloc[-1]] * horizon

    for _ in range(3):
        assert errors(backtest(Local(), january(DAYS), Rolling(2, 4), jobs=2)) == [1, 2] * 4
    with pytest.warns(TsnbWarning):
        failures = backtest(Local(8), january(DAYS), Rolling(2, 4), jobs=2).failures
    assert failures[["fold", "error"]].to_numpy().tolist() == [[2, "RuntimeError: not today"]]


@pytest.mark.parametrize("jobs", [1, 2])
def test_workers_do_not_change_the_answer(jobs):
    class Noisy:
        def __init__(self):
            self.random = random.Random(7)

        def fit(self, history):
            self.noise = self.random.random()

        def predict(self, history, horizon):
            return [history.iloc[-1] + self.noise] * horizon

    noise = random.Random(7).random()
    assert forecasts(backtest(Noisy(), january(DAYS), Rolling(2, 4), jobs=jobs)) == [
        d + noise for d in (4, 4, 6, 6, 8, 8, 10, 10)
    ]


def test_inputs_and_earlier_results_are_left_alone():
    def vandal(history, horizon):
        history.iloc[:] = -1
        return [0] * horizon

    order = np.array([3, 1, 2, 5, 4, 6])
    frame = pd.DataFrame({"day": [pd.Timestamp(2024, 1, d) for d in order], "y": 2 * order}, range(10, 16))
    copy = frame.copy(deep=True)
    naive, mean = backtest(Naive(), frame, Holdout(2)), backtest([vandal, Mean()], frame, Holdout(2))
    pd.testing.assert_frame_equal(frame, copy)
    frame.loc[:, "y"] = 0
    assert (forecasts(naive), only(naive.score("mae")), forecasts(mean)[2:]) == ([8, 8], 3, [5, 5])
