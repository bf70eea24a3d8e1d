"""Time tsnb beside the fastest peer on the same work, and check that their scores agree. `make bench` runs this.

Usage: peers.py PEERS_PYTHON [WORKLOAD ...]. Each time is the median of a few new processes, taken in turns.
Workloads on data that can't be shipped read it from the folder that TSNB_TEST_DATA names.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from work import SHIPPED, WORKLOADS, m4, sunspots

HERE, REPEATS = Path(__file__).parent, int(os.environ.get("REPEATS", 5))
START = {
    "ours": "import tsnb; print(tsnb.backtest(tsnb.Naive(), tsnb.datasets.airline(), tsnb.Rolling(12)).score('mae').mae.item())",  # noqa: E501
    "theirs": f"""
import pandas as pd
from statsforecast import StatsForecast
from statsforecast.models import Naive
frame = pd.read_csv({str(SHIPPED / "airline.csv")!r}, names=["ds", "y"], header=0, parse_dates=["ds"])
frame["y"] = frame.y.astype(float)
made = StatsForecast([Naive()], "MS").cross_validation(12, frame.assign(unique_id=0), n_windows=5, step_size=12)
print((made.y - made.Naive).abs().mean())""",
}


def last_line(*command):
    with TemporaryDirectory() as folder:  # scalecast leaves a log behind
        done = subprocess.run([str(part) for part in command], capture_output=True, text=True, cwd=folder)
    if done.returncode:
        sys.exit(done.stderr)
    return json.loads(done.stdout.splitlines()[-1])


def whole_process(python, code):
    start = perf_counter()
    score = last_line(python, "-c", code)
    return {"seconds": perf_counter() - start, "scores": [score]}


def in_turns(runners):
    "Each runner's median seconds, and its scores."
    rounds = [[run() for run in runners] for _ in range(REPEATS)]
    return [(median(run["seconds"] for run in runs), np.array(runs[0]["scores"])) for runs in zip(*rounds, strict=True)]


def row(title, peer, target, tolerance, ours, theirs, floor=None):
    "Print a row of the table, and return whether the scores agree."
    differences = ours[1] / theirs[1] - 1
    worst = differences[np.abs(differences).argmax()]
    agree = worst <= 0 if tolerance is None else abs(worst) <= tolerance
    ratio = theirs[0] / ours[0]
    cells = [
        title,
        f"{ours[0]:.3f}",
        f"{peer} {theirs[0]:.3f}",
        f"{ratio:.1f}",
        f"{target}{' MISSED' * (ratio < target)}",
    ]
    cells += [f"{worst:+.1e}{' DISAGREE' * (not agree)}", f"{floor[0]:.3f}" if floor else ""]
    print(f"| {' | '.join(cells)} |", flush=True)
    return agree


def workload(name, python):
    work = WORKLOADS[name]
    if work.frame in (sunspots, m4) and "TSNB_TEST_DATA" not in os.environ:
        print(f"| {work.title} | skipped: set TSNB_TEST_DATA |")
        return True
    commands = [
        [sys.executable, HERE / "ours.py", name],
        *([python, HERE / "theirs.py", name, n] for n in work.settings),
    ]
    commands += [[python, HERE / "theirs.py", f"{name}_fits"]] * work.floor
    ours, *theirs = in_turns([lambda command=command: last_line(*command) for command in commands])
    floor = theirs.pop() if work.floor else None
    seconds, scores = min(theirs, key=lambda run: run[0])
    scores = np.array(last_line(python, HERE / "theirs.py", f"{name}_check")["scores"]) if work.check else scores
    return row(work.title, work.peer, work.target, work.tolerance, ours, (seconds, scores), floor)


def new_process(python):
    runners = [lambda: whole_process(sys.executable, START["ours"]), lambda: whole_process(python, START["theirs"])]
    return row("a new process, import to score", "statsforecast", 1, 1e-8, *in_turns(runners))


def main(python, *names):
    print(
        "| work | tsnb, s | peer, s | times faster | target | scores differ by | fits alone, s |\n" + "| --- " * 7 + "|"
    )
    agreed = [
        new_process(python) if name == "start" else workload(name, python) for name in names or [*WORKLOADS, "start"]
    ]
    return 0 if all(agreed) else "Some scores disagree."


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
