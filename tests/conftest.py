import gc
import io
import os
from types import SimpleNamespace

import pytest
from hypothesis import settings

# Before numpy and torch load: threads that spin while they wait would take the cores from the other test process.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
gc.set_threshold(50_000)  # with torch loaded, frequent collections are slow

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under xdist, the tests of the shared server keep to one process, and those without a browser to the other.

    A browser test that needs no shared server goes to whichever process is free.
    """
    for item in items:
        if "browser" not in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("others"))
        elif "server" in item.fixturenames:
            item.add_marker(pytest.mark.xdist_group("server"))


@pytest.fixture(scope="session", autouse=True)
def session_home(tmp_path_factory):
    """One home for the whole run, so that tests share the vectors of real models."""
    with pytest.MonkeyPatch.context() as patch:
        path = tmp_path_factory.mktemp("home")
        patch.setenv("CTXVIZ_HOME", str(path))
        yield path


@pytest.fixture
def home(tmp_path, monkeypatch):
    """An empty home, for tests of what is stored."""
    path = tmp_path / "home"
    monkeypatch.setenv("CTXVIZ_HOME", str(path))
    return path


@pytest.fixture
def brief_training(monkeypatch):
    """Task models take a few steps only, for tests in which it does not matter what they learn."""
    monkeypatch.setattr("ctxviz.analysis.tasks.training.EPOCHS", 1)
    monkeypatch.setattr("ctxviz.analysis.tasks.training.FEWEST_STEPS", 1)


@pytest.fixture
def cli(capsys):
    """Runs `ctxviz` in this process: `cli("curves", "starter")` gives `.code`, `.out`, `.err` and `.table()`."""
    import pandas as pd

    from ctxviz.cli.main import main

    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(code=stop.value.code, out=out, err=err, table=lambda: pd.read_csv(io.StringIO(out)))

    return run
