"""Short ways to call a model of one series directly, and to read reference figures."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import tsnb
from tsnb.models.protocol import Origins, Task, Windows


def reference(name):
    return json.loads((Path(__file__).parent / "reference" / f"{name}.json").read_text())


def train(model, data, stop=None, start=0, season=12):
    if not isinstance(data, tsnb.Panel):
        data = tsnb.Panel(pd.DataFrame({"ds": np.arange(len(data)), "y": data}), season=season)
    flat, task = data.flat, Task(np.array([1]))
    model.check(flat, task)
    return model.train(flat, Windows(*np.array([[0], [start], [stop or len(flat.values)]])), task)


def predict(trained, stops, steps, quantiles=()):
    """`steps` is a horizon or a list of steps."""
    stops, steps = np.atleast_1d(stops), np.arange(1, steps + 1) if isinstance(steps, int) else np.array(steps)
    origins = Origins(0 * stops, 0 * stops, stops, np.full(len(stops), steps[-1]))
    return trained.predict(origins, Task(steps, quantiles))
