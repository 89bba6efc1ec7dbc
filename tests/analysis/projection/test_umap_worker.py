import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from ctxviz.analysis.projection.umap_worker import umap_layout, warm_umap, worker
from ctxviz.runtime.errors import CtxvizError
from ctxviz.runtime.progress import reporting_to
from tests.support import ROOT


def lay_out(count, n_epochs=30):
    points = np.random.default_rng(count).normal(size=(count, 2))
    apart = cdist(points, points)
    return umap_layout(np.argsort(apart)[:, :6], np.sort(apart)[:, :6], points, seed=0, n_epochs=n_epochs)


class Interrupting:
    """A listener to progress that does something at the first sign of it."""

    def __init__(self, action):
        self.action = action

    def __call__(self, label, total):
        return self

    def __enter__(self):
        return lambda steps: self.action()

    def __exit__(self, *exception):
        return False


@pytest.fixture(scope="module", autouse=True)
def warm():
    warm_umap().result()
    assert worker().warm


def test_ten_callers_at_once_each_get_their_own_result():
    counts = range(30, 40)
    with ThreadPoolExecutor(10) as pool:
        together = list(pool.map(lay_out, counts))
    for count, layout in zip(counts, together, strict=True):
        np.testing.assert_array_equal(layout, lay_out(count))


def test_an_abandoned_request_is_not_answered_to_the_next_caller():
    def move_on():
        raise KeyboardInterrupt

    with reporting_to(Interrupting(move_on)), pytest.raises(KeyboardInterrupt):
        lay_out(500, n_epochs=4_000)
    assert lay_out(31).shape == (31, 2)


def test_a_failure_inside_umap_is_a_refusal():
    with pytest.raises(CtxvizError, match="UMAP failed"):
        lay_out(30, n_epochs=-1)
    assert worker().warm


def test_a_killed_worker_is_reported_and_replaced():
    before = lay_out(30)
    with reporting_to(Interrupting(worker().process.kill)), pytest.raises(CtxvizError, match="Try again"):
        lay_out(1000, n_epochs=100_000)
    np.testing.assert_array_equal(lay_out(30), before)


def test_a_script_needs_no_main_guard_and_its_worker_ends_with_it(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, time\n"
        f"sys.path.insert(0, {str(ROOT)!r})\n"
        "from ctxviz.analysis.projection.umap_worker import warm_umap, worker\n"
        "warm_umap()\n"
        "while worker().process is None: time.sleep(0.01)\n"
        "print('umap' in sys.modules, flush=True)\n"
        "time.sleep(600)\n",
        encoding="utf-8",
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as parent:
        assert parent.stdout.readline().strip() == b"False"
        time.sleep(0.2)
        parent.kill()
        # The worker shares the script's standard error, which therefore closes only when both have gone.
        assert parent.communicate(timeout=60) == (b"", b"")
