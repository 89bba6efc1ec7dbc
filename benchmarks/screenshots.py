"""Takes the manual's pictures, of the real app on the starter set with bert-base-uncased."""

import tempfile

from playwright.sync_api import sync_playwright

from tests.browser.driver import PATIENCE_MS, Server, launch, visit
from tests.support import ROOT

ROUTES = {"compare": "", "curves": "curves", "map": "map", "neighbours": "neighbours", "senses": "senses"}


def main() -> None:
    folder = ROOT / "docs" / "images"
    folder.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home, Server(home) as server, sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1280, "height": 720}, device_scale_factor=1.25)
        page.set_default_timeout(PATIENCE_MS)
        for name, route in ROUTES.items():
            visit(page, server.link(route, word="play"))
            page.wait_for_timeout(1500)
            page.screenshot(path=folder / f"{name}.png")
            print(folder / f"{name}.png")


if __name__ == "__main__":
    main()
