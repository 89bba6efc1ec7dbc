"""A view in a real notebook: cells run in a Jupyter kernel, and their outputs are shown in Chromium, offline."""

import pytest
from jupyter_client.manager import start_new_kernel
from playwright.sync_api import expect

from tests.browser.driver import PATIENCE_MS
from tests.support import SMALL_MODEL

AWKWARD = "<b>$5</b> or $6 at the [[bank]] </script><script>document.title = 'ran'</script>"
POINTS = "plot => JSON.stringify(plot.data.filter(trace => trace.mode === 'markers').map(trace => trace.x))"


@pytest.fixture
def run_cell(tmp_path, monkeypatch):
    """Runs code in a kernel, and gives what its last line shows, by media type."""
    for name in ("IPYTHONDIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "jupyter"))
    manager, client = start_new_kernel(startup_timeout=PATIENCE_MS / 1000, cwd=str(tmp_path))

    def run(code):
        messages = []
        reply = client.execute_interactive(code, output_hook=messages.append, timeout=PATIENCE_MS / 1000)["content"]
        assert reply["status"] == "ok", "\n".join(reply["traceback"])
        return next((each["content"]["data"] for each in messages if each["msg_type"] == "execute_result"), None)

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_views_show_themselves_and_a_map_steps_through_its_layers(run_cell, cli, new_page, tmp_path):
    link = f"/map?word=bank&model={SMALL_MODEL}"
    assert cli("view", link).code == 0  # so that the kernel need not load the model
    shown = run_cell(f"import ctxviz\nview = ctxviz.view({link!r})\nview")
    table = run_cell(f"ctxviz.view('/data', ctxviz.read([{AWKWARD!r}]))")
    run_cell("view.save('map.svg')")  # a browser is driven from within the kernel's event loop
    assert (tmp_path / "map.svg").read_text(encoding="utf-8").count("<path") > 20
    assert "bank" in shown["text/plain"] and len(shown["text/html"]) < 2_500_000

    page, errors = new_page(offline=True), []
    page.on("pageerror", lambda error: errors.append(error.message))
    # A notebook may hide an output when it is made, as when it lies far down.
    page.set_content(f"<div hidden>{shown['text/html']}</div>{table['text/html']}")
    page.locator("div[hidden]").evaluate("output => { output.hidden = false }")
    frame = page.frame_locator("iframe")
    plot, layers = frame.locator(".js-plotly-plot"), frame.get_by_role("group", name="Layers")
    expect(plot.locator(".point").first).to_be_visible()
    expect(layers.locator("[aria-current=true]")).to_have_text("5")
    before = plot.evaluate(POINTS)
    layers.get_by_role("button", name="2", exact=True).click()
    expect(plot).to_contain_text("Layer 2")
    expect(frame.locator(".cv-text")).to_contain_text("at layer 2")
    assert plot.evaluate(POINTS) != before

    expect(page.locator(".cv-table")).to_contain_text("<b>$5</b> or $6 at the bank </script>")
    assert not page.title() and not errors
