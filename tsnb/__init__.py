"""Validate time-series forecasts. Each name loads its module on first use, so that importing is quick."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_SUBMODULES = ["datasets", "metrics", "plot"]
_HOMES = {
    "messages": "TsnbWarning",
    "panel": "Panel",
    "files": "read read_table",
    "splits": "Fold Holdout Rolling time_split",
    "features": "Calendar Cycle Known Lags Season Trend Window",
    "design": "feature_table",
    "models.benchmarks": "Drift EWMA Mean MovingAverage Naive SeasonalNaive",
    "models.regression": "QuantileRegression Regression",
    "models.linear": "Linear",
    "models.arima": "ARIMA",
    "models.auto_arima": "AutoARIMA",
    "models.ets": "AutoETS ETS",
    "models.theta": "Theta",
    "models.prophet": "Prophet",
    "models.transforms": "BoxCox Clip Difference Log Scale Transformed",
    "tuning": "Tuned",
    "conformal": "Conformal",
    "leaks": "find_leaks",
    "results": "Backtest combine",
    "backtesting": "backtest",
    "external": "evaluate",
    "fitting": "fit",
    "widgets.explorer": "explore explore_splits",
}
_MODULE_OF = {name: module for module, names in _HOMES.items() for name in names.split()}
__all__ = [*_SUBMODULES, *_MODULE_OF]

if TYPE_CHECKING:
    from tsnb import datasets, metrics, plot
    from tsnb.backtesting import backtest
    from tsnb.conformal import Conformal
    from tsnb.design import feature_table
    from tsnb.external import evaluate
    from tsnb.features import Calendar, Cycle, Known, Lags, Season, Trend, Window
    from tsnb.files import read, read_table
    from tsnb.fitting import fit
    from tsnb.leaks import find_leaks
    from tsnb.messages import TsnbWarning
    from tsnb.models.arima import ARIMA
    from tsnb.models.auto_arima import AutoARIMA
    from tsnb.models.benchmarks import EWMA, Drift, Mean, MovingAverage, Naive, SeasonalNaive
    from tsnb.models.ets import ETS, AutoETS
    from tsnb.models.linear import Linear
    from tsnb.models.prophet import Prophet
    from tsnb.models.regression import QuantileRegression, Regression
    from tsnb.models.theta import Theta
    from tsnb.models.transforms import BoxCox, Clip, Difference, Log, Scale, Transformed
    from tsnb.panel import Panel
    from tsnb.results import Backtest, combine
    from tsnb.splits import Fold, Holdout, Rolling, time_split
    from tsnb.tuning import Tuned
    from tsnb.widgets.explorer import explore, explore_splits
else:

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return import_module(f"tsnb.{name}")
        if name in _MODULE_OF:
            return getattr(import_module(f"tsnb.{_MODULE_OF[name]}"), name)
        raise AttributeError(f"module 'tsnb' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
