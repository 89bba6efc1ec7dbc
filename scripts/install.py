"""Installs ctxviz into a virtual environment: `python3 scripts/install.py [--venv FOLDER] [--dev]`.

It runs on any Python from 3.8, with the standard library alone, so that it can find or fetch one that ctxviz supports.
"""

from __future__ import annotations

import argparse
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).absolute().parent.parent
PYTHONS = ("3.13", "3.12", "3.14", "3.11")  # those for which every pinned library has a wheel, the preferred first
OLDEST_GLIBC, OLDEST_MACOS = (2, 28), 12
_CAUSES = (
    (r"No space left|Errno 28|Disk quota", "the disk is full. ctxviz needs 2 GB, and 7 GB with CUDA"),
    (r"CERTIFICATE_VERIFY_FAILED|SSLError", "the package index's certificate is not trusted. Set PIP_CERT"),
    (
        r"ConnectionError|ProxyError|ConnectTimeout|ReadTimeout|connection broken|name resolution",
        "the package index could not be reached. Check the network and any proxy, then try again",
    ),
    (r"ResolutionImpossible", "the versions conflict, perhaps with a constraint in pip's own settings"),
    (
        r"No matching distribution found for (\S+)",
        "your package index has no build of {} for this system and Python. Check pip's index settings",
    ),
    (r"Permission denied|Errno 13", "a folder cannot be written. Check the permissions of this one"),
)


class Machine(NamedTuple):
    """What decides whether PyTorch has a build."""

    system: str  # Linux, Darwin or Windows
    processor: str  # as this Python sees it, in lower case
    version: str = ""  # of macOS, or of glibc on Linux
    is_emulated: bool = False  # an Intel Python on Apple silicon


def this_machine() -> Machine:
    system, processor = platform.system(), platform.machine().lower()
    if system == "Darwin":
        translated = _output(["sysctl", "-n", "sysctl.proc_translated"]) == "1"
        return Machine(system, processor, _output(["sw_vers", "-productVersion"]), translated)
    if sys.maxsize < 2**32:
        processor = "32-bit Python"
    elif "AMD64" in sys.version:  # Windows on Arm runs this Python, and its wheels, by emulation
        processor = "amd64"
    library, version = platform.libc_ver()
    return Machine(system, processor, version if library == "glibc" else "")


def obstacle(machine: Machine) -> str | None:
    """Why ctxviz cannot be installed there, with the remedy."""
    version = tuple(int(number) for number in re.findall(r"\d+", machine.version)[:2])
    elsewhere = "Run ctxviz on another machine and open it in this one's browser: see docs/serving.md."
    if machine.is_emulated:
        return "This is an Intel Python on Apple silicon, and PyTorch has no Intel build. Install an arm64 Python."
    if machine.system == "Darwin" and machine.processor != "arm64":
        return f"PyTorch has had no build for Intel Macs since 2.2, and ctxviz needs a later one. {elsewhere}"
    if machine.system == "Darwin":
        return f"The libraries need macOS {OLDEST_MACOS} or later. {elsewhere}" if version < (OLDEST_MACOS,) else None
    if (machine.system, machine.processor) not in {("Linux", "x86_64"), ("Linux", "aarch64"), ("Windows", "amd64")}:
        return f"PyTorch has no build for {machine.system} on {machine.processor}. Use a 64-bit x86 Python. {elsewhere}"
    if machine.system == "Linux" and version < OLDEST_GLIBC:
        found = f"glibc {machine.version}" if version else "another C library, as Alpine does"
        return f"PyTorch needs glibc 2.28 or later, and this Linux has {found}. {elsewhere}"
    return None


def cause_of_failure(pip_output: str) -> str:
    for pattern, cause in _CAUSES:
        if found := re.search(pattern, pip_output):
            return f"Installing failed: {cause.format(*found.groups())}."
    return "Installing failed; pip's reason is above."


def is_supported(python: str | Path) -> bool:
    """A free-threaded build needs other wheels, which several libraries lack."""
    code = "import sys; print('%d.%d' % sys.version_info[:2] + getattr(sys, 'abiflags', ''))"
    return _output([python, "-c", code]) in PYTHONS


def supported_python() -> str | None:
    """This Python if it will do, else another on the PATH."""
    others = (shutil.which(f"python{version}") for version in PYTHONS)
    return next((python for python in (sys.executable, *others) if python and is_supported(python)), None)


def make_environment(folder: Path) -> Path:
    """Gives its Python. An environment that an unsupported Python made, or that has no pip, is made again."""
    python = folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    if is_supported(python) and _output([python, "-m", "pip", "--version"]):
        return python
    if folder.exists() and any(folder.iterdir()) and not (folder / "pyvenv.cfg").exists():
        sys.exit(f"{folder} holds other files than a virtual environment. Move it, or name another folder.")
    if base := supported_python():
        if subprocess.call([base, "-m", "venv", "--clear", folder]):
            sys.exit("Python could not make a virtual environment. On Debian or Ubuntu: apt install python3-venv")
        return python
    needed = f"ctxviz needs Python {min(PYTHONS)} to {max(PYTHONS)}, and this is {platform.python_version()}."
    print(f"{needed} Fetching {PYTHONS[0]} with uv.", flush=True)
    if not _uv(sys.executable, "venv", "--clear", "--seed", "--python", PYTHONS[0], folder):
        sys.exit(f"{needed} None could be fetched. Install Python {PYTHONS[0]}, then try again.")
    return python


def has_nvidia_card() -> bool:
    return bool(shutil.which("nvidia-smi")) or Path("/dev/nvidiactl").exists()


def install_cpu_torch(python: Path) -> None:
    """The usual Linux build brings 5 GB of CUDA libraries. Try pip's own indexes first, then PyTorch's through uv."""
    pin = re.findall(r"^torch==[\d.]+", (ROOT / "requirements.txt").read_text("utf-8"), re.MULTILINE)[0]
    pip: list[str | Path] = [python, "-m", "pip", "install", "--no-deps", "--retries", "1"]
    if _output([*pip, "--no-index", pin]) or _output([*pip, f"{pin}+cpu"]):
        return
    if not _uv(python, "pip", "install", "--python", python, "--no-deps", "--torch-backend", "cpu", pin):
        print("No CPU build of PyTorch could be reached, so the larger one with CUDA is installed.", flush=True)


def pip_install(python: Path, *arguments: str) -> None:
    """Shows pip's output as it comes, and stops with the cause if it fails."""
    command = [str(python), "-m", "pip", "install", "--prefer-binary", *arguments]
    with subprocess.Popen(command, cwd=ROOT, stderr=subprocess.PIPE, text=True, errors="replace") as pip:
        assert pip.stderr
        errors = ""
        for line in pip.stderr:
            sys.stderr.write(line)
            errors += line
    if pip.returncode:
        sys.exit(cause_of_failure(errors))


def _uv(python: str | Path, *arguments: str | Path) -> bool:
    """Whether it succeeded. Without a uv on the PATH, one is installed into a temporary folder."""
    with tempfile.TemporaryDirectory() as folder:
        if not shutil.which("uv"):
            subprocess.call([python, "-m", "pip", "install", "--quiet", "--target", folder, "uv"])
        uv = shutil.which("uv") or shutil.which("uv", path=Path(folder, "bin"))
        return uv is not None and subprocess.call([uv, *arguments]) == 0


def _output(command: list[str | Path]) -> str:
    """Empty if it fails."""
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace", check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def main() -> None:
    parser = argparse.ArgumentParser(description="Install ctxviz into a virtual environment.")
    parser.add_argument("--venv", type=Path, default=ROOT / ".venv", help="its folder")
    parser.add_argument("--dev", action="store_true", help="with the tools that the tests need")
    options = parser.parse_args()
    machine = this_machine()
    if reason := obstacle(machine):
        sys.exit(reason)
    python = make_environment(options.venv.absolute())
    if machine.system == "Linux" and not has_nvidia_card():
        install_cpu_torch(python)
    pip_install(python, "-r", "requirements.txt", "-e", ".", *(["-r", "requirements-dev.txt"] * options.dev))


if __name__ == "__main__":
    main()
