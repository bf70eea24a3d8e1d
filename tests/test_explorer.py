"""The explorer with no kernel and no browser: its traits, controls, background work and code."""

import json
import sys
import threading
from base64 import b64decode
from itertools import count

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

import tsnb
from tsnb import Drift, Fold, Holdout, Lags, Linear, Naive, Rolling, SeasonalNaive
from tsnb.widgets.jobs import Recent

pytestmark = pytest.mark.filterwarnings("error::tsnb.TsnbWarning")  # the explorer shows its warnings itself

SQUARES = pd.Series(np.arange(1, 13) ** 2, pd.date_range("2024-01-01", periods=12))
AIRLINE = tsnb.datasets.airline()
MODELS = {"seasonal": SeasonalNaive(), "lags": Linear([Lags(13)])}
_gestures = count()


def ending(day):
    return Rolling(2, 1, end=f"2024-01-{day:02}")


def gesture(explorer, kind, **details):
    explorer.figure.gesture = {"kind": kind, "at": next(_gestures), **details}
    explorer.wait()


def shown_scores(explorer):
    explorer.wait()
    return {row["name"]: row["score"] for row in explorer.figure.scores["rows"]}


def check_code(explorer, **variables):
    explorer.wait()
    again = eval(explorer.code, {"tsnb": tsnb, **variables})
    pd.testing.assert_frame_equal(again.forecasts, explorer.result.forecasts)


def test_a_redraw_replaces_the_picture_and_never_blanks_it():
    explorer = tsnb.explore(SQUARES, Naive(), ending(6), metric="mae")
    explorer.wait()
    states = []
    explorer.figure.observe(lambda change: states.append(change.new), "forecasts")
    for day in (8, 10, 12):
        explorer.cv = ending(day)
        explorer.wait()
    assert [state[0]["y"] for state in states] == [[36, 36], [64, 64], [100, 100]]
    assert shown_scores(explorer) == {"Naive": 32.5}


def test_moving_the_folds_adds_nothing(capsys):
    explorer = tsnb.explore(SQUARES, Naive(), ending(12), metric="mae")
    children = explorer.children
    for day in (6, 12, 8, 10):
        explorer.cv = ending(day)
    assert shown_scores(explorer) == {"Naive": 26.5}
    forecasts = explorer.result.forecasts
    assert (forecasts.actual - forecasts.forecast).tolist() == [17, 36]
    assert explorer.children == children and capsys.readouterr() == ("", "")


def test_figures_do_not_accumulate():
    plt.close("all")
    own = plt.figure()
    explorer = tsnb.explore(SQUARES, Naive(), Rolling(2, 4))
    for i in range(50):
        explorer.controls.by_name["split"].value = 3 + i % 2
    for _ in range(25):
        bundle = tsnb.explore(SQUARES, Naive(), Rolling(2, 4))._repr_mimebundle_()
    assert plt.get_fignums() == [own.number]
    assert (
        b64decode(bundle["image/png"]).startswith(b"\x89PNG") and "application/vnd.jupyter.widget-view+json" in bundle
    )
    plt.close(own)


def test_an_error_is_shown_and_then_cleared():
    def picky(actual, forecast):
        if 81 in actual:
            raise ZeroDivisionError("not 81")
        return np.abs(actual - forecast).mean()

    explorer = tsnb.explore(SQUARES, Naive(), ending(8), metric=picky)
    assert shown_scores(explorer) == {"Naive": 20.5}
    explorer.cv = ending(10)
    explorer.wait()
    assert explorer.error == explorer.figure.status["error"] == "ZeroDivisionError: not 81"
    assert explorer.figure.scores is None and not explorer.figure.status["verdict"]
    explorer.cv = ending(12)
    assert shown_scores(explorer) == {"Naive": 32.5} and not explorer.error


@pytest.mark.parametrize(
    ("trait", "bad", "words"),
    [
        ("horizon", 90, "horizon=28"),
        ("cv", 5, "Rolling(folds=5)"),
        ("metric", "rsme", "'rmse'"),
        ("shown", (), "No model"),
    ],
)
def test_a_bad_setting_says_what_to_do(trait, bad, words):
    explorer = tsnb.explore(AIRLINE, MODELS)
    before, good = shown_scores(explorer), getattr(explorer, trait)
    setattr(explorer, trait, bad)
    explorer.wait()
    assert words in explorer.error and explorer.figure.scores is None
    setattr(explorer, trait, good)
    assert shown_scores(explorer) == before and not explorer.error


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"cv": Rolling(50, 5)}, "need at least"),
        ({"metric": "rsme"}, "Did you mean"),
        ({"level": 0.8}, "percentage"),
        ({"dynamic": "both"}, "both=True"),
        ({"dynamic": False, "update_every": 3}, "just one"),
    ],
)
def test_bad_arguments_raise_at_once(arguments, words):
    with pytest.raises(ValueError, match=words):
        tsnb.explore(AIRLINE, MODELS, **arguments)


def test_a_model_that_fails_leaves_the_others():
    explorer = tsnb.explore(AIRLINE, {"naive": Naive(), "greedy": Linear([Lags(200)])})
    assert list(shown_scores(explorer)) == ["naive"] and explorer.error.startswith("greedy failed")
    check_code(explorer, data=AIRLINE)


def test_warnings_appear_inside():
    explorer = tsnb.explore([3.0, 4, 5, 4, 3, 4, 0, 2], Naive(), Holdout(2), metric="mape")
    explorer.wait()
    assert "actual value is zero" in explorer.figure.status["notes"][0]


def test_traits_can_be_set_observed_and_linked():
    explorer, slider, box = tsnb.explore(AIRLINE, MODELS, Rolling(12, 3)), ipywidgets.IntSlider(), ipywidgets.Checkbox()
    ipywidgets.link((explorer, "horizon"), (slider, "value"))
    ipywidgets.link((explorer, "dynamic"), (box, "value"))
    seen = []
    explorer.observe(lambda change: seen.append((change.new, explorer.horizon)), "cv")
    slider.value, explorer.folds, box.value = 6, 4, False
    assert seen == [(Rolling(6, 3), 6), (Rolling(6, 4), 6)]
    explorer.cv = Holdout(24)
    assert (slider.value, explorer.folds, explorer.controls.by_name["horizon"].value) == (24, 1, 24)
    explorer.controls.by_name["mode"].value = "both"
    assert box.value and explorer.both
    with explorer.hold_trait_notifications():
        explorer.horizon, explorer.folds = 3, 7
    assert explorer.cv == Rolling(3, 7)


def test_two_explorers_share_their_folds():
    splits, scores = tsnb.explore_splits(AIRLINE), tsnb.explore(AIRLINE, MODELS)
    ipywidgets.link((splits, "cv"), (scores, "cv"))
    gesture(splits, "shift", by=-5, drag=1)
    scores.wait()
    assert scores.result.folds.test_end.max() == pd.Timestamp("1960-07") and splits.result is None


def test_the_callers_splitter_is_kept_until_a_fold_is_changed():
    cv = Rolling("1YS", min_train=100, partial=True)
    explorer = tsnb.explore(AIRLINE, MODELS, cv)
    explorer.metric, explorer.dynamic, explorer.fold = "mae", False, 1
    assert explorer.cv is cv
    check_code(explorer, data=AIRLINE)


def test_a_drag_springs_back_from_the_end_of_the_data():
    explorer = tsnb.explore(AIRLINE, MODELS, Rolling(12, 3))
    gesture(explorer, "shift", by=9, drag=1)
    assert explorer.cv == Rolling(9, 3)
    gesture(explorer, "shift", by=-1, drag=1)
    assert explorer.cv == Rolling(12, 3, end="1960-11-01")


def ragged():
    lengths = {"a": 60, "b": 45, "c": 30, "d": 52}
    rng = np.random.default_rng(0)
    return pd.concat(pd.DataFrame({"unique_id": s, "ds": range(n), "y": rng.random(n) + 1}) for s, n in lengths.items())


def series_on(index):
    return pd.Series(np.random.default_rng(0).random(len(index)) + 1, index)


STARTS = {
    "months": (AIRLINE, None),
    "hold-out": (AIRLINE, Holdout(start=pd.Timestamp("1958-01"), gap=2)),
    "stale fits": (AIRLINE, Rolling(6, 4, stride=9, window=40, fit_gap=3)),
    "scattered": (AIRLINE, [Fold(("1949", "1955"), ["1956-07", "1957-07"]), Fold(("1950", "1957"), ("1958", "1958"))]),
    "clock change": (series_on(pd.date_range("2024-10-24", periods=120, freq="h", tz="Europe/Paris")), None),
    "periods": (series_on(pd.period_range("2020-01-06", periods=70, freq="W")), None),
    "quarters": (series_on(pd.period_range("2000Q1", periods=40, freq="Q")), Rolling(0.1, 2)),
    "business days": (series_on(pd.bdate_range("2024-01-01", periods=70)), Rolling("1MS", 2)),
    "fractions": (tsnb.Panel(series_on(np.arange(50) / 4), freq="rows"), None),
    "durations": (series_on(pd.timedelta_range(0, periods=50, freq="15min").rename("time")), None),
    "ragged": (ragged(), None),
    "tiny": (pd.Series([1.0, 3, 2, 5]), None),
}


@pytest.mark.parametrize("start", STARTS)
def test_no_use_of_the_controls_is_impossible(start):
    """A seeded walk over every control, at its ends and between, and over every drag."""
    data, cv = STARTS[start]
    explorer, rng = tsnb.explore(data, {"naive": Naive(), "mean": tsnb.Mean()}, cv), np.random.default_rng(1)
    for turn in range(45):
        usable = [name for name, control in explorer.controls.by_name.items() if not control.disabled]
        name = rng.choice([*usable, "shift", "stretch", "move"])
        control = explorer.controls.by_name.get(name)
        if control is None:
            gesture(
                explorer, str(name), by=int(rng.integers(-40, 40)), fold=int(rng.integers(explorer.folds)), drag=turn
            )
        elif name == "zoom":
            control.value = sorted(rng.integers(control.max + 1, size=2).tolist())
        elif isinstance(control, ipywidgets.IntSlider):
            control.value = value = int(
                rng.choice([control.min, control.max, rng.integers(control.min, control.max + 1)])
            )
            assert control.value == value, (name, explorer.cv)
        else:
            control.index = int(rng.integers(len(control.options)))
        explorer.wait()
        assert not explorer.error, (name, explorer.cv)
        assert explorer.figure.plan["split"] == explorer.view.folding.split + explorer.view.shift, (name, explorer.cv)
        json.dumps(explorer._scene, allow_nan=False)
        if turn % 6 == 0:
            with tsnb.messages.held_warnings():
                check_code(explorer, data=data)


class Counting:
    """Forecasts its training mean, and records each fit. It can be held at a gate."""

    def __init__(self):
        self.fits, self.gate, self.entered = [], threading.Event(), threading.Event()
        self.gate.set()

    def __deepcopy__(self, _):
        twin = Counting()
        vars(twin).update(vars(self))
        return twin

    def fit(self, history):
        self.fits.append(len(history))
        self.entered.set()
        assert self.gate.wait(60)
        self.mean = history.mean()

    def predict(self, history, horizon):
        return np.full(horizon, self.mean)


def test_fits_are_reused():
    model = Counting()
    explorer = tsnb.explore(AIRLINE, {"counting": model}, Rolling(12, 3))
    for trait, value in [("metric", "mae"), ("dynamic", False), ("both", True), ("level", 80), ("folds", 4)]:
        explorer.wait()
        setattr(explorer, trait, value)
    explorer.wait()
    assert model.fits == [108, 120, 132, 96] and explorer.result.best() is model


def test_fits_of_different_series_are_not_confused():
    data = tsnb.datasets.segments()
    models = {"level": Counting(), "ridge": tsnb.Regression(Ridge(), [Lags(7)], strategy="direct")}
    explorer = tsnb.explore(data, models, Rolling(7, 2))
    for horizon in (14, 7, 3):
        explorer.horizon = horizon
        check_code(explorer, data=data, models=models)


def test_a_slow_model_holds_up_nothing_and_stale_work_is_dropped():
    slow = Counting()
    slow.gate.clear()
    explorer = tsnb.explore(AIRLINE, {"slow": slow, "drift": Drift()}, Rolling(12, 3))
    assert slow.entered.wait(60)
    arrived = threading.Event()
    explorer.figure.observe(lambda change: change.new and len(change.new[0]["x"]) == 15 and arrived.set(), "forecasts")
    explorer.horizon = 6
    explorer.horizon = 5
    assert arrived.wait(60)
    assert [model["name"] for model in explorer.figure.status["pending"]] == ["slow"]
    assert list(explorer.result.models) == ["drift"] and explorer.figure.plan["split"] == 128
    with pytest.raises(TimeoutError, match="slow"):
        explorer.wait(0.01)
    slow.gate.set()
    assert set(shown_scores(explorer)) == {"slow", "drift"}
    assert slow.fits == [108, 129, 134, 139]


def test_the_cache_is_bounded():
    cache = Recent(most=3, rows=100)
    for key in range(10):
        cache.put(key, key, rows=1)
        cache.get(0)
    assert [key for key in range(10) if cache.get(key) is not None] == [0, 8, 9]
    cache.put("huge", "huge", rows=101)
    assert cache.get("huge") is None


def test_a_tuned_model_shows_where_it_validates():
    tuned = tsnb.Tuned(tsnb.MovingAverage(1), {"window": [1, 12]})
    explorer = tsnb.explore(AIRLINE, tsnb.Transformed(tuned, tsnb.Log()), Rolling(12, 2))
    check_code(explorer, data=AIRLINE)
    (run,) = explorer.result.runs.values()
    for fold, fit in zip(explorer.figure.plan["folds"], run.fits, strict=True):
        assert [part["role"] for part in fold["parts"]] == ["train", "validation", "test"]
        assert fold["parts"][1]["steps"] == [fit.tuning.plan.test_start[0], fit.tuning.plan.test_end[-1]]


@pytest.mark.parametrize("name", ["airline", "portal", "bike", "segments", "sunspots"])
def test_the_data_sets_open_with_models_that_work(name):
    explorer = tsnb.explore()
    explorer.source.menu.value = name
    assert len(shown_scores(explorer)) == 3 and not explorer.error and explorer.result.failures.empty
    check_code(explorer)


def test_names_stay_text_in_the_code():
    name = "a'\"\n); raise SystemExit  # $x$ <b>"
    data = tsnb.Panel(SQUARES.to_frame("y").assign(**{name: np.arange(12.0) % 5}), target="y", known=[name])
    check_code(tsnb.explore(data, {name: Linear([tsnb.Known(name)]), 7: Naive()}, Holdout(2)), data=data)


def test_a_million_points_are_thinned_and_keep_their_peak():
    values = np.sin(np.arange(1_000_000) / 999)
    values[654_321] = 7
    explorer = tsnb.explore(values, Naive(), Holdout(200_000), dynamic=False)
    explorer.wait()
    assert max(explorer.figure.series["y"]) == 7 and len(json.dumps(explorer._scene)) < 200_000
    gesture(explorer, "zoom", steps=[654_300, 654_400])
    assert explorer.figure.series["x"] == list(range(654_299, 654_402))


def upload(explorer, name, text):
    file = {"name": name, "content": text.encode(), "type": "", "size": 0, "last_modified": pd.Timestamp(0)}
    explorer.source.upload.value = [file]
    explorer.wait()


def test_an_upload_that_cannot_be_read_is_mended_with_the_menus(tmp_path, monkeypatch):
    days = pd.date_range("2024-01-01", periods=40)
    text = pd.DataFrame({"ordered": days, "shipped": days + pd.Timedelta(days=2), "sold": np.arange(40) % 7}).to_csv(
        index=False
    )
    explorer = tsnb.explore()
    upload(explorer, "empty.csv", "")
    assert explorer.error
    upload(explorer, "shop.csv", text)
    assert "'ordered' and 'shipped'" in explorer.error
    explorer.horizon = 6
    assert "these are the earlier ones" in explorer.figure.status["notes"][0]
    explorer.source.columns["time"].value = "shipped"
    assert not explorer.error and explorer.data.target == "sold" and not explorer.figure.status["notes"]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "shop.csv").write_text(text)
    check_code(explorer)


def test_a_long_series_opens_on_its_tests_and_follows_them():
    explorer = tsnb.explore_splits(tsnb.datasets.bike(), Rolling(24, 5))
    first, last = explorer.figure.series["view"]
    assert last == 17_543 and 17_000 < first < explorer.figure.plan["split"]
    gesture(explorer, "shift", by=-100, drag=1)
    assert explorer.figure.series["view"] == [first, last]
    explorer.controls.by_name["split"].value = 5000
    first, last = explorer.figure.series["view"]
    assert 4000 < first < 5000 and 5120 <= last < 6000


def test_the_code_names_only_what_the_notebook_has(monkeypatch):
    notebook = vars(sys.modules["__main__"])
    models = [tsnb.Regression(Ridge(alpha=3), [Lags(2)]), lambda history, horizon: [history.median()] * horizon]
    monkeypatch.setitem(notebook, "data", SQUARES)
    explorer = tsnb.explore(SQUARES * 2, models, Holdout(2))
    assert "your_data" in explorer.code
    for name, value in {"mine": explorer, "Ridge": Ridge}.items():
        monkeypatch.setitem(notebook, name, value)
    assert "Ridge(alpha=3)" in explorer.code and "mine.data" in explorer.code
    check_code(explorer, **notebook)


def test_other_data_keep_the_settings_and_get_folds_that_fit():
    explorer = tsnb.explore(cv=Holdout(start="1958"))
    explorer.metric, explorer.update_every, explorer.level = "mae", 3, 80
    explorer.source.menu.value = "segments"
    check_code(explorer)
    assert (explorer.metric, explorer.update_every, explorer.level, explorer.error) == ("mae", 3, 80, "")
    assert len(explorer.data.series) == 4 and "don't fit" in explorer.figure.status["notes"][0]


def test_a_fold_that_does_not_exist_is_refused():
    explorer = tsnb.explore(AIRLINE, MODELS, Rolling(12, 3))
    with pytest.raises(ValueError, match="0 to 2"):
        explorer.fold = 3
    assert explorer.fold is None and len(shown_scores(explorer)) == 2


@pytest.mark.parametrize("metric", ["rmse", "mase", "r2", "coverage"])
def test_the_breakdowns_are_those_of_the_result(metric):
    frame = ragged().assign(ds=lambda rows: rows.groupby("unique_id").ds.transform(lambda ds: ds + 60 - len(ds)))
    frame = frame[(frame.ds != 57) | (frame.unique_id != "c")]
    explorer = tsnb.explore(frame, [Drift(), tsnb.Mean()], Rolling(4, 3, gap=1), metric=metric, level=80, both=True)
    explorer.series = "c"
    explorer.wait()
    scores = explorer.figure.scores
    assert [row["dashed"] for row in scores["rows"]] == [False, False, True, True]
    for key, at in {"fold": scores["fold"]["x"], "step": scores["step"]["x"], "series": ["c"]}.items():
        with tsnb.messages.held_warnings():
            table = explorer.result.score(metric, by=key).iloc[:, 0]
        for row in scores["rows"]:
            np.testing.assert_allclose(np.array(row[key], float), table[row["name"]].reindex(at), rtol=1e-5)


@pytest.mark.parametrize("gap", [0, 2])
def test_one_step_scores_are_spread_over_the_test(gap):
    data, cv = tsnb.datasets.segments(), Rolling(5, 3, gap=gap)
    explorer = tsnb.explore(data, Naive(), cv, dynamic=False, metric="mae")
    explorer.wait()
    rows, scores = explorer.result.forecasts, explorer.figure.scores
    expected = (rows.actual - rows.forecast).abs().groupby(rows.groupby(["series", "fold"]).cumcount()).mean()
    assert scores["step"] == {"x": list(range(gap + 1, gap + 6)), "title": "by steps after the split"}
    np.testing.assert_allclose(scores["rows"][0]["step"], expected, rtol=1e-5)


def test_folds_that_cannot_fit_show_no_negative_history():
    explorer = tsnb.explore(AIRLINE, MODELS, Rolling(12, 3))
    explorer.folds = 30
    assert explorer.error and explorer.controls.by_name["split"].value == 0


def test_the_saved_picture_ranks_the_models_clear_of_the_series(monkeypatch):
    pictures = []
    monkeypatch.setattr(plt.Figure, "savefig", lambda picture, *_, **__: pictures.append(picture))
    data = pd.Series(1e7 + np.arange(300) * 1e5, pd.date_range("2024-01-01", periods=300, freq="h"))
    explorer = tsnb.explore(data, {"a long name " * 9: Naive(), "drift": Drift()})
    explorer.wait()
    explorer._repr_mimebundle_()
    (picture,) = pictures
    chart, _ = picture.axes
    legend = chart.get_legend()
    assert [text.get_text().split()[1] for text in legend.get_texts()] == ["drift", "a"]
    assert chart.bbox.x1 <= legend.get_window_extent().x0 < legend.get_window_extent().x1 <= picture.bbox.x1
    assert picture.get_tightbbox().y1 <= picture.get_figheight()
    times = [label.get_window_extent() for label in chart.get_xticklabels()]
    assert np.diff([[box.x0, box.x1] for box in times]).max() + 8 < np.diff([box.x0 for box in times]).min()


def test_with_both_modes_the_verdict_is_on_the_dynamic_forecasts():
    explorer = tsnb.explore(AIRLINE, MODELS, both=True)
    explorer.wait()
    verdict = explorer.figure.status["verdict"]
    stepwise = tsnb.backtest(MODELS, AIRLINE, dynamic=False).score("rmse").rmse["lags"]
    assert verdict.startswith(f"lags scores {stepwise:.1f} one step at a time")
    assert verdict.endswith(tsnb.backtest(MODELS, AIRLINE).verdict())
