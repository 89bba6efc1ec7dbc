"""Starting the app: the very first time, with its model still on a stand-in for Hugging Face, and later."""

import threading
import time

from huggingface_hub import constants
from playwright.sync_api import expect

from tests.browser.driver import PATIENCE_MS, Server, settle, visit
from tests.models.test_hub import NAME, hub  # noqa: F401

_CHART = ".js-plotly-plot .scatterlayer .trace"


def imported(server):
    lines = (line.rpartition("|")[2].strip() for line in server.log.splitlines() if line.startswith("import time:"))
    return {name.partition(".")[0] for name in lines}


def test_the_first_start_shows_the_download_and_later_ones_need_no_model_until_the_user_types(page, hub, home):  # noqa: F811
    weights_may_come = threading.Event()

    class Held(list):
        def append(self, name):
            if name == "model.safetensors":
                weights_may_come.wait(120)

    hub.asked = Held()
    env = {"HF_ENDPOINT": constants.ENDPOINT, "HF_HUB_CACHE": constants.HF_HUB_CACHE, "HF_HUB_OFFLINE": "0"}
    env |= {"HF_HUB_DISABLE_IMPLICIT_TOKEN": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    with Server(home, "--model", NAME, env=env) as server:
        page.goto(server.url)
        expect(page.get_by_text(f"Downloading {NAME}")).to_be_visible()
        expect(page.get_by_label("New sentence")).to_be_visible()
        weights_may_come.set()
        expect(page.locator(_CHART).first).to_be_visible()
        settle(page)

    with Server(home, "--model", NAME, env=env | {"CTXVIZ_WARM_UP": "1", "PYTHONPROFILEIMPORTTIME": "1"}) as server:
        visit(page, server.url)
        expect(page.locator(_CHART).first).to_be_visible()
        assert "pandas" in imported(server)
        assert not imported(server) & {"torch", "transformers", "sklearn", "umap", "pptx"}
        page.get_by_label("New sentence").press_sequentially("A")
        deadline = time.monotonic() + PATIENCE_MS / 1000
        while "torch" not in imported(server):
            assert time.monotonic() < deadline
            page.wait_for_timeout(50)
