"""The workloads in the fastest peer found for each. This runs in the peers' own environment."""

from functools import partial
from time import perf_counter

import numpy as np
from work import BIKE_LAGS, CYCLES, GRID, M4_LAGS, SUNSPOT_LAGS, time_once


def panel(frame, folds, jobs):
    from statsforecast import StatsForecast, models
    from utilsforecast import losses

    four = [models.Naive(), models.SeasonalNaive(7), models.RandomWalkWithDrift(), models.HistoricAverage()]
    made = StatsForecast(four, "D", n_jobs=jobs).cross_validation(24, frame, n_windows=folds, step_size=24)
    names = [repr(model) for model in four]
    pooled = made.drop(columns="cutoff")
    scores = [losses.mae(pooled, names), losses.rmse(pooled, names), losses.mase(made, names, 7, frame)]
    return np.transpose([score[names].mean() for score in scores])


def recursive(estimator, lags, windows, frame, jobs, horizon, folds, stride, refit):
    from skforecast.model_selection import TimeSeriesFold, backtesting_forecaster
    from skforecast.recursive import ForecasterRecursive

    first = len(frame) - horizon - stride * (folds - 1)
    cv = TimeSeriesFold(horizon, first, stride, refit=refit, fixed_train_size=False, allow_incomplete_fold=False)
    forecaster = ForecasterRecursive(estimator, lags, windows)
    _, made = backtesting_forecaster(forecaster, frame.y, cv, "mean_absolute_error", n_jobs=jobs, show_progress=False)
    return np.abs(frame.y.to_numpy()[made.index] - made.pred).mean()  # its own score counts overlapping times once


def ridge(frame, folds, jobs):
    from sklearn.linear_model import Ridge

    return recursive(Ridge(), 120, None, frame.reset_index(drop=True), jobs, 120, folds, stride=1, refit=True)


def linear(frame, folds, jobs):
    "Ridge without a penalty is least squares, and quicker than `LinearRegression`."
    from sklearn.linear_model import Ridge

    return recursive(Ridge(0), 120, None, frame.reset_index(drop=True), jobs, 120, folds, stride=1, refit=True)


def boosted(estimator, frame, folds, jobs):
    from skforecast.preprocessing import RollingFeatures

    windows = RollingFeatures(["mean", "max", "min"] * 2, [24] * 3 + [168] * 3)
    return recursive(estimator, BIKE_LAGS, windows, frame, jobs, 24, folds, stride=24, refit=False)


def hgb(frame, folds, jobs):
    from sklearn.ensemble import HistGradientBoostingRegressor

    return boosted(HistGradientBoostingRegressor(random_state=0), frame, folds, jobs)


def lightgbm(frame, folds, jobs):
    from lightgbm import LGBMRegressor

    return boosted(LGBMRegressor(random_state=0, verbose=-1, n_jobs=1), frame, folds, jobs)


def monthly(model, frame, folds, refit=True):
    from statsforecast import StatsForecast

    made = StatsForecast([model], "MS").cross_validation(12, frame, n_windows=folds, step_size=1, refit=refit)
    return (made.y - made[repr(model)]).abs().mean(), made[repr(model)]


def arima(frame, folds, jobs, refit=True):
    from statsforecast.models import ARIMA

    return monthly(ARIMA((0, 1, 1), 12, (0, 1, 1)), frame, folds, refit)[1]


def arima_check(frame, folds, refit=True):
    "statsmodels' forecasts. statsforecast stops short of the likelihood's maximum here, so its own differ."
    from statsmodels.tsa.statespace.sarimax import SARIMAX

    model = partial(SARIMAX, order=(0, 1, 1), seasonal_order=(0, 1, 1, 12), concentrate_scale=True)
    histories = [frame.y.to_numpy(float)[: -12 - k] for k in reversed(range(folds))]
    fits = [model(y if refit else histories[0], simple_differencing=True).fit(disp=False) for y in histories]
    return [model(y).filter(fit.params).forecast(12) for y, fit in zip(histories, fits, strict=True)]


arima_once, arima_once_check = partial(arima, refit=False), partial(arima_check, refit=False)


def ets(frame, folds, jobs):
    from statsforecast.models import AutoETS

    return monthly(AutoETS(12, "AAA", damped=False), frame, folds)[0]


def tuning(frame, folds, jobs):
    from scalecast.Forecaster import Forecaster

    search = Forecaster(frame.y, frame.ds, future_dates=1, test_length=len(frame) // 10)
    search.add_seasonal_regressors("month")
    for period in CYCLES:
        search.add_cycle(period)
    search.add_ar_terms(SUNSPOT_LAGS)
    search.add_seasonal_regressors("year")
    search.set_estimator("gbt")
    search.ingest_grid(GRID)
    search.cross_validate(k=folds, dynamic_tuning=True)
    return search.grid_evaluated.mean(axis=1)


def seconds_to_fit(estimators, tables):
    start = perf_counter()
    for estimator in estimators:
        for rows, target in tables:
            estimator.fit(rows, target)
    return perf_counter() - start


def plain_search(frame, folds):
    "The candidates, the table of features, each fold's origin, and the horizon."
    from sklearn.ensemble import GradientBoostingRegressor
    from sklearn.model_selection import ParameterGrid

    count = np.arange(1, len(frame) + 1)
    waves = [wave(2 * np.pi * count / period) for period in CYCLES for wave in (np.sin, np.cos)]
    rows = np.column_stack([frame.ds.dt.month, *waves, *map(frame.y.shift, SUNSPOT_LAGS), frame.ds.dt.year])
    train = len(frame) - len(frame) // 10
    horizon, candidates = train // (folds + 1), [GradientBoostingRegressor(**each) for each in ParameterGrid(GRID)]
    return candidates, rows, train - horizon * np.arange(1, folds + 1), horizon


def tuning_fits(frame, folds):
    candidates, rows, ends, _ = plain_search(frame, folds)
    return seconds_to_fit(candidates, [(rows[240:end], frame.y[240:end]) for end in ends])


def tuning_check(frame, folds):
    "A plain loop over scikit-learn. scalecast's folds take their calendar from the wrong years, so its scores differ."
    candidates, rows, ends, horizon = plain_search(frame, folds)

    def rmse(booster, end):
        booster.fit(rows[240:end], frame.y[240:end])
        path = frame.y.to_numpy(copy=True)
        for t in range(end, end + horizon):
            row = np.r_[rows[t, : -1 - len(SUNSPOT_LAGS)], path[t - np.array(SUNSPOT_LAGS)], rows[t, -1]]
            path[t] = booster.predict([row])[0]
        return np.sqrt(np.mean((path - frame.y)[end : end + horizon] ** 2))

    return sorted(np.mean([rmse(booster, end) for end in ends]) for booster in candidates)


def pooled_forecaster(jobs):
    from lightgbm import LGBMRegressor
    from mlforecast import MLForecast
    from mlforecast.lag_transforms import RollingMean

    model, means = LGBMRegressor(random_state=0, verbose=-1), {1: [RollingMean(24), RollingMean(168)]}
    return MLForecast({"forecast": model}, 1, M4_LAGS, means, num_threads=jobs)


def pooled(frame, folds, jobs):
    made = pooled_forecaster(jobs).cross_validation(frame, folds, 48)
    return (made.y - made.forecast).abs().groupby(made.unique_id).mean().mean()


def pooled_fits(frame, folds):
    forecaster, left = pooled_forecaster(1), frame.groupby("unique_id").cumcount(ascending=False)
    parts = [frame[left >= 48 * fold] for fold in range(1, folds + 1)]
    tables = [forecaster.preprocess(part, return_X_y=True, as_numpy=True) for part in parts]
    return seconds_to_fit(forecaster.models.values(), tables)


if __name__ == "__main__":
    time_once(globals())
