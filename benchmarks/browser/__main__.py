"""`python -m benchmarks.browser [PART ...]` prints a table of response times. Run it on an idle machine."""

import argparse
import os
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.browser import cached, growing, start, step
from tests.browser.driver import launch

PARTS = {
    "start": start.measure,
    "cached": cached.measure,
    "growing": growing.measure,
    "step": step.measure,
    "whole": growing.measure_to_the_end,
    "busy": cached.measure_beside_a_long_job,
}


def main() -> None:
    listed = "\n".join(f"  {name:8} {part.__doc__}" for name, part in PARTS.items())
    parser = argparse.ArgumentParser(epilog=f"parts:\n{listed}", formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="by default, all")
    parser.add_argument(
        "--home",
        type=Path,
        default=Path(tempfile.gettempdir()) / "ctxviz-benchmark-browser",
        help="where the vectors that count as cached are kept from run to run, about 2 GB",
    )
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")
    arguments.home.mkdir(parents=True, exist_ok=True)
    os.environ["CTXVIZ_HOME"] = str(arguments.home)
    print("| Until the figure is there | times | median | worst | target |\n|---|--:|--:|--:|--:|", flush=True)
    with sync_playwright() as playwright:
        browser = launch(playwright)
        for name in arguments.parts or PARTS:
            PARTS[name](browser, arguments.home)


if __name__ == "__main__":
    main()
