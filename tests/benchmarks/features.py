"""Time every other feature on a small input and on one ten times its size, and measure peak memory on large panels.

Usage: features.py [PART_OF_A_NAME ...]. Only the call is timed: a first one on other numbers has loaded the libraries.
"""

import sys
import tempfile
import tracemalloc
import warnings
from functools import partial
from io import BytesIO
from pathlib import Path
from time import perf_counter

import matplotlib
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from work import daily

import tsnb
from tsnb import Conformal, Lags, Linear, Naive, Regression, Rolling, backtest, plot

matplotlib.use("Agg")
FOLDER, CV = Path(tempfile.mkdtemp()), Rolling(14, 5)
BENCHMARKS = [Naive(), tsnb.SeasonalNaive(), tsnb.Drift(), tsnb.Mean()]
PLOTS = "folds forecasts scores score_distribution residuals actual_vs_forecast diagnostics calibration"
BOOSTER = HistGradientBoostingRegressor(max_iter=20)


def saved(frame, suffix):
    path = FOLDER / f"rows.{suffix}"
    getattr(frame, f"to_{suffix}")(path, index=False)
    return partial(tsnb.read, path)


def run(model, cv=CV, **options):
    return lambda frame: lambda: backtest(model, frame, cv, progress=False, **options).score("mae")


def result(call, models=BENCHMARKS):
    return lambda frame: partial(call, backtest(models, frame, CV, levels=[50, 80, 95], progress=False))


def drawn(draw, **options):
    return result(lambda bt: draw(bt).savefig(BytesIO()), **options)


# For each feature: the number of series in the small input, and what makes the call from the frame.
BY_SERIES = {
    "read, CSV": (1_000, partial(saved, suffix="csv")),
    "read, Parquet": (1_000, partial(saved, suffix="parquet")),
    "Panel": (1_000, lambda frame: partial(tsnb.Panel, frame)),
    "Panel, shuffled": (1_000, lambda frame: partial(tsnb.Panel, frame.sample(frac=1, random_state=0))),
    "benchmarks": (1_000, run(BENCHMARKS)),
    "benchmarks, non-dynamic": (1_000, run(BENCHMARKS, dynamic=False)),
    "benchmarks, intervals": (1_000, run(BENCHMARKS, levels=[80])),
    "Linear": (100, run(Linear([Lags(14)]))),
    "ridge": (100, run(Regression(Ridge(), [Lags(14)]))),
    "ridge, direct": (10, run(Regression(Ridge(), [Lags(14)], strategy="direct"))),
    "boosting, pooled": (100, run(Regression(BOOSTER, [Lags(14)], pool=True))),
    "quantile boosting, pooled": (
        4,
        run(tsnb.QuantileRegression(BOOSTER, [Lags(14)], pool=True), levels=[80], refit=False),
    ),
    "Transformed(Linear)": (100, run(tsnb.Transformed(Linear([Lags(14)]), tsnb.Scale(), tsnb.Difference()))),
    "Conformal(Naive)": (100, run(Conformal(Naive()), levels=[80])),
    "Conformal(Linear)": (10, run(Conformal(Linear([Lags(14)])), levels=[80])),
    "Tuned(MovingAverage)": (10, run(tsnb.Tuned(tsnb.MovingAverage(1), {"window": [1, 3, 7, 14, 28]}))),
    "ARIMA": (10, run(tsnb.ARIMA((1, 1, 1), (0, 1, 1, 7)))),
    "AutoARIMA": (2, run(tsnb.AutoARIMA(), refit=False)),
    "AutoETS": (2, run(tsnb.AutoETS(), refit=False)),
    "Theta": (10, run(tsnb.Theta())),
    "a plain function": (100, run(lambda history, horizon: [history.iloc[-1]] * horizon)),
    "fit, .table": (1_000, lambda frame: lambda: tsnb.fit(BENCHMARKS, frame).table),
    "fit, .forecast": (1_000, lambda frame: lambda: tsnb.fit(BENCHMARKS, frame).forecast(14).forecasts),
    "evaluate": (1_000, lambda f: partial(tsnb.evaluate, backtest(BENCHMARKS, f, CV).forecasts, f)),
    "find_leaks": (100, lambda f: partial(tsnb.find_leaks, f, lambda d: d.assign(x=d.groupby("unique_id").y.shift()))),
    **{
        f"score by {key}": (1_000, result(lambda bt, key=key: bt.score(["mae", "rmse", "mase"], by=key)))
        for key in ("series", "fold", "step", "time", "weekday")
    },
    ".forecasts": (1_000, result(lambda bt: bt.forecasts)),
    ".fits": (1_000, result(lambda bt: bt.fits)),
    ".summary": (1_000, result(lambda bt: bt.summary())),
    ".compare": (1_000, result(lambda bt: bt.compare())),
    "the result's display": (1_000, result(lambda bt: bt._repr_html_())),
    ".report": (1_000, result(lambda bt: bt.report(FOLDER / "report.html"))),
    "plot.series": (1_000, drawn(lambda bt: plot.series(bt.data))),
    "plot.split": (1_000, drawn(lambda bt: plot.split(bt.data, tsnb.Holdout(14)))),
    **{f"plot.{name}": (1_000, drawn(getattr(plot, name))) for name in PLOTS.split()},
    "plot.tuning": (10, drawn(plot.tuning, models=tsnb.Tuned(tsnb.MovingAverage(1), {"window": [1, 7, 28]}))),
    "explore, until its scores are in": (1_000, lambda frame: lambda: tsnb.explore(frame, BENCHMARKS).wait()),
}
# The same on one series, of this length; a fold to every hundred steps makes the folds grow with it.
BY_LENGTH = {
    "one series: benchmarks, a fold a step": (100_000, lambda f: run(BENCHMARKS, Rolling(7, len(f) // 2, stride=1))(f)),
    "one series: Linear, refitted": (100_000, lambda f: run(Linear([Lags(14)]), Rolling(14, len(f) // 100))(f)),
    "one series: ARIMA, non-dynamic": (10_000, run(tsnb.ARIMA((1, 1, 1)), tsnb.Holdout(0.2), dynamic=False)),
    "one series: AutoETS": (1_000, run(tsnb.AutoETS(), refit=False)),
    "one series: AutoARIMA": (1_000, run(tsnb.AutoARIMA(), refit=False)),
}


def seconds(prepare, frame):
    call = prepare(frame)
    start = perf_counter()
    call()
    return perf_counter() - start


def memory(series):
    "The first workload of peers.py. NumPy and pandas report their arrays to tracemalloc."
    frame = daily(series)

    def call():
        backtest(BENCHMARKS, frame, Rolling(24, 10), progress=False).score(["mae", "rmse", "mase"])

    took, size = seconds(lambda _: call, frame), frame.memory_usage(deep=True).sum()
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"{series:,} series: {took:.2f} s, and a peak of {peak / size:.1f} times the frame's {size / 1e6:,.0f} MB")


def main(*parts):
    warnings.simplefilter("ignore")
    print("| feature | size | s | ten times that, s | growth |\n" + "| --- " * 5 + "|")
    for cases, make, unit in ((BY_SERIES, daily, "series"), (BY_LENGTH, partial(daily, 1), "steps")):
        for name, (size, prepare) in cases.items():
            if not parts or any(part in name for part in parts):
                seconds(prepare, make(2 if make is daily else 400))
                small, large = (seconds(prepare, make(n)) for n in (size, 10 * size))
                print(f"| {name} | {size:,} {unit} | {small:.3f} | {large:.3f} | {large / small:.0f} |", flush=True)
    for series in (10_000, 100_000) if not parts or "memory" in parts else ():
        memory(series)


if __name__ == "__main__":
    main(*sys.argv[1:])
