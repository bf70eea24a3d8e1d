"""Plots of data, folds, forecasts, scores and errors. Each returns its matplotlib Figure."""

from tsnb.plot.diagrams import folds
from tsnb.plot.outlooks import forecasts
from tsnb.plot.rankings import score_distribution, scores
from tsnb.plot.splitting import split
from tsnb.plot.timelines import series

__all__ = ["folds", "forecasts", "score_distribution", "scores", "series", "split"]
