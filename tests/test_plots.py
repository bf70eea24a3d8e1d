"""What the plots draw, against the tables of the results that they draw."""

import os
import pickle
from functools import cache

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
from drawn import flaws, labelled, points, row_names, texts, words
from matplotlib import dates
from matplotlib import pyplot as plt
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from statsmodels.tsa.stattools import acf
from toys import january, window_median

import tsnb
from tsnb import Drift, Fold, Holdout, Lags, Linear, MovingAverage, Naive, Rolling, SeasonalNaive, Tuned, backtest, plot
from tsnb.palette import DARK, LIGHT

pytestmark = pytest.mark.filterwarnings("ignore::tsnb.messages.TsnbWarning")

AIRLINE = tsnb.datasets.airline()
PASSENGERS = AIRLINE.to_frame().set_index("time").actual
MODELS = {"snaive": SeasonalNaive(), "ar": Linear([Lags(13)])}
AVERAGE = Tuned(MovingAverage(1), {"window": [1, 3, 6, 12]}, cv=Rolling(12, 2))
ODD = r"_from $5 to $\oops <b>&"


def x_of(times):
    return dates.date2num(np.asarray(times))


def shops(n, name="shop {}".format, target="sales"):
    rng, days = np.random.default_rng(0), pd.date_range("2024-01-01", periods=70)
    values = np.geomspace(1, 1e5, n) * rng.uniform(1, 2, (len(days), n))
    frame = pd.DataFrame({"id": [name(k) for k in range(n)] * len(days), "day": days.repeat(n), target: values.ravel()})
    frame = frame.assign(price=rng.integers(1, 4, len(frame)), kind=np.where(frame.day.dt.day > 5, ODD, "plain"))
    return tsnb.Panel(frame, series="id", time="day", target=target)


@cache
def air():
    return backtest(MODELS | {"average": AVERAGE}, AIRLINE, Rolling(12, 4), levels=[50, 80])


@cache
def many():
    return backtest({"naive": Naive(), "drift": Drift()}, shops(400), Rolling(7, 3), levels=[80])


@cache
def odd():
    """Long names that differ only in the middle, and that matplotlib would take for mathematics or hide."""
    name = (ODD + " and a good deal more, number {}, of which only the middle is different").format
    models = {name("A"): Naive(), name("B"): Tuned(MovingAverage(1), {"window": [1, 7]})}
    return backtest(models, shops(2, name, target=name("y")), Rolling(7, 3), levels=[80])


def rows(bt, model):
    return bt.forecasts[bt.forecasts.model == model]


ONE_PANEL = ["series", "split", "folds", "forecasts", "scores", "score_distribution", "residuals"]
ONE_PANEL += ["actual_vs_forecast", "calibration", "tuning"]


# Every plot


@pytest.mark.parametrize("name", plot.__all__)
def test_odd_names_stay_plain_and_have_room(name):
    settings = dict(mpl.rcParams)
    figure = getattr(plot, name)(odd())
    assert isinstance(figure, Figure) and flaws(figure) == []
    named = [text for text in texts(figure) if "$" in text.get_text()]
    assert (named or name in ("folds", "scores", "score_distribution", "calibration")) and not plt.get_fignums()
    assert not any(text.get_parse_math() for text in named) and dict(mpl.rcParams) == settings


@pytest.mark.parametrize(
    ("name", "arguments", "said"),
    [
        ("series", {}, "Showing 6 of 400 series"),
        ("forecasts", {}, "Showing 4 of 400 series"),
        ("scores", {"by": "series"}, "the worst 16 and the best 8 of 400 series"),
        ("score_distribution", {"kind": "violin"}, "400 scores for each model"),
        ("residuals", {"by": "series"}, "20 commonest of 400"),
        ("actual_vs_forecast", {}, "a sample of about 4,000"),
        ("diagnostics", {}, "Showing 1 of 400 series"),
    ],
)
def test_hundreds_of_series_in_the_dark(name, arguments, said):
    with plt.style.context("dark_background"):
        figure = getattr(plot, name)(many(), **arguments)
    assert said in words(figure) and flaws(figure) == [] and to_hex(figure.get_facecolor()) == DARK.background


@pytest.mark.parametrize("name", ONE_PANEL)
def test_draws_on_the_callers_axes(name):
    figure = Figure(figsize=(7, 4.5))
    ax = figure.subplots()
    assert getattr(plot, name)(air(), ax=ax) is figure and figure.axes == [ax] and ax.has_data()
    ax.set_title("Mine")
    assert flaws(figure) == []


def test_the_check_of_layout_finds_flaws():
    figure = Figure()
    ax = figure.subplots()
    ax.plot([0, 1], label="line")
    ax.legend()
    for x in (0.5, 0.51, 0.99):
        figure.text(x, 0.5, "crowded")
    assert flaws(figure) == ["clipped: crowded", "overlap: crowded | crowded", "covered", "unlabelled"]


def test_names_that_differ_in_the_middle_are_told_apart():
    first, second = (text.get_text() for text in plot.scores(odd(), by="step").legends[0].get_texts())
    assert "number A" in first and "number B" in second
    short = backtest({"_a": Naive(), "actual": Drift()}, AIRLINE, Holdout(12))
    assert [text.get_text() for text in plot.forecasts(short).legends[0].get_texts()][:3] == ["actual", "_a", "actual"]


def test_a_model_keeps_its_colour_and_a_figure_pickles():
    figure = pickle.loads(pickle.dumps(plot.scores(air(), by="step", models="ar")))
    assert labelled(figure.axes[0], "ar")[0].get_color() == LIGHT.model(1)


def test_each_plot_shows_once_and_in_order_in_a_kernel():
    import nbformat
    from nbclient import NotebookClient

    cells = {
        "import tsnb\nfrom tsnb import plot\ndata = tsnb.datasets.airline()\nplot.series(data)": [1],
        "figure = plot.folds(data)": [2],
        "figure": [2],
        "plot.series(data);": [1],
        "display(plot.series(data))": [1],
        "plot.folds(data)\nplot.series(data)": [2, 1],
        "import matplotlib.pyplot as plt\n_, axes = plt.subplots(3)\nplot.series(data, ax=axes[0])": [3],
        "plot.series(data)\nplt.show()": [1],
        "assert not plt.get_fignums()": [],
    }
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in cells])
    NotebookClient(notebook, timeout=120).execute(env={k: v for k, v in os.environ.items() if k != "MPLBACKEND"})
    shown = [[out.data for out in cell.outputs if "image/png" in out.get("data", {})] for cell in notebook.cells]
    assert [[int(each["text/plain"].split()[-2]) for each in cell] for cell in shown] == list(cells.values())


# Series, splits and folds


@pytest.mark.parametrize(
    ("index", "x"),
    [
        (pd.period_range("2020Q1", periods=9, freq="Q"), x_of(pd.date_range("2020", periods=9, freq="QS"))),
        (
            pd.date_range("2024-03-31", periods=9, freq="h", tz="Europe/Berlin"),
            x_of(pd.date_range("2024-03-30 23:00", periods=9, freq="h")),
        ),
        (pd.Index(range(1990, 1999)), np.arange(1990, 1999)),
    ],
)
def test_series_stand_at_their_times_and_break_at_holes(index, x):
    values = [1, 2, 3, np.nan, 5, np.nan, 7, 8, 9]
    figure = plot.series(pd.Series(values, index))
    (line,) = figure.axes[0].lines
    np.testing.assert_allclose(line.get_xydata(), np.column_stack([x, values]), rtol=1e-12)
    assert np.flatnonzero(line.get_markevery()).tolist() == [4] and flaws(figure) == []


def test_a_million_points_are_thinned_to_their_peaks():
    values = np.random.default_rng(0).normal(size=1_000_000)
    values[[123_456, 654_321]] = 50, -50
    xy = plot.series(values).axes[0].lines[0].get_xydata()
    assert len(xy) < 4000 and {(123_456, 50), (654_321, -50)} <= set(map(tuple, xy))


def test_chosen_series_come_in_the_order_asked():
    figure = plot.series(many(), ["shop 7", "shop 3"], start="2024-02")
    assert [ax.get_title("left") for ax in figure.axes] == ["shop 7", "shop 3"]
    expected = many().data.select("shop 3", start="2024-02").to_frame().actual
    assert figure.axes[1].lines[0].get_ydata().tolist() == expected.tolist()


def shaded(ax):
    return {patch.get_label(): (patch.get_x(), patch.get_x() + patch.get_width()) for patch in ax.patches}


def test_split_shades_each_part():
    ax = plot.split(np.arange(40.0), Holdout(5, window=10, gap=2, fit_gap=3)).axes[0]
    assert shaded(ax) == {"train": (19.5, 29.5), "not fitted": (29.5, 32.5), "gap": (32.5, 34.5), "test": (34.5, 39.5)}
    ax = plot.split(np.ones(6), np.ones(3), np.ones(2)).axes[0]
    assert shaded(ax) == {"train": (-0.5, 5.5), "validation": (5.5, 8.5), "test": (8.5, 10.5)}


def test_split_says_when_the_test_is_not_of_the_future():
    assert "overlap" in words(plot.split(PASSENGERS[:100], PASSENGERS[90:]))
    assert "overlap" not in words(plot.split(tsnb.time_split(AIRLINE, 24)))


def bars(figure, role):
    """The first and last step of each bar, on a grid of whole numbers."""
    (found,) = labelled(figure.axes[-1], role)
    return [[path.vertices[:, 0].min() + 0.5, path.vertices[:, 0].max() - 0.5] for path in found.get_paths()]


def test_folds_match_the_splitters_table():
    data, cv = np.arange(60.0), Rolling(5, 3, stride=4, window=20, gap=2)
    figure, table = plot.folds(cv, data), cv.table(data)
    for role in ("train", "test"):
        assert bars(figure, role) == table[[f"{role}_start", f"{role}_end"]].to_numpy().tolist()
    assert bars(figure, "gap") == [[end + 1, end + 2] for end in table.train_end]
    scattered = plot.folds(data, [Fold(train=(0, 9), test=[11, 12, 20])])
    assert bars(scattered, "test") == [[11, 12], [20, 20]]


def test_a_frozen_fit_shows_the_window_that_it_was_fitted_on():
    bt = backtest(Drift(), np.arange(60.0), Rolling(5, 3), refit=False)
    assert bars(plot.folds(bt), "train") == [[0, 44]] * 3
    assert shaded(plot.split(bt).axes[0])["not fitted"] == (44.5, 54.5)


def test_nested_folds_are_the_same_before_and_after_a_backtest():
    data, cv = PASSENGERS.to_numpy(), Rolling(12, 2)
    expected = [[96, 107], [108, 119], [108, 119], [120, 131]]
    assert bars(plot.folds(cv, data, model=AVERAGE), "validation") == expected
    assert bars(plot.folds(backtest(AVERAGE, data, cv)), "validation") == expected


def test_thousands_of_folds_stay_readable():
    bt = backtest(Naive(), np.random.default_rng(0).normal(size=4000) * 1e-5, Rolling(1, 3000))
    diagram, latest, jagged = plot.folds(bt), plot.forecasts(bt), plot.scores(bt, by="fold")
    assert "Showing 30 of them" in words(diagram) and bars(diagram, "test")[-1] == [3999, 3999]
    assert "the last 340 of 3,000 folds" in words(latest) and "local mean" in words(jagged)
    assert points(latest.axes[0], "Naive")[1].tolist() == bt.forecasts.forecast[-340:].tolist()
    assert len(points(plot.forecasts(bt, folds="all").axes[0], "Naive")[1]) == 3000
    assert flaws(diagram) == flaws(latest) == flaws(jagged) == []


# Forecasts


def test_forecasts_bands_history_and_origins():
    ax, own = plot.forecasts(air(), history=10, models="ar").axes[0], rows(air(), "ar")
    np.testing.assert_array_equal(points(ax, "ar"), [x_of(own.time), own.forecast])
    assert points(ax, "actual")[1].tolist() == PASSENGERS.iloc[-58:].tolist()
    assert np.isnan(labelled(ax, "ar")[0].get_ydata()).sum() == 3
    outline = np.concatenate([path.vertices for path in labelled(ax, "80%")[0].get_paths()])
    assert set(outline[:, 1]) == {*own["q0.1"], *own["q0.9"]}
    assert [line[0, 0] for line in labelled(ax, "origin")[0].get_segments()] == x_of(own.origin.unique()).tolist()


@pytest.mark.parametrize(
    ("arguments", "query"),
    [({"folds": -1}, "fold == 3"), ({"folds": [0, 2]}, "fold in (0, 2)"), ({"step": 3}, "step == 3")],
)
def test_chosen_folds_and_steps(arguments, query):
    ax = plot.forecasts(air(), bands=50, markers=False, **arguments).axes[0]
    assert points(ax, "ar")[1].tolist() == rows(air(), "ar").query(query).forecast.tolist()
    assert labelled(ax, "50%") and not labelled(ax, "80%") and not labelled(ax, "origin")


def test_each_panel_has_its_own_series_forecasts():
    figure = plot.forecasts(many(), series=["shop 9", "shop 2"])
    for ax, label in zip(figure.axes, ["shop 9", "shop 2"], strict=True):
        own = rows(many(), "drift")
        assert points(ax, "drift")[1].tolist() == own.forecast[own.series == label].tolist()


def test_future_forecasts_and_fitted_values():
    fit = tsnb.fit({"ar": MODELS["ar"]}, AIRLINE)
    future = fit.forecast(24, levels=[80])
    ax = plot.forecasts(future, history="all", fitted=fit).axes[0]
    np.testing.assert_array_equal(points(ax, "ar"), [x_of(future.forecasts.time), future.forecasts.forecast])
    for each in (ax, plot.forecasts(fit).axes[0]):
        assert points(each, "ar fitted")[1].tolist() == fit.fitted.fitted.dropna().tolist()
    dots = labelled(plot.residuals(fit).axes[0], "ar")[0].get_offsets()
    np.testing.assert_array_equal(dots.T, [x_of(PASSENGERS.index[13:]), fit.fitted.residual.dropna()])


def test_combined_results_show_each_models_mode():
    runs = {"far": {}, "near": {"dynamic": False}, "between": {"update_every": 4}}
    bt = tsnb.combine({name: backtest(Drift(), AIRLINE, Holdout(12), **mode) for name, mode in runs.items()})
    figure = plot.forecasts(bt)
    assert "far near (non-dynamic) between (every 4 steps)" in words(figure)
    assert [np.isnan(labelled(figure.axes[0], name)[0].get_ydata()).sum() for name in runs] == [0, 0, 2]


def test_forecasts_made_elsewhere():
    bt = backtest(Drift(), shops(3), Rolling(7, 2))
    theirs = tsnb.evaluate(bt.forecasts[bt.forecasts.series != "shop 0"], bt.data)
    own = bt.forecasts.query("series == 'shop 2'")
    assert points(plot.forecasts(theirs, series="shop 2").axes[0], "Drift")[1].tolist() == own.forecast.tolist()
    dots = labelled(plot.actual_vs_forecast(theirs, series="shop 2").axes[0], "Drift")[0].get_offsets()
    np.testing.assert_array_equal(dots, own[["forecast", "actual"]])
    assert "2 folds" in words(plot.folds(theirs))


def test_failures_are_named_and_leave_gaps():
    def broken(history, horizon):
        raise ValueError("never")

    def patchy(history, horizon):
        return window_median(history, horizon) if len(history) != 120 else broken(history, horizon)

    bt = backtest({"broken": broken, "patchy": patchy, "naive": Naive()}, AIRLINE, Rolling(12, 3))
    assert "No forecast from broken." in words(plot.forecasts(bt))
    assert "No errors from broken." in words(plot.residuals(bt))
    figure = plot.scores(bt, by="fold")
    assert "No score from broken. Where one model failed, none is scored. patchy naive" in words(figure)
    assert np.isnan(labelled(figure.axes[0], "naive")[0].get_ydata()).tolist() == [False, True, False]
    assert row_names(plot.scores(bt).axes[0])[-1] == "broken"


# Scores


@pytest.mark.parametrize(("metric", "ascending"), [("mae", True), ("r2", False)])
def test_models_are_ranked_best_first(metric, ascending):
    ax, expected = plot.scores(air(), metric).axes[0], air().score(metric)[metric].sort_values(ascending=ascending)
    assert row_names(ax) == expected.index.tolist() and [bar.get_width() for bar in ax.patches] == expected.tolist()


@pytest.mark.parametrize("by", ["step", "fold", "price"])
def test_scores_by_a_key(by):
    figure, table = (
        plot.scores(many(), ["mae", "me"], by, average="rows"),
        many().score(["mae", "me"], by=by, average="rows"),
    )
    for ax, metric in zip(figure.axes, ["mae", "me"], strict=True):
        np.testing.assert_array_equal(points(ax, "drift"), [table.loc["drift"].index, table.loc["drift"][metric]])


def test_series_are_sorted_from_the_worst():
    ax, table = plot.scores(many(), "smape", "series").axes[0], many().score("smape", by="series").smape.unstack(0)
    order = table.mean(axis=1).sort_values(ascending=False).index.tolist()
    assert row_names(ax) == [*order[:16], "… 376 more", *order[-8:]]
    assert points(ax, "naive")[0].tolist() == table.naive[order[:16] + order[-8:]].tolist()


@pytest.mark.parametrize("metric", ["rmse", "mase"])
def test_distributions(metric):
    scores = many().score(metric, by="series")[metric]["naive"]
    ax = plot.score_distribution(many(), metric, models="naive").axes[0]
    (box,) = ax.patches
    drawn = [box.get_x(), labelled(ax, "median")[0].get_segments()[0][0, 0], box.get_x() + box.get_width()]
    np.testing.assert_allclose(drawn, scores.quantile([0.25, 0.5, 0.75]))
    counts, cuts, _ = labelled(plot.score_distribution(many(), metric, "hist").axes[0], "naive")[0].get_data()
    assert counts.sum() == 400 and counts[1:-1].tolist() == np.histogram(scores, cuts)[0][1:-1].tolist()


def test_calibration_is_coverage():
    drawn = points(plot.calibration(air()).axes[0], "ar")
    np.testing.assert_array_equal(drawn, [[50, 80], air().score("coverage").loc["ar", ["coverage_50", "coverage_80"]]])
    lone = backtest(Drift(), AIRLINE, Rolling(12, 4), quantiles=[0.7])
    below = 100 * (lone.forecasts.actual <= lone.forecasts["q0.7"]).mean()
    np.testing.assert_allclose(points(plot.calibration(lone).axes[0], "Drift"), [[70], [below]])


def test_tuning_shows_validation_scores_and_choices():
    table = air().tuning
    ax, means = plot.tuning(air()).axes[0], table.groupby("window").score.mean()
    np.testing.assert_allclose(points(ax, "mean"), [means.index, means])
    assert set(points(ax, "chosen")[0]) == set(table.window[table.chosen])
    ax, means = plot.tuning(odd(), fold=-1).axes[0], odd().tuning.query("fold == 2").groupby("window").score.mean()
    assert row_names(ax) == [f"window={k}" for k in means.sort_values().index]
    np.testing.assert_allclose(points(ax, "mean")[0], means.sort_values())


# Errors


@pytest.mark.parametrize("by", ["time", "forecast", "step", "price", "weekday"])
def test_residuals_against_anything(by):
    own = rows(many(), "drift").query("series == 'shop 5'").merge(many().data.to_frame()[["series", "time", "price"]])
    own = own.assign(weekday=own.time.dt.day_of_week, time=x_of(own.time))
    ax = plot.residuals(many(), by, series="shop 5", models="drift").axes[0]
    np.testing.assert_array_equal(labelled(ax, "drift")[0].get_offsets().T, [own[by], own.actual - own.forecast])


def test_the_mean_error_counts_rows_that_the_sample_leaves_out():
    ax, own = plot.residuals(many(), "step", models="naive", scaled=False).axes[0], rows(many(), "naive")
    errors, dots = own.actual - own.forecast, labelled(ax, "naive")[0].get_offsets()
    np.testing.assert_allclose(points(ax, "mean error")[1], errors.groupby(own.step).mean())
    assert len(dots) <= 4000 < len(own) and np.abs(dots[:, 1]).max() == errors.abs().max()


def test_series_of_different_sizes_share_a_scale():
    ax, own = plot.residuals(many(), "kind", models="naive").axes[0], rows(many(), "naive")
    frame = many().data.to_frame()
    scaled = (own.actual - own.forecast) / own.series.map(frame.groupby("series").actual.std(ddof=0))
    means = scaled.groupby(own.merge(frame[["series", "time", "kind"]]).kind.to_numpy()).mean()
    names = [text.get_text()[:5] for text in ax.get_xticklabels()]
    np.testing.assert_allclose(points(ax, "mean error")[1], means.rename(lambda kind: kind[:5])[names])


def test_the_local_mean_follows_a_trend_in_the_errors():
    bt = backtest(Naive(), np.arange(700.0), Holdout(600))
    x, y = points(plot.residuals(bt).axes[0], "mean error")
    np.testing.assert_allclose(y[30:-30], x[30:-30] - 99, atol=0.5)


def stems(ax):
    return [stem[1, 1] for stem in labelled(ax, "autocorrelation")[0].get_segments()]


def test_diagnostics_match_statsmodels():
    (left, right), own = plot.diagnostics(air(), "ar", lags=10).axes, rows(air(), "ar")
    np.testing.assert_allclose(stems(left), acf(own.actual - own.forecast, nlags=10)[1:])
    counts, cuts, _ = right.patches[0].get_data()
    assert counts.tolist() == np.histogram(own.actual - own.forecast, cuts)[0].tolist() and counts.sum() == 48


def test_autocorrelation_pairs_no_errors_across_a_hole():
    bt = backtest(Naive(), january(np.arange(40.0) ** 2), Rolling(1, 10, stride=2))
    first, second = stems(plot.diagnostics(bt, lags=2).axes[0])
    assert first == 0 and second == pytest.approx(acf(bt.forecasts.actual - bt.forecasts.forecast)[1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda bt: plot.series(bt, "Pasengers"), "Did you mean 'Passengers'"),
        (lambda bt: plot.series(bt, ax=Figure().subplots(2)), "one matplotlib Axes"),
        (lambda bt: plot.split(bt, fold=9), "Choose from 0 to 3; -1 is the last"),
        (lambda bt: plot.split(AIRLINE, 24, 12), r"split\(train, validation, test\)"),
        (lambda bt: plot.folds(Rolling(12, 3)), r"folds\(cv, data\)"),
        (lambda bt: plot.folds(Rolling(12, 3), AIRLINE, model="ar"), "Only a backtest knows"),
        (lambda bt: plot.forecasts(bt.forecasts), r"evaluate\(forecasts, data\)"),
        (lambda bt: plot.forecasts(bt, models="snaiv"), "Did you mean 'snaive'"),
        (lambda bt: plot.forecasts(bt, models=[]), "models= is empty"),
        (lambda bt: plot.forecasts(bt, history="al"), 'history="all"'),
        (lambda bt: plot.forecasts(bt, folds="last"), "-1 is the last"),
        (lambda bt: plot.forecasts(bt, step=40), "Choose from 1 to 12"),
        (lambda bt: plot.forecasts(bt, bands=90), "50, 80, True or False"),
        (lambda bt: plot.forecasts(bt, fitted=True), r"fitted=fit\(models, train\)"),
        (lambda bt: plot.forecasts(bt, fitted=tsnb.fit(Naive(), AIRLINE)), "has no model named"),
        (lambda bt: plot.scores(bt, "rmes"), "Did you mean 'rmse'"),
        (lambda bt: plot.scores(bt, by="stp"), "Did you mean 'step'"),
        (lambda bt: plot.scores(bt, ["mae", "rmse"], ax=Figure().subplots()), "2 panels"),
        (lambda bt: plot.score_distribution(bt, kind="violine"), "Did you mean 'violin'"),
        (lambda bt: plot.residuals(many(), "prize"), "Did you mean 'price'"),
        (lambda bt: plot.diagnostics(many(), series=["shop 1", "shop 2"]), "one label"),
        (lambda bt: plot.calibration(backtest(Naive(), AIRLINE)), "levels="),
        (lambda bt: plot.tuning(bt, "ar"), "Choose from 'average'"),
    ],
)
def test_wrong_arguments_name_the_remedy(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call(air())
