"""A real Jupyter server on the loopback address, and a notebook open in it under Playwright."""

import json
import os
import re
import secrets
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import nbformat

SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/docmanager-extension/plugin": {"autosave": False},
}


def listening(process, runtime):
    """What a Jupyter server says of itself, once it answers, or None if it ends. It says it before it listens."""
    while process.poll() is None:
        for file in runtime.glob("jpserver-*.json"):
            with suppress(json.JSONDecodeError, ConnectionRefusedError):
                server = json.loads(file.read_text())
                socket.create_connection(("127.0.0.1", server["port"])).close()
                return server
        time.sleep(0.1)
    return None


@contextmanager
def jupyter_server(folder):
    """Serves JupyterLab and Notebook 7 from `folder`, with none of the user's own settings."""
    folder = Path(folder)
    for plugin, values in SETTINGS.items():
        file = folder / "config/lab/user-settings" / f"{plugin}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values))
    (folder / "notebooks").mkdir()
    homes = {f"JUPYTER_{name.upper()}_DIR": str(folder / name) for name in ("config", "data", "runtime")}
    env = {name: value for name, value in os.environ.items() if name != "MPLBACKEND"}
    env |= homes | {"IPYTHONDIR": str(folder / "ipython"), "JUPYTER_TOKEN": secrets.token_hex(16)}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    options += ["--LabApp.extension_manager=readonly", "--JupyterNotebookApp.expose_app_in_browser=True"]
    with (folder / "server.log").open("w") as log:
        command = [sys.executable, "-m", "jupyterlab", *options]
        process = subprocess.Popen(command, cwd=folder / "notebooks", env=env, stdout=log, stderr=log)
    try:
        server = listening(process, folder / "runtime")
        assert server, (folder / "server.log").read_text()
        yield server
    finally:
        process.terminate()
        process.wait(30)


class Notebook:
    """A new notebook, in JupyterLab or (with `app="notebooks"`) in Notebook 7."""

    def __init__(self, browser, server, app="lab/tree", **options):
        self.file = Path(server["root_dir"]) / f"explore-{secrets.token_hex(2)}.ipynb"
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell()], metadata=kernel), self.file)
        context = browser.new_context(viewport={"width": 1280, "height": 720}, **options)
        context.grant_permissions(["clipboard-read", "clipboard-write"])
        self.page, self.problems = context.new_page(), []
        self.page.set_default_timeout(60_000)
        self.page.route(re.compile(r"^https?://(?!127\.0\.0\.1[:/])"), self._refuse)
        self.page.goto(f"http://127.0.0.1:{server['port']}/{app}/{self.file.name}?reset&token={server['token']}")
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        self.page.on("pageerror", lambda error: self.problems.append(error.stack))

    def _refuse(self, route):
        self.problems.append(f"asked the network for {route.request.url}")
        route.abort()

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }", [name, arguments]
        )

    def run(self, code):
        """Put `code` in the notebook's one cell and run it."""
        self.page.evaluate(
            "code => jupyterapp.shell.currentWidget.content.widgets[0].model.sharedModel.setSource(code)", code
        )
        self.command("notebook:run-cell")

    def ask(self, expression):
        """The value of an expression in the kernel, through JSON."""
        reply = self.page.evaluate(
            """async expression => {
                const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
                const request = { code: "", silent: true, user_expressions: { expression } };
                const reply = await kernel.requestExecute(request).done;
                return reply.content.user_expressions.expression;
            }""",
            f"__import__('IPython').display.JSON([{expression}])",
        )
        assert reply["status"] == "ok", reply
        return reply["data"]["application/json"][0]

    def close(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        self.page.context.close()
