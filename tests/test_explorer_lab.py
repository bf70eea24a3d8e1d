"""The explorer in a real JupyterLab and Notebook 7: what is drawn is checked against a direct backtest."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from lab import Notebook, jupyter_server
from playwright.sync_api import expect

import tsnb
from tsnb import Fold, Holdout, Rolling

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("lab")]  # one server for them all
expect.set_options(timeout=60_000)

AIRLINE = tsnb.datasets.airline()
MODELS = {"seasonal": tsnb.SeasonalNaive(), "lags": tsnb.Linear([tsnb.Lags(13)])}
OPEN = """import tsnb
data = tsnb.datasets.airline()
models = {"seasonal": tsnb.SeasonalNaive(), "lags": tsnb.Linear([tsnb.Lags(13)])}
explorer = tsnb.explore(data, models, tsnb.Rolling(12, 3))
explorer"""
SQUARES = """import numpy as np, pandas as pd, tsnb
data = pd.Series(np.arange(1, 13) ** 2, pd.date_range("2024-01-01", periods=12))
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with jupyter_server(tmp_path_factory.mktemp("jupyter")) as server:
        yield server


@pytest.fixture(scope="module")
def _lab(chromium, server):
    notebook = Notebook(chromium, server)
    yield notebook
    notebook.close()


@pytest.fixture
def lab(_lab):
    yield _lab
    problems, _lab.problems[:] = list(_lab.problems), []
    assert not problems


def show(notebook, code):
    notebook.command("notebook:clear-all-cell-outputs")
    notebook.run(code)
    notebook.page.locator(".tsnb-plot").scroll_into_view_if_needed()
    return notebook.page


def slider(page, label):
    return page.locator(".widget-slider").filter(has_text=re.compile(f"^{label}"))


def type_into(notebook, label, value):
    page = notebook.page
    readout, before = slider(page, label).locator(".widget-readout"), page.locator(".tsnb-code code").text_content()
    readout.fill(str(value))
    readout.press("Enter")
    expect(page.locator(".tsnb-code code")).not_to_have_text(before)
    notebook.ask("explorer._draw()")  # it waits for the controls, whose new bounds would wipe what is typed next


def choose(page, label, option):
    page.get_by_label(label, exact=True).select_option(label=option)


def drag(page, selector, steps, of=144, release=True):
    """Drag something on the chart by a number of steps, when `of` are in view."""
    box, step = page.locator(selector).bounding_box(), page.locator(".tsnb-plot").bounding_box()["width"] / of
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + steps * step, y, steps=2 if release else 1)
    if release:
        page.mouse.up()
    return lambda steps: page.mouse.move(x + steps * step, y)


def score_of(page, model):
    return page.locator(f'.tsnb-row[data-model="{model}"] b')


def points(page, selector):
    path = page.locator(f".tsnb-chart {selector}").get_attribute("d")
    return np.array(re.findall(r"[ML](-?[\d.]+),(-?[\d.]+)", path), float)


def expect_backtest(page, cv, metric="rmse", models=MODELS, **arguments):
    """The call, verdict, ranking, folds and forecast lines on screen are those of this backtest of the airline data."""
    result = tsnb.backtest(models, AIRLINE, cv, **arguments)
    call = re.sub(r"\b(Rolling|Holdout|Fold)\(", r"tsnb.\1(", repr(cv))
    expect(page.locator(".tsnb-code code")).to_contain_text(
        f"{call}{''.join(f', {k}={v}' for k, v in arguments.items())})"
    )
    expect(page.locator(".tsnb-verdict")).to_have_text(result.verdict(metric))
    scores = result.score(metric).iloc[:, 0].loc[result.summary(metric).index]
    expect(page.locator(".tsnb-row [role=rowheader]")).to_have_text(list(scores.index))
    assert [float(score_of(page, name).inner_text()) for name in scores.index] == pytest.approx(list(scores), rel=1e-3)
    frame = AIRLINE.to_frame()
    position = pd.Index(frame.time).get_indexer
    tests = [rect.get_attribute("data-steps") for rect in page.locator(".tsnb-fold .tsnb-test").all()]
    assert tests == [
        f"{a} {b}" for a, b in zip(position(result.folds.test_start), position(result.folds.test_end), strict=True)
    ]
    # The series' own line gives the scales, by which the other lines are read back as times and values.
    actual = points(page, ".tsnb-actual")
    to_time, to_value = np.polyfit(actual[:, 0], frame.index, 1), np.polyfit(actual[:, 1], frame.actual, 1)
    for name, rows in result.forecasts.groupby("model"):
        line = points(page, f'.tsnb-line[data-model="{name}"]:not(.tsnb-faded)')
        assert np.polyval(to_time, line[:, 0]) == pytest.approx(position(rows.time), abs=0.1)
        assert np.polyval(to_value, line[:, 1]) == pytest.approx(rows.forecast.to_numpy(), abs=0.5)


FLAWS = """(root) => {
    const box = (node) => node.getBoundingClientRect(), found = [];
    const all = (selector) => [...root.querySelectorAll(selector)].filter((node) => box(node).width);
    for (const node of all("label, button, .widget-readout, .tsnb-row span, .tsnb-head strong, .tsnb-message")) {
        if (node.scrollWidth > node.clientWidth + 1) found.push(`${node.textContent} is clipped`);
    }
    const apart = all("label, button, select, .widget-readout, svg text");
    for (const [i, one] of apart.entries()) {
        for (const other of apart.slice(i + 1)) {
            const [a, b] = [box(one), box(other)];
            const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
            const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
            if (across > 2 && down > 4) found.push(`${one.textContent} overlaps ${other.textContent}`);
        }
    }
    return found;
}"""


def expect_tidy(page):
    """The whole explorer fits in the window, and none of its labels is clipped or lies on another."""
    expect(page.locator(".tsnb-verdict")).to_contain_text("RMSE")
    page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    room = page.locator(".jp-WindowedPanel-outer").bounding_box()
    assert page.locator(".tsnb").bounding_box()["height"] < room["height"]
    assert page.locator(".tsnb").evaluate(FLAWS) == []


def test_it_fits_a_laptop_screen_in_both_themes(lab):
    page = show(lab, "import tsnb; tsnb.explore()")
    expect(page.locator(".tsnb-verdict")).to_contain_text("Autoregression")
    expect(page.locator(".jp-FileBrowser")).to_be_visible()
    expect_tidy(page)
    page.get_by_role("button", name="Both").click()
    page.get_by_role("button", name="More").click()
    choose(page, "Data", "segments")
    expect(page.locator(".tsnb-verdict")).to_contain_text("4 series")
    expect(page.get_by_role("columnheader", name="one step")).to_be_visible()
    expect_tidy(page)
    expect(page.locator(".tsnb-actual")).to_have_css("stroke", "rgb(34, 39, 46)")
    lab.command("apputils:change-theme", theme="JupyterLab Dark")
    expect(page.locator(".tsnb-actual")).to_have_css("stroke", "rgb(227, 230, 234)")
    expect(page.locator("#jupyterlab-splash")).to_have_count(0)


def test_eight_models_are_all_in_sight_with_more_open(lab):
    page = show(lab, "import tsnb; tsnb.explore(None, {n: tsnb.MovingAverage(n) for n in range(1, 9)})")
    page.get_by_role("button", name="More").click()
    expect(page.locator(".tsnb-chips")).to_be_visible()
    expect_tidy(page)
    assert page.locator(".tsnb-ranking").evaluate("node => node.scrollHeight <= node.clientHeight")
    expect(page.locator(".tsnb-breakdown .tsnb-line")).to_have_count(16)


def test_dragging(lab):
    page = show(lab, OPEN)
    expect_backtest(page, Rolling(12, 3))
    drag(page, ".tsnb-split .tsnb-knob", -24)
    expect_backtest(page, Rolling(12, 3, end="1958-12-01"))
    expect(slider(page, "Split").locator(".widget-readout")).to_have_text("84")
    drag(page, ".tsnb-end .tsnb-knob", -18)
    expect_backtest(page, Rolling(6, 3, end="1957-06-01"))
    drag(page, '[data-fold="2"] .tsnb-test', 12)
    expect(page.get_by_role("columnheader", name="fold 2")).to_be_visible()
    page.locator('[data-fold="2"] .tsnb-train').click()
    expect(page.locator(".tsnb-faded")).to_have_count(0)
    ends = [("1955-12", "1956-01", "1956-06"), ("1956-06", "1956-07", "1956-12"), ("1957-12", "1958-01", "1958-06")]
    expect_backtest(page, [Fold(("1949-01-01", f"{a}-01"), (f"{b}-01", f"{c}-01")) for a, b, c in ends])


def test_every_control(lab):
    page = show(lab, OPEN)
    slider(page, "Split").get_by_role("slider").press("ArrowLeft")
    expect_backtest(page, Rolling(12, 3, end="1960-11-01"))
    expect(page.get_by_role("slider", name="Split (months of history)")).to_be_focused()
    type_into(lab, "Horizon", 8)
    page.get_by_role("button", name="One step").click()
    choose(page, "Metric", "MASE")
    expect_backtest(page, Rolling(8, 3, end="1960-11-01"), "mase", dynamic=False)

    page.get_by_role("button", name="More").click()
    choose(page, "Layout", "Sliding")
    page.get_by_role("button", name="Every k").click()
    expect(page.locator(".tsnb-code")).to_contain_text("update_every=2")
    for label, value in {"Folds": 4, "Stride": 10, "Window": 60, "Gap": 2, "Every k": 3}.items():
        type_into(lab, label, value)
    choose(page, "Refit", "Never")
    choose(page, "Interval", "80%")
    choose(page, "Metric", "coverage")
    cv = Rolling(8, 4, stride=10, window=60, gap=2, end="1960-11-01")
    expect_backtest(page, cv, "coverage", update_every=3, refit=False, levels=[80])
    expect(page.locator(".tsnb-band")).to_have_count(2)

    choose(page, "Focus on", "Fold 0")
    expect(slider(page, "Move that fold").locator(".widget-readout")).to_have_text("103")
    slider(page, "Move that fold").get_by_role("slider").press("ArrowLeft")
    expect(page.locator(".tsnb-code")).to_contain_text("test=('1957-09-01', '1958-04-01')")
    choose(page, "Focus on", "All folds")
    choose(page, "Layout", "Hold-out")
    choose(page, "Interval", "None")
    choose(page, "Refit", "Every fold")
    page.get_by_role("button", name="seasonal").click()
    page.get_by_role("button", name="Dynamic").click()
    expect_backtest(page, Holdout(8, start="1960-04-01", gap=2), models={"lags": MODELS["lags"]})

    page.get_by_role("button", name="Both").click()
    expect(page.locator(".tsnb-chart .tsnb-line.tsnb-dashed")).to_have_count(1)
    page.get_by_role("button", name="Copy the code").click()
    copied = eval(page.evaluate("navigator.clipboard.readText()"), {"tsnb": tsnb, "data": AIRLINE}).score("rmse").rmse
    assert list(copied) == pytest.approx(lab.ask("explorer.result.score('rmse').rmse.tolist()"))
    cells = page.locator('.tsnb-row[data-label="lags"] [role=cell]').all_inner_texts()
    assert list(map(float, cells)) == pytest.approx([copied["one-step"], copied["dynamic"]], rel=1e-3)
    slider(page, "Zoom").get_by_role("slider").first.press("ArrowRight")
    expect(page.locator(".tsnb-caption")).to_have_text("Feb 1949 to Dec 1960")


def test_hovering_and_zooming(lab):
    page = show(lab, OPEN)
    expect_backtest(page, Rolling(12, 3))
    plot = page.locator(".tsnb-plot").bounding_box()

    def point_at(position):
        page.mouse.move(plot["x"] + plot["width"] * (position + 0.5) / 144, plot["y"] + 20)

    point_at(138)
    expect(page.locator(".tsnb-tooltip")).to_contain_text("Jul 1960 · fold 2actual622seasonal548")
    point_at(24)
    page.mouse.down()
    point_at(47)
    page.mouse.up()
    expect(page.locator(".tsnb-caption")).to_have_text("Jan 1951 to Dec 1952")
    page.mouse.wheel(plot["width"] * 11.5 / 24, 0)
    expect(page.locator(".tsnb-caption")).to_have_text("Jan 1952 to Dec 1953")
    page.get_by_role("button", name="Show the whole series").click()
    expect(page.locator(".tsnb-caption")).to_have_text("")


def test_a_redraw_leaves_one_whole_plot(lab):
    page = show(lab, SQUARES + "tsnb.explore(data, tsnb.Naive(), tsnb.Rolling(2, 1, end='2024-01-06'), metric='mae')")
    expect(score_of(page, "Naive")).to_have_text("14.50")
    page.evaluate("""() => {
        const cell = document.querySelector(".jp-Cell"), count = (selector) => cell.querySelectorAll(selector).length;
        window.states = new Set();
        const note = () => states.add(JSON.stringify([
            cell.querySelector(".tsnb-row b")?.textContent, cell.offsetHeight,
            [".jp-OutputArea-child", ".tsnb-chart", ".widget-toggle-buttons", ".tsnb-chart .tsnb-line"].map(count),
        ]));
        note();
        new MutationObserver(note).observe(cell, { subtree: true, childList: true, attributes: true });
    }""")
    move = drag(page, ".tsnb-split .tsnb-knob", 2, of=12, release=False)
    for steps, score in [(2, "20.50"), (4, "26.50"), (6, "32.50")]:
        move(steps)
        expect(score_of(page, "Naive")).to_have_text(score)
    page.mouse.up()
    scores, heights, counts = zip(*map(json.loads, page.evaluate("[...states]")), strict=True)
    assert scores == ("14.50", "20.50", "26.50", "32.50") and len(set(heights)) == 1
    assert all(count == [1, 1, 1, 1] for count in counts)


def test_an_error_appears_inside_and_clears(lab):
    picky = """
def picky(actual, forecast):
    if 81 in actual:
        raise KeyError("<b>81</b>")
    return np.abs(actual - forecast).mean()
(explorer := tsnb.explore(data, tsnb.Naive(), tsnb.Rolling(2, 1, end="2024-01-08"), metric=picky))"""
    page = show(lab, SQUARES + picky)
    expect(score_of(page, "Naive")).to_have_text("20.50")
    type_into(lab, "Split", 8)
    expect(page.locator(".tsnb-error")).to_have_text("KeyError: '<b>81</b>'")
    expect(score_of(page, "Naive")).to_have_count(0)
    type_into(lab, "Split", 10)
    expect(score_of(page, "Naive")).to_have_text("32.50")
    expect(page.locator(".tsnb-error")).to_have_count(0)
    choose(page, "Metric", "ME")
    choose(page, "Metric", "picky")


def test_a_slow_model_arrives_later(lab):
    slow = """
import threading
gate = threading.Event()
def slow(history, horizon):
    gate.wait()
    return [0] * horizon
(explorer := tsnb.explore(data, [slow, tsnb.Naive()], tsnb.Rolling(2, 1, end="2024-01-08"), metric="mae"))"""
    page = show(lab, SQUARES + slow)
    type_into(lab, "Split", 10)
    expect(score_of(page, "Naive")).to_have_text("32.50")
    expect(page.get_by_role("progressbar", name="Fitting slow")).to_be_visible()
    lab.ask("gate.set()")
    expect(score_of(page, "slow")).to_have_text("132.50")
    expect(page.locator(".tsnb-pending")).to_have_count(0)


def test_an_upload_with_names_that_stay_text(lab, tmp_path):
    name = "<img src=x onerror=fail()> $x^2$"
    days = np.tile(pd.date_range("2024-01-01", periods=60), 2)
    table = pd.DataFrame(
        {"day": days, "shop": np.repeat(["1", name], 60), name: np.arange(120) % 7, "sold": np.arange(120)}
    )
    table.to_csv(tmp_path / "shops.csv", index=False)
    page = show(lab, "import tsnb; explorer = tsnb.explore(); explorer")
    choose(page, "Data", "sunspots")
    expect(page.locator(".tsnb-head strong")).to_have_text("SUNACTIVITY")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Upload a file").click()
    chooser.value.set_files(tmp_path / "shops.csv")
    choose(page, "Column to forecast", name)
    expect(page.locator(".tsnb-code")).to_contain_text(f"target={name!r}")
    expect(score_of(page, "Seasonal naive")).to_have_text(re.compile(r"^0\.0+$"))
    page.get_by_role("button", name="More").click()
    choose(page, "Series", name)
    expect(page.locator(".tsnb-head strong")).to_have_text(name)
    page.get_by_role("button", name="Next series").click()
    expect(page.locator(".tsnb-head strong")).to_have_text("1")
    expect(page.get_by_role("button", name="Next series")).to_be_focused()
    expect(page.locator(".tsnb img, .tsnb mjx-container")).to_have_count(0)


def test_an_inline_figure_works_in_a_notebook(lab):
    page = show(lab, OPEN + ".inline('dynamic')")
    page.get_by_role("button", name="One step").click()
    expect_backtest(page, Rolling(12, 3), dynamic=False)


def test_notebook_7_and_the_saved_picture(chromium, server):
    notebook = Notebook(chromium, server, app="notebooks")
    page = show(notebook, OPEN)
    expect_backtest(page, Rolling(12, 3))
    drag(page, ".tsnb-split .tsnb-knob", -12)
    expect_backtest(page, Rolling(12, 3, end="1959-12-01"))
    expect_tidy(page)
    page.evaluate("jupyterapp.shell.currentWidget.context.save()")
    notebook.close()
    (output,) = json.loads(notebook.file.read_text())["cells"][0]["outputs"]
    assert output["data"]["image/png"].startswith("iVBOR") and not notebook.problems
