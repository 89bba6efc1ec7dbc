"""`make browser`: see to it that the tests have a Chromium."""

import os
import shutil
import subprocess
import sys

from playwright.sync_api import Error, sync_playwright

from tests.browser.driver import launch


def works():
    with sync_playwright() as playwright:
        try:
            launch(playwright).close()
        except Error:
            return False
    return True


def ways():
    if shutil.which("apt-get") and os.geteuid() == 0:
        yield [["apt-get", "update", "-q"], ["apt-get", "install", "-qy", "chromium", "fonts-noto-cjk"]]
    yield [[sys.executable, "-m", "playwright", "install", "chromium"]]


def installs(commands):
    return all(subprocess.run(command, check=False).returncode == 0 for command in commands) and works()


if __name__ == "__main__" and not works() and not any(map(installs, ways())):
    sys.exit(
        "The browser tests need Chromium, and it could not be installed. Install Chromium or Chrome with "
        "your package manager; if it is not on the PATH, give its path in CTXVIZ_BROWSER."
    )
