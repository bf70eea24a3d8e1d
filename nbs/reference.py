"""The reference's entries for public names, read from the package: signature, summary and each argument's comment."""

import ast
import inspect
import re
from functools import cache, cached_property
from html import escape
from importlib import import_module
from pathlib import Path

import tsnb

API = Path(__file__).resolve().parent / "api"
LAYERS = {
    "00": "Data",
    "13": "Splits, features and metrics",
    "20": "Models",
    "50": "Tuning, intervals and leaks",
    "60": "Plots",
    "75": "Backtests and fits",
    "80": "Widgets",
}
# Public functions return these, so their members are public too.
RETURNED = ["fitting.Fit", "fitting.Forecast", "widgets.explorer.Explorer"]
WITH_MEMBERS = ["Panel", "Backtest", "Fit", "Forecast", "Explorer"]
SPLITTER = ["table", "split", "get_n_splits"]
INNER = ["between", "numbers_of"]  # members that work on positions, for tsnb's own use
# Arguments that mean the same wherever they have no comment of their own.
USUAL = {
    "data": "a Panel, or anything that makes one",
    "metric": 'a name such as `"mae"`, or a function of the actual values and the forecasts',
    "series": "a label, or a list of labels",
    "path": "the file to write",
    "title": "the page's heading",
    "q": "a quantile, between 0 and 1",
    "X": "the table of features, with its rows in order of time",
    "y": "not used; scikit-learn passes it",
    "groups": "not used; scikit-learn passes it",
}


@cache
def public():
    "Each public class and function, by the name that a user writes."
    found = {name: getattr(tsnb, name) for name in tsnb.__all__ if not inspect.ismodule(getattr(tsnb, name))}
    found |= {f"datasets.{name}": getattr(tsnb.datasets, name) for name in tsnb.datasets.__all__}
    found |= {f"plot.{name}": getattr(tsnb.plot, name) for name in tsnb.plot.__all__}
    found["metrics.pinball_at"] = tsnb.metrics.pinball_at
    for module, _, name in (path.rpartition(".") for path in RETURNED):
        found[name] = getattr(import_module(f"tsnb.{module}"), name)
    return found


@cache
def _page_of(module):
    "The notebook that a module is exported from."
    return re.search(r"File to edit: \S+/(\w+)\.ipynb", inspect.getsource(import_module(module)))[1]


def comments(thing):
    "The comment after each argument of a function, or each field of a class and its bases."
    found = {}
    for owner in reversed(thing.__mro__) if inspect.isclass(thing) else [inspect.unwrap(thing)]:
        if not owner.__module__.startswith("tsnb"):
            continue
        source = inspect.getsource(inspect.getmodule(owner))
        node, lines = ast.parse(source), source.splitlines()
        for name in owner.__qualname__.split("."):
            node = [child for child in node.body if getattr(child, "name", None) == name][-1]
        fields = [n for n in node.body if isinstance(n, ast.AnnAssign)] if inspect.isclass(owner) else []
        calls = [
            n for n in [node, *node.body] if isinstance(n, ast.FunctionDef) and (n is node or n.name == "__init__")
        ]
        for each in [*fields, *(n for call in calls for n in ast.walk(call.args) if isinstance(n, ast.arg))]:
            if comment := re.search(r"  # (?!type:|noqa)(.*)", "\n".join(lines[each.lineno - 1 : each.end_lineno])):
                found[each.arg if isinstance(each, ast.arg) else each.target.id] = comment[1]
    return found


def arguments(thing):
    "A callable's parameters, without their types. Results and warnings are never made by hand, so they have none."
    if not callable(thing) or thing.__name__ in [*WITH_MEMBERS[1:], "TsnbWarning"]:
        return None
    parameters = inspect.signature(thing).parameters.values()
    return [p.replace(annotation=p.empty) for p in parameters if p.name != "self"]


def members(name, thing):
    "A class's public methods and properties."
    if name in ("Holdout", "Rolling"):
        return {member: getattr(tsnb.splits.Splitter, member) for member in SPLITTER}
    own = vars(thing).items() if name in WITH_MEMBERS else ()
    kinds = property, cached_property, type(members)
    return {member: x for member, x in own if member[0] != "_" and member not in INNER and isinstance(x, kinds)}


def _summary(thing):
    "Its own docstring: neither an inherited one, nor the signature that a dataclass puts in place of none."
    text = " ".join((thing.__doc__ or "").split())
    return "" if text.startswith(f"{getattr(thing, '__name__', '')}(") else text


def _rows(name, thing):
    "The description of each argument; or for a result, of each attribute."
    parameters = arguments(thing)
    described = comments(thing) if parameters or inspect.isclass(thing) else {}
    described |= comments(tsnb.read) if name == "read_table" else {}
    if name not in WITH_MEMBERS[1:]:
        return {p.name: (USUAL | described).get(p.name, "") for p in parameters or ()}
    described |= {key: trait.help for key, trait in thing.class_own_traits().items()} if name == "Explorer" else {}
    return {f".{key}": text for key, text in described.items() if key[0] != "_"}


def _literal(text):
    "Quoted values as code, since Quarto would curl their quotes and Python would refuse a copy."
    return re.sub(r'`[^`]*`|("[^"]*")', lambda found: f"`{found[1]}`" if found[1] else found[0], text)


def _card(name, thing, level):
    parameters = arguments(thing)
    listed = "".join(f"`{key}`\n:   {_literal(text)}\n\n" for key, text in _rows(name, thing).items())
    call = f'<p class="signature"><code><b>{name}</b>{escape(str(inspect.Signature(parameters)))}</code></p>'
    signature = "" if parameters is None else f"```{{=html}}\n{call}\n```\n\n"
    return f"{'#' * level} {name} {{#{name} .name}}\n\n{signature}{_summary(thing)}\n\n{listed}"


def has_cards(page):
    return any(_page_of(thing.__module__) == page for thing in public().values())


def cards(page, code):
    "Markdown for the public names that a cell of a notebook defines."
    defined, found = {getattr(node, "name", None) for node in ast.parse(code).body}, []
    for name, thing in public().items():
        if thing.__name__ in defined and _page_of(thing.__module__) == page:
            found.append(_card(name, thing, 2))
            found += [_card(f"{name}.{member}", x, 3) for member, x in members(name, thing).items()]
    return found


def index():
    "Markdown that lists every public name, linked to its entry."
    rows = {first: [] for first in LAYERS}
    for name, thing in sorted(public().items(), key=lambda item: _page_of(item[1].__module__)):
        page = _page_of(thing.__module__)
        inner = ", ".join(f"[`.{member}`]({page}.qmd#{name}.{member})" for member in members(name, thing))
        summary = re.split(r"(?<=\.) (?=[A-Z])", _summary(thing))[0]
        rows[max(first for first in LAYERS if first <= page)].append(
            f"[`{name}`]({page}.qmd#{name})\n:   {summary} {inner}"
        )
    page, metrics = _page_of("tsnb.metrics"), ", ".join(f"`{name}`" for name in tsnb.metrics.POINT)
    rows["13"].append(f"[`metrics`]({page}.qmd#point-metrics)\n:   {metrics}, each also a function of two arrays.")
    opening = (
        "Every name here is reached from `import tsnb`. Its page is the notebook that the code is exported from, "
        "so it also shows why the code is as it is, with examples that run as tests."
    )
    return [opening, *(block for first, layer in LAYERS.items() for block in (f"## {layer}", *rows[first]))]


def undescribed():
    "The public names, members and arguments that have no description."
    found = []
    for owner, thing in public().items():
        for name, each in {owner: thing, **{f"{owner}.{key}": x for key, x in members(owner, thing).items()}}.items():
            found += [name] * (not _summary(each))
            found += [f"{name}({key})" for key, text in _rows(name, each).items() if not text]
    return found
