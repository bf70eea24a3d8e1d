"""`tsnb lab` writes a notebook that runs, never over another, and serves it."""

import json
import os
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import nbformat
import pytest
from jupyterlab.labapp import LabApp
from lab import listening

from tsnb.cli import main

SALES = "day;sold;price\n" + "".join(
    f"2024-{1 + d // 29:02}-{1 + d % 29 + (d < 29) * 2:02};{d % 7 + d};2,5\n" for d in range(58)
)


@pytest.fixture
def launches(tmp_path, monkeypatch):
    """Work in an empty folder, and collect JupyterLab's arguments instead of starting it."""
    monkeypatch.chdir(tmp_path)
    calls = []
    monkeypatch.setattr(LabApp, "launch_instance", calls.append)
    return calls


def code_of(path):
    notebook = nbformat.read(path, 4)
    nbformat.validate(notebook)
    return [cell.source for cell in notebook.cells if cell.cell_type == "code"]


def run(cells):
    names = {}
    for cell in cells:
        exec(cell, names)
    return names


def test_the_airline_notebook_runs_to_its_end(launches):
    main(["lab", "--no-browser", "--port", "8901"])
    assert Path(launches[0][0]).name == "airline.ipynb" and launches[0][-2:] == ["--port=8901", "--no-browser"]
    assert len(run(code_of("airline.ipynb"))["explorer"].result.forecasts) > 0


@pytest.mark.parametrize("name", ["sales.csv", "it's 1+1 #2 {x} $y.csv"])
def test_a_file_is_read_with_the_columns_named(launches, name):
    Path(name).write_text(SALES)
    main(["lab", name, "--target", "sold"])
    assert run(code_of(launches[0][0])[:2])["data"].target == "sold"


def test_a_file_that_needs_more_gets_its_table_and_the_advice(launches, capsys):
    Path("sales.csv").write_text(SALES.replace("price", '"x\nraise SystemExit"'))
    main(["lab", "sales.csv"])
    cells = code_of("sales.ipynb")
    assert "target='sold'" in capsys.readouterr().err and "target='sold'" in cells[2] and "read_table" in cells[1]
    with pytest.raises(ValueError, match="target could be"):
        run(cells)


def test_nothing_is_written_over(launches):
    Path("airline.ipynb").write_text("my own work")
    main(["lab"])
    edited = Path("airline-2.ipynb").read_text().replace("import tsnb", "import tsnb  # edited")
    Path("airline-2.ipynb").write_text(edited)
    main(["lab"])
    assert [Path(call[0]).name for call in launches] == ["airline-2.ipynb"] * 2
    assert Path("airline.ipynb").read_text() == "my own work" and Path("airline-2.ipynb").read_text() == edited


@pytest.mark.parametrize(
    ("argv", "words"),
    [(["lab", "sale.csv"], "Did you mean 'sales.csv'"), (["lab", "--target", "y"], "no file"), ([], "usage")],
)
def test_mistakes_stop_before_anything_is_written(launches, capsys, argv, words):
    Path("sales.csv").write_text(SALES)
    with pytest.raises(SystemExit) as stop:
        main(argv)
    assert stop.value.code and words in capsys.readouterr().err
    assert not launches and os.listdir() == ["sales.csv"]


def test_jupyterlab_serves_the_notebook(tmp_path):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    command = [sys.executable, "-c", "from tsnb.cli import main; main()", "lab", "--port", str(port), "--no-browser"]
    command += ["--allow-root", "--ip=127.0.0.1", "--ServerApp.port_retries=0"]
    homes = {f"JUPYTER_{kind}_DIR": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    server = subprocess.Popen(command, cwd=tmp_path, env=os.environ | homes | {"JUPYTER_TOKEN": "test"})
    try:
        assert listening(server, tmp_path / "RUNTIME")
        get = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()).open
        assert "/lab/tree/airline.ipynb" in get(f"http://127.0.0.1:{port}/?token=test", timeout=60).url
        served = json.load(get(f"http://127.0.0.1:{port}/api/contents/airline.ipynb?token=test", timeout=60))
        assert served["type"] == "notebook"
    finally:
        server.terminate()
        server.wait()
