"""The workloads in tsnb, at its default settings."""

from work import BIKE_LAGS, CYCLES, GRID, M4_LAGS, SUNSPOT_LAGS, time_once

import tsnb
from tsnb import Calendar, Cycle, Lags, Regression, Rolling, Window


def mae(model, frame, cv, **options):
    return tsnb.backtest(model, frame, cv, progress=False, **options).score("mae").mae


def panel(frame, folds):
    models = [tsnb.Naive(), tsnb.SeasonalNaive(), tsnb.Drift(), tsnb.Mean()]
    return tsnb.backtest(models, frame, Rolling(24, folds)).score(["mae", "rmse", "mase"]).drop(columns="n")


def ridge(frame, folds):
    from sklearn.linear_model import Ridge

    return mae(Regression(Ridge(), [Lags(120)]), frame, Rolling(120, folds, stride=1))


def linear(frame, folds):
    return mae(tsnb.Linear([Lags(120)]), frame, Rolling(120, folds, stride=1))


def boosted(estimator, frame, folds):
    features = [Lags(BIKE_LAGS), Window(24, ["mean", "max", "min"]), Window(168, ["mean", "max", "min"])]
    return mae(Regression(estimator, features), frame, Rolling(24, folds), refit=False)


def hgb(frame, folds):
    from sklearn.ensemble import HistGradientBoostingRegressor

    return boosted(HistGradientBoostingRegressor(), frame, folds)


def lightgbm(frame, folds):
    from lightgbm import LGBMRegressor

    return boosted(LGBMRegressor(), frame, folds)


def arima(frame, folds, refit=True):
    bt = tsnb.backtest(tsnb.ARIMA((0, 1, 1), (0, 1, 1, 12)), frame, Rolling(12, folds, stride=1), refit=refit)
    bt.score("mae")
    return bt.forecasts.forecast


def arima_once(frame, folds):
    return arima(frame, folds, refit=False)


def ets(frame, folds):
    return mae(tsnb.ETS(trend="add", seasonal="add"), frame, Rolling(12, folds, stride=1))


def tuning(frame, folds):
    "The search, and then the winner's fit and test, which scalecast's side leaves out."
    from sklearn.ensemble import GradientBoostingRegressor

    features = [Calendar("month"), *map(Cycle, CYCLES), Lags(SUNSPOT_LAGS), Calendar("year")]
    model = tsnb.Tuned(Regression(GradientBoostingRegressor(), features), GRID, Rolling(folds=folds), average="folds")
    return tsnb.backtest(model, frame, tsnb.Holdout(0.1), progress=False).tuning.score.sort_values()


def pooled(frame, folds):
    from lightgbm import LGBMRegressor

    model = Regression(LGBMRegressor(), [Lags(M4_LAGS), Window(24), Window(168)], pool=True)
    return mae(model, frame, Rolling(48, folds, align="series"))


if __name__ == "__main__":
    time_once(globals())
