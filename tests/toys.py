"""Small data and models that several test files share."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, RegressorMixin


def reference(name):
    return json.loads((Path(__file__).parent / "reference" / f"{name}.json").read_text())


def january(values):
    """A daily series from 2024-01-01."""
    return pd.Series(values, pd.date_range("2024-01-01", periods=len(values)))


def long_frame(**series):
    parts = [january(values).rename_axis("day").reset_index(name="y").assign(id=id) for id, values in series.items()]
    return pd.concat(parts, ignore_index=True)


def only(scores):
    """The first metric of the first model."""
    return scores.iloc[0, 0]


def errors(bt):
    return (bt.forecasts.actual - bt.forecasts.forecast).tolist()


class FirstFeature(RegressorMixin, BaseEstimator):
    def __init__(self, times=1):
        self.times = times

    def fit(self, X, y):
        return self

    def predict(self, X):
        return self.times * X[:, 0]


class LastPlusMean:
    """Shows both what it was fitted on and what history it was given."""

    def __init__(self, weight=1.0):
        self.weight = weight

    def fit(self, history):
        self.mean = history.mean()

    def predict(self, history, horizon):
        return history.dropna().iloc[-1] + self.weight * self.mean * np.arange(1, horizon + 1)


def window_median(history, horizon, shift=0.0):
    return np.full(horizon, history.median() + shift)
