"""Driving the installed Firefox over WebDriver BiDi.

Playwright drives only its own build of Firefox, or one newer than Debian's, and Debian has no geckodriver.
"""

import json
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from tests.browser.driver import PATIENCE_MS

# It must make no request of its own. The tests' servers have numeric addresses.
_OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "app.update.disabledForTesting": True,
    "app.normandy.enabled": False,
    "extensions.update.enabled": False,
    "toolkit.telemetry.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
_KEYS = {"Enter": "\ue007", "PageDown": "\ue00f"}
# `find` looks into components' shadow trees too.
_FIND = """const find = (selector, root = document) => root.querySelector(selector)
  ?? [...root.querySelectorAll("*")].map(node => node.shadowRoot && find(selector, node.shadowRoot)).find(Boolean);"""


def installed():
    return shutil.which(os.environ.get("CTXVIZ_FIREFOX", "firefox-esr")) or shutil.which("firefox")


@contextmanager
def firefox(profile):
    """A tab of a headless Firefox, whose profile is kept in this folder."""
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});" for name, value in _OFFLINE.items())
    (profile / "user.js").write_text("\n".join(lines))
    command = [installed(), "--headless", "--no-remote", "--remote-debugging-port=0", "--profile", profile]
    env = {**os.environ, "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}  # or it ignores services.settings.server
    with (log := profile / "output.log").open("w") as output:
        process = subprocess.Popen(command, env=env, stdout=output, stderr=output)
    try:
        address = _until(lambda: re.search(r"BiDi listening on (\S+)\n", log.read_text()), "Firefox to start")[1]
        with connect(f"{address}/session", proxy=None, max_size=None, open_timeout=None, ping_interval=None) as socket:
            yield Tab(socket)
    finally:
        process.terminate()
        process.wait()


class Tab:
    """`errors` gathers the exceptions that its pages' scripts do not catch."""

    def __init__(self, socket):
        self._socket, self._numbers, self.errors = socket, count(), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.create", type="tab")["context"]
        self.resize(1280, 720)

    def send(self, method, **parameters):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (message := json.loads(self._socket.recv(PATIENCE_MS / 1000))).get("id") != number:
            if message["params"]["type"] == "javascript":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def resize(self, width, height):
        self.send("browsingContext.setViewport", context=self.context, viewport={"width": width, "height": height})

    def goto(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, function, argument=None):
        call = (
            f"(async () => {{ {_FIND} return JSON.stringify(await ({function})({json.dumps(argument)}) ?? null) }})()"
        )
        answer = self.send("script.evaluate", expression=call, target={"context": self.context}, awaitPromise=True)
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def wait_for(self, selector, text=""):
        """Until the first element with this selector holds the text."""
        holds = "([selector, text]) => find(selector)?.textContent.includes(text)"
        _until(lambda: self.evaluate(holds, [selector, text]), f"{text!r} in {selector}")

    def press(self, *keys):
        """Characters, or keys by name."""
        strokes = [{"type": kind, "value": _KEYS.get(key, key)} for key in keys for kind in ("keyDown", "keyUp")]
        sources = [{"type": "key", "id": "keyboard", "actions": strokes}]
        self.send("input.performActions", context=self.context, actions=sources)


def _until(check, awaited):
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while not (found := check()):
        assert time.monotonic() < deadline, f"waited in vain for {awaited}"
        time.sleep(0.1)
    return found
