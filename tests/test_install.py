"""The installer names the true cause of a failure."""

import os
import socket
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

from scripts import install
from scripts.install import Machine
from tests.support import ROOT


@pytest.mark.parametrize(
    ("machine", "cause"),
    [
        (Machine("Linux", "x86_64", "2.36"), None),
        (Machine("Linux", "aarch64", "2.28"), None),
        (Machine("Windows", "amd64"), None),
        (Machine("Darwin", "arm64", "13.6.1"), None),
        (Machine("Darwin", "arm64", "11.7"), "macOS 12"),
        (Machine("Darwin", "x86_64", "15.1"), "Intel Macs"),
        (Machine("Darwin", "x86_64", "15.1", is_emulated=True), "arm64 Python"),
        (Machine("Linux", "x86_64", "2.17"), "glibc 2.17"),
        (Machine("Linux", "x86_64"), "Alpine"),
        (Machine("Windows", "arm64"), "Windows on arm64"),
    ],
)
def test_platforms(machine, cause):
    assert install.obstacle(machine) is None if cause is None else cause in install.obstacle(machine)


def test_a_missing_wheel_is_not_blamed_on_the_network(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("PIP_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    with pytest.raises(SystemExit, match="has no build of torch==0"):
        install.pip_install(sys.executable, "--dry-run", "--no-index", "--find-links", str(tmp_path), "torch==0.0.1")
    with socket.socket() as closed, pytest.raises(SystemExit, match="could not be reached"):
        closed.bind(("127.0.0.1", 0))
        index = f"http://127.0.0.1:{closed.getsockname()[1]}"
        install.pip_install(sys.executable, "--dry-run", "--retries", "1", "--index-url", index, "torch==0.0.1")


def test_a_folder_of_other_files_is_not_emptied(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    done = subprocess.run([sys.executable, install.__file__, "--venv", tmp_path], capture_output=True, text=True)
    assert done.returncode == 1 and "other files" in done.stderr and (tmp_path / "thesis.tex").exists()


@pytest.mark.parametrize(
    ("system", "torch"),
    [("#1 SMP Debian 6.1.0-1", "2.13.0"), ("Darwin Kernel Version 22.6.0:", "2.11.0"), ("10.0.22631", "2.13.0")],
)
def test_every_dependency_has_one_pin_within_its_range(system, torch):
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    pins = [pin for pin in pins if not pin.marker or pin.marker.evaluate({"platform_version": system})]
    versions = {pin.name: str(pin.specifier).removeprefix("==") for pin in pins}
    ranges = list(map(Requirement, tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]))
    assert sorted(pin.name for pin in pins) == sorted(each.name for each in ranges)
    assert [each.name for each in ranges if versions[each.name] not in each.specifier] == []
    assert versions["torch"] == torch
