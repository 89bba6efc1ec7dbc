import subprocess
import sys

import pytest

from tests.support import SMALL_MODEL

REPORT = """
import contextlib, io, sys
import ctxviz
from ctxviz.cli.main import main
with contextlib.redirect_stdout(io.StringIO()):
    for arguments in {commands!r}:
        try:
            main(arguments)
        except SystemExit as stop:
            assert not stop.code, arguments
print(sorted({{"torch", "umap", "streamlit"}} & sys.modules.keys()))
"""
CACHED = [[name, "starter", "--word", "bank", "--model", SMALL_MODEL] for name in ("curves", "map", "neighbours")]
STARTING = """
import sys
from ctxviz.cli.main import build
from ctxviz.models.locate import locate
build(only_app=True)
locate("bert-base-uncased")
import ctxviz.ui.server, ctxviz.ui.shell
print(sorted({"pandas", "pyarrow", "huggingface_hub.file_download"} & sys.modules.keys()))
import ctxviz.ui.every_page
ctxviz.ui.warm_up.at_start()
print(sorted({"torch", "transformers", "sklearn", "scipy.linalg", "scipy.special", "pptx"} & sys.modules.keys()))
"""


def test_the_server_listens_without_pandas_and_pages_start_without_the_slow_libraries():
    done = subprocess.run([sys.executable, "-c", STARTING], capture_output=True, text=True)
    assert done.stdout.split() == ["[]", "[]"], done.stderr


@pytest.mark.parametrize("commands", [[["--help"]], CACHED])
def test_help_and_answers_from_the_cache_import_nothing_heavy(cli, commands):
    for arguments in commands:
        assert cli(*arguments).code == 0
    done = subprocess.run([sys.executable, "-c", REPORT.format(commands=commands)], capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stderr
