import signal
import subprocess
import sys
import threading
import time

import joblib
import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from sklearn.tree import DecisionTreeRegressor

import tsnb
from tsnb import Lags, Regression, Rolling, backtest, engine, workers

DATA, CV = tsnb.datasets.segments(), Rolling(7, 3)
TREE = Regression(DecisionTreeRegressor(max_depth=3), [Lags(7)])
MODELS = [tsnb.SeasonalNaive(), TREE, tsnb.Tuned(TREE, {"max_depth": [1, 4]})]


def assert_same(a, b):
    pd.testing.assert_frame_equal(a.forecasts, b.forecasts, check_exact=True)
    pd.testing.assert_frame_equal(a.fits.drop(columns="seconds"), b.fits.drop(columns="seconds"))
    pd.testing.assert_frame_equal(a.tuning, b.tuning)


def test_processes_give_the_same_result():
    assert_same(backtest(MODELS, DATA, CV, jobs=2), backtest(MODELS, DATA, CV, jobs=1))
    a, b = (tsnb.fit(MODELS, DATA, jobs=jobs).forecast(3).forecasts for jobs in (1, 2))
    pd.testing.assert_frame_equal(a, b)


def test_a_dask_cluster_gives_the_same_result():
    def where(history, horizon):
        from distributed import get_worker

        return [float(get_worker().name)] * horizon

    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster), joblib.parallel_config(backend="dask"):
        remote, names = backtest(MODELS, DATA, CV, jobs=-1), backtest(where, DATA, CV, jobs=-1).forecasts.forecast
    assert set(names) <= {0, 1}
    assert_same(remote, backtest(MODELS, DATA, CV, jobs=1))


def test_a_piece_holds_only_its_own_series(monkeypatch):
    import pickle

    sizes, work = [], engine._work
    monkeypatch.setattr(
        engine, "_work", lambda piece, away: sizes.append(len(pickle.dumps(piece))) or work(piece, away)
    )
    many = tsnb.Panel(pd.DataFrame(np.random.default_rng(0).normal(size=(200, 100))), target=list(range(100)))
    backtest(TREE, many, Rolling(2, 2), jobs=1)
    assert len(sizes) == 200 and max(sizes) < many.flat.values.nbytes / 10


@pytest.mark.parametrize(
    ("timings", "left", "piece", "expected"),
    [
        ([(1, 1), (0.01, 0.01)], 10, None, False),
        ([(1, 1), (1, 1)], 50, None, True),
        ([(1, 1), (1, 4)], 50, None, False),
        ([(1, 1), (1, 1)], 50, threading.Lock(), False),
    ],
    ids=["small job", "long job", "cores already busy", "can't be sent"],
)
def test_workers_start_only_when_they_pay(monkeypatch, timings, left, piece, expected):
    monkeypatch.setattr(joblib, "effective_n_jobs", lambda _: 4)
    assert workers._pays(timings, left, piece) == expected


def test_one_bar_for_long_work_and_none_for_quick(capsys, monkeypatch):
    monkeypatch.setattr(workers, "_QUIET", np.inf)
    backtest(MODELS, DATA, CV, jobs=1)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(workers, "_QUIET", 0)
    backtest(MODELS, DATA, CV, jobs=1)
    shown = capsys.readouterr().err
    assert "Fitting" in shown and "\n" not in shown
    shares = []
    backtest(
        MODELS[2], DATA.select("segment_a"), tsnb.Holdout(7), progress=lambda done, total: shares.append(done / total)
    )
    assert len(shares) > 2 and shares == sorted(shares) and shares[-1] == 1


INTERRUPTED = """
import os, pathlib, sys, time, tsnb
def slow(history, horizon):
    pathlib.Path(sys.argv[1], str(os.getpid())).touch()
    time.sleep(600)
try:
    tsnb.backtest(slow, tsnb.datasets.airline(), jobs=2)
except KeyboardInterrupt:
    print("stopped", flush=True)
    input()
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_an_interrupt_leaves_no_workers(tmp_path):
    command = [sys.executable, "-c", INTERRUPTED, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as kernel:
        while len(list(tmp_path.iterdir())) < 2 and kernel.poll() is None:
            time.sleep(0.1)
        busy = [psutil.Process(int(path.name)) for path in tmp_path.iterdir()]
        kernel.send_signal(signal.SIGINT)
        assert kernel.stdout.readline() == "stopped\n"
        assert psutil.wait_procs(busy, timeout=30)[1] == []
        kernel.communicate("\n")


def test_lightgbm_keeps_to_a_worker_s_share_of_the_threads(monkeypatch):
    from lightgbm import LGBMRegressor

    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # as joblib and Dask set it in their workers
    fits = tsnb.fit(Regression(LGBMRegressor(n_estimators=2), [Lags(7)], pool=True), DATA)
    assert fits.estimator().booster_.params["num_threads"] == 0  # LightGBM's way to say "as OpenMP allows"
