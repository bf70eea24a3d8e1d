"""The built site, with no network: its links, sizes, live figures, search and downloads."""

import importlib
import re
import subprocess
import sys
from functools import cache, partial
from html import unescape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from urllib.parse import unquote, urlsplit

import nbformat
import pytest

import tsnb

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "_docs"
LESSONS = sorted(path.stem for path in (ROOT / "nbs" / "lessons").glob("*.ipynb"))
LIVE = ["index", *(f"lessons/{name}" for name in LESSONS)]

pytestmark = [pytest.mark.browser, pytest.mark.xdist_group("site")]


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def pages():
    if not (DOCS / "index.html").exists():
        pytest.skip("needs the site in _docs/: run 'make docs' first")
    return sorted(DOCS.rglob("*.html"))


@pytest.fixture(scope="module")
def address(pages):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=DOCS)) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture
def page(address, chromium):
    """A phone's tab that reaches only the site. An error, or a request for anything else, fails the test."""
    context, problems = chromium.new_context(viewport={"width": 390, "height": 800}), []
    context.set_default_timeout(10_000)
    context.route(re.compile(f"^(?!{re.escape(address)})"), lambda r: (problems.append(r.request.url), r.abort()))
    context.on("console", lambda message: message.type == "error" and problems.append(message.text))
    context.on("weberror", lambda error: problems.append(str(error.error)))
    yield context.new_page()
    context.close()
    assert not problems


@cache
def attributes(page, names):
    """The values of some attributes in a page, outside its scripts."""
    text = re.sub(r"(<script[^>]*>).*?</script>", r"\1", page.read_text(encoding="utf-8"), flags=re.S)
    tags = "".join(re.findall(r"<\w[^>]*>", text))
    return {unescape(value) for value in re.findall(rf'\s(?:{names})="([^"]*)"', tags)}


def local(page, names):
    """The files that those attributes point to, each with its anchor."""
    urls = (url for url in map(urlsplit, attributes(page, names)) if not url.scheme and not url.netloc)
    return [((page.parent / unquote(url.path)).resolve() if url.path else page, unquote(url.fragment)) for url in urls]


def test_every_public_name_and_argument_is_described(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "nbs")
    reference = importlib.import_module("reference")
    assert reference.undescribed() == []
    monkeypatch.setattr(tsnb.backtest, "__doc__", None)
    monkeypatch.delitem(reference.USUAL, "path")
    assert set(reference.undescribed()) == {"backtest", "Backtest.report(path)"}


def test_every_notebook_has_a_page_and_every_public_name_an_entry(pages):
    notebooks = [path for path in (ROOT / "nbs").rglob("*.ipynb") if ".ipynb_checkpoints" not in path.parts]
    assert {DOCS / path.relative_to(ROOT / "nbs").with_suffix(".html") for path in notebooks} <= set(pages)
    entries = {anchor for _, anchor in local(DOCS / "api" / "index.html", "href")}
    assert {*tsnb.__all__, *(f"plot.{name}" for name in tsnb.plot.__all__)} - entries == {"datasets", "metrics", "plot"}


def test_no_internal_link_is_broken(pages):
    links = [(page, *link) for page in pages for link in local(page, "href|src")]
    assert len(links) > 10 * len(pages)
    broken = [
        (page.name, file.name, anchor)
        for page, file, anchor in links
        if not file.is_file() or (anchor and anchor not in attributes(file, "id"))
    ]
    assert not broken


def test_the_reference_has_one_level_of_sections_and_values_to_copy(pages):
    html = (DOCS / "api" / "14_splits.html").read_text(encoding="utf-8")
    assert "depth2" not in html and "“horizon”" not in html
    assert set(DOCS.glob("api/*.html")) <= {file for file, _ in local(DOCS / "api" / "14_splits.html", "href")}


def test_pages_are_small_and_load_nothing_from_elsewhere(pages):
    for page in pages:
        assert sum(file.stat().st_size for file in [page, *(file for file, _ in local(page, "src"))]) < 3e6, page
        assert not [url for url in attributes(page, "src") if urlsplit(url).netloc], page


@pytest.mark.parametrize("name", LIVE)
def test_each_live_figure_follows_its_first_control_and_fits_a_phone(page, address, name):
    from playwright.sync_api import expect

    page.goto(f"{address}{name}.html")
    figures = page.locator("tsnb-explorer").all()
    assert figures
    for figure in figures:
        control = figure.locator(".tsnb-controls :is(input, select, button[aria-pressed=false])").first
        control.focus()
        drawn = figure.locator(".tsnb > :not(.tsnb-controls)").first
        before, kind = drawn.text_content(), control.evaluate("node => node.tagName")
        if kind == "INPUT":
            control.press("End" if control.input_value() == "0" else "Home")
        else:
            control.press("ArrowDown" if kind == "SELECT" else "Enter")
        expect(drawn).not_to_have_text(before)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


@pytest.mark.parametrize("name", ["guides/coming_from", "guides/metrics", "api/70_errors"])
def test_tables_of_prose_fit_a_phone(page, address, name):
    page.goto(f"{address}{name}.html")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert not any(page.locator("table.table").evaluate_all("all => all.map(t => t.scrollWidth > t.clientWidth + 1)"))


@pytest.mark.parametrize("name", LIVE)
def test_a_laptop_shows_the_logo_and_whole_names(page, address, name):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto(f"{address}{name}.html")
    names = page.locator(".tsnb-row [role=rowheader] span")
    names.first.wait_for()
    assert not any(names.evaluate_all("all => all.map(name => name.scrollWidth > name.clientWidth)"))
    assert page.locator(".navbar-logo").first.is_visible()


def test_printed_text_follows_the_dark_theme(page, address):
    from playwright.sync_api import expect

    page.emulate_media(color_scheme="dark")
    page.goto(f"{address}lessons/{LESSONS[0]}.html")
    expect(page.locator("pre.output").first).to_have_css("color", "rgb(227, 230, 234)")


def test_the_home_page_shows_the_scores_of_a_real_backtest(page, address):
    from playwright.sync_api import expect

    page.goto(f"{address}index.html")
    page.get_by_role("slider", name="Split after").press("Home")
    page.get_by_role("button", name="MAPE").click()
    bt = tsnb.backtest(tsnb.SeasonalNaive(), tsnb.datasets.airline(), tsnb.Rolling(12, 3, end="1955-12"))
    expect(page.locator("tsnb-explorer")).to_contain_text(f"{bt.score('mape').mape.item():.2f}")


@pytest.mark.parametrize(("words", "found"), [("pinball loss", "lessons/07_intervals"), ("Rolling", "api/14_splits")])
def test_search_finds_lessons_and_names(page, address, words, found):
    page.goto(f"{address}guides/own_data.html")
    page.locator("#quarto-search button").click()
    page.locator("input[type=search]").fill(words)
    page.locator(f".aa-Panel a[href*='{found}.html']").first.click()
    page.wait_for_url(f"**/{found}.html*")


@pytest.mark.parametrize("name", LESSONS)
def test_each_lesson_has_a_guess_two_solutions_and_a_clean_download(pages, name):
    html = (DOCS / "lessons" / f"{name}.html").read_text(encoding="utf-8")
    assert html.count('name="guess"') >= 3 and len(re.findall(r"<summary>\s*Solution", html)) == 2
    text = "\n".join(cell.source for cell in nbformat.read(DOCS / "lessons" / f"{name}.ipynb", 4).cells)
    assert not re.search(r"^(assert |# ?\|)", text, re.M)
    assert set(re.findall(r"^(?:from|import) (\w+)", text, re.M)) <= {
        "tsnb",
        "numpy",
        "pandas",
        "matplotlib",
        "sklearn",
    }


def code_of(notebook):
    """A lesson's code and solutions, in order."""
    cells = nbformat.read(notebook, 4).cells
    solution = re.compile(r"```python\n(.*?)```", re.S)
    return "\n".join(c.source if c.cell_type == "code" else "\n".join(solution.findall(c.source)) for c in cells)


def test_no_download_needs_a_name_from_a_hidden_cell(pages, tmp_path):
    for name in LESSONS:
        (tmp_path / f"{name}.py").write_text(code_of(DOCS / "lessons" / f"{name}.ipynb"), encoding="utf-8")
    check = subprocess.run([sys.executable, "-m", "ruff", "check", "--isolated", "--select", "F821"], cwd=tmp_path)
    assert check.returncode == 0


def test_a_downloaded_lesson_runs_in_jupyter(page, address, tmp_path, monkeypatch):
    from nbclient import NotebookClient

    monkeypatch.delenv("MPLBACKEND", raising=False)  # the kernel would inherit it, and show no plots
    page.goto(f"{address}lessons/{LESSONS[0]}.html")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download this lesson").click()
    notebook = nbformat.read(download.value.path(), 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in data for data in shown)
    assert any("<tsnb-explorer" in data.get("text/html", "") for data in shown)
