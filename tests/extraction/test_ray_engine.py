"""On a real Ray instance of the test's own, on loopback."""

import socket
from contextlib import contextmanager, suppress

import numpy as np
import psutil

import ctxviz
from ctxviz.extraction import ray_engine
from ctxviz.runtime.access import is_loopback
from ctxviz.runtime.progress import reporting_to

USES = 2000


def watching(on_batch, totals):
    @contextmanager
    def report(label, total):
        running = label.startswith("Running")
        totals.extend([total] if running else [])
        yield on_batch if running else lambda steps: None

    return reporting_to(report)


def descendants(prefix=""):
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE and " ".join(process.cmdline()).startswith(prefix):
                found.append(process)
    return found


def test_it_resumes_survives_a_lost_worker_and_gives_the_same_vectors(
    model, numbered, cli, home, tmp_path, monkeypatch
):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))  # Ray keeps a token there
    data, source, out = numbered(range(USES)), tmp_path / "uses.csv", tmp_path / "vectors.npz"
    data.uses.drop(columns="use_key").to_csv(source, index=False)
    command = ("extract", source, "--model", model, "--device", "cpu", "--engine", "ray", "--out", out)
    others, done, totals, hosts, killed = set(descendants()), [], [], set(), []

    def interrupt(steps):
        done.append(steps)
        for process in set(descendants()) - others:
            with suppress(psutil.Error):
                for connection in process.net_connections():
                    hosts.update(address.ip for address in (connection.laddr, connection.raddr) if address)
        raise KeyboardInterrupt

    def kill_a_busy_worker(steps):
        if not killed:
            killed.extend(descendants("ray::_read")[:1])
            for worker in killed:
                with suppress(psutil.NoSuchProcess):
                    worker.kill()

    with watching(interrupt, totals):
        assert cli(*command).code == 130
    assert hosts and all(map(is_loopback, hosts))
    with watching(kill_a_busy_worker, totals):
        run = cli(*command)
        assert (run.code, run.out) == (0, ""), run.err
        cached = ctxviz.extract(data, model=model)
    assert killed and totals == [USES, USES - done[0]]
    embedded = ctxviz.extract(data, model=model, cache=False)
    with np.load(out) as archive:
        for site in embedded.sites:
            np.testing.assert_array_equal(archive[str(site)], cached[site])
            np.testing.assert_allclose(cached[site], embedded[site], atol=1e-4)


def test_a_cluster_that_is_not_there_is_refused(cli, model, home, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("RAY_ADDRESS", f"127.0.0.1:{deaf.getsockname()[1]}")
        run = cli("extract", "starter", "--word", "play", "--model", model, "--engine", "ray")
    assert run.code == 2 and "Ray could not be reached at '127.0.0.1:" in run.err


def test_without_ray_it_says_how_to_get_it(cli, monkeypatch):
    monkeypatch.setattr(ray_engine, "find_spec", lambda name: None)
    run = cli("extract", "starter", "--engine", "ray")
    assert run.code == 2 and "pip install ray" in run.err
