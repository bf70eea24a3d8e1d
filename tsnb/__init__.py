"""Validate time-series forecasts. Each name loads its module on first use, so that importing is quick."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

_SUBMODULES = ["datasets", "metrics", "plot"]
_HOMES = {
    "messages": "TsnbWarning",
    "panel": "Panel",
    "files": "read",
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
    "models.transforms": "BoxCox Difference Log Scale Transformed",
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
__all__ = [*_SUBMODULES, *_MODULE_OF]  # noqa: PLE0604

if TYPE_CHECKING:
    pass
else:

    def __getattr__(name: str) -> object:
        if name in _SUBMODULES:
            return import_module(f"tsnb.{name}")
        if name in _MODULE_OF:
            return getattr(import_module(f"tsnb.{_MODULE_OF[name]}"), name)
        raise AttributeError(f"module 'tsnb' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
