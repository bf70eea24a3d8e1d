"""Seeded simulations of what the significance test and the conformal intervals promise."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_1samp
from statsmodels.stats.multitest import multipletests

import tsnb
from tsnb import Conformal, Holdout, Mean, Naive, Rolling, backtest
from tsnb.engine import Run
from tsnb.metrics import rmse
from tsnb.questions import questions_for
from tsnb.scoring import Scorer
from tsnb.significance import compare

SETUPS = {
    "one step": (1, Holdout(60), 1),
    "overlapping folds": (1, Rolling(6, 100, stride=1), None),
    "back-to-back folds": (1, Rolling(12, 10), None),
    "panel with shared shocks": (30, Rolling(6, 10), None),
}


def rejection_rate(setup, trials, handicap=1.0):
    """Each model errs by a random walk of its own, which the series partly share."""
    n_series, cv, update_every = SETUPS[setup]
    data = tsnb.Panel(pd.DataFrame(np.zeros((130, n_series))), target=list(range(n_series))).flat
    q, rng = questions_for(data, cv.plan(data), update_every), np.random.default_rng(0)

    def run(size):
        walks = size * (rng.normal(size=(n_series, 130)) + rng.normal(size=130)).cumsum(axis=1)
        return Run(q, (), (walks[q.series, q.time] - walks[q.series, q.origin])[:, None])

    p_values = [
        compare(Scorer({"a": run(1), "b": run(handicap)}), rmse, None, "calendar").p_value[0] for _ in range(trials)
    ]
    assert not np.isnan(p_values).any()
    return np.mean(np.array(p_values) < 0.05)


@pytest.mark.slow
@pytest.mark.parametrize("setup", SETUPS)
def test_equal_models_are_rarely_called_different(setup):
    assert 0.02 <= rejection_rate(setup, 1000) <= 0.08


@pytest.mark.parametrize("setup", SETUPS)
def test_a_clearly_better_model_is_found(setup):
    assert rejection_rate(setup, 100, handicap=3) >= 0.6


def test_series_are_the_draws_when_cut_from_their_own_ends():
    rng = np.random.default_rng(1)
    frame = pd.concat(
        pd.DataFrame({"unique_id": k, "ds": range(20 + k), "y": rng.normal(size=20 + k)}) for k in range(15)
    )
    bt = backtest([Naive(), Mean(), tsnb.Drift()], frame, Rolling(4, 1, align="series"))
    scores, tests = bt.score("mae", by="series").mae, bt.compare("mae")
    assert tests.p_value[0] == pytest.approx(ttest_1samp(scores["Naive"] - scores["Mean"], 0).pvalue)
    np.testing.assert_allclose(tests.p_adjusted, multipletests(tests.p_value, method="holm")[1])


def test_one_origin_gives_no_p_value_however_many_series():
    assert backtest([Naive(), Mean()], tsnb.datasets.segments(), Holdout(100)).compare().p_value.isna().all()


@pytest.mark.parametrize("process", ["white noise", "random walk"])
@pytest.mark.parametrize("how", [{}, {"dynamic": False}], ids=["dynamic", "non-dynamic"])
def test_conformal_covers_at_every_step(process, how):
    n, noise = 1000, np.random.default_rng(0).normal(size=(300, 1000))
    data = tsnb.Panel(pd.DataFrame(noise if process == "white noise" else noise.cumsum(axis=0)), target=list(range(n)))
    model = Conformal(Mean() if process == "white noise" else Naive())
    scores = backtest(model, data, Holdout(5, gap=1), levels=[80, 95], jobs=1, **how).score("coverage", by="step")
    for level in (80, 95):
        standard_error = np.sqrt(level * (100 - level) / n)
        assert (abs(scores[f"coverage_{level}"] - level) < 3 * standard_error).all()


def test_overlapping_origins_are_labelled_approximate():
    with pytest.warns(tsnb.TsnbWarning, match="approximate"):
        found = backtest(Conformal(tsnb.SeasonalNaive()), tsnb.datasets.airline(), Holdout(12), levels=[95]).forecasts
    assert (found["q0.975"] > found.forecast).all()


def test_a_model_without_intervals_is_pointed_to_conformal():
    with pytest.warns(tsnb.TsnbWarning, match="Conformal") as caught:
        bt = backtest([Naive(), tsnb.Transformed(Mean(), tsnb.Difference())], tsnb.datasets.airline(), levels=[80])
    assert len(caught) == 1 and bt.score("coverage").coverage_80.isna().tolist() == [False, True]
