"""Shifted logs and limits on forecasts."""

import numpy as np
import pytest

from tsnb import Clip, Conformal, Drift, Holdout, Log, Mean, Naive, Rolling, Scale, Transformed, backtest

COUNTS = np.random.default_rng(0).poisson(2, 120).astype(float)


def test_a_shifted_log_takes_zeros_and_is_undone():
    found = backtest(Transformed(Mean(), Log(shift=1)), COUNTS, Holdout(5)).forecasts.forecast
    assert COUNTS.min() == 0 and np.allclose(found, np.expm1(np.log1p(COUNTS[:-5]).mean()))


def test_a_shift_that_is_too_small_is_refused():
    with pytest.raises(ValueError, match=r"Log\(shift=1\) needs positive values.* -1 at"):
        backtest(Transformed(Mean(), Log(shift=1)), COUNTS - 1, Holdout(5))


@pytest.mark.parametrize(("clip", "limits"), [(Clip(), (0, None)), (Clip(1, 3), (1, 3)), (Clip(None, 3), (None, 3))])
@pytest.mark.parametrize("model", [Drift(), Conformal(Naive())], ids=repr)
def test_clip_limits_forecasts_and_bounds_and_nothing_else(model, clip, limits):
    plain, clipped = (
        backtest(each, COUNTS, Rolling(2, 10), levels=[90]).forecasts[["forecast", "q0.05", "q0.95"]]
        for each in (model, Transformed(model, clip))
    )
    assert clipped.equals(plain.clip(*limits)) and not clipped.equals(plain)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Clip(5, 1), "low below high"),
        (lambda: Clip("0"), "low below high"),
        (lambda: Log("1"), "is a number"),
        (lambda: Transformed(Naive(), Scale(), Clip()), "comes before"),
    ],
)
def test_mistakes_name_the_remedy(make, message):
    with pytest.raises(ValueError, match=message):
        make()
