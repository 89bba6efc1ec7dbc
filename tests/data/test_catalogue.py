"""Downloads, against a server on loopback."""

import hashlib
from contextlib import contextmanager
from unittest import mock

import pytest

import ctxviz
from ctxviz.data.catalogue import CATALOGUE, is_downloaded
from ctxviz.runtime.progress import reporting_to
from tests.data.publisher import CONTENT, closed_port, entry_at, publishing
from tests.support import shared


@pytest.fixture
def publisher(home, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with publishing() as server, mock.patch.dict(CATALOGUE, {"banks": entry_at(server.server_port)}, clear=True):
        yield server


def test_a_name_is_downloaded_once_with_progress_and_credit(publisher):
    steps = []

    @contextmanager
    def report(label, total):
        steps.append((label, total))
        yield steps.append

    with reporting_to(report):
        data = ctxviz.read("banks")
    assert (len(data), data.name, data.credit) == (100, "Banks", "Banks, ctxviz's tests (CC0)")
    assert steps[0] == ("Downloading banks.csv", len(CONTENT)) and sum(steps[1:]) == len(CONTENT)
    assert ctxviz.read("catalogue:banks") == data and publisher.starts == [0]


def test_an_interrupted_download_goes_on_where_it_broke_off(publisher):
    publisher.breaks_at = 150_000
    with pytest.raises(ctxviz.CtxvizError, match="broke off"):
        ctxviz.read("banks")
    assert not is_downloaded("banks")
    publisher.breaks_at = None
    assert len(ctxviz.read("banks")) == 100
    assert 0 < publisher.starts[1] <= 150_000


@pytest.mark.parametrize(("fault", "message"), [({"content": b"a login page"}, "checksum"), ({"status": 404}, "404")])
def test_a_wrong_answer_is_not_kept(publisher, fault, message):
    with mock.patch.multiple(publisher, **fault), pytest.raises(ctxviz.CtxvizError, match=message):
        ctxviz.read("banks")
    assert len(ctxviz.read("banks")) == 100


def test_offline_the_message_has_the_address_and_the_other_way(publisher, cli):
    with closed_port() as port:
        CATALOGUE["banks"] = entry_at(port)
        run = cli("uses", "banks")
    assert run.code == 2 and not run.out
    assert f"http://127.0.0.1:{port}/banks.csv" in run.err and "local copy" in run.err


def test_a_home_that_cannot_be_written_is_named(publisher, home):
    home.write_text("a file where a folder should be")
    with pytest.raises(ctxviz.CtxvizError, match=r"Could not write.*CTXVIZ_HOME"):
        ctxviz.read("banks")


@pytest.mark.parametrize("name", ["cpws", "ud-ewt", "uner-ewt"])
def test_checksums_are_those_of_the_published_files(name):
    for file, checksum in CATALOGUE[name].checksums.items():
        assert hashlib.sha256(shared(f"{name}/{file}").read_bytes()).hexdigest() == checksum
