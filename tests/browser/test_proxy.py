"""The app under a base path, with a password, behind a real nginx that is set up as docs/serving.md says."""

import os
import re
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.browser import map_driver
from tests.browser.driver import Server, download, free_port, go_to, settle
from tests.support import ROOT, SMALL_MODEL, unavailable

BASE = "/tools/ctxviz"
CONFIGURATION = """daemon off; master_process off; pid nginx.pid; error_log error.log; events {{}}
http {{
    access_log access.log;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; location / {{ return 404; }} {location} }}
}}"""


@pytest.fixture
def proxy(session_home, tmp_path):
    """The app's address at the proxy."""
    nginx = shutil.which("nginx") or shutil.which("nginx", path=f"{sys.prefix}/usr/sbin")
    if not nginx:
        unavailable("no nginx: install it, or run `make nginx`")
    [location] = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/serving.md").read_text("utf-8"), re.DOTALL)
    settings = {"CTXVIZ_PASSWORD": "team", "STREAMLIT_SERVER_BASE_URL_PATH": BASE}
    app, port = Server(session_home, "--model", SMALL_MODEL, base=BASE, env=settings), free_port()
    location = location.replace(":8501", f":{app.port}")
    (tmp_path / "nginx.conf").write_text(CONFIGURATION.format(port=port, location=location))
    with subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", os.devnull]) as process:
        try:
            with app:
                yield f"http://127.0.0.1:{port}{BASE}"
        finally:
            process.kill()


def test_nothing_is_asked_for_outside_the_base_path(page, proxy):
    asked = []
    page.on("request", lambda request: request.url.startswith("http") and asked.append(request.url))
    assert page.request.get(f"{proxy}/_stcore/health").status == 200
    page.goto(f"{proxy}/map?word=bank")
    page.get_by_label("password").fill("team")
    page.keyboard.press("Enter")
    map_driver.wait_for_title(page, "")
    settle(page)
    assert "bank" in download(page, "map", "CSV").read_text("utf-8")

    go_to(page, "Data")
    rows = "".join(f"A [[bank]] {number} {'long ' * 400}.\n" for number in range(600))  # over nginx's usual 1 MB
    upload = {"name": "uses.csv", "mimeType": "text/csv", "buffer": f"sentence\n{rows}".encode()}
    page.locator("input[type=file]").set_input_files(upload)
    expect(page.locator(".st-key-preview .cv-target").first).to_have_text("bank")

    assert [url for url in asked if not url.startswith(f"{proxy}/") and "favicon" not in url] == []
    assert {cookie["path"] for cookie in page.context.cookies() if cookie["name"] == "ctxviz_pass"} == {BASE}
    [plotly] = {url for url in asked if url.endswith("/plotly.min.js")}
    assert page.request.get(plotly.replace("plotly.min", "missing")).status == 404
    page.context.clear_cookies()
    assert page.request.get(plotly).status == 401
