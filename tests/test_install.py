"""The package as users get it: installed into an empty environment, and run outside the checkout."""

import ast
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tsnb

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.install
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_readme_example_runs_from_a_fresh_install(tmp_path, source):
    uv = [sys.executable, "-m", "uv"]
    if source == "wheel":
        copy = shutil.copytree(
            ROOT, tmp_path / "source", ignore=shutil.ignore_patterns(".*", "_docs", "_proc", "build")
        )
        run(*uv, "build", "--out-dir", tmp_path / "dist", copy)
        (package,) = (tmp_path / "dist").glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("needs a git checkout")
    run(*uv, "venv", "--python", sys.executable, tmp_path / "env")
    run(*uv, "pip", "install", "--python", tmp_path / "env", "-c", ROOT / "constraints.txt", package)
    example = re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.S)[1]
    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    shown = run(programs / "python", "-c", f"{example}\nprint(tsnb.__file__, bt.verdict())", cwd=tmp_path)
    assert shown.startswith(str(tmp_path)) and "ar has the lowest RMSE over 5 folds of 12 months (22.0" in shown
    assert "lab" in run(programs / "tsnb", "--help", cwd=tmp_path)


def test_heavy_libraries_load_on_first_use():
    code = "import sys, tsnb; tsnb.backtest(tsnb.Naive(), tsnb.datasets.airline()).score(); print(*sys.modules)"
    heavy = {"sklearn", "statsmodels", "scipy", "matplotlib", "seaborn", "ipywidgets", "joblib", "nbdev", "fastcore"}
    assert not heavy & set(run(sys.executable, "-c", code).split())


def test_type_checkers_see_the_public_names():
    tree = ast.parse(Path(tsnb.__file__).read_text())
    imported = {
        name.name
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and "tsnb" in node.module
        for name in node.names
    }
    assert imported == set(tsnb.__all__)
    assert all(getattr(tsnb, name).__doc__ for name in imported)


def test_imports_point_one_way():
    order = [
        re.search(r"default_exp ([\w.]+)", path.read_text(encoding="utf-8"))
        for path in sorted(ROOT.glob("nbs/api/[0-9]*.ipynb"))
    ]
    modules = [f"tsnb.{found[1]}" for found in order]
    for k, module in enumerate(modules):
        tree = ast.parse((ROOT / f"{module.replace('.', '/')}.py").read_text(encoding="utf-8"))
        for node in (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)):
            base = (
                ".".join([*module.split(".")[: -node.level], *filter(None, [node.module])])
                if node.level
                else node.module
            )
            assert not {base, *(f"{base}.{name.name}" for name in node.names)} & set(modules[k:]), module
