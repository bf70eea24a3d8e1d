import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as sk
from toys import january, long_frame, only

import tsnb
from tsnb import Drift, Holdout, Mean, Naive, Rolling, TsnbWarning, backtest

DEFINITIONS = {
    "me": lambda y, f: np.mean(y - f),
    "mae": sk.mean_absolute_error,
    "mse": sk.mean_squared_error,
    "rmse": sk.root_mean_squared_error,
    "mdae": sk.median_absolute_error,
    "mpe": lambda y, f: 100 * np.mean((y - f) / y),
    "mape": lambda y, f: 100 * sk.mean_absolute_percentage_error(y, f),
    "smape": lambda y, f: 200 * np.mean(abs(y - f) / (abs(y) + abs(f))),
    "wape": lambda y, f: 100 * abs(y - f).sum() / abs(y).sum(),
    "r2": sk.r2_score,
}


@pytest.fixture(scope="module")
def bt():
    frame = tsnb.datasets.segments().to_frame().drop([1000, 1330, 1331]).iloc[:-2]
    frame["kind"] = np.where(frame.time.dt.day % 2, "odd", "even")
    return backtest([Naive(), Drift()], frame, Rolling(21, 3, stride=14, gap=1))


@pytest.mark.parametrize("average", ["series", "folds", "rows"])
@pytest.mark.parametrize(
    "by", [[], ["series"], ["fold"], ["origin"], ["kind"], ["weekend", "fold"], ["fold", "series"]], ids=str
)
def test_scores_equal_a_pandas_groupby(bt, by, average):
    rows = bt.forecasts.dropna().merge(bt.data.to_frame()[["series", "time", "kind"]])
    rows["weekend"] = (rows.time.dt.day_of_week >= 5).astype(int)
    keys = ["model", *by]
    within = [key for key in {"series": ["series"], "folds": ["series", "fold"], "rows": []}[average] if key not in by]
    found = bt.score(list(DEFINITIONS), by=by, average=average).sort_index()
    for name, definition in DEFINITIONS.items():
        expected = pd.Series({key: definition(part.actual, part.forecast) for key, part in rows.groupby(keys + within)})
        for levels in reversed(range(len(keys), len(keys + within))):
            expected = expected.groupby(level=list(range(levels))).mean()
        np.testing.assert_allclose(found[name], expected, rtol=1e-10)
    pd.testing.assert_series_equal(found.n, rows.groupby(keys).size(), check_names=False)


def test_mase_is_scaled_by_each_folds_own_window():
    y = np.array([1e15, 3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5])
    scores = backtest(Naive(), y, Rolling(2, 2, window=5)).score(["mase", "rmsse"], by="fold")
    for fold, stop in enumerate([8, 10]):
        changes, errors = np.diff(y[stop - 5 : stop]), y[stop : stop + 2] - y[stop - 1]
        expected = [abs(errors).mean() / abs(changes).mean(), np.sqrt((errors**2).mean() / (changes**2).mean())]
        assert scores.iloc[fold, :2].tolist() == pytest.approx(expected)
        assert tsnb.metrics.mase(y[stop : stop + 2], y[stop - 1], train=y[stop - 5 : stop]) == pytest.approx(
            expected[0]
        )


def test_series_with_an_undefined_score_are_left_out_and_counted():
    result = backtest([Naive(), Mean()], long_frame(a=[1, 2, 4], b=[3, 3, 0], c=[2, 4, 5]), Holdout(1))
    with pytest.warns(TsnbWarning, match="1 series of 3"):
        assert result.score("mape").mape.tolist() == [35, 51.25]
    assert list(result.score()) == ["mae", "rmse", "n"]


def failing_in(folds):
    def flaky(history, horizon):
        return [np.inf if len(history) in folds else 0.0] * horizon

    return flaky


def test_models_are_ranked_on_the_same_rows():
    models = {"naive": Naive(), "flaky": failing_in([4]), "dead": failing_in(range(9))}
    with pytest.warns(TsnbWarning, match="not finite"):
        result = backtest(models, [1, 2, 3, 4, 100, 101], Rolling(1, 3))
    assert result.score("mae").fillna(-1).to_numpy().tolist() == [[1, 2], [52.5, 2], [-1, 0]]
    assert result.summary().index.tolist() == ["naive", "flaky", "dead"]
    assert "1 row was dropped" in result.verdict() and "dead made no forecast" in result.verdict()
    assert len(result.compare()) == 1


def test_the_baseline_never_removes_rows():
    summary = backtest(Drift(), january([1, 2, 3, 4, 5, 6, 7, 9, 9, 12]), Rolling(1, 6)).summary("mae")
    assert summary.n.iloc[0] == 6
    assert summary.skill.iloc[0] == pytest.approx(100 * (1 - (1 + 8 / 7 + 2) / (8 + 7 + 9)))


def constant(value):
    return lambda history, horizon: [value] * horizon


@pytest.mark.parametrize(
    ("metric", "winner"),
    [
        ("me", "near"),
        ("MPE", "near"),
        ("r2", "near"),
        (sk.r2_score, "near"),
        (lambda y, f: np.mean(f - y), "near"),
        (tsnb.metrics.pinball_at(0.99), "high"),
    ],
)
def test_each_metric_knows_its_direction(metric, winner):
    models = {"low": constant(0), "near": constant(10.5), "high": constant(20)}
    assert backtest(models, [10, 9, 12] * 4, Holdout(6)).best(metric) is models[winner]


def test_summary_and_verdict():
    models = {"snaive": tsnb.SeasonalNaive(), "ar": tsnb.Linear([tsnb.Lags(13)]), "<b>": Naive()}
    result = backtest(models, tsnb.datasets.airline(), Rolling(12, 5))
    summary, scores = result.summary("mae"), result.score("mae").mae
    assert summary.index.tolist() == scores.sort_values().index.tolist()
    assert summary.best.tolist() == ["mae, rmse, mape, mase", "", ""]
    assert summary.mae_sd["ar"] == pytest.approx(result.score("mae", by="fold").mae["ar"].std())
    assert summary.in_sample_rmse["ar"] == pytest.approx(result.fits.query("model == 'ar'").rmse.mean())
    skill, p = 100 * (1 - scores["ar"] / scores["snaive"]), result.compare("mae").p_adjusted[0]
    assert result.verdict("mae") == (
        f"ar has the lowest MAE over 5 folds of 12 months ({scores['ar']:.1f}, {skill:.0f}% below the seasonal naive "
        f"forecast). Its lead over snaive is within noise (p = {p:.2f})."
    )
    assert "&lt;b&gt;" in result._repr_html_() and "&lt;b&gt;" in summary._repr_html_()


def test_the_verdict_says_when_nothing_beats_the_benchmark():
    said = backtest([Naive(), Mean()], tsnb.datasets.airline(), Holdout(12)).verdict()
    assert "Nothing beats the seasonal naive forecast" in said and "too little evidence" in said and "p =" not in said


def test_combine_keeps_each_mode():
    data, cv = january(np.arange(12) ** 2), Rolling(3, 2)
    dynamic, moving = (backtest([Naive(), Mean()], data, cv, dynamic=mode) for mode in (True, False))
    both = tsnb.combine({"a": dynamic, "b": moving})
    assert list(both.modes.items())[::2] == [("Naive (a)", "dynamic"), ("Naive (b)", "non-dynamic")]
    assert both.score("mae").mae.tolist() == [*dynamic.score("mae").mae, *moving.score("mae").mae]
    assert both.score("mae", by="step").index.get_level_values("step").tolist() == [1, 2, 3, 1, 2, 3, 1, 1]
    with pytest.raises(ValueError, match="same series and test times"):
        tsnb.combine({"a": dynamic, "b": backtest(Naive(), data, Holdout(3))})
    with pytest.raises(ValueError, match="different actual values"):
        tsnb.combine({"a": dynamic, "b": backtest(Naive(), data + 1, cv)})


@pytest.mark.parametrize("how", [{}, {"dynamic": False}, {"update_every": 3}], ids=str)
def test_evaluate_reproduces_a_backtest_from_its_table(how):
    data = tsnb.datasets.segments()
    ours = backtest([Naive(), Drift()], data, Rolling(7, 4, stride=3), levels=[80], **how)
    theirs = tsnb.evaluate(ours.forecasts.sample(frac=1, random_state=0).sort_values("model", ascending=False), data)
    for table in (lambda r: r.forecasts, lambda r: r.folds, lambda r: r.score(by="step"), lambda r: r.compare()):
        pd.testing.assert_frame_equal(table(theirs), table(ours))
    assert (theirs.verdict(), theirs.modes) == (ours.verdict(), ours.modes)
    assert theirs.summary().rmse.equals(ours.summary().rmse)


def test_evaluate_refuses_what_does_not_match_the_data():
    data = january(range(10))
    table = backtest(Naive(), data, Holdout(2)).forecasts
    assert only(tsnb.evaluate(table[["time", "forecast"]], data).score("mae")) == 1.5
    for wrong, message in [
        (table.assign(actual=0), "differ from the data"),
        (table.assign(origin=table.time), "origin"),
        (table.assign(time=pd.Timestamp("2030")), "not in the data"),
        (pd.concat([table, table]), "twice"),
    ]:
        with pytest.raises(ValueError, match=message):
            tsnb.evaluate(wrong, data)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda r: r.score("rsme"), "Did you mean 'rmse'"),
        (lambda r: r.score(by="steps"), "Did you mean 'step'"),
        (lambda r: r.score(average="fold"), "Did you mean 'folds'"),
        (lambda r: r.score("coverage"), r"levels=\[80\]"),
        (lambda r: r.score("crps"), "nine evenly spaced"),
        (lambda r: r.compare(step=99), "no step 99"),
        (lambda r: backtest(Naive, r.data), r"Naive\(\.\.\.\)"),
        (lambda r: backtest(Naive(), r.data, levels=[0.8]), "percentage"),
        (lambda r: backtest(Naive(), r.data, dynamic=False, update_every=3), "just one"),
        (lambda r: backtest(constant(1), r.data, refit=False), "plain function"),
        (lambda r: backtest(lambda history, horizon: [1], r.data), "must return 7 forecasts"),
        (lambda r: backtest(r.data, Naive()), "Models come first"),
    ],
)
def test_errors_name_the_remedy(bt, call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(bt)


@pytest.mark.parametrize("column", ["temp", "holiday", "wet", "sky"])
def test_scores_by_a_column_of_any_type(column):
    rows = tsnb.datasets.bike().original().tail(500)
    rows = rows.assign(wet=rows.hum > 0.7, sky=rows.weathersit.map("kind {}".format))
    data = tsnb.Panel(rows, time=["dteday", "hr"], target="cnt")
    bt = tsnb.backtest(tsnb.Naive(), data, tsnb.Rolling(24, 10))
    made = bt.forecasts.dropna().merge(data.to_frame()[["time", column]])
    expected = (made.actual - made.forecast).abs().groupby(made[column]).mean()
    assert bt.score("mae", by=column).mae["Naive"].to_dict() == pytest.approx(expected.to_dict())


def test_the_verdict_doubts_a_perfect_forecast():
    rows = tsnb.datasets.portal().to_frame()[["time", "actual"]]
    data = tsnb.Panel(rows.assign(change=rows.actual.diff()).dropna(), known="change")
    leaky, honest = (tsnb.Linear([tsnb.Lags([lag]), tsnb.Known("change")]) for lag in (1, 2))
    assert "looks like a leak" in tsnb.backtest(leaky, data, dynamic=False).verdict()
    assert "leak" not in tsnb.backtest(honest, data, dynamic=False).verdict()


def test_the_verdict_counts_the_series_that_a_failing_model_takes_out():
    data = tsnb.Panel(
        pd.DataFrame({"a": np.arange(20), "b": np.arange(1, 21), "c": np.arange(2, 22)}), target=list("abc")
    )
    with pytest.warns(TsnbWarning):
        bt = backtest([Drift(), tsnb.Transformed(Naive(), tsnb.Log())], data, Rolling(2, 3))
    assert "that leaves out 1 of the 3 series." in bt.verdict()


def test_evaluate_notices_swapped_arguments(bt):
    with pytest.raises(TypeError, match="forecasts comes first"):
        tsnb.evaluate(bt.data, bt.forecasts)


def test_the_verdict_says_when_a_fold_had_nothing_to_score():
    values = np.append(np.arange(20.0), [np.nan] * 2)
    assert "1 fold had no actual value" in backtest(Drift(), values, Rolling(2, 3)).verdict()
    assert "no actual value" not in backtest(Drift(), values[:-1], Rolling(2, 3)).verdict()


def test_the_verdict_keeps_its_subject_and_names_intervals_in_words():
    bt = backtest([Naive(), Mean()], tsnb.datasets.airline(), levels=[90])
    assert bt.verdict().endswith("). Nothing beats the seasonal naive forecast.") and "Its lead" in bt.verdict()
    assert "90% interval coverage" in bt.verdict("coverage")


def test_two_perfect_models_tie():
    weekly = pd.Series(np.arange(200) % 7 + 50.0, pd.date_range("2024-01-01", periods=200))
    bt = backtest([tsnb.SeasonalNaive(), tsnb.Linear([tsnb.Lags(7)])], weekly, Rolling(7, 8))
    assert bt.score("rmse").rmse.max() > 0 and "It ties with" in bt.verdict() and bt.compare().p_value.item() == 1
