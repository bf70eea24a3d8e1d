"""The workloads that tsnb and its peers both run, and the timing of one run in a new process.

Both sides get the same pandas frame and return scores. This file imports neither, since each has its own environment.
"""

import json
import os
import sys
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd

SHIPPED = Path(__file__).parents[2] / "tsnb" / "data"
BIKE_LAGS, M4_LAGS = [1, 2, 3, 24, 25, 168, 169], [*range(1, 25), 168]
CYCLES, SUNSPOT_LAGS = range(60, 289, 12), [*range(1, 121), *range(132, 241, 12)]
GRID = {"max_depth": [2, 3, 5], "learning_rate": [0.05, 0.1, 0.2], "max_features": ["sqrt"], "random_state": [0]}


def outside(name):
    return Path(os.environ["TSNB_TEST_DATA"]) / name


def daily(series=10_000, length=500):
    "Random walks with a weekly season, in Nixtla's layout."
    rng = np.random.default_rng(0)
    values = 100 + rng.normal(size=(series, length)).cumsum(axis=1) + 5 * np.sin(np.arange(length) * 2 * np.pi / 7)
    days = pd.date_range("2020-01-01", periods=length, unit="s")
    return pd.DataFrame(
        {"unique_id": np.arange(series).repeat(length), "ds": np.tile(days, series), "y": values.ravel()}
    )


def sunspots():
    rows = pd.read_csv(outside("Sunspots.csv"), index_col=0, parse_dates=["Date"])
    return rows.set_axis(["ds", "y"], axis=1)


def bike():
    "Each row is a step, as in scikit-learn's example: skforecast takes no absent hours."
    return pd.read_csv(SHIPPED / "bike.csv.gz").cnt.astype(float).rename("y").rename_axis("ds").reset_index()


def airline():
    return pd.read_csv(SHIPPED / "airline.csv", names=["ds", "y"], header=0, parse_dates=["ds"]).assign(unique_id=0)


def m4():
    rows = pd.read_csv(outside("m4_hourly.csv.gz"))
    return pd.DataFrame({"unique_id": rows.series, "ds": rows.t, "y": rows.value})


@dataclass
class Workload:
    title: str
    frame: Callable[[], pd.DataFrame]
    folds: int
    peer: str
    target: float  # how many times faster tsnb should be
    tolerance: float | None  # for the relative difference of the scores; None where tsnb's need only be no worse
    settings: tuple = (1,)  # the peer's numbers of workers; its best counts
    floor: bool = False  # whether theirs.py also times the fits alone
    check: bool = False  # whether it has another run to compare with, because the timed one does different sums


SPLIT = (1, 2)
WORKLOADS = {
    "panel": Workload("10,000 series, 4 benchmarks, 10 folds", daily, 10, "statsforecast", 10, 1e-6, SPLIT),
    "ridge": Workload("sunspots, ridge, 200 refits", sunspots, 200, "skforecast", 2, 1e-8, SPLIT),
    "linear": Workload("sunspots, least squares, 200 refits", sunspots, 200, "skforecast", 5, 1e-8, SPLIT),
    "hgb": Workload("bike, histogram boosting, 365 folds", bike, 365, "skforecast", 10, 1e-6, SPLIT),
    "lightgbm": Workload("bike, LightGBM, 365 folds", bike, 365, "skforecast", 3, 1e-6, SPLIT),
    "arima": Workload("airline, ARIMA, 48 refits", airline, 48, "statsforecast", 2, 1e-3, check=True),
    "arima_once": Workload("airline, ARIMA, one fit", airline, 48, "statsforecast", 2, 1e-3, check=True),
    "ets": Workload("airline, ETS, 48 refits", airline, 48, "statsforecast", 1, None),
    "tuning": Workload("sunspots, 9 boosters by 5 folds", sunspots, 5, "scalecast", 2, 1e-6, floor=True, check=True),
    "pooled": Workload("M4 Hourly, pooled LightGBM, 3 folds", m4, 3, "mlforecast", 1, 0.02, SPLIT, floor=True),
}


def time_once(functions):
    "Run the function that the command line names, and print its seconds and scores."
    name, *settings = sys.argv[1:]
    work, run = WORKLOADS[name.removesuffix("_fits").removesuffix("_check")], functions[name]
    frame, settings = work.frame(), [int(setting) for setting in settings]
    warnings.simplefilter("ignore")
    # A small run on other numbers loads and compiles the libraries, and starts no workers.
    small = frame.head(1_400) if "unique_id" not in frame else frame[frame.unique_id.isin(frame.unique_id.unique()[:2])]
    run(small.assign(y=small.y + 1), 1, *[1] * len(settings))
    start = perf_counter()
    scores = run(frame, work.folds, *settings)
    seconds = scores if name.endswith("_fits") else perf_counter() - start
    print(json.dumps({"seconds": seconds, "scores": np.ravel(scores).tolist()}))
