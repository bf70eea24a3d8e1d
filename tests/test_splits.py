import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from toys import january, long_frame, reference

import tsnb
from tsnb import Fold, Holdout, Rolling

FOLDS = reference("folds")
EDGES = ["train_start", "train_end", "test_start", "test_end"]
MONTHS = pd.Series(0.0, pd.date_range("1749-01-31", "2021-01-31", freq="ME"))


def assert_folds(table, expected):
    assert table[EDGES].astype(str).to_dict("records") == [{edge: fold[edge] for edge in EDGES} for fold in expected]
    assert table.n_train.tolist() == [fold["n_train"] for fold in expected]


def assert_naive_scores(data, cv, series, expected):
    scores = tsnb.backtest({"naive": tsnb.Naive(), "seasonal_naive_7": tsnb.SeasonalNaive()}, data, cv).score(
        ["MAE", "MSE", "SMAPE"], by=["series", "fold"]
    )
    for k, fold in enumerate(expected):
        for model in ("naive", "seasonal_naive_7"):
            assert scores.loc[model, series, k].tolist()[:3] == pytest.approx(list(fold[model].values()), rel=1e-8)


@pytest.mark.parametrize("segment", FOLDS["etna"])
def test_etna_folds(segment):
    data, cv = tsnb.datasets.segments(), Rolling(31, 5)
    assert_folds(cv.table(data), FOLDS["etna"][segment])
    assert_naive_scores(data, cv, segment, FOLDS["etna"][segment])


def test_etna_masks_by_hand_and_by_rule():
    data, masks = tsnb.datasets.segments(), FOLDS["etna_masks"]
    placed = [Fold((m["train_start"], m["train_end"]), (m["test_start"], m["test_end"])) for m in reversed(masks)]
    for cv in (placed, Rolling(31, 3, stride=1, window=86, end=masks[-1]["test_end"])):
        assert_folds(tsnb.backtest(tsnb.Naive(), data, cv).folds, masks)
        assert_naive_scores(data, cv, "segment_a", masks)


def test_sunspot_folds():
    expected = FOLDS["sunspots"]
    train, _ = tsnb.time_split(MONTHS, 0.1)
    assert_folds(Holdout(0.1).table(MONTHS), [expected["holdout"]])
    assert_folds(Holdout(326).table(train), [expected["validation_split"]])
    assert_folds(Rolling().table(train), expected["cv_expanding"][::-1])
    assert_folds(Rolling(window="horizon", end="1993-11").table(MONTHS), expected["cv_sliding"][::-1])


def test_bike_splits():
    splits = Rolling(3000, 3, window=10000, fit_gap=48).split(np.zeros((17210, 1)))
    found = [(train[0], train[-1], test[0], test[-1]) for train, test in splits]
    assert found == [(s["train_first"], s["train_last"], s["test_first"], s["test_last"]) for s in FOLDS["bike"]]


@pytest.mark.parametrize("seed", range(30))
def test_rolling_equals_time_series_split(seed):
    rng = np.random.default_rng(seed)
    X, folds, gap = np.zeros(rng.integers(80, 200)), int(rng.integers(2, 6)), int(rng.integers(0, 5))
    size, window = (rng.choice([None, int(rng.integers(1, 12))]) for _ in range(2))
    ours = Rolling(size, folds, window=window, fit_gap=gap).split(X)
    theirs = TimeSeriesSplit(folds, test_size=size, max_train_size=window, gap=gap).split(X)
    assert [[part.tolist() for part in fold] for fold in ours] == [[part.tolist() for part in fold] for fold in theirs]


def test_grid_search_takes_dates_from_the_index():
    X = long_frame(a=range(20), b=range(20)).set_index("day")[["y"]]
    search = GridSearchCV(Ridge(), {"alpha": [0.1, 100]}, cv=Rolling(4, min_train=8)).fit(X, X.y)
    assert (search.n_splits_, search.best_params_) == (3, {"alpha": 0.1})
    ((train, test),) = Holdout(start="2024-01-19").split(X)
    assert (len(train), test.tolist()) == (36, [18, 19, 38, 39])


def test_min_train_and_partial():
    table = Rolling(4, stride=3, min_train=5, partial=True).table(range(16))
    assert list(zip(table.test_start, table.test_end, strict=True)) == [(6, 9), (9, 12), (12, 15), (15, 15)]


def test_holdout_size_from_start():
    row = Holdout(3, start="2024-01-06", gap=1, fit_gap=1, window=2).table(january(range(10))).iloc[0]
    assert [row[edge].day for edge in EDGES] == [2, 3, 6, 8]


def test_a_share_is_rounded_down_without_float_error():
    assert [Holdout(share).table(range(100)).n_test[0] for share in (0.29, 0.299)] == [29, 29]


def test_series_cut_from_their_own_ends():
    table = Rolling(2, 2, align="series").table(long_frame(a=range(10), b=range(6)))
    assert list(zip(table.series, table.test_end.dt.day, table.n_train, strict=True)) == [
        ("a", 8, 6), ("a", 10, 8), ("b", 4, 2), ("b", 6, 4),
    ]  # fmt: skip


@pytest.mark.parametrize("freq", ["D", "B", "h"])
def test_whole_months(freq):
    data = pd.Series(1.0, pd.date_range("2023-06-01", "2024-04-10", freq=freq))
    bt = tsnb.backtest(tsnb.Naive(), data, Rolling("1MS", 3, partial=True))
    months = data.index[data.index >= "2024"]
    assert bt.forecasts.time.tolist() == months.tolist()
    assert bt.forecasts.fold.tolist() == (months.month - 1).tolist()
    assert Rolling("1MS", 3).table(data).test_start.dt.month.tolist() == [1, 2, 3]


def test_durations_as_windows_and_gaps():
    data = pd.Series(1.0, pd.date_range("2022-01-01", "2024-03-31"))
    table = Rolling("1MS", 2, window="365D", gap="1W").table(data)
    assert (table.n_train.tolist(), table.n_test.tolist()) == ([365, 365], [29, 31])
    assert (table.test_start - table.train_end).dt.days.tolist() == [8, 8]
    assert Rolling("1YS", 2).table(tsnb.datasets.portal()).n_test.tolist() == [12, 12]
    assert Holdout("2MS", start="2024-01").table(data).n_test[0] == 60


@pytest.mark.parametrize(("end", "hours"), [("2024-04-02", 23), ("2024-10-29", 25)])
def test_daily_folds_keep_their_time_of_day(end, hours):
    data = pd.Series(1.0, pd.date_range(end=f"{end} 05:00", periods=400, freq="h", tz="Europe/Berlin"))
    for day in ("1D", pd.Timedelta(days=1)):
        table = Rolling(day, 5).table(data)
        assert set(table.test_start.dt.hour) == {6}
        assert sorted(table.n_test) == sorted([24, 24, 24, 24, hours])
    assert set(Rolling(6, 5, stride="1D").table(data).test_end.dt.hour) == {5}
    assert set(Rolling("24h", 5).table(data).n_test) == {24}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Rolling(5, 3), r"at least 16 steps, and the data have 12\. Use folds=2, or horizon=3"),
        (lambda: Rolling(1, 10**12), "Use folds=11"),
        (lambda: Holdout(12), "Use size=11"),
        (lambda: Holdout(start="2023-01-01"), "nothing to train on"),
        (lambda: Holdout(start="2025-01-01"), "nothing to test"),
        (lambda: Holdout(5, start="2024-01-09"), "Use size=4"),
        (lambda: Holdout(start="soon"), "not a time of these data"),
        (lambda: Holdout(0.01), "less than one step"),
        (lambda: Holdout(2.5), "not a size"),
        (lambda: Rolling("fortnight"), "not a size"),
        (lambda: Rolling(2, gap=-1), "not a size"),
        (lambda: Rolling(2, 2, end="2024-02-01"), "outside the data"),
        (lambda: Rolling(2, align="serie"), "Did you mean 'series'"),
        (lambda: [Fold(("2024-01-01", "2024-01-05"), ("2024-01-05", "2024-01-07"))], "times that it trains on"),
        (lambda: [Fold(("2024-01-01", "2024-01-05"), ("2024-01-06", "2024-01-13"))], "aren't in the data"),
        (lambda: 5, r"Rolling\(folds=5\)"),
    ],
)
def test_errors_name_the_remedy(make, message):
    with pytest.raises((ValueError, TypeError), match=message):
        tsnb.backtest(tsnb.Naive(), january(range(12)), make())


def test_a_long_test_may_not_run_past_the_end():
    with pytest.raises(ValueError, match="Use size=99"):
        Holdout(100, start=101).table(range(200))


def test_billions_of_rows_are_refused():
    with pytest.raises(ValueError, match="over the limit"):
        tsnb.backtest(tsnb.Naive(), np.zeros(200_000), Rolling(50_000, 100_000, stride=1))


@pytest.mark.parametrize(
    ("size", "step", "steps"),
    [
        ("2 years", "QS", 8),
        ("2Y", "MS", 24),
        ("1 quarter", "ME", 3),
        ("6M", "MS", 6),
        ("1 month", "D", 31),
        ("2 weeks", "D", 14),
        ("3 business days", "B", 3),
        ("1 day", "h", 24),
        ("24H", "h", 24),
        ("90 minutes", "30min", 3),
    ],
)
def test_durations_in_words_and_in_old_aliases(size, step, steps):
    data = pd.Series(0.0, pd.date_range(end="2024-01-31", periods=100, freq=step))
    assert tsnb.backtest(tsnb.Naive(), data, Holdout(size)).folds.n_test.item() == steps
