"""Plots of data, folds, forecasts, scores and errors. Each returns its matplotlib Figure."""

from tsnb.plot.diagrams import folds
from tsnb.plot.errors import actual_vs_forecast, diagnostics, residuals
from tsnb.plot.intervals import calibration
from tsnb.plot.outlooks import forecasts
from tsnb.plot.rankings import score_distribution, scores
from tsnb.plot.searches import tuning
from tsnb.plot.splitting import split
from tsnb.plot.timelines import series

__all__ = [
    "actual_vs_forecast",
    "calibration",
    "diagnostics",
    "folds",
    "forecasts",
    "residuals",
    "score_distribution",
    "scores",
    "series",
    "split",
    "tuning",
]
