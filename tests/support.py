"""What tests share besides fixtures."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SHARED_DATA = ROOT.parent / "shared" / "data"
BERT = "google-bert/bert-base-uncased"
SMALL_MODEL = "sentence-transformers/all-MiniLM-L6-v2"  # a real six-layer BERT, eight times cheaper


def unavailable(reason):
    """Skip, except in CI, where everything must be there."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def shared(name):
    path = SHARED_DATA / name
    if not path.exists():
        unavailable(f"public data not found at {path}")
    return path
