"""On a real Ray instance, and then a cluster of two nodes, of the test's own, on loopback."""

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


def descendants(prefix="", pid=None):
    found = []
    for process in psutil.Process(pid).children(recursive=True):
        with suppress(psutil.Error):
            if process.status() != psutil.STATUS_ZOMBIE and " ".join(process.cmdline()).startswith(prefix):
                found.append(process)
    return found


@contextmanager
def two_nodes(monkeypatch):
    """A head and one more node, of a core each. Gives the cluster and that second node."""
    with ray_engine.on_loopback() as own:
        from ray.cluster_utils import Cluster

        cluster = Cluster()
        try:
            options = {"node_ip_address": own["_node_ip_address"], "include_dashboard": False, "num_cpus": 1}
            _, second = (cluster.add_node(**options) for _ in range(2))
            monkeypatch.setenv("RAY_ADDRESS", cluster.address)
            yield cluster, second
        finally:
            cluster.shutdown()


def test_it_resumes_survives_a_lost_node_and_gives_the_same_vectors(model, numbered, cli, home, tmp_path, monkeypatch):
    monkeypatch.delenv("RAY_ADDRESS", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))  # Ray keeps a token there
    data, source, out = numbered(range(USES)), tmp_path / "uses.csv", tmp_path / "vectors.npz"
    data.uses.drop(columns="use_key").to_csv(source, index=False)
    command = ("extract", source, "--model", model, "--device", "cpu", "--engine", "ray", "--out", out)
    others, done, totals, hosts, lost = set(descendants()), [], [], set(), []

    def note_hosts():
        for process in set(descendants()) - others:
            with suppress(psutil.Error):
                for connection in process.net_connections():
                    hosts.update(address.ip for address in (connection.laddr, connection.raddr) if address)

    def interrupt(steps):
        done.append(steps)
        note_hosts()
        raise KeyboardInterrupt

    def lose_a_busy_node(steps):
        if not lost and descendants("ray::_read", raylet := second.all_processes["raylet"][0].process.pid):
            note_hosts()
            lost.extend(descendants(pid=raylet))
            cluster.remove_node(second, allow_graceful=False)
            for process in lost:  # as when a machine loses its power
                with suppress(psutil.NoSuchProcess):
                    process.kill()

    with watching(interrupt, totals):
        assert cli(*command).code == 130
    with two_nodes(monkeypatch) as (cluster, second), watching(lose_a_busy_node, totals):
        run = cli(*command)
        assert (run.code, run.out) == (0, ""), run.err
        cached = ctxviz.extract(data, model=model)
    assert lost and hosts and all(map(is_loopback, hosts))
    assert totals == [USES, USES - done[0]]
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
