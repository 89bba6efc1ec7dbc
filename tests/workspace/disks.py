"""A full disk and a read-only folder, for this process only."""

import os
import sys
from contextlib import contextmanager
from unittest.mock import patch

import pytest

resource = pytest.importorskip("resource")
NOBODY = 65534


@contextmanager
def files_limited_to(size):
    """Writes fail as they do on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        # Python would keep the truncated bytecode of a module that is first imported now, and fail on it later.
        with patch.object(sys, "dont_write_bytecode", True), patch.dict(os.environ, PYTHONDONTWRITEBYTECODE="1"):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def read_only(folder):
    paths = [folder, *folder.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    user = os.geteuid()
    os.seteuid(user or NOBODY)  # permissions do not bind root
    try:
        yield
    finally:
        os.seteuid(user)
        for path in paths:
            path.chmod(0o755)
