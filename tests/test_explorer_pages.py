"""Exported explorers: what they hold, what they refuse, and that they work with no network."""

import gzip
import json
import re
from base64 import b64decode
from itertools import product

import numpy as np
import pandas as pd
import pytest

import tsnb
from tsnb import Holdout, Lags, Linear, Rolling, SeasonalNaive
from tsnb.widgets import pages

AIRLINE = tsnb.datasets.airline()
MODELS = {"seasonal": SeasonalNaive(), "lags": Linear([Lags(13)])}


def scenes_of(figure):
    """Each scene of a live figure, by the labels of its options."""
    held = json.loads(gzip.decompress(b64decode(re.search(r'data-scenes="([^"]*)"', figure.html)[1])))
    labels = product(*(control["options"] for control in held["controls"]))
    scenes = ({name: held["parts"][number] for name, number in scene.items()} for scene in held["scenes"])
    return dict(zip(labels, scenes, strict=True))


def direct(cv, metric="rmse", **arguments):
    return tsnb.backtest(MODELS, AIRLINE, cv, **arguments).score(metric)[metric].to_dict()


def test_each_scene_is_the_backtest_that_its_labels_say():
    explorer = tsnb.explore(AIRLINE, MODELS, Holdout(24))
    scenes = scenes_of(
        explorer.inline(split=["1955", "1957"], horizon=[6, 36], dynamic=[True, False, 3], metric=["mae"])
    )
    modes = {"Dynamic": {}, "One step": {"dynamic": False}, "Every 3": {"update_every": 3}}
    assert len(scenes) == 12 and explorer.cv == Holdout(24)
    for (split, horizon, mode, _), scene in scenes.items():
        expected = direct(Holdout(int(horizon), start=str(int(split) + 1)), "mae", **modes[mode])
        assert {row["name"]: row["score"] for row in scene["scores"]["rows"]} == pytest.approx(expected)


@pytest.mark.parametrize("control", [control for control in pages.CONTROLS if control != "cv"])
def test_every_control_has_usual_values_that_differ_and_work(control):
    scenes = scenes_of(tsnb.explore(tsnb.datasets.segments(), cv=Rolling(8, 3)).inline(control)).values()
    assert len({json.dumps(scene) for scene in scenes}) == len(scenes) > 1
    assert not any(scene["status"]["error"] for scene in scenes)


def test_the_same_figure_is_written_each_time():
    assert len({tsnb.explore(AIRLINE, MODELS).inline("dynamic").html for _ in range(2)}) == 1


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"horizon": range(1, 100), "gap": range(100)}, "9,900 combinations"),
        ({"horizon": range(10**12)}, "list of 1 to"),
        ({"horizon": 6}, "takes a list"),
        ({"horizon": [0]}, "at least 1"),
        ({"horizon": [12, 90]}, "horizon=28"),
        ({"horzon": [6]}, "Did you mean 'horizon'"),
        ({"metric": ["rsme"]}, "Did you mean 'rmse'"),
        ({"split": ["1999"]}, "split='1999'"),
        ({"models": ["arima"]}, "no model 'arima'"),
    ],
)
def test_what_cannot_be_exported_is_refused_before_any_fit(values, words, tmp_path, monkeypatch):
    explorer = tsnb.explore(AIRLINE, MODELS)
    monkeypatch.delattr(pages.Stage, "finished")
    with pytest.raises(ValueError, match=words):
        explorer.export(tmp_path / "page.html", **values)
    assert not list(tmp_path.iterdir())


def test_a_page_that_would_be_too_large_is_refused_early(monkeypatch):
    explorer = tsnb.explore(
        np.random.default_rng(0).random(9000), tsnb.Naive(), Rolling(1000, 3), dynamic=False, level=80
    )
    made, finished = [], pages.Stage.finished
    monkeypatch.setattr(pages.Stage, "finished", lambda *arguments: made.append(1) or finished(*arguments))
    with pytest.raises(ValueError, match="the limit is 3"):
        explorer.inline(horizon=range(700, 1400))
    assert len(made) < 30


@pytest.fixture
def opened(chromium):
    """Opens a file in the browser, and checks afterwards that it raised nothing and fetched nothing."""
    page, problems = chromium.new_page(viewport={"width": 1100, "height": 700}), []
    page.on("pageerror", lambda error: problems.append(error.stack))
    page.route(re.compile("^https?:"), lambda route: problems.append(route.request.url) or route.abort())

    def open_(path):
        page.goto(path.as_uri())
        page.wait_for_selector(".tsnb-actual")
        return page

    yield open_
    page.close()
    assert not problems


def ranking(figure):
    rows = figure.locator(".tsnb-row[data-model]").all()
    return {row.get_attribute("data-model"): float(row.locator("b").inner_text()) for row in rows}


@pytest.mark.browser
def test_an_exported_page_follows_its_controls(opened, tmp_path):
    explorer = tsnb.explore(AIRLINE, MODELS, Rolling(12, 3))
    page = opened(
        explorer.export(
            tmp_path / "page.html", "metric", split=["1955", "1957"], horizon=[6, 12], dynamic=[True, False]
        )
    )
    assert ranking(page) == pytest.approx(direct(Rolling(12, 3)), abs=0.006)
    knob = page.locator(".tsnb-split .tsnb-knob").bounding_box()
    page.mouse.move(knob["x"] + 30, knob["y"] + 9)
    page.mouse.down()
    page.mouse.move(knob["x"] - 90, knob["y"] + 9, steps=3)
    page.mouse.up()
    assert page.get_by_role("slider", name="Split after").get_attribute("aria-valuetext") == "Dec 1955"
    page.get_by_role("slider", name="Horizon").press("ArrowLeft")
    page.get_by_role("button", name="One step").click()
    page.get_by_role("button", name="MAPE").click()
    assert ranking(page) == pytest.approx(direct(Rolling(6, 3, end="1958"), "mape", dynamic=False), abs=0.006)


@pytest.mark.browser
def test_several_figures_share_a_phone_screen_and_names_stay_text(opened, tmp_path):
    name = "</script><img src=x onerror=fail()> $x$"
    frame = pd.DataFrame({"ds": np.tile(range(40), 2), "unique_id": np.repeat([name, "b"], 40), "y": np.arange(80) % 9})
    figures = [
        tsnb.explore(frame, {name: tsnb.Naive()}).inline("series", "dynamic"),
        tsnb.explore_splits(AIRLINE).inline("layout"),
    ]
    (tmp_path / "page.html").write_text(pages.Inline("".join(f.html for f in figures)).page(name), encoding="utf-8")
    page = opened(tmp_path / "page.html")
    page.set_viewport_size({"width": 360, "height": 700})
    first, second = page.locator("tsnb-explorer").all()
    second.get_by_role("button", name="Hold-out").click()
    assert (first.locator(".tsnb-fold").count(), second.locator(".tsnb-fold").count()) == (3, 1)
    assert page.title() == first.locator(".tsnb-head strong").inner_text() == next(iter(ranking(first))) == name
    assert page.locator("img").count() == 0 and page.evaluate("document.documentElement.scrollWidth") == 360
    page.evaluate("document.body.className = 'quarto-dark'")
    assert first.locator(".tsnb").evaluate("node => getComputedStyle(node).backgroundColor") == "rgb(17, 17, 17)"
