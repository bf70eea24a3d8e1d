"""Run every notebook and render the site into _docs/. Name parts of paths, as in `lessons/03`, to redo only those.

Notebooks store no outputs. Each is run here and written as Markdown into _proc/, which Quarto then renders.

- A cell that starts with `#| hide` runs unseen. `#| echo: false` hides its code, and `#| code-fold: true` folds it.
- Lessons and the home page assert the numbers in their prose. Those assertions run but aren't shown.
- A lesson's solution is a `<details>` block, which folds in Jupyter too. Its Python runs like any other cell.
"""

import ast
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from base64 import b64decode
from concurrent.futures import ProcessPoolExecutor
from html import escape
from io import BytesIO
from multiprocessing import get_context
from pathlib import Path
from time import monotonic

import nbformat
import reference
from joblib.externals.loky import get_reusable_executor
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

NBS = Path(__file__).resolve().parent
PROC, DOCS = NBS.parent / "_proc", NBS.parent / "_docs"
GUIDES = """own_data own_model many_series day_ahead tuning_study
coming_from metrics speed clusters limits contributing"""
# Each notebook gets a new process, forked from one that has these loaded: importing takes longer than most notebooks.
PRELOADED = "execnb.shell ipywidgets nbformat pandas seaborn sklearn.ensemble sklearn.linear_model statsmodels.tsa.api"
SOLUTION = re.compile(r"(.*<details>.*?)```python\n(.*?)\n```(.*)", re.S)
IN_JUPYTER = """*This notebook needs the `tsnb` package. Run its cells in order. Take `.inline(...)`
off the end of a live figure to get the full explorer, with every control.*"""
NO_QUARTO = """The site needs Quarto 1.6 or later. Get it from https://quarto.org, or from conda-forge:

    micromamba create -n quarto -c conda-forge quarto
    make docs QUARTO="micromamba run -n quarto quarto"
"""


def fenced(text, kind):
    return f"``````{kind}\n{text.rstrip()}\n``````"


def folded(code, summary):
    return f'<details class="source"><summary>{summary}</summary>\n\n{fenced(code, "python")}\n\n</details>'


def without_assertions(code):
    checks = [node for node in ast.parse(code).body if isinstance(node, ast.Assert)]
    dropped = {line for node in checks for line in range(node.lineno, node.end_lineno + 1)}
    return "\n".join(line for number, line in enumerate(code.splitlines(), 1) if number not in dropped).strip()


def directives(code):
    "A cell's `#|` lines, and the rest."
    pattern = re.compile(r"^# ?\| *(.*)\n?", re.M)
    return pattern.findall(code), pattern.sub("", code)


class Page:
    "One notebook, as it runs and turns into Markdown."

    def __init__(self, path):
        from execnb.shell import CaptureShell

        self.name, self.cells = path.relative_to(NBS).with_suffix(""), nbformat.read(path, 4).cells
        self.teaches = self.name.parts[0] in ("lessons", "index")
        self.html, self.figures = [], 0
        self.shell = CaptureShell(mpl_format="retina")

    def picture(self, png):
        from PIL import Image

        self.figures += 1
        file, image = f"{self.name.name}_{self.figures}.webp", Image.open(BytesIO(b64decode(png)))
        image.save(PROC / self.name.parent / file, lossless=True, method=1, quality=25)
        size = f'width="{image.width // 2}" height="{image.height // 2}"'
        tag = f'<img src="{file}" {size} alt="The figure that the code above draws">'
        return fenced(f'<div class="output"><a href="{file}">{tag}</a></div>', "{=html}")  # a tap enlarges it

    def output(self, output):
        data = {kind: "".join(value) for kind, value in output.get("data", {}).items() if "json" not in kind}
        if "text/html" in data:
            # Put in after Quarto, which would restyle tables, index them for search and load scripts from the network.
            self.html.append(data["text/html"])
            return f'<div class="output"><!--output {len(self.html) - 1}--></div>'
        if "text/markdown" in data:
            return data["text/markdown"]
        if "image/png" in data:
            return self.picture(data["image/png"])
        text = re.sub(r"\x1b\[[0-9;]*m", "", "".join(output.get("text", data.get("text/plain", ""))))
        if (
            output.get("name") == "stderr"
        ):  # a warning is shown without its file and line, and a progress bar not at all
            text = "\n".join(re.findall(r"\w*Warning: .*", text))
        kind = "output warned" if output.get("name") == "stderr" else "output"
        return fenced(f'<pre class="{kind}">{escape(text.rstrip())}</pre>', "{=html}") if text.strip() else ""

    def exported(self, code):
        "A page with public names is for looking things up, so its source is folded. The others are for reading it."
        if code.startswith(("import ", "from ")):
            return [folded(code, "Imports")]
        if reference.has_cards(self.name.name):
            return [*reference.cards(self.name.name, code), folded(code, "Source")]
        return [fenced(code, "{.python .exported}")]

    def code(self, source):
        told, code = directives(source)
        outputs = self.shell.run(code) if code.strip() else []
        if self.shell.exc:
            raise RuntimeError(f"{self.shell.exc!r} in this cell:\n\n{code}") from self.shell.exc
        shown = without_assertions(code) if self.teaches else code
        if "hide" in told or not shown.strip():
            return []
        if "export" in told:
            return self.exported(code)
        block = folded(shown, "Code") if "code-fold: true" in told else fenced(shown, "python")
        return [block] * ("echo: false" not in told) + [self.output(output) for output in outputs]

    def prose(self, text):
        if self.teaches and (solution := SOLUTION.fullmatch(text)):
            return [*self.prose(solution[1]), *self.code(solution[2]), *self.prose(solution[3])]
        text = re.sub(r"(\]\((?!http)[^)]+)\.ipynb", r"\1.qmd", text)
        return [
            re.sub(r"^> - \[ \] (.*)", r'> - <label><input type="radio" name="guess"> \1</label>', text, flags=re.M)
        ]

    def handout(self):
        "Write the notebook for readers, who may have other versions of the libraries: it has none of the checks."
        cells = []
        for cell in self.cells:
            told, code = directives(cell.source)
            if cell.cell_type == "code" and "hide" not in told:
                cells.append(new_code_cell(without_assertions(code)))
            elif cell.cell_type == "markdown":
                text = SOLUTION.sub(lambda m: f"{m[1]}```python\n{without_assertions(m[2])}\n```{m[3]}", cell.source)
                text = re.sub(r"\[([^]]+)\]\(\.\./[^)]+\)", r"\1", text)  # guides and reference don't come along
                exercise, fold, solution = text.partition("<details>")
                cells.append(new_markdown_cell(exercise.strip()))
                if solution:
                    cells += [new_code_cell("# Your answer"), new_markdown_cell(fold + solution)]
        cells.insert(1, new_markdown_cell(IN_JUPYTER))
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
        nbformat.write(new_notebook(cells=cells, metadata=kernel), PROC / f"{self.name}.ipynb")
        return f'<a class="download" href="{self.name.name}.ipynb" download>Download this lesson as a notebook</a>'

    def write(self):
        title, lead, rest = re.match(r"# (.*)\n+(?:> (.*))?((?s:.*))", self.cells[0].source + "\n").groups()
        front, blocks = {"title": title, "description": lead or ""}, self.prose(rest)
        if self.name.parts[0] == "lessons":
            blocks.append(self.handout())
        elif self.name.parts[0] == "guides":
            front["order"] = [*GUIDES.split(), self.name.name].index(self.name.name)
        elif self.name.parts[0] == "index":
            front |= {"pagetitle": lead, "toc": False, "body-classes": "home"}
        for cell in self.cells[1:]:
            blocks += self.code(cell.source) if cell.cell_type == "code" else self.prose(cell.source)
        write_page(self.name, front, blocks)
        (PROC / f"{self.name}.json").write_text(json.dumps(self.html))


def write_page(name, front, blocks):
    header = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in front.items())
    (PROC / f"{name}.qmd").write_text("\n\n".join([f"---\n{header}---", *blocks]) + "\n", encoding="utf-8")


def run(path):
    "Run one notebook in an empty folder, and return the seconds that it took."
    start = monotonic()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            Page(path).write()
        finally:  # or this process would wait five minutes for any idle workers
            get_reusable_executor().shutdown(kill_workers=True)
    return monotonic() - start


def run_all(notebooks):
    "Run the notebooks two at a time, and return those that failed."
    context, failed = get_context("forkserver"), []
    context.set_forkserver_preload(PRELOADED.split())
    with ProcessPoolExecutor(2, context, max_tasks_per_child=1) as pool:
        for path, job in [(path.relative_to(NBS), pool.submit(run, path)) for path in notebooks]:
            if error := job.exception():
                failed.append(str(path))
                print(f"FAILED {path}\n{error.__cause__ or error}", flush=True)
            else:
                print(f"{job.result():5.1f} s  {path}", flush=True)
    return failed


def fill_in(name):
    "Put a page's HTML outputs in their places."
    page, outputs = DOCS / f"{name}.html", json.loads((PROC / f"{name}.json").read_text())
    text = re.sub(r"<!--output (\d+)-->", lambda found: outputs[int(found[1])], page.read_text(encoding="utf-8"))
    page.write_text(text, encoding="utf-8")


def main(parts):
    quarto = shlex.split(os.environ.get("QUARTO") or "quarto")
    if not shutil.which(quarto[0]):
        sys.exit(NO_QUARTO)
    if parts and not (DOCS / "index.html").exists():  # a page's menu is made from all the others
        sys.exit("There is no site yet to redo pages of. Run `make docs` without PAGES first.")
    patterns = ["lessons/*.ipynb", "guides/*.ipynb", "index.ipynb", "api/*.ipynb"]  # the slowest first
    notebooks = [path for pattern in patterns for path in sorted(NBS.glob(pattern))]
    chosen = [path for path in notebooks if not parts or any(part in str(path.relative_to(NBS)) for part in parts)]
    if not chosen:
        sys.exit(f"No notebook in nbs/ has {' or '.join(parts)} in its path.")
    for folder in () if parts else (PROC, DOCS):
        shutil.rmtree(folder, ignore_errors=True)
    for folder in ("lessons", "guides", "api"):
        (PROC / folder).mkdir(parents=True, exist_ok=True)
    shutil.copy(NBS / "_quarto.yml", PROC)
    shutil.copytree(NBS / "theme", PROC / "theme", dirs_exist_ok=True)
    # Two notebooks at a time already fill two cores.
    os.environ |= dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LOKY_MAX_CPU_COUNT"], "1")
    if failed := run_all(chosen):
        sys.exit(f"These notebooks failed: {', '.join(failed)}")
    write_page("api/index", {"title": "Reference", "description": "Every public name, by layer"}, reference.index())
    names = [path.relative_to(NBS).with_suffix("") for path in chosen]
    for target in [[f"{name}.qmd"] for name in names] if parts else [[]]:
        subprocess.run([*quarto, "render", *target, "--log-level", "warning"], cwd=PROC, check=True)
    for name in names:
        fill_in(name)
    print(f"The site is in {DOCS}. To read it with search: python -m http.server --directory {DOCS.name}")


if __name__ == "__main__":
    main(sys.argv[1:])
