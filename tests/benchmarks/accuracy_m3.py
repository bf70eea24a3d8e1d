"""Mean MASE and CPU time on M3 Monthly, beside statsforecast. Fails if tsnb is over 2% less accurate.

Run it where statsforecast is installed, with TSNB_TEST_DATA naming the folder that holds m3_monthly.csv.gz.
The sample is every sixth series from the sixth on. Starting values and tolerances were chosen on the other series.
"""

import os
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from statsforecast import models as peers

import tsnb

HORIZON, SEASON = 18, 12
# Each model, its peer, and the highest ratio of their mean MASEs that passes.
PAIRS = [
    (tsnb.ETS(trend="add", seasonal="add"), peers.AutoETS(SEASON, "AAA", damped=False), 1.00),
    (tsnb.AutoETS(), peers.AutoETS(SEASON), 1.02),
    (tsnb.Theta(), peers.Theta(SEASON), 1.02),
    (tsnb.AutoARIMA(), peers.AutoARIMA(season_length=SEASON), 1.02),
]


def sample():
    rows = pd.read_csv(Path(os.environ["TSNB_TEST_DATA"]) / "m3_monthly.csv.gz")
    return rows[rows.series.isin(sorted(rows.series.unique())[5::6])][["series", "t", "value"]]


def ours(model, rows):
    data = tsnb.Panel(rows, time="t", target="value", series="series", season=SEASON)
    bt = tsnb.backtest(model, data, tsnb.Rolling(HORIZON, 1, align="series"), jobs=1, progress=False)
    assert bt.failures.empty, bt.failures
    return bt.score("mase").mase.item()


def theirs(model, rows):
    scores = []
    for _, series in rows.groupby("series"):
        train, test = np.split(series.value.to_numpy(float), [-HORIZON])
        with warnings.catch_warnings(action="ignore"):
            forecast = model.forecast(train, HORIZON)["mean"]
        scores.append(abs(test - forecast).mean() / abs(train[SEASON:] - train[:-SEASON]).mean())
    return np.mean(scores)


def timed(run, model, rows):
    run(model, rows[rows.series == rows.series.iloc[0]])  # loads the libraries
    start = time.process_time()
    return run(model, rows), time.process_time() - start


def main():
    if "TSNB_TEST_DATA" not in os.environ:
        print("M3 Monthly skipped: set TSNB_TEST_DATA")
        return 0
    rows, passed = sample(), True
    print(f"{rows.series.nunique()} series\n{'':<36}{'MASE':>8}{'peer':>8}{'ratio':>8}{'CPU s':>8}{'peer':>8}")
    for model, peer, limit in PAIRS:
        (mase, seconds), (peer_mase, peer_seconds) = timed(ours, model, rows), timed(theirs, peer, rows)
        print(
            f"{model!r:<36}{mase:8.4f}{peer_mase:8.4f}{mase / peer_mase:8.3f}{seconds:8.1f}{peer_seconds:8.1f}",
            flush=True,
        )
        passed &= mase <= limit * peer_mase
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
