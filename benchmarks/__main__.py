"""`python -m benchmarks [NAME ...]` prints each benchmark's tables as Markdown. Run it on an idle machine."""

import platform
import subprocess
import sys
from importlib import metadata

import psutil

NAMES = (
    "extraction",
    "extraction_elmo",
    "bilm_training",
    "browser",
    "compare",
    "map",
    "review",
    "corpus",
    "senses",
    "change",
    "senses_space",
    "senses_wordnet",
)


def main() -> None:
    chosen = sys.argv[1:] or NAMES
    if unknown := set(chosen) - set(NAMES):
        sys.exit(f"There is no benchmark {unknown.pop()!r}. Choose from: {', '.join(NAMES)}.")
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in ("torch", "transformers", "streamlit"))
    memory = psutil.virtual_memory().total / 2**30
    print(f"{platform.machine()}, {psutil.cpu_count()} cores, {memory:.0f} GB; {versions}")
    for name in chosen:
        print(f"\n## {name}\n", flush=True)
        # A process each, so that none inherits another's models or peak memory.
        if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode:
            sys.exit(f"The benchmark {name} failed; its reason is above.")


if __name__ == "__main__":
    main()
