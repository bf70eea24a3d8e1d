"""Take the README's picture of the explorer, in a real JupyterLab. It looks best with the font Inter.

python tests/benchmarks/screenshot.py
"""

import shutil
import sys
import tempfile
from io import BytesIO
from pathlib import Path

from PIL import Image
from playwright.sync_api import expect, sync_playwright

sys.path.insert(0, str(Path(__file__).parents[1]))
from lab import Notebook, jupyter_server

PICTURE = Path(__file__).parents[2] / "nbs/images/explorer.png"
CELL = """import tsnb
data = tsnb.datasets.airline()
models = {
    "seasonal naive": tsnb.SeasonalNaive(),
    "ARIMA": tsnb.ARIMA((0, 1, 1), (0, 1, 1, 12)),
}
tsnb.explore(data, models, tsnb.Rolling(horizon=12, folds=5), level=80)"""


def main():
    with tempfile.TemporaryDirectory() as folder, jupyter_server(folder) as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        notebook = Notebook(browser, server, device_scale_factor=1.5)
        page = notebook.page
        page.set_viewport_size({"width": 1400, "height": 760})
        notebook.run(CELL)
        expect(page.locator(".tsnb-verdict")).to_contain_text("RMSE", timeout=60_000)
        page.locator(".tsnb").scroll_into_view_if_needed()
        plot = page.locator(".tsnb-plot").bounding_box()
        page.mouse.move(plot["x"] + plot["width"] * 90.5 / 144, plot["y"] + 50)
        image = Image.open(BytesIO(page.locator(".tsnb").screenshot()))
        notebook.close()
    image.save(PICTURE, optimize=True)


if __name__ == "__main__":
    main()
