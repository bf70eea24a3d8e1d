"""`find_leaks` catches each common leak, and passes its correct counterpart."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.preprocessing import MinMaxScaler, StandardScaler

import tsnb
from tsnb import Panel, TsnbWarning, find_leaks
from tsnb.leaks import reproducing

pytestmark = pytest.mark.filterwarnings("error")
ROLES = {"time": "day", "target": "y", "known": "price", "past": ["rain", "sky"]}


def one_series(seed=0, holes=False):
    rng, days = np.random.default_rng(seed), pd.date_range("2023-01-01", periods=200)
    frame = pd.DataFrame({"day": days, "y": rng.poisson(20, 200) + 1, "price": rng.uniform(1, 2, 200)})
    frame = frame.assign(rain=rng.gamma(1, 2, 200), sky=rng.choice(["sun", "cloud"], 200))
    return frame.assign(y=frame.y.mask(frame.index.isin([30, 31, 32, 150]))) if holes else frame


def weekday(f):
    return f.day.dt.day_of_week


LEAKY = {  # each with how far ahead it looks, where that is one number
    "standard scaling": (lambda f: StandardScaler().fit_transform(f[["y"]].shift(1))[:, 0], None),
    "min-max scaling": (lambda f: MinMaxScaler().fit_transform(f[["rain"]].shift(1))[:, 0], None),
    "dividing by the maximum": (lambda f: f.y.shift(1) / f.y.max(), 198),
    "scaling a long lag": (lambda f: StandardScaler().fit_transform(f[["y"]].shift(28))[:, 0], None),
    "encoding a lag": (lambda f: f.y.shift(1).groupby(weekday(f)).transform("mean"), None),
    "less the minimum": (lambda f: f.y.shift(1) - f.y.min(), None),
    "less the median": (lambda f: f.y.shift(1) - f.y.median(), None),
    "clipping at a quantile": (lambda f: f.y.shift(1).clip(upper=f.y.quantile(0.95)), None),
    "ranks": (lambda f: f.y.rank().shift(1), None),
    "quantile bins": (lambda f: pd.qcut(f.rain, 4).shift(1), None),
    "detrending": (lambda f: np.polyval(np.polyfit(f.index, f.y.fillna(0), 1), f.index), 199),
    "centred window": (lambda f: f.y.rolling(7, center=True).mean(), 3),
    "centred, shifted too little": (lambda f: f.y.rolling(7, center=True).max().shift(1), 2),
    "unshifted window": (lambda f: f.y.rolling(7).mean(), 0),
    "unshifted minimum": (lambda f: f.y.expanding().min(), 0),
    "unshifted smoothing": (lambda f: f.y.ewm(alpha=0.1).mean(), 0),
    "difference": (lambda f: f.y.diff(), 0),
    "today's rain": (lambda f: f.rain > 1, 0),
    "today's sky": (lambda f: f.sky.str.upper(), 0),
    "missing flag": (lambda f: f.y.isna(), 0),
    "on Sundays only": (lambda f: f.y.where(weekday(f) == 6, 0), 0),
    "negative shift": (lambda f: f.y.shift(-1), 1),
    "long negative shift": (lambda f: f.rain.shift(-28), 28),
    "back-filled holes": (lambda f: f.y.bfill().shift(1), None),
    "back-filled lag": (lambda f: f.y.shift(1).bfill(), None),
    "back-filled warm-up": (lambda f: f.y.shift(1).rolling(60, min_periods=50).mean().bfill(), None),
    "back-filled expanding mean": (lambda f: f.y.shift(1).expanding(30).mean().bfill(), None),
    "interpolation": (lambda f: f.y.interpolate().shift(1), None),
    "mean imputation": (lambda f: f.y.shift(1).fillna(f.y.mean()), 199),
    "target encoding": (lambda f: f.groupby(weekday(f)).y.transform("mean"), None),
    "the month's total": (lambda f: f.groupby(f.day.dt.month).y.transform("sum"), None),
}
CLEAN = {
    "lag": lambda f: f.y.shift(1),
    "shifted window": lambda f: f.y.shift(1).rolling(7).mean(),
    "left-closed window": lambda f: f.rolling("7D", on="day", closed="left").y.std(),
    "shifted skew": lambda f: f.y.shift(1).rolling(20).skew(),
    "centred, shifted enough": lambda f: f.y.rolling(7, center=True).mean().shift(4),
    "shifted smoothing": lambda f: f.y.ewm(alpha=0.1).mean().shift(1),
    "shifted difference": lambda f: f.y.diff().shift(1),
    "expanding scaling": lambda f: ((f.y - f.y.expanding().mean()) / f.y.expanding().std()).shift(1),
    "expanding ranks": lambda f: f.y.expanding().rank().shift(1),
    "fixed scaling": lambda f: np.log(f.y.shift(1)) / 100,
    "forward fill": lambda f: f.y.ffill().shift(1),
    "constant fill": lambda f: f.y.shift(1).fillna(0),
    "expanding target encoding": lambda f: f.groupby(weekday(f)).y.transform(lambda y: y.shift().expanding().mean()),
    "last month's total": lambda f: (f.day.dt.month - 1).map(f.groupby(f.day.dt.month).y.sum()),
    "yesterday's rain": lambda f: f.rain.shift(1),
    "yesterday's sky": lambda f: f.sky.shift(1),
    "calendar": lambda f: f.day.dt.day_name(),
    "tomorrow's known price": lambda f: f.price.shift(-1),
    "scaled known price": lambda f: f.price / f.price.mean(),
}


@pytest.mark.parametrize("holes", [pytest.param(False, marks=pytest.mark.slow), True])
@pytest.mark.parametrize("dropping", [False, True])
def test_no_miss_and_no_false_alarm(holes, dropping):
    def prepare(f):
        made = f.assign(**{name: make for name, (make, _) in LEAKY.items()}, **CLEAN)
        return made[:2:-1].reset_index(drop=True) if dropping else made

    leaks = find_leaks(one_series(int(dropping), holes), prepare, **ROLES).set_index("column")
    assert list(leaks) == ["kind", "detail"]
    assert leaks.index.tolist() == list(LEAKY)
    for name, (_, ahead) in LEAKY.items():
        if ahead is not None and not dropping:
            assert f"Looks {ahead} step" in leaks.detail[name], name
    assert leaks.kind[["difference", "negative shift", "standard scaling", "target encoding"]].tolist() == [
        "same step",
        "looks ahead",
        "whole series",
        "whole series",
    ]


@pytest.mark.parametrize(
    ("prepare", "expected"),
    [
        (lambda f: f, []),
        (lambda f: f.assign(y=np.log(f.y), rain=f.rain * 2), []),
        (lambda f: f.ffill(), []),
        (lambda f: f.dropna()[::-1], []),
        (lambda f: f.assign(lag=f.y.shift(1)).dropna()[["lag", "price"]], []),
        (lambda f: f.set_index("day").asfreq("D").ffill(), []),
        (lambda f: pd.get_dummies(f.assign(sky=f.sky.shift(1))), []),
        (lambda f: f.assign(y=f.y / f.y.max()), ["y"]),
        (lambda f: f.assign(y=f.y.interpolate()), ["y"]),
        (lambda f: f.set_index("day").asfreq("D").bfill(), ["y", "rain", "sky"]),
        (lambda f: f.assign(lead=f.y.shift(-2)).dropna()[["lead", "price"]], ["lead"]),
        (lambda f: f.assign(price=f.price * f.y), ["price"]),
        (lambda f: f.y.rolling(3).mean().rename("smooth"), ["smooth"]),
        (lambda f: f[f.y < f.y.quantile(0.9)], ["(rows)"]),
    ],
)
def test_preparations_that_reshape_the_frame(prepare, expected):
    frame = one_series(holes=True).drop([70, 71])
    before = frame.copy()
    assert find_leaks(frame, prepare, **ROLES).column.tolist() == expected
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize("as_panel", [False, True])
def test_many_series_in_any_order(as_panel):
    frame = pd.concat([one_series(n)[10 * n : 200 - 5 * n].assign(shop=f"s{n}") for n in range(3)]).sample(
        frac=1, random_state=0
    )

    def prepare(f):
        f = f.sort_values(["shop", "day"], ignore_index=True)
        by_shop = f.groupby("shop").y
        f["lag"], f["across shops"], f["shop mean"] = by_shop.shift(1), f.y.shift(1), by_shop.transform("mean")
        f["window"] = by_shop.transform(lambda y: y.shift(1).rolling(5).std())
        f["all shops today"] = f.groupby("day").y.transform("sum")
        return pd.get_dummies(f, columns=["shop"])

    roles = ROLES | {"series": "shop"}
    leaks = find_leaks(Panel(frame, **roles), prepare) if as_panel else find_leaks(frame, prepare, **roles)
    assert leaks.column.tolist() == ["across shops", "shop mean", "all shops today"]


def test_prepare_gets_the_data_as_they_were_given():
    indexed = one_series().set_index("day")[["y"]]
    for data in (indexed, indexed.y, Panel(indexed)):
        leaks = find_leaks(data, lambda f: f.assign(month=f.index.month, lead=f.y.shift(-1)))
        assert leaks.column.tolist() == ["lead"]
    leaks = find_leaks(
        pl.from_pandas(one_series()), lambda f: f.with_columns(a=pl.col("y").shift(1), b=pl.col("y").shift(-1)), **ROLES
    )
    assert leaks.column.tolist() == ["b"]
    assert find_leaks(np.arange(30.0) ** 2, lambda f: f.assign(a=f.y.shift(1), b=f.y.diff())).column.tolist() == ["b"]


@pytest.mark.parametrize("n", [40, 140, 188])
def test_statistics_of_a_training_stretch_are_safe_after_it(n):
    def prepare(f):
        z = (f.y - f.y[:n].mean()) / f.y[:n].std()
        return f.assign(lag=z.shift(1), same=z, encoded=weekday(f).map(f[:40].groupby(weekday(f)).y.mean()))

    with pytest.warns(
        TsnbWarning, match=f"'lag'.* up to {one_series().day[n - 1]:%Y-%m-%d}|'encoded'.* up to 2023-02-09"
    ):
        assert find_leaks(one_series(), prepare, **ROLES).column.tolist() == ["same"]


def test_preparations_that_cannot_be_tested_say_so():
    rng = np.random.default_rng(0)
    with pytest.warns(TsnbWarning, match="'noise' can't be checked"):
        assert find_leaks(one_series(), lambda f: f.assign(noise=rng.random(len(f))), **ROLES).empty
    with pytest.raises(TypeError, match="return frame"):
        find_leaks(one_series(), lambda f: None, **ROLES)
    with pytest.raises(ValueError, match="Keep the time column"):
        find_leaks(one_series(), lambda f: f[["y"]][5:].reset_index(drop=True), **ROLES)


def test_the_bike_counts_are_the_sum_of_two_columns():
    bike = tsnb.datasets.bike()
    for leaks in (find_leaks(bike), find_leaks(bike, known=["casual", "registered", "holiday"])):
        assert leaks.column.tolist() == ["casual", "registered"] and set(leaks.kind) == {"reproduces target"}
    assert find_leaks(bike, known=["registered", "holiday"]).empty
    assert find_leaks(bike, past=["casual", "registered"]).empty


@pytest.mark.parametrize("n", [60, 50_000])
def test_reproducing(n):
    rng = np.random.default_rng(0)
    a, b, noise = rng.gamma(2, 50, (3, n))
    y = a + b
    columns = {
        "a": a.round(2),
        "b": b.round(2),
        "noise": noise,
        "constant": 1,
        "text": "x",
        "copy": y,
        "units": y / 1e3 + 5,
    }
    columns |= {
        "patchy": np.where(rng.random(n) < 0.6, np.nan, y),
        "close": y + rng.normal(0, 3, n),
        "lag": np.roll(y, 1),
    }
    flat = Panel(pd.DataFrame(columns | {"y": y, "t": range(n)}), time="t", target="y").flat
    assert reproducing(flat, flat.columns) == ["a", "b", "copy", "units", "patchy"]
    assert reproducing(flat, ["a", "noise", "constant", "text", "close", "lag"]) == reproducing(flat, []) == []


def test_a_straight_line_or_a_constant_convicts_nothing():
    for y in (3.0 * np.arange(50) + 1, np.full(50, 2.0)):
        flat = Panel(pd.DataFrame({"y": y, "x": np.arange(50), "two": 2.0}), target="y").flat
        assert reproducing(flat, ["x", "two"]) == []


@pytest.mark.parametrize("n", [60, 5_000])
def test_ready_made_columns_are_traced_to_the_target(n):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"id": np.repeat(["a", "b"], n), "t": np.tile(np.arange(n), 2)})
    rows["y"] = 500 + 30 * rng.normal(size=2 * n).cumsum()
    made = {
        "unshifted": lambda y: y.rolling(7, min_periods=1).mean().round(2),
        "change": lambda y: y.diff(),
        "centred": lambda y: y.rolling(5, center=True).mean(),
        "trailing": lambda y: y.shift(2).rolling(3).mean(),
        "similar": lambda y: y + rng.normal(size=n),
        "wave": lambda y: np.sin(np.arange(n)),
        "counter": lambda y: np.arange(n),
    }
    rows = rows.assign(**{name: rows.groupby("id").y.transform(make) for name, make in made.items()})
    with pytest.warns(TsnbWarning, match="'trailing' is made from 'y' 2 steps earlier") as warned:
        leaks = find_leaks(rows, time="t", series="id", target="y", known=list(made)).set_index("column")
    assert leaks.kind.to_dict() == {"unshifted": "same step", "change": "same step", "centred": "looks ahead"}
    assert "2 steps ahead" in leaks.detail.centred and len(warned) == 1


@pytest.mark.filterwarnings("error")
def test_a_backtest_warns_of_a_ready_made_lag_that_is_shorter_than_its_reach():
    y = pd.Series(np.random.default_rng(0).normal(size=200))
    data = Panel(
        pd.DataFrame({"t": range(200), "y": y, "lag": y.shift(3).fillna(0)}), time="t", target="y", known="lag"
    )
    model = tsnb.Linear([tsnb.Known("lag")])
    tsnb.backtest(model, data, tsnb.Holdout(3))
    tsnb.backtest(model, data, tsnb.Holdout(20), dynamic=False)
    with pytest.warns(TsnbWarning, match="'lag' as known ahead, and that is made from values of the target"):
        tsnb.backtest(model, data, tsnb.Holdout(3, gap=1))


@pytest.mark.filterwarnings("error")
def test_a_backtest_warns_of_a_price_that_is_recorded_only_with_sales():
    rng = np.random.default_rng(0)
    till = pd.DataFrame({"t": range(200), "sold": rng.poisson(1, 200), "price": rng.normal(size=200), "size": 2})

    def run(rows, column, **options):
        data = Panel(rows, time="t", target="sold", known=["price", "size"], **options)
        tsnb.backtest(tsnb.Linear([tsnb.Known(column)]), data, tsnb.Holdout(20))

    run(till, "price", absent=0)
    run(till[till.sold > 0], "price")
    run(till[till.sold > 0], "size", absent=0)
    with pytest.warns(TsnbWarning, match="'price' as known ahead, but absent rows have no value"):
        run(till[till.sold > 0], "price", absent=0)
