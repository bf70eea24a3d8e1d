"""Every model, bare and in wrappers, crossed with splitters, modes, refitting and intervals on ragged data with holes.

A run samples the combinations. Set TSNB_ROUNDS to a larger number to try more.
"""

import os
import re
import warnings
from html import unescape

import numpy as np
import pandas as pd
import pytest
from test_no_leaks import DAYS, MODELS, SLOW, panel_of, random_frame

import tsnb
from tsnb import Conformal, Fold, Holdout, Rolling, Transformed, Tuned

WRAPPERS = {
    "bare": lambda model: model,
    "log": lambda model: Transformed(model, tsnb.Log()),
    "differenced": lambda model: Transformed(model, tsnb.Difference(), tsnb.Scale()),
    "conformal": lambda model: Conformal(model),
    "tuned": lambda model: Tuned(Transformed(model, tsnb.Scale()), {"transforms": [(tsnb.Log(),), (tsnb.Scale(),)]}),
    "conformal on differences": lambda model: Conformal(Transformed(model, tsnb.Difference(4))),
}
SPLITTERS = [
    None,
    Holdout(0.1, gap=1),
    Holdout(4, start=DAYS[12], fit_gap=1),  # before some series start
    Rolling(3, 3, window=30, gap=2, fit_gap=1),
    Rolling(4, 2, stride=2, partial=True),
    Rolling(3, min_train=50, align="series"),
    Rolling("3D", 2, window="40D"),
    [Fold((DAYS[3], DAYS[50]), [DAYS[52], DAYS[56]]), Fold((None, DAYS[45]), (DAYS[46], DAYS[49]), fit_gap=2)],
]
MODES, INTERVALS = [{}, {"dynamic": False}, {"update_every": 2}], [{}, {"levels": [50]}, {"quantiles": [0.2, 0.5]}]
REFUSALS = "plain function|is pooled|known only up to the origin|Conformal's cv"
ROUNDS = int(os.environ.get("TSNB_ROUNDS", 1))
CASES = [(name, seed) for name in MODELS for seed in range(ROUNDS * (1 if name in SLOW else 3))]


def combination(name, seed):
    rng = np.random.default_rng([seed, *name.encode(), 1])

    def pick(options):
        return options[rng.integers(len(options))]

    costly = name in SLOW or "tuned" in name or "conformal" in name
    wrapper = pick([w for w in WRAPPERS if not (costly and "conformal" in w)])
    how = pick(MODES) | pick(INTERVALS) | {"refit": pick([True, True, False, 2])}
    return panel_of(random_frame(rng)), WRAPPERS[wrapper](MODELS[name]), pick(SPLITTERS), how


@pytest.fixture(autouse=True)
def only_our_warnings():
    with warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        warnings.simplefilter("ignore", tsnb.TsnbWarning)
        yield


def assert_explained(failures):
    "A failure is one of ours, in whole sentences, and no stray exception."
    ours = failures.error.str.fullmatch(r"(ValueError: )?['A-Z].* .*\.") | failures.error.str.contains("n_neighbors")
    assert ours.all(), failures.error[~ours].iloc[0]


@pytest.mark.parametrize(("name", "seed"), CASES)
def test_a_right_result_or_a_clear_error(name, seed):
    data, model, cv, how = combination(name, seed)
    try:
        bt = tsnb.backtest({"model": model, "spare": tsnb.Naive()}, data, cv, jobs=1, **how)
    except ValueError as error:
        assert re.search(REFUSALS, str(error)), error
        return
    assert_explained(bt.failures)
    made, spare = (bt.forecasts[bt.forecasts.model == which].set_index(["series", "fold", "time"]) for which in bt.runs)
    lacking = spare.index.difference(made.index).droplevel("time")
    assert set(lacking) <= set(bt.failures.query("model == 'model'").set_index(["series", "fold"]).index)
    truth = data.to_frame().set_index(["series", "time"]).actual
    np.testing.assert_array_equal(made.actual, truth[made.index.droplevel("fold")])
    assert np.isfinite(made.forecast).all() and not (made.filter(like="q0.").diff(axis=1) < 0).any(axis=None)
    shared = made.dropna(subset="actual").loc[lambda rows: rows.index.isin(spare.index)]
    expected = (shared.actual - shared.forecast).abs().groupby("series").mean().mean()
    assert bt.summary("mae").mae["model"] == pytest.approx(expected, nan_ok=True)
    assert bt.verdict() in unescape(bt._repr_html_()) and len(bt.compare()) <= 1


@pytest.mark.parametrize(("name", "seed"), [case for case in CASES if case[1] < ROUNDS])
def test_a_forecast_of_the_future_equals_that_of_a_backtest(name, seed):
    data, model, _, _ = combination(name, seed)
    rows = data.select(end=DAYS[55]).to_frame().rename(columns={"series": "id", "time": "day", "actual": "y"})
    data = panel_of(rows.assign(price=rows.price.fillna(0)))  # every series has every row, up to one end
    tested = tsnb.backtest({"model": model, "spare": tsnb.Naive()}, data, Holdout(3), jobs=1, levels=[50])
    train, test = tsnb.time_split(data, 3)
    fits = tsnb.fit({"model": model, "spare": tsnb.Naive()}, train, horizon=3, jobs=1)
    assert len(fits.table) + len(fits.failures) >= 2 * len(train.series) and len(fits.fitted)
    ahead = fits.forecast(3, levels=[50], future=test)
    assert_explained(ahead.failures)
    columns = ["model", "series", "time", "forecast", "q0.25", "q0.75"]
    pd.testing.assert_frame_equal(ahead.forecasts[columns], tested.forecasts[columns], rtol=1e-7)
