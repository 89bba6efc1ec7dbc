"""`make browser`: see to it that the tests have a Chromium."""

import os
import shutil
import subprocess
import sys

from playwright.sync_api import Error, sync_playwright

from tests.browser.driver import HEADLESS_SHELL, launch

FONTS = ("fonts-liberation", "fonts-dejavu-core", "fonts-noto-cjk")


def works():
    with sync_playwright() as playwright:
        try:
            launch(playwright).close()
        except Error:
            return False
    return True


def can_use_apt():
    return bool(shutil.which("apt-get")) and os.geteuid() == 0


def ways():
    if can_use_apt():
        for package in (HEADLESS_SHELL, "chromium"):
            yield [
                ["apt-get", "update", "-q"],
                ["apt-get", "install", "-qy", "--no-install-recommends", package, *FONTS],
            ]
    yield [[sys.executable, "-m", "playwright", "install", "chromium"]]


def installs(commands):
    return all(subprocess.run(command, check=False).returncode == 0 for command in commands) and works()


def is_ready():
    return works() and (shutil.which(HEADLESS_SHELL) or not can_use_apt())


if __name__ == "__main__" and not is_ready() and not any(map(installs, ways())):
    sys.exit(
        "The browser tests need Chromium, and it could not be installed. Install Chromium or Chrome with "
        "your package manager; if it is not on the PATH, give its path in CTXVIZ_BROWSER."
    )
