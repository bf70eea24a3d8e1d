"""The report: what it says, and that it is one inert file which fits any screen."""

import re
from base64 import b64decode
from html import unescape
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot as plt

import tsnb
from tsnb import Drift, Holdout, MovingAverage, Naive, Rolling, Tuned, backtest
from tsnb.palette import DARK, LIGHT

pytestmark = pytest.mark.filterwarnings("ignore::tsnb.messages.TsnbWarning")

MARKUP = '<i id="mine">$a$ & "b"</i>'


def patchy(history, horizon):
    if len(history) == 40:
        raise ValueError(f"no {MARKUP}")
    return np.full(horizon, history.mean())


def sections(path):
    parts = re.split(r"<h2[^>]*>(.*?)</h2>", path.read_text(encoding="utf-8"))
    return {"": parts[0]} | dict(zip(parts[1::2], parts[2::2], strict=True))


def first_table(html):
    rows = re.findall(r"<tr>(.*?)</tr>", html.split("</table>")[0])
    head, *body = (
        [unescape(re.sub("</?b>", "", x)) for x in re.findall(r"<t[hd][^>]*>(.*?)</t[hd]>", r)] for r in rows
    )
    return pd.DataFrame(body, columns=head)


@pytest.fixture(scope="module")
def bt():
    data = pd.Series(100 + np.random.default_rng(0).normal(1, 1, 120).cumsum(), name=MARKUP)
    models = {MARKUP: Drift(), "patchy": patchy, "average": Tuned(MovingAverage(1), {"window": [1, 2, 4]})}
    return backtest(models, data, Rolling(2, 40), levels=[80])


@pytest.fixture(scope="module")
def path(bt, tmp_path_factory):
    with plt.style.context("dark_background"):
        return bt.report(tmp_path_factory.mktemp("report") / "report.html", "mae")


def test_the_verdict_comes_first_and_every_section_follows(bt, path):
    found = sections(path)
    assert bt.verdict("mae") in unescape(found[""]) and not plt.get_fignums()
    expected = ["Ranking", "Comparison", "Forecasts", "Scores", "Errors", "Intervals", "Tuning", "Folds", "Failures"]
    assert list(found)[1:10] == expected


def test_tables_agree_with_the_result(bt, path):
    found, summary = sections(path), bt.summary("mae")
    ranking = first_table(found["Ranking"])
    assert ranking.model.tolist() == summary.index.tolist()
    assert ranking.MAE.astype(float).tolist() == [float(f"{x:.3g}") for x in summary.mae]
    pairs = first_table(found["Comparison"])
    assert list(zip(pairs.ahead, pairs.behind, strict=True)) == list(combinations(summary.index, 2))
    differences = summary.mae[pairs.ahead].to_numpy() - summary.mae[pairs.behind].to_numpy()
    assert pairs.difference.astype(float).tolist() == [float(f"{x:.3g}") for x in differences]
    assert (pairs.statistic.astype(float) < 0).all()
    assert first_table(found["Failures"]).error.tolist() == bt.failures.error.tolist()


def test_long_tables_are_cut_and_say_so(bt, path):
    found = sections(path)
    assert first_table(found["Folds"]).fold.iloc[[0, -1]].tolist() == ["0", "39"] and "30 of 40 rows" in found["Folds"]
    assert first_table(found["Tuning"]).window.astype(int).tolist() == bt.tuning.window[bt.tuning.chosen][:30].tolist()
    assert "The first 30 of 40 rows" in found["Tuning"]


def test_plots_are_on_white_under_any_style(path):
    pictures = [b64decode(x).decode() for x in re.findall(r'base64,([^"]*)', path.read_text(encoding="utf-8"))]
    assert len(pictures) == 10 and all(LIGHT.actual in svg and DARK.actual not in svg for svg in pictures)


@pytest.mark.browser
@pytest.mark.parametrize("width", [1280, 375])
def test_in_a_browser_it_loads_nothing_fits_and_keeps_names_as_text(chromium, path, width):
    page, requests = chromium.new_page(viewport={"width": width, "height": 720}), []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(path.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert page.inner_text("h1") == f"Backtest of {MARKUP}" and page.locator("#mine, script").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.evaluate("[...document.images].every(image => image.naturalWidth && image.alt && image.width >= 360)")
    assert page.evaluate("[...document.links].every(link => document.querySelector(link.hash))")
    page.close()


def test_forecasts_made_elsewhere_of_many_series(tmp_path):
    data = tsnb.Panel(pd.DataFrame(np.random.default_rng(0).normal(size=(20, 12))), target=list(range(12)))
    found = sections(tsnb.evaluate(backtest(Naive(), data, Holdout(1)).forecasts, data).report(tmp_path / "r.html"))
    assert list(found)[1:] == ["Ranking", "Forecasts", "Scores", "Errors", "Folds"]
    assert re.findall(r'alt="(.*?)\.', found["Scores"]) == ["RMSE by series", "RMSE of each series"]
    assert "12 series together." in found["Errors"] and "series=" not in found["Forecasts"] + found["Errors"]


def test_a_title_of_ones_own_stays_text(tmp_path):
    top = sections(backtest(Naive(), np.arange(20), Holdout(3)).report(tmp_path / "r.html", title=MARKUP))[""]
    assert f"<h1>{MARKUP}</h1>" in unescape(top) and MARKUP not in top


def test_an_undefined_metric_is_explained(tmp_path):
    found = sections(backtest(Naive(), np.zeros(20), Holdout(3)).report(tmp_path / "r.html", "mape"))
    assert "Scores" not in found and "MAPE is undefined" in found["Warnings"]


@pytest.mark.parametrize(
    ("name", "message"),
    [("", "is a folder"), ("absent/r.html", "folder that doesn't exist"), ("r.pdf", "name it 'r.html'")],
)
def test_a_wrong_path_names_the_remedy(bt, tmp_path, name, message):
    with pytest.raises(ValueError, match=message):
        bt.report(tmp_path / name)
