"""From a gesture to the new picture, in JupyterLab under Chromium: the explorer against `ipywidgets.interact`.

    python tests/benchmarks/gesture.py [airline] [bike] [million]

Each gesture moves the split to a place that hasn't been seen, so nothing comes from a cache. The clock runs in the
browser, from the input event until the frame that holds the new folds, forecasts and scores has been painted. The
explorer words its verdict only once the controls are still, so neither side is timed on that. Run it on a quiet
machine: it fails if a median on the airline or bike data is over 50 ms, or not 5 times quicker than `interact`.
"""

import os
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1]))
from lab import Notebook, jupyter_server

GESTURES, WARM_UP = 30, 3
MOST_MS, LEAST_GAIN = 50, 5
CASES = {
    "airline": ("tsnb.datasets.airline()", "tsnb.Lags(13)", 12),
    "bike": ("tsnb.datasets.bike()", "tsnb.Lags([1, 2, 3, 24, 25, 168])", 24),
    "million": (
        "tsnb.Panel(np.random.default_rng(0).normal(size=10**6).cumsum(), season=24)",
        "tsnb.Lags(3)",
        24,
    ),
}
SET_UP = """
import ipywidgets, matplotlib.pyplot as plt, numpy as np, tsnb
data, cv = {data}, tsnb.Rolling({horizon}, 5)
models = {{"naive": tsnb.Naive(), "seasonal naive": tsnb.SeasonalNaive(), "linear": tsnb.Linear([{lags}])}}
"""
INTERACT = """
actual = data.to_frame().set_index("time").actual
first, last = tsnb.explore_splits(data, cv).view.zoom
in_view = actual.iloc[first : last + 1]

@ipywidgets.interact(end=ipywidgets.IntSlider(last, min=last - 40, max=last))
def redraw(end):
    bt = tsnb.backtest(models, data, tsnb.Rolling(cv.horizon, 5, end=actual.index[end]))
    _, axes = plt.subplot_mosaic("AAR;AAF;DDS", figsize=(8.5, 3.8))
    axes["A"].plot(in_view, color="black")
    for i, (_, rows) in enumerate(bt.forecasts.groupby("model", sort=False)):
        for _, fold in rows.groupby("fold"):
            axes["A"].plot(fold.time, fold.forecast, color=f"C{i}")
    axes["A"].axvspan(bt.folds.test_start.min(), bt.folds.test_end.max(), alpha=0.2)
    axes["D"].hlines(bt.folds.fold, bt.folds.train_start, bt.folds.train_end, lw=6)
    axes["D"].hlines(bt.folds.fold, bt.folds.test_start, bt.folds.test_end, lw=6, color="orange")
    axes["D"].set_xlim(axes["A"].get_xlim())
    scores = bt.score("rmse").rmse.sort_values()
    axes["R"].barh(list(scores.index), scores)
    axes["F"].plot(bt.score("rmse", by="fold").rmse.unstack("model"))
    axes["S"].plot(bt.score("rmse", by="step").rmse.unstack("model"))
    plt.show()
"""
BARE = """
import ipywidgets
slider, label = ipywidgets.IntSlider(50), ipywidgets.HTML("50")
slider.observe(lambda change: setattr(label, "value", str(change.new)), "value")
ipywidgets.VBox([slider, label])
"""
ARM = """([selector, event]) => {
    const drawn = () => {
        const node = document.querySelector(selector);
        return document.querySelector(".tsnb-stale, [aria-busy=true]") ? null : node?.src ?? node?.innerHTML;
    };
    const before = drawn();
    let began;
    addEventListener(event, (e) => { began = e.timeStamp; }, { capture: true, once: true });
    window.timed = new Promise((resolve) => {
        const watch = new MutationObserver(async () => {
            if (!drawn() || drawn() === before) return;
            watch.disconnect();
            await document.querySelector(selector).decode?.();
            requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - began)));
        });
        watch.observe(document.querySelector(".jp-Notebook"), { subtree: true, childList: true, attributes: true });
    });
}"""


def timed(page, selector, event, gesture):
    """The median and the worst milliseconds that `gesture(i)` takes to change what `selector` shows."""
    times = []
    for i in range(1, WARM_UP + GESTURES + 1):
        page.evaluate(ARM, [selector, event])
        gesture(i)
        times.append(page.evaluate("window.timed"))
        page.wait_for_timeout(300)  # long enough for the verdict, which would otherwise be timed with the next gesture
    return statistics.median(times[WARM_UP:]), max(times[WARM_UP:])


def fresh(notebook, code, selector):
    notebook.command("notebook:clear-all-cell-outputs")
    notebook.run(code)
    notebook.page.locator(selector).scroll_into_view_if_needed()
    notebook.page.wait_for_timeout(1000)


def by_key(notebook, code, selector):
    fresh(notebook, code, selector)
    notebook.page.locator(".noUi-handle").first.focus()
    return timed(notebook.page, selector, "keydown", lambda _: notebook.page.keyboard.press("ArrowLeft"))


def by_drag(notebook, code):
    fresh(notebook, code, ".tsnb-best")
    page, (first, last) = notebook.page, notebook.ask("list(explorer.view.zoom)")
    step = page.locator(".tsnb-plot").bounding_box()["width"] / (last - first + 1)
    knob = page.locator(".tsnb-split .tsnb-knob").bounding_box()
    x, y = knob["x"] + knob["width"] / 2, knob["y"] + 8
    page.mouse.move(x, y)
    page.mouse.down()
    found = timed(page, ".tsnb-scores", "pointermove", lambda i: page.mouse.move(x - (i + 3) * step, y))
    page.mouse.up()
    return found


def main():
    with tempfile.TemporaryDirectory() as folder, jupyter_server(folder) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        notebook, missed = Notebook(browser, server), []
        notebook.page.unroute_all()  # a route turns off the cache, and JupyterLab asks for its icon at every gesture
        print(f"Median (worst) ms of {GESTURES} gestures, on {os.cpu_count()} cores at load {os.getloadavg()[0]:.1f}")
        print(f"{'':18}{'drag':>12}{'slider':>12}{'interact':>12}   interact / the slower of the two")
        for name in sys.argv[1:] or CASES:
            data, lags, horizon = CASES[name]
            set_up = SET_UP.format(data=data, lags=lags, horizon=horizon)
            explore = f"{set_up}explorer = tsnb.explore(data, models, cv)\nexplorer"
            drag, slider = by_drag(notebook, explore), by_key(notebook, explore, ".tsnb-scores")
            interact = by_key(notebook, set_up + INTERACT, ".jp-OutputArea img")
            cells = "".join(f"{f'{median:.0f} ({worst:.0f})':>12}" for median, worst in (drag, slider, interact))
            slower = max(drag[0], slider[0])
            print(f"{name:18}{cells}   {interact[0] / slower:.1f}", flush=True)
            if name in ("airline", "bike") and (slower > MOST_MS or interact[0] < LEAST_GAIN * slower):
                missed.append(name)
        bare, _ = by_key(notebook, BARE, ".widget-html-content")
        print(f"The floor on this machine: a slider that only sets a label through the kernel takes {bare:.0f} ms.")
        notebook.close()
    if missed:
        sys.exit(f"The target was missed on: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
