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
    "11": "Splits, features and metrics",
    "20": "Models",
    "50": "Tuning, intervals and leaks",
    "60": "Plots",
    "72": "Backtests and fits",
    "80": "Widgets",
}
# Public functions return these, so their members are public too.
RETURNED = ["fitting.Fit", "fitting.Forecast", "widgets.explorer.Explorer"]
WITH_MEMBERS = ["Panel", "Backtest", "Fit", "Forecast", "Explorer"]
SPLITTER = ["table", "split", "get_n_splits"]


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
        calls = [n for n in [node, *node.body] if isinstance(n, ast.FunctionDef) and (n is node or n.name == "__init__")]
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
    return {member: x for member, x in own if member[0] != "_" and isinstance(x, kinds) and x.__doc__}


def _summary(thing):
    return " ".join((inspect.getdoc(thing) or "").split())


def _card(name, thing, level):
    parameters = arguments(thing)
    call = name + ("" if parameters is None else str(inspect.Signature(parameters)))
    described = comments(thing) if parameters or inspect.isclass(thing) else {}
    rows = {p.name: described.get(p.name, "") for p in parameters or ()}
    if name in WITH_MEMBERS[1:]:
        traits = thing.class_own_traits() if name == "Explorer" else {}
        rows = {f".{key}": text for key, text in described.items() if key[0] != "_"}
        rows |= {f".{key}": trait.help for key, trait in traits.items()}
    listed = "".join(f"`{key}`\n:   {text}\n\n" for key, text in rows.items())
    signature = f'<p class="signature"><code><b>{name}</b>{escape(call[len(name) :])}</code></p>'
    heading = f"{'#' * level} {name} {{#{name} .name}}"
    return f"{heading}\n\n```{{=html}}\n{signature}\n```\n\n{_summary(thing)}\n\n{listed}"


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
    rows["11"].append(f"[`metrics`]({page}.qmd#point-metrics)\n:   {metrics}, each also a function of two arrays.")
    opening = (
        "Every name here is reached from `import tsnb`. Its page is the notebook that the code is exported from, "
        "so it also shows why the code is as it is, with examples that run as tests."
    )
    return [opening, *(block for first, layer in LAYERS.items() for block in (f"## {layer}", *rows[first]))]
