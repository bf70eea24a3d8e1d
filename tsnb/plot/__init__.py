"""Plots of data, folds, forecasts, scores and errors. Each returns its matplotlib Figure."""

from tsnb.plot.diagrams import folds
from tsnb.plot.errors import actual_vs_forecast, residuals
from tsnb.plot.intervals import calibration
from tsnb.plot.leftovers import diagnostics
from tsnb.plot.outlooks import forecasts
from tsnb.plot.rankings import scores
from tsnb.plot.searches import tuning
from tsnb.plot.splitting import split
from tsnb.plot.spreads import score_distribution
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
